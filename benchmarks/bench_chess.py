"""Chess beside Stockfish 15.1, Stash 37 and akimbo 0.8.0."""

import random
import shlex
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from harness import Figure, Peers, Pipe, best_of, our_engine, perft_seconds, search
from matches import match_figure

from anyply.games.records.formats import read_records
from anyply.games.records.record import Record
from anyply.games.registry import load_game
from anyply.games.rules import rules_of

OPENINGS = str(Path(__file__).with_name("chess-openings.txt"))
POSITIONS = (
    "startpos",
    "startpos moves d2d4 g8f6 c2c4 e7e6 b1c3 f8b4 e2e3 e8g8 f1d3 d7d5 g1f3 c7c5",
    "fen r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1",
    "fen r4rk1/1pp1qppp/p1np1n2/2b1p1B1/2B1P1b1/P1NP1N2/1PP1QPPP/R4RK1 w - - 0 10",
    "fen 8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1",
)
_CLOCK = "tc=2+0.02"


def stockfish(peers: Peers) -> Pipe:
    engine = Pipe([peers["stockfish"]])
    engine.timed("go nodes 100", "bestmove")
    return engine


def chess_perft(peers: Peers) -> Iterator[Figure]:
    with stockfish(peers) as peer, our_engine("chess") as engine:
        ours, theirs = best_of(
            3,
            lambda: perft_seconds(engine, 6),
            lambda: peer.timed("go perft 6", "Nodes searched")[0],
        )
    yield Figure("perft 6, time over Stockfish's", ours / theirs, f"{ours:.2f} s, {theirs:.2f} s")


def nodes_per_second(engine: Pipe) -> float:
    searches = [search(engine, position, "movetime 400") for position in POSITIONS]
    nodes, seconds = map(sum, zip(*searches, strict=True))
    return nodes / seconds


def chess_speed(peers: Peers) -> Iterator[Figure]:
    with stockfish(peers) as peer, our_engine("chess", Hash=16) as engine:
        ours, theirs = best_of(
            3, lambda: nodes_per_second(engine), lambda: nodes_per_second(peer), best=max
        )
    detail = f"{ours / 1e6:.2f} M, {theirs / 1e6:.2f} M"
    yield Figure("nodes/s, over Stockfish's", ours / theirs, detail)


def pgn_reading(_: Peers) -> Iterator[Figure]:
    """Random games of up to 80 plies, which python-chess wrote. Both check every move."""
    rules_of(load_game("chess")).call.compile()
    for name, is_annotated in ("PGN", False), ("annotated PGN", True):
        rng = random.Random(1)
        ours, theirs = _reading_rates([_random_pgn(rng, is_annotated) for _ in range(100)])
        detail = f"{ours:,.0f}, {theirs:,.0f}"
        yield Figure(f"{name} games/s of CPU time, over python-chess's", ours / theirs, detail)


def _random_pgn(rng: random.Random, is_annotated: bool) -> str:
    """Annotated as by a server: a comment on each move, and a mark and a line on every tenth."""
    import chess.pgn

    def add_line(node: chess.pgn.GameNode, board: chess.Board, plies: int, has_notes: bool) -> None:
        while board.ply() < plies and not board.is_game_over():
            move = rng.choice(list(board.legal_moves))
            comment = f"[%eval {rng.uniform(-3, 3):.2f}] [%clk 0:03:00]" if has_notes else ""
            parent, node = node, node.add_variation(move, comment=comment)
            if has_notes and rng.random() < 0.1:
                node.nags.add(2)
                add_line(parent, board.copy(), board.ply() + 8, has_notes=False)
            board.push(move)

    game = chess.pgn.Game()
    game.headers.update(White="Réti, Richard", Black="Euwe, Max")
    add_line(game, game.board(), 80, is_annotated)
    return game.accept(chess.pgn.StringExporter()) + "\n\n"


def _reading_rates(games: list[str]) -> list[float]:
    """Ours and python-chess's, on a file with each game five times."""
    import chess.pgn

    def theirs() -> int:
        with path.open(encoding="utf-8") as stream:
            return sum(not game.errors for game in iter(lambda: chess.pgn.read_game(stream), None))

    def ours() -> int:
        return sum(isinstance(found, Record) for found in read_records(path))

    def games_a_second(read: Callable[[], int]) -> float:
        began = time.process_time()
        assert read() == 5 * len(games)
        return 5 * len(games) / (time.process_time() - began)

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "games.pgn")
        path.write_text("".join(games) * 5, "utf-8")
        return best_of(3, lambda: games_a_second(ours), lambda: games_a_second(theirs), best=max)


def _match(name: str, first: str, second: str) -> Figure:
    """Each opening comes up twice, but games by the clock soon part."""
    ends = {"max_plies": 400, "win": "score=700", "draw": "score=10 moves=8 after=80"}
    terms = {"openings": OPENINGS, "in_order": True, **ends}
    return match_figure(name, "chess", first, second, 200, **terms)


def _against(name: str, program: Path, limit: str) -> Figure:
    peer = f"cmd={shlex.quote(str(program))} option.Hash=32 {limit}"
    return _match(f"against {name}, {limit}", limit, peer)


def against_stockfish(peers: Peers) -> Iterator[Figure]:
    yield _against("Stockfish 15.1", peers["stockfish"], "movetime=50")


def against_stash(peers: Peers) -> Iterator[Figure]:
    yield _against("Stash 37", peers["stash"], _CLOCK)


def against_akimbo(peers: Peers) -> Iterator[Figure]:
    yield _against("akimbo 0.8.0", peers["akimbo"], _CLOCK)


def two_threads_in_chess(_: Peers) -> Iterator[Figure]:
    yield _match(f"two threads against one, {_CLOCK}", f"{_CLOCK} option.Threads=2", _CLOCK)


SPEED = [chess_perft, chess_speed, pgn_reading]
MATCHES = [against_stockfish, against_stash, against_akimbo, two_threads_in_chess]
