"""The command line. Each subcommand is a module that `main.SUBCOMMANDS` names.

It has `run(settings)`, which may return an exit code. The annotation of `settings` is a class as in
base/settings.py, and gives the flags. The module's docstring is its help, and ends with an example.
A command with several kinds has `KINDS`, a dict of such classes, whose docstrings are their help.
"""
