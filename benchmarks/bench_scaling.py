"""Ten times the input may cost at most eleven times the time. Start-up is left out.

A reader is timed by this process's CPU time, and the engine behind its pipe by the clock.
"""

import functools
import random
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from harness import Figure, Peers, best_of, our_engine

from anyply import (
    Dataset,
    State,
    load_game,
    make_book,
    net_evaluator,
    policy_evaluator,
    ratings,
    save_evaluator,
    selfplay,
    tune,
)
from anyply.evaluators.net import evaluator as imported_net
from anyply.evaluators.nnue.quantised import QuantisedNet
from anyply.evaluators.policy_net.onnx_file import OnnxModel, with_checksum
from anyply.evaluators.registry import shipped_path
from anyply.evaluators.weights import read_weights, write_weights
from anyply.games.game import AnyGame
from anyply.games.records.formats import formats_of, read_records, write_records
from anyply.games.records.record import Record
from anyply.games.rules import rules_of
from anyply.games.state import random_game
from anyply.search.book.store import MOVE, Book
from anyply.search.tables.files import read_table, write_table
from anyply.search.tables.layout import layouts
from anyply.tools.analysis.report import review_html
from anyply.tools.analysis.saved import saved_review
from anyply.tools.arena.openings import Openings
from anyply.tools.web.pasting import read_pasted

SHUFFLE = ["g1f3", "g8f6", "f3g1", "f6g8"]
TREES = [("chess", ".pgn"), ("chess", ".jsonl"), ("draughts", ".pdn"), ("go:size=9", ".sgf")]


def _growth(
    name: str,
    usual: int,
    prepare: Callable[[int], Callable[[], object]],
    clock: Callable[[], float] = time.process_time,
    factor: int = 10,
) -> Figure:
    """The usual input is timed `factor` times over, so that both get the same share of noise."""

    def timed(work: Callable[[], object], times: int) -> Callable[[], float]:
        def measure() -> float:
            began = clock()
            for _ in range(times):
                work()
            return (clock() - began) / times

        return measure

    few, many = best_of(5, timed(prepare(usual), factor), timed(prepare(factor * usual), 1))
    detail = f"{factor * usual:,} in {1000 * many:.1f} ms, {usual:,} in {1000 * few:.1f} ms"
    return Figure(name, many / few, detail, "x")


def _reading(
    name: Path, piece: bytes, count: int, game: AnyGame | None = None
) -> Callable[[], object]:
    (path := name.with_stem(str(count))).write_bytes(piece * count)
    return lambda: sum(record.state.plies for record in read_records(path, game))


def _random_game(spec: str, seed: int = 1) -> Record:
    rules_of(game := load_game(spec)).call.compile()
    return Record(random_game(game, random.Random(seed), 80))


def many_games(_: Peers) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        for spec in "othello", "draughts", "chess", "go:size=9":
            record = _random_game(spec)
            for kind in (kind for kind in formats_of(record.game) if kind.write):
                one = kind.write(record)

                path = Path(folder, f"games{kind.suffixes[0]}")
                prepare = functools.partial(_reading, path, one)
                yield _growth(f"games of {spec} as {kind.name}", 8, prepare)

        def book(count: int) -> Callable[[], object]:
            (path := Path(folder, f"{count}.txt")).write_text("f5d6c3\n" * count)
            return lambda: Openings(load_game("othello"), str(path), None, 1, 100)

        yield _growth("lines of an opening book", 5000, book)


def long_games(_: Peers) -> Iterator[Figure]:
    rules_of(load_game("chess")).call.compile()
    with tempfile.TemporaryDirectory() as folder:
        piece = " ".join([*SHUFFLE, ""]).encode()
        record = functools.partial(_reading, Path(folder, "game.pgn"), piece)
        yield _growth("runs of four plies in one game as PGN", 50, record)
    with our_engine("chess") as engine:

        def position(plies: int) -> Callable[[], object]:
            line = f"position startpos moves {' '.join(SHUFFLE * (plies // 4))}"
            return lambda: engine.timed(f"position startpos moves e2e4\n{line}\ngo depth 1", "best")

        def burst(lines: int) -> Callable[[], object]:
            return lambda: engine.timed("undo\nmove e2e4\n" * (lines // 2) + "isready", "readyok")

        yield _growth("plies of a position command", 200, position, time.perf_counter)
        engine.send("position startpos moves e2e4")
        yield _growth("commands in one write", 200, burst, time.perf_counter)


def _tree(spec: str, suffix: str, folder: Path, moves: int) -> Callable[[], object]:
    """One game, whose variations begin at any earlier move."""
    rng, record = random.Random(1), _random_game(spec)
    nodes = record.root.line()
    while len(nodes) < moves:
        node = rng.choice(nodes)
        for _ in range(8):
            if not node.state.result:
                nodes.append(
                    node := node.extend(node.state.play(rng.choice(node.state.legal_moves)))
                )
    write_records(path := folder / f"tree-{moves}{suffix}", [record], record.game)
    return lambda: next(read_records(path)).state


def trees_and_positions(_: Peers) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for spec, suffix in TREES:
            prepare = functools.partial(_tree, spec, suffix, folder)
            yield _growth(f"moves in a tree of {spec} as {suffix[1:]}", 500, prepare)
        state = _random_game("draughts").state.history()[10]
        line = f"{state.fen}; bm {state.move_text(state.legal_moves[0])}; id one\n".encode()
        prepare = functools.partial(_reading, folder / "a.txt", line, game=state.game)
        yield _growth("lines of a file of positions", 200, prepare)


def stored_files(_: Peers) -> Iterator[Figure]:
    """The books, nets and tables hold made-up numbers, since only their size counts.

    Nets are read past `load_evaluator`, which keeps what it has loaded.
    """
    rng, othello, chess = np.random.default_rng(1), load_game("othello"), load_game("chess")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def data_set(shards: int, games: int) -> Callable[[], object]:
            out = folder / f"games-{shards}-{games}"
            for seed in range(shards):
                selfplay("tictactoe", games, out=out, nodes=1, seed=seed + 1, concurrency=1)
            return lambda: Dataset(out).inputs()

        def book(moves: int) -> Callable[[], object]:
            rows = np.zeros(moves, MOVE)
            rows["before"], rows["after"] = rng.integers(1 << 62, size=(2, moves))
            Book(othello, rows, "search").write(path := folder / f"{moves}.book")
            return lambda: Book.read(path, othello)

        def book_of_records(games: int) -> Callable[[], object]:
            records = (_random_game("othello", seed) for seed in range(games))
            write_records(path := folder / f"{games}.jsonl", records, othello)
            return lambda: make_book(othello, folder / "made.book", records=path)

        def nnue(units: int) -> Callable[[], object]:
            shipped = read_weights(shipped_path(chess, "nnue"))
            arrays = {
                key: rng.integers(-9, 9, (*it.shape[:-1], units), it.dtype) if it.ndim > 1 else it
                for key, it in shipped.arrays.items()
            }
            weights = shipped._replace(arrays=arrays, settings=shipped.settings | {"units": units})
            write_weights(path := folder / f"nnue-{units}.npz", weights)
            return lambda: QuantisedNet.read(read_weights(path), chess)

        def imported(units: int) -> Callable[[], object]:
            layers = [rng.normal(size=(768, units)), rng.normal(size=(units, 1))]
            net = net_evaluator(chess, layers, [np.zeros(units), [0]])
            save_evaluator(net, path := folder / f"net-{units}.npz")
            return lambda: imported_net.from_weights(read_weights(path), chess)

        def table(words: int) -> Callable[[], object]:
            (out := folder / f"tables-{words}").mkdir()
            write_table(out, layout := layouts(chess, 3)[-1], np.zeros(words, "<u2"))
            return lambda: read_table(out, layout)

        yield _growth("files of a data set", 5, lambda shards: data_set(shards, 100))
        yield _growth("games in a file of a data set", 1000, lambda games: data_set(1, games))
        yield _growth("moves of a stored book", 50_000, book)
        yield _growth("games made into a book", 10, book_of_records)
        yield _growth("units of an NNUE, 16 times", 32, nnue, factor=16)  # only powers of two
        yield _growth("units of an imported net", 96, imported)
        yield _growth("words of an endgame table", 4_000_000, table)


def users_text(_: Peers) -> Iterator[Figure]:
    """Pasted text, the tags of games to rate, and saved reviews."""
    games = [load_game(name) for name in ("chess", "othello", "draughts", "go")]
    rules_of(games[0]).call.compile()
    shown, one_game = State.start(games[1]), formats_of(games[0])[0].write(_random_game("chess"))
    note = "{[%eval 0.1] [%review score=110 loss=100 chance_lost=0.1 mark=mistake pv=PV]}"
    better = "a3", "a6", "a3", "a6"
    reviewed = "".join(
        f"{move} {note.replace('PV', it)} ({it}) " for move, it in zip(SHUFFLE, better, strict=True)
    )

    def pasted(piece: str, count: int) -> Callable[[], object]:
        return lambda: read_pasted(piece * count, shown, games)

    with tempfile.TemporaryDirectory() as folder:

        def rated(count: int) -> Callable[[], object]:
            tags = '[White "{}"]\n[Black "{}"]\n[Result "1-0"]\n\n1. e4 1-0\n\n'
            texts = (tags.format(number % 20, number % 23 + 10) for number in range(count))
            (path := Path(folder, f"rated-{count}.pgn")).write_text("".join(texts))
            return lambda: ratings(path)

        def review(use: Callable[[Record], object], count: int) -> Callable[[], object]:
            (path := Path(folder, f"reviewed-{count}.pgn")).write_text(reviewed * count)
            return lambda: use(next(read_records(path)))

        moves = functools.partial(pasted, " ".join([*SHUFFLE, ""]))
        yield _growth("runs of four pasted moves", 100, moves)
        yield _growth("pasted games", 100, functools.partial(pasted, one_game.decode()))
        yield _growth("games to rate", 500, rated)
        yield _growth("runs of four reviewed plies", 50, functools.partial(review, saved_review))
        report = functools.partial(review, lambda record: review_html([record]))
        yield _growth("runs of four plies in a report", 8, report)


def _dense_onnx(units: int) -> bytes:
    from onnx import TensorProto, helper, numpy_helper

    weights = numpy_helper.from_array(np.ones((36, units), np.float32), "weights")
    nodes = [helper.make_node("MatMul", ["x", "weights"], ["logits"])]
    nodes.append(helper.make_node("ReduceMean", ["logits"], ["value"], axes=[1]))
    given = helper.make_tensor_value_info("x", TensorProto.FLOAT, ["n", 36])
    made = [helper.make_tensor_value_info(it.output[0], TensorProto.FLOAT, None) for it in nodes]
    graph = helper.make_graph(nodes, "net", [given], made, [weights])
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    return with_checksum(model.SerializeToString())


def policy_nets_and_tunings(_: Peers) -> Iterator[Figure]:
    """A policy net's checkpoint is a weights file, as in `stored_files`."""
    uniform = policy_evaluator("tictactoe", lambda x: (np.zeros((len(x), 9)), np.zeros(len(x))))
    with tempfile.TemporaryDirectory() as folder:

        def policies(games: int) -> Callable[[], object]:
            out = Path(folder, f"games-{games}")
            selfplay("tictactoe", games, out=out, nodes=4, evaluator=uniform, concurrency=1)
            return lambda: Dataset(out).policies

        def tuning(games: int) -> Callable[[], object]:
            terms = {"out": Path(folder, f"tuning-{games}"), "openings": "random", "concurrency": 1}
            resume = functools.partial(tune, "tictactoe", "depth=1", "see_margin=50,0,99", **terms)
            resume(games)
            return lambda: resume(games)

        def net(units: int) -> Callable[[], object]:
            return functools.partial(OnnxModel, _dense_onnx(units))

        yield _growth("games with policies in a data set", 100, policies)
        yield _growth("games of a stored tuning", 50, tuning)
        yield _growth("units of an ONNX net", 10_000, net)


SPEED = [many_games, long_games, trees_and_positions, stored_files]
SPEED += [users_text, policy_nets_and_tunings]
MATCHES = []
