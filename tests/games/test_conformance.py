import pytest

from anyply.games.checks.conformance import check_game
from anyply.games.registry import built_in_games, load_game

VARIANTS = [
    "draughts:variant=english",
    "draughts:variant=russian",
    "chess:variant=960",
    "othello:size=6",
]


@pytest.mark.parametrize("spec", [*built_in_games(), *VARIANTS, "bachet:stones=1000,take=40"])
def test_game_conforms(spec):
    assert check_game(load_game(spec), positions=200) >= 200
