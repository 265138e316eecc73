"""How strong the regression trainer's Othello models are. bench_othello.py has their speed."""

from collections.abc import Iterator

from bench_learners import trained
from harness import Figure, Peers
from matches import match_figure

_ONE_CORE = "--concurrency", "1", "--match", "0"


def classic_recipe(_: Peers) -> Iterator[Figure]:
    with trained("regression", "othello", "--recipe", "classic", *_ONE_CORE) as model:
        players = f'option.Search=greedy option.Evaluator="{model}"', "option.Search=random"
        title = "score of the classic recipe against random"
        yield match_figure(title, "othello", *players, 1000, opening_plies=0)


def three_minutes(peers: Peers) -> Iterator[Figure]:
    openings = str(peers["data"] / "othello" / "xot-large.txt")
    with trained("regression", "othello", "--minutes", "3", *_ONE_CORE) as model:
        players = f'depth=4 option.Evaluator="{model}"', "depth=4 option.Evaluator=corners"
        title = "score of a 3-minute model against corners, at depth 4"
        yield match_figure(title, "othello", *players, 200, openings=openings)


SPEED = []
MATCHES = [classic_recipe, three_minutes]
