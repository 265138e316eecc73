"""The arena's speed, the classic Othello table, and our engine in another arena."""

import contextlib
import json
import os
import random
import re
import shutil
import subprocess
import sysconfig
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import psutil
from harness import ANYPLY, Figure, Peers

import anyply
from anyply import State, load_game
from anyply.tools.arena.match import play_match
from anyply.tools.arena.openings import Opening

RANDOM = "option.Search=random nodes=1"  # with no limit, each move would start a timer


def run_match(
    game: str, engine: str, games: int, concurrency: int = 1, program: Sequence = ANYPLY
) -> tuple[float, float]:
    """The seconds of the whole command, and the most megabytes that its processes held."""
    with tempfile.TemporaryDirectory() as out:
        flags = {"game": game, "games": games, "concurrency": concurrency, "out": out}
        command = [*program, "match", "--json", "--engine", engine, "--engine", engine]
        command += [f"--{name}={value}" for name, value in flags.items()]
        began, peak = time.perf_counter(), 0
        with psutil.Popen(command, stdout=subprocess.PIPE) as runner:
            while runner.poll() is None:
                with contextlib.suppress(psutil.Error):
                    family = [runner, *runner.children()]
                    peak = max(peak, sum(process.memory_info().rss for process in family))
                    runner.wait(0.25)
            seconds = time.perf_counter() - began
            assert json.load(runner.stdout)["games"] == games
    return seconds, peak / 2**20


def games_a_second(peers: Peers) -> Iterator[Figure]:
    """With each build's default evaluator, and with one that both have."""
    games, baseline = 2000, [peers["baseline"]]
    for engine in "depth=3", "depth=3 option.Evaluator=regression":
        seconds = []
        for program in ANYPLY, baseline:
            run_match("othello", engine, 2, program=program)  # compiles
            seconds.append(run_match("othello", engine, games, program=program)[0])
        ours, theirs = (games / it for it in seconds)
        detail = f"{ours:.0f} against {theirs:.0f} games/s, with start-up, store and records"
        yield Figure(f"Othello, {engine}, one worker", ours / theirs, detail, "x")


def against_fastchess(peers: Peers) -> Iterator[Figure]:
    """Both arenas get the same openings, and keep the games. Start-up counts."""
    games, chess, rng = 400, load_game("chess"), random.Random(1)
    fens = [Opening(random_plies=8).play(chess, rng).fen for _ in range(games // 2)]
    run_match("chess", RANDOM, 2)  # compiles the rules
    for peer, limit in ("random_mover", "depth=1"), ("stockfish", "depth=1"):
        keys = [f"cmd={peers[peer]}", limit, "option.Hash=1"]
        ours = [*ANYPLY, "match", "--game=chess", f"--games={games}", "--out=games"]
        ours += ["--openings=book.epd", "--engine=name=a", "--engine=name=b", "--each", *keys]
        theirs = [peers["fastchess"], "-rounds", str(games // 2), "-pgnout", "file=games.pgn"]
        theirs += ["-openings", "file=book.epd", "format=epd", "-concurrency", "1"]
        theirs += ["-engine", "name=a", "-engine", "name=b", "-each", *keys]
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "book.epd").write_text("\n".join(fens) + "\n")
            (wall, cpu), (their_wall, their_cpu) = (_timed(it, folder) for it in (ours, theirs))
        detail = f"{games / wall:.1f} against {games / their_wall:.1f} games/s"
        detail += f"; {cpu:.1f} against {their_cpu:.1f} s of CPU, with the engines'"
        yield Figure(f"games/s over fastchess's, {peer} at {limit}", their_wall / wall, detail, "x")


def _timed(command: Sequence, folder: str) -> tuple[float, float]:
    """The seconds on the clock, and those of the processor in the command and its children."""
    before = os.times()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    after = os.times()
    user = after.children_user - before.children_user
    return after.elapsed - before.elapsed, user + after.children_system - before.children_system


def two_workers(peers: Peers) -> Iterator[Figure]:
    games = 4000
    run_match("othello", "depth=3", 2)
    one, two = (run_match("othello", "depth=3", games, workers)[0] for workers in (1, 2))
    detail = f"{games / two:.0f} against {games / one:.0f} games/s"
    yield Figure("Othello at depth 3, two workers over one", one / two, detail, "x")


def long_match(peers: Peers) -> Iterator[Figure]:
    """The cheapest games, so that nothing hides the runner's own growth."""
    run_match("tictactoe", RANDOM, 2)
    short, long = (run_match("tictactoe", RANDOM, games) for games in (10_000, 100_000))
    for what, unit, few, many in zip(("time", "memory"), ("s", "MB"), short, long, strict=True):
        detail = f"{many:.1f} against {few:.1f} {unit}, random tic-tac-toe"
        yield Figure(f"100,000 games over 10,000: {what}", many / few, detail, "x")


def rating_speed(peers: Peers) -> Iterator[Figure]:
    """Chess games with a comment on each move, among many players."""
    games, rng = 100_000, random.Random(1)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "games.pgn")
        anyply.match("chess", ["name=A depth=1", "name=B depth=2"], 20, export=file)
        texts = re.split(r"(?=\[Event )", file.read_text())[1:]
        with file.open("w") as stream:
            for text in rng.choices(texts, k=games):
                one, other = rng.sample(range(200), 2)
                stream.write(text.replace('"A"', f'"{one}"').replace('"B"', f'"{other}"'))
        wall, cpu = _timed([*ANYPLY, "ratings", file], folder)
        detail = f"{cpu:.1f} s of CPU; {file.stat().st_size / 2**20:.0f} MB, 200 players"
    yield Figure(f"anyply ratings of {games:,} games in PGN", wall, detail, "s")


def balanced_openings(peers: Peers) -> Iterator[Figure]:
    """The games that an SPRT of 0 against 10 Elo needs, as the mean over several seeds."""
    for game, better, worse, seeds in [
        ("othello", "depth=8", "depth=7", 3),
        ("othello", "depth=4", "depth=3", 8),
        ("draughts", "depth=5", "depth=4", 4),
    ]:
        plain, balanced = (
            [
                play_match(
                    game, better, worse, 40_000, sprt=(0, 10), openings=source, seed=seed
                ).games
                for seed in range(seeds)
            ]
            for source in ("random", "balanced")
        )
        name = f"{game}, {better} v {worse}: an SPRT's games, balanced over random"
        yield Figure(name, sum(balanced) / sum(plain), f"{balanced} against {plain}", "x")


def classic_table(peers: Peers) -> Iterator[Figure]:
    """Wins from the start position. The expected ones are from independent programs."""
    players = {
        "depth 3": "option.Search=minimax depth=3",
        "greedy": "option.Search=greedy depth=1",
        "random": RANDOM,
    }
    for table, first, second, expected in [
        ("discs", "depth 3", "random", 78),
        ("discs", "depth 3", "greedy", 79),
        ("corners", "depth 3", "random", 89),
        ("corners", "depth 3", "greedy", 87),
        ("corners", "greedy", "random", 72),
    ]:
        engines = [f"{players[name]} option.Evaluator={table}" for name in (first, second)]
        tally = play_match("othello", *engines, 2000, openings="none")
        wins = 100 * tally.wins / tally.games
        yield Figure(
            f"{table}: {first} v {second}, wins", wins, f"expected {expected}; {tally}", "%"
        )


def in_cutegames(peers: Peers) -> Iterator[Figure]:
    """Two of our engines over UGI, on a clock. cutegames asks both whether a game is over."""
    program = peers["cutegames"]
    engine = shutil.which("anyply", path=sysconfig.get_path("scripts")) or shutil.which("anyply")
    for name, plies in ("othello", 6), ("tictactoe", 2):
        subprocess.run([*ANYPLY, "warm", name], check=True)
        game, rng = load_game(name), random.Random(1)
        openings = [Opening(random_plies=plies).play(game, rng).fen for _ in range(50)]
        ours = {"protocol": "UGI", "path": engine, "parameters": f"--game {name}"}
        settings = {
            "game": "generic",
            "games": 100,
            "concurrency": 1,
            "protocol": {"askturn": True, "gameover": "both"},
            "openings": {"path": "openings.txt", "repeat": True, "shuffle": False},
            "timecontrol": {"type": "clock", "time": 250, "increment": 2},
            "pgn": {"enabled": True, "path": "games.pgn"},
            "engines": [ours | {"name": "A"}, ours | {"name": "B"}],
        }
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "settings.json").write_text(json.dumps(settings))
            Path(folder, "openings.txt").write_text("\n".join(openings) + "\n")
            command = [program, "--settings", "settings.json"]
            output = subprocess.check_output(command, cwd=folder, text=True)
            records = Path(folder, "games.pgn").read_text().split("[Event ")[1:]
        detail = f"of {len(records)}; {re.findall('Score of .*', output)[-1]}"
        sound = sum(_is_sound(name, record) for record in records)
        yield Figure(f"{name} in cutegames: games with no fault", sound, detail)


def _is_sound(game: str, record: str) -> bool:
    """Whether cutegames saw no fault, and its moves lead to its result."""
    tags, _, text = record.partition("\n\n")
    *moves, result = (word for word in text.split() if not word.endswith("."))
    ruled = State.start(load_game(game), re.search('FEN "(.*)"', tags)[1]).after(moves).result
    words = {0: "1-0", 1: "0-1", None: "1/2-1/2"}
    return "Adjudicated" not in tags and ruled is not None and words[ruled.winner] == result


SPEED = [games_a_second, against_fastchess, rating_speed, two_workers]
MATCHES = [long_match, balanced_openings, classic_table, in_cutegames]
