"""Errors, file handling and child processes. Nothing here knows about games."""
