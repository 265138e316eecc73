"""Write the pins of today's version, replacing any that it has. Never run it after the release.

python tests/release/pin.py
"""

import contextlib
import itertools
import json
import os
import random
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import anyply
import support
from release import browser
from release.pins import (
    EXPECTED,
    GROWN_MATCH,
    HERE,
    MATCH,
    TUNING,
    answers,
    data_sets,
    json_lines,
    run,
    saved_reviews,
    unpack,
)

# A file's name begins with its game's key.
GAMES = {
    "tictactoe": "tictactoe",
    "othello": "othello",
    "othello6": "othello:size=6",
    "chess": "chess",
    "chess960": "chess:variant=960",
    "draughts": "draughts",
    "english": "draughts:variant=english",
    "russian": "draughts:variant=russian",
    "brazilian": "draughts:variant=brazilian",
    "go": "go:size=5",
    "kalah": "plugins/kalah.py",
    "hex": "plugins/hex.py:size=4",
    "morris": "plugins/morris.py",
}
NETS = "tictactoe", "othello", "chess", "draughts", "go", "morris"
# The pieces of each game's tables, and endings in them.
TABLES = {
    "chess": (
        3,
        ["8/8/8/3k4/8/8/8/KQ6 w - -", "7K/8/8/8/8/2k5/1r6/8 w - -", "8/8/8/8/5k2/8/p7/4K3 b - -"],
    ),
    "draughts": (2, ["W:WK46:B5", "B:WK50:B1", "W:W33:B23", "B:W47:BK2", "W:W28:B18"]),
    "english": (2, ["W:W22:B14", "B:WK4:BK12", "W:WK18:BK20", "B:W29:BK21"]),
    "russian": (2, ["W:WKa1:Bh8", "B:Wc1:BKb8", "W:Wc3:Bc5", "B:WKg1:Bb8"]),
}
ONCE = "--seed 1 --concurrency 1"
TRAININGS = {
    "regression.npz": "regression --game tictactoe --games 40 --nodes 20 --match 0",
    "strategy.npz": "evolve --game tictactoe --generations 2 --layers 8 --population 2 --depth 1",
    "classic.npz": "evolve --game tictactoe --generations 2 --recipe classic --layers 8"
    " --population 4",
    "boxes.sqlite": "matchbox --game bachet --games 60 --log boxes.jsonl",
} | {
    f"{key}-nnue.npz": f"nnue --game {GAMES[key]} --data {key}.games --start material --units 8"
    " --nodes 1 --rounds 1 --epochs 4 --match 2 --search alphabeta"
    for key in NETS
}
# Checkpoints are large, so only these are kept.
RESUMED = "regression.npz", "tictactoe-nnue.npz"
TREES = {
    "study.pgn": browser.STUDY,
    "study.sgf": "(;SZ[5]KM[0.5]RU[Japanese]RE[W+R];B[aa]TE[1]C[a](;W[bb]LB[aa:x];W[cc])"
    "(;AE[aa]AW[ab];B[dd];W[ab]))",
    "study.pdn": '[GameType "25"]\n\n1. c3-d4 f6-e5? (1... b6-c5 {a}) 2. d4:f6 g7:e5 *',
}


def random_game(game):
    rng, state = random.Random(1), anyply.State.start(game)
    while state.plies < 24 and not state.result:
        state = state.play(rng.choice(state.legal_moves))
    return state


def lines_of(game):
    """The moves to each position of one game, but for its last."""
    states = random_game(game).history()
    moves = [it.move_text(after.last_move) for it, after in itertools.pairwise(states)]
    return [" ".join(moves[:count]) for count in range(len(moves))]


def pinned(section, name, game, positions):
    return {"game": game, "answers": answers(".", section, name, game, positions)}


def pin_evaluators():
    games = {"chess-squares.npz": "chess", "othello-imported.npz": "othello"}
    normal = np.random.default_rng(1).normal
    anyply.save_evaluator(
        anyply.squares_evaluator("chess", normal(size=(8, 8))), "chess-squares.npz"
    )
    layers = [normal(0, 0.2, (128, 4)), normal(0, 300, (4, 1))]
    net = anyply.net_evaluator("othello", layers, [normal(size=4), [7]], "tanh")
    anyply.save_evaluator(net, "othello-imported.npz")
    for name, flags in TRAININGS.items():
        words = f"train {flags} {ONCE} --out {name}".split()
        if name == "strategy.npz":  # which plays many games
            anyply_compiled(*words)
        else:
            run(".", *words)
        games[name] = words[words.index("--game") + 1]
        if name not in RESUMED and Path(f"{name}.checkpoint").exists():
            shutil.rmtree(f"{name}.checkpoint")
    return {name: pinned("evaluators", name, it, lines_of(it)[1::3]) for name, it in games.items()}


def pin_books():
    """One game's moves, played three times so that each has a score; and a book grown by search."""
    books = {}
    for key, game in GAMES.items():
        lines = lines_of(game)[:7]
        rows = [{"moves": lines[-1], "result": it} for it in ("draw", "draw", "p1win")]
        spec = anyply.load_game(game).spec
        Path("line.jsonl").write_text("\n".join(json.dumps({"game": spec} | it) for it in rows))
        run(".", "book", "--game", game, "--records", "line.jsonl", "--out", f"{key}.book")
        books[f"{key}.book"] = pinned("books", f"{key}.book", game, lines[:-1])
    Path("line.jsonl").unlink()
    flags = "--game tictactoe --out grown.book --minutes 0.005 --nodes 50 --concurrency 1"
    run(".", "book", *flags.split())
    return books | {"grown.book": pinned("books", "grown.book", "tictactoe", [""])}


def pin_tables():
    tables = {}
    for key, (pieces, endings) in TABLES.items():
        flags = f"--game {GAMES[key]} --pieces {pieces} --out {key}.tables --concurrency 1"
        support.anyply("tables", *flags.split(), env={"ANYPLY_UNCOMPILED": str(int(pieces < 3))})
        tables[f"{key}.tables"] = pinned("tables", f"{key}.tables", GAMES[key], endings)
    return tables


def pin_records():
    records = [random_game(game) for game in GAMES.values() if not game.startswith("plugins/")]
    for name, text in TREES.items():
        Path(name).write_text(text, "utf-8")
        records += anyply.read_records(name)
        Path(name).unlink()
    anyply.write_records("games.jsonl", records)
    return json_lines(run(".", "replay", "games.jsonl", "--json"))


def pin_policy_nets():
    for key, budget in ("tictactoe", "--nodes 8 --games 64"), ("go", "--nodes 2 --games 4"):
        flags = f"--game {GAMES[key]} --blocks 1 --channels 8 {budget} {ONCE} --out {key}.onnx"
        anyply_compiled("train", "alphazero", *flags.split())
    shutil.rmtree("go.onnx.checkpoint")
    flags = "--game tictactoe --evaluator tictactoe.onnx --games 2 --nodes 8 --out policies.games"
    anyply_compiled("selfplay", *flags.split(), *ONCE.split())
    games = {f"{key}.onnx": GAMES[key] for key in ("tictactoe", "go")}
    return {name: pinned("evaluators", name, it, lines_of(it)[1::3]) for name, it in games.items()}


def anyply_compiled(*arguments):
    done = support.anyply(*arguments, env={"ANYPLY_UNCOMPILED": "0"})
    assert done.returncode == 0, done.stderr


def pin_reviews():
    games = {
        "reviewed.pgn": ("1. f3 e5 2. g4 {mine} Qh4# 0-1", "--depth=2"),
        "reviewed.sgf": ("(;SZ[5]KM[0.5];B[cc];W[aa];B[bb];W[ae])", "--nodes=20"),
    }
    for name, (text, limit) in games.items():
        Path(name).write_text(text)
        anyply_compiled("analyse", name, limit, "--concurrency=1", "--out", name, "--force")
    return saved_reviews(".", games)


def without_repeats(section):
    """A book or a table that an earlier release wrote byte for byte is asked its questions once."""

    def contents(path):
        return [it.read_bytes() for it in [path, *sorted(path.glob("*"))] if it.is_file()]

    for release in EXPECTED.keys() - {anyply.__version__}:
        with tempfile.TemporaryDirectory() as earlier:
            old = unpack(release, Path(earlier))
            section = {k: it for k, it in section.items() if contents(old / k) != contents(Path(k))}
    return section


def anonymous(member):
    if "__pycache__" in member.name:
        return None
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def main():
    os.environ["ANYPLY_UNCOMPILED"] = "1"
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        shutil.copytree(
            support.ROOT / "examples", "plugins", ignore=shutil.ignore_patterns("*.ipynb")
        )
        for key, game in GAMES.items():
            flags = f"--game {game} --out {key}.games --evaluator material --games 2 --nodes 1"
            run(".", "selfplay", *flags.split(), *ONCE.split())
        expected = {"reviews": pin_reviews()}
        expected["tuning"] = anyply.tune(**TUNING, games=20, out="tuning")
        run(".", *GROWN_MATCH[:-2])
        expected["grown_match"] = json.loads(run(".", *GROWN_MATCH, "--json"))
        expected |= {"policy_nets": pin_policy_nets(), "evaluators": pin_evaluators()}
        expected |= {"books": without_repeats(pin_books()), "tables": without_repeats(pin_tables())}
        games = GAMES | {"policies": "tictactoe"}
        expected["data_sets"] = data_sets(".", {f"{key}.games": it for key, it in games.items()})
        shown = run(".", "train", "matchbox", "--game=bachet", "--out=boxes.sqlite", "--show")
        expected["boxes"] = shown.splitlines()[:-1]
        expected["match"] = json.loads(run(".", *MATCH, "--json"))
        expected["replay"] = pin_records()
        with tempfile.TemporaryDirectory() as other:
            Path("browser.json").write_text(json.dumps(browser.kept_games(Path(other))))
        (release := HERE / anyply.__version__).mkdir(exist_ok=True)
        with tarfile.open(release / "stored.tar.xz", "w:xz") as archive:
            for path in sorted(Path().iterdir()):
                archive.add(path, filter=anonymous)
    (release / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")


if __name__ == "__main__":
    main()
