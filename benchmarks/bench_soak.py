"""10,000 games through real pipes, over every protocol: nothing may go wrong, and memory is flat.

Each pair of engines lives through all of its games. The quick games get the most.
"""

import collections
import shlex
from collections.abc import Iterator
from pathlib import Path

import psutil
from harness import ANYPLY, Figure, Peers

from anyply.tools.arena.engine_config import parse_engine_config
from anyply.tools.arena.match import Match
from anyply.tools.arena.settings import MatchSettings
from anyply.tools.parallel import open_workers

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
SHARES = [
    ("uci", "chess", 400),
    ("uci", "chess:variant=960", 300),
    ("ugi", "othello", 600),
    ("ugi", "othello:size=4", 500),
    ("ugi", "tictactoe", 1000),
    ("ugi", "bachet", 1000),
    ("ugi", "breakthrough.py", 300),
    ("ugi", "connect_four.py", 400),
    ("ugi", "hex.py", 300),
    ("ugi", "kalah.py", 500),
    ("gtp", "othello", 600),
    ("gtp", "othello:size=6", 500),
    ("gtp", "tictactoe", 1000),
    ("gtp", "go:size=5", 360),
    ("gtp", "go:size=5,rules=japanese", 100),
    ("gtp", "go:size=9", 40),
    ("nboard", "othello", 600),
    ("hub", "draughts", 600),
    ("hub", "draughts:variant=english", 300),
    ("hub", "draughts:variant=russian", 300),
    ("hub", "draughts:variant=brazilian", 300),
]
# The clock is ample for so few nodes, so a stall shows as a loss on time.
LIMITS = "nodes=200 tc=30+0.1 option.Hash=1"


def engines_megabytes() -> float:
    """Of the largest engine that this process has started."""
    engines = [child for child in psutil.Process().children() if "anyply" in child.cmdline()]
    return max((engine.memory_info().rss for engine in engines), default=0) / 2**20


def soak_one(protocol: str, game: str, games: int) -> tuple[collections.Counter, int, list[float]]:
    """The faults, the moves, and the memory after a fifth of the games and after the last."""
    command = ANYPLY
    if game.endswith(".py"):  # an engine loads a plug-in only from its command line
        game = str(EXAMPLES / game)
        command = [*ANYPLY, "--game", game]
    engine = parse_engine_config(
        f"cmd={shlex.quote(shlex.join(command))} proto={protocol} {LIMITS}"
    )
    match, sizes = Match(MatchSettings(game, [engine, engine]), games), []

    def watch_memory() -> None:
        if match.standings.games in (games // 5, games):
            sizes.append(engines_megabytes())

    with open_workers() as workers:
        match.play(workers, on_counted=watch_memory)
    first, second = match.standings.totals
    return first.faults + second.faults, first.moves + second.moves, sizes


def soak(_: Peers) -> Iterator[Figure]:
    total = collections.Counter(dict.fromkeys(["illegal move", "time", "crash"], 0))
    for protocol, game, games in SHARES:
        faults, moves, (early, late) = soak_one(protocol, game, games)
        total.update(faults)
        detail = (
            f"{early:.1f} to {late:.1f} MB; {games} games, {moves} moves, {faults.total()} faults"
        )
        yield Figure(f"growth of an engine: {game} over {protocol}", late - early, detail, " MB")
    played = sum(games for _, _, games in SHARES)
    for kind, count in total.items():
        yield Figure(f"games lost by {kind}", count, f"of {played}")


SPEED = []
MATCHES = [soak]
