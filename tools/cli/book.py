"""Make an opening book, for the option Book: from game records, or by search.

With --records, moves are judged by the games' results. Otherwise the book grows by search for
--minutes, by default 3. It is saved every 20 seconds, and each run adds to it.

example:
  anyply book --game chess --records games.pgn --out club.book
  anyply book --game othello --minutes 10 --out othello.book
  anyply play --game othello --option Book=othello.book
"""

from ..book import BookSettings, write_book
from .progress import reported


def run(settings: BookSettings) -> None:
    with reported(settings, first_line_after=5):
        made = write_book(settings)
    print(made)
