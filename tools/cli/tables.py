"""Solve all endings of up to so many pieces, for the option Tables.

Each table is stored once it is solved, so the same command resumes, and repairs damaged tables.
Chess and the variants of draughts have tables, and may share a folder.

example:
  anyply tables --game chess --pieces 4 --out tables
  anyply --game chess --option Tables=tables
"""

from ..tables import TableSettings, solve_tables
from .progress import reported


def run(settings: TableSettings) -> None:
    with reported(settings, first_line_after=2):
        built = solve_tables(settings)
    print(built)
