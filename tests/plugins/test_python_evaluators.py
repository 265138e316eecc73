"""Evaluators that stay in Python, against compiled ones that give the same scores."""

import random
import re
import signal
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import anyply
from anyply import Evaluator, InputError, Limits, Player, State
from support import starting, talk

GAME = "tictactoe"
VALUES = np.array([[30, 20, 31], [21, 40, 22], [32, 23, 33]])
START = State.start(GAME)


def weighted(state):
    return (VALUES * state.cells).sum() * (-1 if state.side else 1)


class Compiled(Evaluator):
    def evaluate(self, game, pos):
        crosses, noughts = game.planes(pos)
        score = 0
        for cell in range(9):
            score += VALUES[cell // 3, cell % 3] * (
                int(crosses >> cell & 1) - int(noughts >> cell & 1)
            )
        return -score if game.side(pos) else score


class Uncompilable(Evaluator):
    def evaluate(self, game, pos):
        return weighted(State(game, pos))


def search(evaluator, kind, notify=print, **options):
    options |= {"Game": GAME, "Evaluator": evaluator, "Search": kind, "Seed": 1}
    limits = Limits(nodes=300) if kind == "mcts" else Limits(depth=4)
    report = Player(options, notify).think(START, limits)
    return report.lines, report.nodes


@pytest.mark.parametrize("kind", ["alphabeta", "mcts"])
def test_the_search_is_the_same_as_with_a_compiled_evaluator(kind):
    said = []
    expected = search(Compiled, kind, said.append)
    assert search(weighted, kind, said.append) == expected and not said
    assert search(weighted, kind, Threads=3) == expected
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(search, [weighted] * 3, [kind] * 3)) == [expected] * 3
    assert search(Uncompilable, kind, said.append) == expected
    assert len(said) == 1 and "test_python_evaluators.py, line" in said[0]


def test_only_the_evaluator_runs_in_python():
    class Watching(Evaluator):
        def evaluate(self, game, pos):
            depths.add(len(traceback.extract_stack()))
            return 0

    depths = set()
    player = Player({"Game": GAME, "Evaluator": Watching})
    player.prepare()
    depths.clear()
    player.think(START, Limits(depth=4))
    assert len(depths) == 1  # an uncompiled search would be deeper in its recursion at each ply


@pytest.mark.parametrize("kind", ["alphabeta", "mcts"])
@pytest.mark.parametrize(
    ("evaluator", "message"),
    [
        (lambda state: {}[state.side], "KeyError: "),
        (lambda state: sys.exit(), "SystemExit"),
        (lambda state: None, "returned None, but a score must be a finite number"),
        (lambda state: float("nan"), "returned nan"),
        (lambda state: -np.inf, "returned -inf"),
        (lambda state: "12", "returned '12'"),
        (lambda state: np.zeros(2), "returned array([0., 0.])"),
    ],
)
def test_a_fault_names_the_users_line(kind, evaluator, message):
    place = f"test_python_evaluators.py, line {evaluator.__code__.co_firstlineno},"
    with pytest.raises(InputError, match=f"{re.escape(message)}.*{place}"):
        search(evaluator, kind)


@pytest.mark.parametrize(
    ("score", "expected"), [(12.7, 12), (np.float32(-3), -3), (True, 1), (-(10**400), -3_999_999)]
)
def test_any_finite_number_is_a_score(score, expected):
    assert Player({"Game": GAME, "Evaluator": lambda _: score}).evaluate(START) == expected


def test_a_player_searches_on_after_ctrl_c_in_its_evaluator():
    interrupts = [signal.SIGINT]

    def interrupted(state):
        if interrupts:
            signal.raise_signal(interrupts.pop())
        return weighted(state)

    player = Player({"Game": GAME, "Evaluator": interrupted})
    with pytest.raises(KeyboardInterrupt):
        player.think(START, Limits(depth=4))
    assert START.move_text(player.think(START, Limits(depth=1)).move) == "b2"


@pytest.mark.parametrize("game", ["othello", "chess", "draughts", "go:size=5", "bachet"])
def test_the_state_is_the_one_that_play_gives(game):
    seen, state, rng = [], State.start(game), random.Random(1)
    player = Player({"Game": game, "Evaluator": lambda it: seen.append(it) or 0, "Hash": 1})
    for _ in range(4):
        state = state.play(
            rng.choice(state.legal_moves[:1] if game == "bachet" else state.legal_moves)
        )
        player.evaluate(state)
        given, move = seen.pop(), state.legal_moves[0]
        assert (given.fen, given.side, given.position) == (state.fen, state.side, state.position)
        assert given.legal_moves == state.legal_moves and given.result is None
        assert given.play(move).fen == state.play(move).fen


def test_a_file_may_define_a_function(tmp_path):
    source = "def evaluate(state):\n    return 10 // (len(state.legal_moves) - 7)\n"
    (tmp_path / "mine.py").write_text(source)
    option = f"Evaluator={tmp_path / 'mine.py'}"
    lines = talk("eval / go depth 2", "--game", GAME, "--option", option)
    assert lines[0] == "eval: 5" and lines[-1] == "bestmove (none)"
    (error,) = starting(lines, "info string")
    assert "ZeroDivisionError" in error and "mine.py, line 2, in evaluate" in error


def test_self_play_and_matches_are_the_same_as_with_a_compiled_evaluator(tmp_path):
    data = [
        anyply.selfplay(
            GAME, games=5, nodes=20, evaluator=it, seed=1, concurrency=1
        ).scores.tolist()
        for it in (Compiled(), weighted, Uncompilable())
    ]
    assert data[0] == data[1] == data[2]
    engines = [{"depth": 2, "option.Evaluator": it} for it in (weighted, Uncompilable())]
    result = anyply.match(GAME, engines, 6, out=tmp_path)
    assert result.pairs == [0, 0, 3, 0, 0] and result.distinct_games <= 3
    engines[0]["option.Evaluator"] = lambda state: -weighted(state)
    engines[0]["option.Evaluator"].__name__ = "weighted"
    with pytest.raises(InputError, match=r"evaluator weighted has changed"):
        anyply.match(GAME, engines, 6, out=tmp_path)


@pytest.mark.parametrize(
    ("game", "fen", "options"),
    [
        (GAME, None, {}),
        (GAME, None, {"Search": "mcts"}),
        ("othello", State.start("othello").after("f5 f4 f3 f6 f7 e3").fen, {}),
    ],
)
def test_a_finished_game_is_never_scored(game, fen, options):
    def best_reply(state):
        return max(state.legal_moves) % 100  # which fails on an empty list

    player = Player({"Game": game, "Evaluator": best_reply, **options})
    assert player.think(State.start(game, fen), Limits(nodes=20_000)).nodes > 0
