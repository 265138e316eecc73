"""What the arena's tests share."""

import contextlib
import json
import sqlite3
import sys
import time
from pathlib import Path

import psutil

from anyply.tools.arena.match import Match
from anyply.tools.arena.settings import MatchSettings
from anyply.tools.parallel import open_workers
from support import PATIENCE

MOCK = Path(__file__).with_name("arena") / "mock_engine.py"
TUNABLE = f"""depth=1 cmd="'{sys.executable}' -S '{MOCK.with_name("tunable_engine.py")}'" """
RANDOM = "option.Search=random nodes=1"  # with no limit, each move would start a timer


def mock(behaviour, protocol="ugi", move="", pids=""):
    words = " ".join(
        f"'{word}'" for word in (sys.executable, "-S", MOCK, protocol, behaviour, move, pids)
    )
    return f'proto={protocol} cmd="{words}"'


def play(game, engines, games, workers=None, **settings):
    """A match without a store, and its records in order."""
    match, played = (
        Match(MatchSettings(game, engines, **settings), games),
        [],
    )
    match.play(workers or open_workers(), on_finished=played.append, keeps_log=True)
    played.sort(key=lambda game: game.summary.id)
    return match, [json.loads(game.record) | {"log": game.log} for game in played]


def arguments(out, games, *more, engines=(RANDOM, RANDOM), game="tictactoe"):
    flags = [word for engine in engines for word in ("--engine", engine)]
    return list(map(str, ["match", "--game", game, *flags, "--games", games, "--out", out, *more]))


def stored(out):
    """Each stored game's moves, by id."""
    uri = (out / "match.sqlite").as_uri() + "?mode=rw"  # to roll back what a kill cut short
    with (
        contextlib.suppress(sqlite3.Error),
        contextlib.closing(sqlite3.connect(uri, uri=True)) as db,
    ):
        rows = db.execute("SELECT id, record FROM games").fetchall()
        return {game_id: json.loads(record)["moves"] for game_id, record in rows}
    return {}


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def is_alive(pid):
    try:
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
