"""What users' scripts do: random games through `State`, and reading and writing records.

Each loop is as a user would write it, and is timed in CPU time, turn about with its peer's.
"""

import random
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from harness import Figure, Peers, best_of

import anyply
from anyply.games.inputs import input_spreader
from anyply.games.rules import rules_of

BREAKTHROUGH = str(Path(__file__).parents[1] / "examples" / "breakthrough.py")
# Each game as we name it, and as OpenSpiel does.
GAMES = {
    "Othello": ("othello", "othello"),
    "chess": ("chess", "chess"),
    "checkers": ("draughts:variant=english", "checkers"),
    "Go 9x9": ("go:size=9", "go(board_size=9)"),
    "Go 19x19": ("go:size=19", "go(board_size=19)"),
    "Breakthrough": (BREAKTHROUGH, "breakthrough"),
}
_SECONDS = 0.15  # of one measure


def _rate(work: Callable[[], int]) -> float:
    """How many things a second `work` does. It returns their number."""
    count, began = 0, time.process_time()
    while (seconds := time.process_time() - began) < _SECONDS:
        count += work()
    return count / seconds


def _ratio(name: str, ours: Callable[[], int], theirs: Callable[[], int]) -> Figure:
    our_rate, their_rate = best_of(3, lambda: _rate(ours), lambda: _rate(theirs), best=max)
    return Figure(name, our_rate / their_rate, f"{our_rate:,.0f}, {their_rate:,.0f}")


def _random_games(title: str, with_inputs: bool) -> Figure:
    import pyspiel

    our_name, their_name = GAMES[title]
    game, peer, rng = anyply.load_game(our_name), pyspiel.load_game(their_name), random.Random(1)
    # A script's own moves would start these, in the background, if they were not in the cache.
    rules_of(game).call.compile()
    input_spreader(game).call.compile()

    def ours() -> int:
        state = anyply.State.start(game)
        while state.result is None:
            if with_inputs:
                state.inputs()
            state = state.play(rng.choice(state.legal_moves))
        return state.plies

    def theirs() -> int:
        state = peer.new_initial_state()
        while not state.is_terminal():
            if with_inputs:
                state.observation_tensor()
            state.apply_action(rng.choice(state.legal_actions()))
        return state.move_number()

    what = "plies/s with inputs()" if with_inputs else "plies/s"
    return _ratio(f"{title}: {what}, over OpenSpiel's", ours, theirs)


def random_games(_: Peers) -> Iterator[Figure]:
    return (_random_games(title, with_inputs=False) for title in GAMES)


def random_games_with_inputs(_: Peers) -> Iterator[Figure]:
    return (_random_games(title, with_inputs=True) for title in GAMES)


SPEED = [random_games, random_games_with_inputs]
MATCHES = []
