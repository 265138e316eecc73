"""The command line. Each subcommand is a module that `main.SUBCOMMANDS` names.

It has `SETTINGS`, a class as in base/settings.py, and `run(settings) -> exit code`. Its docstring
is its help, and ends with a worked example. A command with several kinds, each with its own flags,
has a dict of such classes, whose docstrings are their help.
"""
