"""10,000 games through real pipes, over every protocol: nothing may go wrong, and memory is flat.

Each pair of engines lives through all of its games. The quick games get the most.
"""

import collections
import contextlib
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
AGENT = Path(__file__).resolve().with_name("random_agent.py")
# The protocol, the game, how many games, and any of the PLAYERS. Go's default is its net.
SHARES = [
    ("uci", "chess", 300),
    ("uci", "chess", 100, "an agent"),
    ("uci", "chess:variant=960", 300),
    ("ugi", "othello", 600),
    ("ugi", "othello:size=4", 500),
    ("ugi", "tictactoe", 500),
    ("ugi", "tictactoe", 500, "an agent"),
    ("ugi", "bachet", 1000),
    ("ugi", "breakthrough.py", 300),
    ("ugi", "connect_four.py", 400),
    ("ugi", "hex.py", 300),
    ("ugi", "kalah.py", 500),
    ("gtp", "othello", 600),
    ("gtp", "othello:size=6", 500),
    ("gtp", "tictactoe", 900),
    ("gtp", "go:size=5", 200),
    ("gtp", "go:size=5,rules=japanese", 100),
    ("gtp", "go:size=9", 40),
    ("gtp", "go:size=19", 10, "16 nodes"),
    ("gtp", "go:size=5", 150, "playouts"),
    ("gtp", "go:size=5", 100, "an agent"),
    ("nboard", "othello", 500),
    ("nboard", "othello", 100, "an agent"),
    ("hub", "draughts", 500),
    ("hub", "draughts", 100, "an agent"),
    ("hub", "draughts:variant=english", 300),
    ("hub", "draughts:variant=russian", 300),
    ("hub", "draughts:variant=brazilian", 300),
]
# The clock is ample for so few nodes, so a stall shows as a loss on time.
LIMITS = "nodes=200 tc=30+0.1 option.Hash=1"
# More for an engine's command line, and for its keys.
PLAYERS = {
    "the default": ([], ""),
    "16 nodes": ([], "nodes=16"),
    "playouts": (["--option", "Evaluator=none"], ""),
    "an agent": (["--agent", str(AGENT)], ""),
}


def engines_megabytes() -> float:
    """Of the largest engine that this process has started, and of the largest agent."""
    sizes = dict.fromkeys(["anyply", "anyply.search.agent"], 0)
    for child in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.NoSuchProcess):
            for module in sizes.keys() & child.cmdline():
                sizes[module] = max(sizes[module], child.memory_info().rss)
    return sum(sizes.values()) / 2**20


def soak_one(
    protocol: str, game: str, games: int, player: str = "the default"
) -> tuple[collections.Counter, int, list[float]]:
    """The faults, the moves, and the memory after a fifth of the games and after the last."""
    flags, keys = PLAYERS[player]
    command = [*ANYPLY, *flags]
    if game.endswith(".py"):  # an engine loads a plug-in only from its command line
        game = str(EXAMPLES / game)
        command += ["--game", game]
    engine = parse_engine_config(
        f"cmd={shlex.quote(shlex.join(command))} proto={protocol} {LIMITS} {keys}"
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
    for protocol, game, games, *player in SHARES:
        faults, moves, (early, late) = soak_one(protocol, game, games, *player)
        total.update(faults)
        detail = (
            f"{early:.1f} to {late:.1f} MB; {games} games, {moves} moves, {faults.total()} faults"
        )
        name = ", ".join([f"growth of an engine: {game} over {protocol}", *player])
        yield Figure(name, late - early, detail, " MB")
    played = sum(games for _, _, games, *_ in SHARES)
    for kind, count in total.items():
        yield Figure(f"games lost by {kind}", count, f"of {played}")


SPEED = []
MATCHES = [soak]
