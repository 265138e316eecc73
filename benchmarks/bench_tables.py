"""Endgame tables: how long they take to build, and whether they are right.

The peer `tables` is a folder, which `table_builds` fills and the others check. `python-chess` is a
checkout of that library, whose repository holds small Gaviota and Syzygy tables.
"""

import random
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from harness import Figure, Peers, Pipe

from anyply import Limits, Player, State
from anyply.search.tables.layout import layouts
from anyply.tools.tables import build_tables

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from table_support import assert_minimax_holds, random_ending

SAMPLES = 200  # of each table


def timed_build(peers: Peers, game: str, pieces: int) -> Figure:
    """From nothing, whatever the folder holds. Compiling is left out."""
    peers["tables"].mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=peers["tables"]) as folder:
        build_tables(game, 2, folder)
        began, cpu = time.monotonic(), time.process_time()
        built = build_tables(game, pieces, folder)
        seconds, cpu = time.monotonic() - began, time.process_time() - cpu
        for path in Path(folder).iterdir():
            path.replace(peers["tables"] / path.name)
    size = f"{built.tables} tables, {built.bytes / 1e6:,.0f} MB"
    detail = f"{cpu:.0f} s of CPU time; {size}; longest win {max(built.longest.values())} plies"
    return Figure(f"{game}, {pieces} pieces, on all cores", seconds, detail, " s")


def table_builds(peers: Peers) -> Iterator[Figure]:
    return (timed_build(peers, game, 4) for game in ("chess", "draughts"))


def larger_table_builds(peers: Peers) -> Iterator[Figure]:
    yield timed_build(peers, "draughts", 5)
    yield timed_build(peers, "draughts:variant=english", 6)


def player_with_tables(peers: Peers, game: str) -> Player:
    return Player({"Game": game, "Tables": peers["tables"]}, print)


def samples(player: Player, pieces: int, count: int = SAMPLES) -> Iterator[State]:
    rng = random.Random(1)
    for layout in layouts(player.game, pieces):
        yield from (random_ending(layout, rng) for _ in range(count))


def against_gaviota(peers: Peers) -> Iterator[Figure]:
    """Distance to mate. The repository has the 3-piece tables, and a file of 4-piece answers."""
    import chess.gaviota

    player, data = player_with_tables(peers, "chess"), peers["python-chess"] / "data"

    def ours(state: State) -> int:
        result = player.lookups.tables.result(state)
        return result.outcome * (result.plies or 0)

    with chess.gaviota.PythonTablebase() as peer:
        peer.add_directory(str(data / "gaviota"))
        states = list(samples(player, 3, 5 * SAMPLES))
        wrong = [it.fen for it in states if ours(it) != peer.probe_dtm(chess.Board(it.fen))]
    yield Figure(
        "3 pieces: distances unlike Gaviota's", len(wrong), f"of {len(states):,} {wrong[:3]}"
    )

    lines = (data / "endgame-dm-4.epd").read_text().splitlines()
    solved = [chess.Board.from_epd(line) for line in lines if line and line[0] != "#"]
    answers = {board.fen(): operations["dm"] for board, operations in solved}
    scores = {fen: ours(State.start(player.game, fen)) for fen in answers}
    wrong = [fen for fen, plies in scores.items() if (plies + (plies > 0)) // 2 != answers[fen]]
    yield Figure(
        "Gaviota's test file: wrong distances", len(wrong), f"of {len(answers)} {wrong[:3]}"
    )


def against_syzygy(peers: Peers) -> Iterator[Figure]:
    """The outcome, and the plies until the fifty-move count restarts. Syzygy may say one fewer."""
    import chess.syzygy

    player, wrong = player_with_tables(peers, "chess"), []
    states = list(samples(player, 4))
    with chess.syzygy.open_tablebase(str(peers["python-chess"] / "data/syzygy/regular")) as peer:
        for state in states:
            entry = player.lookups.tables.prober.probe(state.position)
            dtz = peer.probe_dtz(chess.Board(state.fen))
            is_near = 0 <= entry.outcome_needs - abs(dtz) <= 1
            if entry.outcome != (dtz > 0) - (dtz < 0) or not is_near:
                wrong.append(state.fen)
    yield Figure("4 pieces: unlike Syzygy's DTZ", len(wrong), f"of {len(states):,} {wrong[:3]}")


def against_search(peers: Peers) -> Iterator[Figure]:
    """A search with no tables must prove the same score, wherever it proves one."""
    for game in "chess", "draughts":
        player, searcher = player_with_tables(peers, game), Player(game)
        proven, wrong = 0, []
        for state in samples(player, 4, SAMPLES // 8):
            searcher.new_game()
            report = searcher.think(state, Limits(nodes=20_000))
            if report.is_exact:
                proven += 1
                if report.score != player.lookups.tables.result(state).score:
                    wrong.append(state.fen)
        yield Figure(f"{game}: unlike the search's proof", len(wrong), f"of {proven} {wrong[:3]}")


def against_own_moves(peers: Peers) -> Iterator[Figure]:
    """A search of one ply into the tables. It checks the draws and long wins that none proves."""
    for game in "chess", "draughts":
        player, wrong = player_with_tables(peers, game), []
        states = list(samples(player, 4, SAMPLES // 4))
        for state in states:
            try:
                assert_minimax_holds(player.lookups.tables, state)
            except AssertionError:
                wrong.append(state.fen)
        name = f"{game}: unlike the best move's result"
        yield Figure(name, len(wrong), f"of {len(states):,} {wrong[:3]}")


def bishop_and_knight(peers: Peers) -> Iterator[Figure]:
    """From random won positions. Stockfish has no tables, and defends."""
    player, rng = player_with_tables(peers, "chess"), random.Random(1)
    layout = next(it for it in layouts(player.game, 4) if it.name == "KBNvK")
    games = mates = longest = 0
    with Pipe([peers["stockfish"]]) as peer:
        while games < 20:
            state = start = random_ending(layout, rng)
            if player.lookups.tables.result(start).outcome <= 0:
                continue
            while not state.result:
                if state.side == start.side:
                    state = state.play(player.think(state).move)
                else:
                    moves = start.line_text(it.last_move for it in state.history()[1:])
                    peer.send(f"position fen {start.fen} moves {' '.join(moves)}")
                    state = state.after(peer.timed("go nodes 20000", "bestmove")[1][-1].split()[1])
            games, mates = games + 1, mates + (state.result.winner == start.side)
            longest = max(longest, (state.plies + 1) // 2)
    yield Figure("bishop and knight mate Stockfish", mates, f"of {games}, in up to {longest} moves")


SPEED = [
    table_builds,
    against_gaviota,
    against_syzygy,
    against_search,
    against_own_moves,
    bishop_and_knight,
]
MATCHES = [larger_table_builds]  # as slow as a match
