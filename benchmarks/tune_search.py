"""Compare two values for each of many search parameters, all in the same games.

example:
  python benchmarks/tune_search.py chess --pairs 1500 futility_margin=60:100 null-move=0:1

A name is a field of `SearchParameters` or a technique; NAME=VALUE fixes one. For each pair of
games, one player gets one of each two values at random, and its opponent the other. So every game
counts for every parameter. Equal nodes ignore what a change costs in time: confirm it by an SPRT.
"""

import argparse
import dataclasses
import random

import numpy as np

from anyply import Limits, State, load_game
from anyply.evaluators.registry import load_evaluator
from anyply.search.alphabeta.deepening import AlphaBeta
from anyply.search.control import Control
from anyply.search.search import Job, Setup

_MAX_PLIES = 240
_DECISIVE = 3  # clear leads: a game ends when both players see so much
_BALANCED = 1  # clear leads, at most, after an opening
_ELO_PER_SCORE = 1600 / np.log(10)  # near a score of one half


def search_with(setup: Setup, values: dict[str, int]) -> AlphaBeta:
    """Plain integers are not compiled in, so all values share one compile."""
    parts = {}
    for name in "parameters", "techniques":
        part = getattr(setup, name)
        own = {key: it for key, it in values.items() if key in part.__dataclass_fields__}
        parts[name] = dataclasses.replace(part, **own)
    search = AlphaBeta(setup._replace(**parts))
    search.calls[0].compile()
    return search


def think(search: AlphaBeta, state: State, nodes: int) -> tuple[int, float]:
    """The move, and the first player's score in clear leads."""
    job = Job(state, state.legal_moves, Limits(nodes=nodes), Control(), 1, random.Random(), False)
    *_, report = search.run(job)
    score = report.score.value * (1e6 if report.score.unit == "mate" else 1)
    return report.move, score * (1 - 2 * state.side) / state.game.clear_lead


def play(searches: list[AlphaBeta], state: State, nodes: int) -> float:
    """The first player's result, from -1 to 1."""
    before = 0.0
    for search in searches:
        search.new_game()
    while not state.is_over and state.plies < _MAX_PLIES:
        move, score = think(searches[state.side], state, nodes)
        if score * before > 0 and min(abs(score), abs(before)) > _DECISIVE:
            return np.sign(score)
        state, before = state.play(move), score
    winner = state.result.winner if state.result else None
    return 0 if winner is None else 1 - 2 * winner


def opening(search: AlphaBeta, plies: int, rng: random.Random) -> State:
    while True:
        state = State.start(search.setup.game)
        while state.plies < plies and not state.is_over:
            state = state.play(rng.choice(state.legal_moves))
        if not state.is_over and abs(think(search, state, 1000)[1]) <= _BALANCED:
            return state


def report(choices: dict[str, list[int]], signs: list[np.ndarray], scores: list[float]) -> None:
    effects = _ELO_PER_SCORE * np.linalg.lstsq(np.array(signs), np.array(scores), rcond=None)[0]
    error = 1.96 * _ELO_PER_SCORE * np.std(scores) / np.sqrt(len(scores))
    print(f"after {2 * len(scores)} games, Elo of the second value over the first, +-{error:.0f}:")
    for (name, (first, second)), effect in zip(choices.items(), effects, strict=True):
        print(f"  {name} {first}:{second} {effect:+.0f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("game")
    parser.add_argument("values", nargs="+", metavar="NAME=A:B")
    parser.add_argument("--evaluator", default="auto")
    parser.add_argument("--nodes", type=int, default=5000)
    parser.add_argument("--pairs", type=int, default=1000)
    parser.add_argument("--opening-plies", type=int, default=8)
    args = parser.parse_intermixed_args()
    given = (text.split("=") for text in args.values)
    values = {name.replace("-", "_"): [*map(int, text.split(":"))] for name, text in given}
    choices = {name: pair for name, pair in values.items() if len(pair) > 1}

    game, rng, signs, scores = load_game(args.game), random.Random(), [], []
    setup = Setup.create(game, load_evaluator(args.evaluator, game), "", megabytes=2, threads=1)
    if unknown := values.keys() - {*vars(setup.parameters), *vars(setup.techniques)}:
        parser.error(f"unknown names: {', '.join(unknown)}")
    for number in range(1, args.pairs + 1):
        picks = {name: rng.randrange(2) for name in values}
        searches = [
            search_with(setup, {name: it[-(picks[name] ^ side)] for name, it in values.items()})
            for side in (0, 1)
        ]
        state = opening(searches[0], args.opening_plies, rng)
        lead = play(searches, state, args.nodes) - play(searches[::-1], state, args.nodes)
        signs.append(np.array([2 * picks[name] - 1 for name in choices]))
        scores.append(lead / 4)
        for search in searches:
            search.release_table()
        if number % 250 == 0 or number == args.pairs:
            report(choices, signs, scores)


if __name__ == "__main__":
    main()
