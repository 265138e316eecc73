"""Functions as players: in matches, over the protocols and in the terminal."""

import functools
import json
import os
import random
import re
import subprocess
import sys
import time
from random import randrange

import numpy as np
import pytest
from numpy.random import randint

import anyply
from anyply import InputError, Player, State
from support import PATIENCE, Engine, starting
from support import anyply as command

LAST = """import os, sys
print("loading")
os.write(1, b"below Python\\n")

def choose_move(state):
    print("thinking")
    os.system("echo from a child")
    moves = [move for move in state.legal_moves if state.move_text(move) != "pass"]
    return max(map(state.move_text, moves))
"""
RAISES = "def choose_move(state):\n    return 1 // 0\n"
SCRIPT = """import anyply, random
def fewest_replies(state):
    return min(state.legal_moves, key=lambda move: len(state.play(move).legal_moves))

def mobility(state):
    return 100 * len(state.legal_moves)

helper = anyply.Player({"Game": "tictactoe", "Hash": 1})
perfect = lambda state: helper.think(state, anyply.Limits(depth=9)).move
engines = [perfect, {"agent": fewest_replies, "name": "mine"}]
engines.append({"depth": 1, "option.Evaluator": mobility})
result = anyply.match("tictactoe", engines, games=6)
print([it.name for it in result.engines], result.losses, result.wins > 0)
"""


def first_move(state):
    return state.legal_moves[0]


def by_chance(state):
    """Both generators, and the order of a set of texts, which follows the hash seed."""
    texts = list({state.move_text(move) for move in state.legal_moves})
    return texts[(randrange(9) + randint(9)) % len(texts)]


def noise(state):
    return random.gauss(0, 100) + np.random.normal(0, 100)


def games_in(folder):
    return [json.loads(line) for line in (folder / "games.jsonl").read_text().splitlines()]


def reasons_in(folder):
    return [record.result.reason for record in anyply.read_records(folder / "games.jsonl")]


def test_a_scripts_functions_and_lambdas_play(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    output = subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, timeout=PATIENCE)
    assert output.decode().strip() == "['lambda', 'mine', 'anyply'] 0 True"


class Faulty:
    """It fails in another way in each game, as long as its process lives."""

    def __init__(self):
        self.faults = 0

    def __call__(self, state):
        self.faults += 1
        if self.faults == 1:
            raise KeyError("a long\nmessage " * 100)
        if self.faults == 2:
            sys.exit()
        state.legal_moves.append(99)
        return [99, None, "z9", 1.0, True, [0], lambda: 0, np.array([0, 1])][self.faults - 3]


def test_a_fault_loses_the_game_and_the_record_has_its_line(tmp_path):
    said = []
    engines = [Faulty(), "depth=1"]
    result = anyply.match("tictactoe", engines, 10, out=tmp_path, notify=said.append)
    assert (result.losses, result.faults) == (10, {"crash": 2, "illegal move": 8})
    raised, exited, *returned = reasons_in(tmp_path)
    line = Faulty.__call__.__code__.co_firstlineno
    assert "raised KeyError" in raised and f"test_agents.py, line {line + 3}," in raised
    assert "raised SystemExit" in exited and f"line {line + 5}," in exited
    for reason, answer in zip(returned, ["99", "None", "'z9'", "1.0", "True", "[0]"], strict=False):
        assert f"returned {answer}," in reason
    assert all(f"test_agents.py, line {line}, in Faulty" in reason for reason in returned)
    assert raised in said[0]


def sleeps_or_dies(state):
    if state.side == 0:
        time.sleep(1000)
    os._exit(7)


def test_a_hang_or_a_dead_process_loses_only_that_game(tmp_path, monkeypatch):
    monkeypatch.setenv("ANYPLY_UNCOMPILED", "1")  # or a compile would share the agent's seconds
    engines = [{"agent": sleeps_or_dies, "timeout": 2}, "depth=1"]
    result = anyply.match("tictactoe", engines, 2, openings="none", out=tmp_path)
    assert (result.losses, result.faults) == (2, {"time": 1, "crash": 1})
    hung, died = reasons_in(tmp_path)
    line = sleeps_or_dies.__code__.co_firstlineno + 2
    assert f"gave no move in 2 s (test_agents.py, line {line}," in hung
    assert "with code 7" in died


def test_a_match_repeats_on_any_workers_and_leaves_our_generators_alone(tmp_path):
    engines = [by_chance, {"depth": 1, "option.Evaluator": noise}]
    play = functools.partial(anyply.match, "tictactoe", engines, 12, openings="none")
    random.seed(5), np.random.seed(5)
    expected = random.random(), np.random.random()
    random.seed(5), np.random.seed(5)
    assert play(out=tmp_path / "one").distinct_games > 9
    assert (random.random(), np.random.random()) == expected
    play(out=tmp_path / "two", concurrency=2)
    assert games_in(tmp_path / "one") == games_in(tmp_path / "two")


def nth_move(n):
    return lambda state: state.legal_moves[n]


def test_a_resume_notices_a_changed_agent(tmp_path):
    file = tmp_path / "mine.py"
    file.write_text("import numpy\nN = int(numpy.loadtxt(__file__ + '.txt'))\n" + RAISES)
    (data := tmp_path / "mine.py.txt").write_text("1")
    least, most = lambda state: min(state.legal_moves), lambda state: max(state.legal_moves)

    def resume(*engines):
        return anyply.match("tictactoe", engines, 1, out=tmp_path / "out")

    assert resume(nth_move(0), least, f"agent={file}") == resume(
        nth_move(0), least, f"agent={file}"
    )
    with pytest.raises(InputError, match=r"engine 1's agent lambda .* has changed"):
        resume(nth_move(-1), least, f"agent={file}")
    with pytest.raises(InputError, match=r"engine 2's agent lambda .* has changed"):
        resume(nth_move(0), most, f"agent={file}")
    data.write_text("22")
    with pytest.raises(InputError, match=r"engine 3's agent .*mine.py .* has changed"):
        resume(nth_move(0), least, f"agent={file}")


@pytest.mark.parametrize(
    ("engine", "message"),
    [
        (Faulty, "not the class Faulty"),
        (lambda game, pos: 0, "must take one argument, the State (test_agents.py, line"),
        ({"agent": 3}, "must be a function of a State, not 3"),
        ("agent=random", "a function or a .py file, not 'random'"),
        ("agent=missing.py", "no such file"),
        (f"agent={__file__}", "defines no function choose_move(state)"),
        ({"agent": first_move, "cmd": "stockfish"}, "give one of them"),
    ],
)
def test_what_is_no_agent_is_refused_at_once(engine, message):
    with pytest.raises(InputError, match=re.escape(message)):
        anyply.match("tictactoe", [engine, "depth=1"], 2)


def test_an_agent_sees_the_whole_game_even_after_an_undo():
    def echo(state):
        texts = [it.last_move_text for it in state.history()[1:]]
        raise ValueError(" ".join([*texts, state.fen]))

    player, start = Player({"Game": "tictactoe", "Agent": echo}), State.start("tictactoe")
    middle = start.after("a1 b2")
    for moves, state in [
        ("a1 b2 c3", middle.after("c3")),
        ("a1 b2", middle),
        ("a1 b2 a3 a2", middle.after("a3 a2")),
        ("b1", start.after("b1")),
    ]:
        with pytest.raises(InputError, match=re.escape(f"ValueError: {moves} {state.fen} (")):
            player.think(state)
    player.set_option("Agent", "none")
    assert player.think(start.after("a1 b2 a2"), anyply.Limits(depth=9)).depth > 0


@pytest.mark.parametrize(
    ("game", "script", "answer"),
    [
        (
            "chess",
            "uci\nisready\nposition startpos moves e2e4\ngo wtime 9 btime 9",
            "bestmove h7h6",
        ),
        ("go", "boardsize 5\nplay b e5\nplay b e4\ngenmove w", "= E3"),
        ("draughts", "hub\ninit\npos start\nlevel depth=1\ngo think", "done move=35-30"),
        ("othello", "nboard 2\ngo", "=== F5"),
    ],
)
def test_every_protocol_asks_the_agent_whose_prints_stay_out(tmp_path, game, script, answer):
    (tmp_path / "last.py").write_text(LAST)
    done = command("--game", game, "--agent", tmp_path / "last.py", stdin=script + "\n")
    assert starting(done.stdout.splitlines(), answer) and "error" not in done.stdout
    for printed in "loading", "below Python", "thinking", "from a child":
        assert printed in done.stderr and printed not in done.stdout


def test_an_engine_outlives_an_agent_that_hangs(tmp_path):
    hangs = "def choose_move(state):\n    while state.plies == 0: pass\n    return 'c3'\n"
    (tmp_path / "hangs.py").write_text(hangs)
    with Engine("--game", "tictactoe", "--agent", tmp_path / "hangs.py") as engine:
        engine.ask("isready", "readyok")
        error, best = engine.ask("go infinite / stop", "bestmove")
        assert "gave no move" in error and "hangs.py, line 2" in error
        assert best == "bestmove (none)"
        assert engine.ask("position startpos moves a1 / go", "bestmove")[-1] == "bestmove c3"
        (tmp_path / "other.py").write_text(RAISES)
        refusal = engine.ask(f"setoption name Agent value {tmp_path / 'other.py'}", "info")
        assert "only from the command line" in refusal[0]


def test_the_terminal_plays_an_agent_and_counts_its_fault_as_a_loss(tmp_path):
    (tmp_path / "mine.py").write_text("def choose_move(state):\n    return 'c3'\n")
    done = command("play", "tictactoe", "--agent", tmp_path / "mine.py", stdin="a1\nb1\n")
    text = " ".join(done.stdout.split())
    assert done.returncode == 0 and "against mine" in text and "O plays c3" in text
    assert "X wins (the agent returned 'c3'" in text and "You have won 1" in text


def test_check_tries_both_functions_of_a_file(tmp_path):
    source = "def evaluate(state):\n    return 0\n\ndef choose_move(state):\n    return 'a1'\n"
    (tmp_path / "mine.py").write_text(source)
    done = command("check", tmp_path / "mine.py", "--game", "tictactoe")
    assert done.returncode == 1 and "ok: evaluate() answers" in done.stdout
    assert "returned 'a1'" in done.stderr and "mine.py, line 4" in done.stderr
