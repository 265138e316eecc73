"""The command line. Each subcommand is a module that `main.SUBCOMMANDS` names.

It has `add_arguments(parser)` and `run(args) -> exit code`. Its docstring is its help, and
ends with a worked example.
"""
