"""Runs a module's `main` in a Python where this package may not be installed.

The checkout is itself the package, and its folder may have any name, so `sys.path` cannot find it.
This file is run as a script, and must import nothing from the package.
"""

import importlib.util
import os
import sys


def child_command(module: str) -> list[str]:
    """The command that runs `module` in a child process, with our package and import path."""
    return [sys.executable, "-P", __file__, module, *sys.path]


def run(module: str) -> None:
    root = os.path.dirname(os.path.dirname(__file__))
    spec = importlib.util.spec_from_file_location("anyply", os.path.join(root, "__init__.py"))
    assert spec and spec.loader
    sys.modules["anyply"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["anyply"])
    sys.exit(importlib.import_module(module).main())


if __name__ == "__main__":
    sys.path[:] = sys.argv[2:]
    run(sys.argv[1])
