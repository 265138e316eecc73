"""Chess through the real pipe, mostly with python-chess as the client and referee."""

import os

import numpy as np
import pytest

from anyply.evaluators.registry import load_evaluator
from anyply.evaluators.weights import Weights, write_weights
from anyply.games.registry import load_game
from anyply.games.state import State
from support import ANYPLY, PATIENCE, anyply, outside_program, starting, talk

chess = pytest.importorskip("chess")
pytest.importorskip("chess.engine")
Limit = chess.engine.Limit


def start_engine(**environment):
    return chess.engine.SimpleEngine.popen_uci(
        ANYPLY, timeout=PATIENCE, env=os.environ | environment
    )


@pytest.fixture(scope="module")
def engine():
    with start_engine() as engine:
        engine.play(chess.Board(), Limit(depth=1))  # waits for the compiler
        yield engine


def analyse(engine, fen, moves="", **limits):
    board = chess.Board(fen)
    for move in moves.split():
        board.push_san(move)
    info = engine.analyse(board, Limit(**limits), game=object())
    return board.san(info["pv"][0]), info["score"].relative


def test_python_chess_plays_a_whole_game_with_pondering(engine):
    board = chess.Board()
    while not board.is_game_over(claim_draw=True):
        played = engine.play(board, Limit(nodes=2000), ponder=board.ply() < 20)
        assert played.move in board.legal_moves
        board.push(played.move)
        assert played.ponder is None or played.ponder in board.legal_moves


def test_analysis_with_several_lines(engine):
    lines = engine.analyse(chess.Board(), Limit(depth=10), multipv=3)
    assert len({line["pv"][0] for line in lines}) == 3
    scores = [line["score"].relative for line in lines]
    assert scores == sorted(scores, reverse=True)
    assert lines[0]["seldepth"] > lines[0]["depth"] == 10
    assert 0 <= lines[0]["hashfull"] <= 1000


def test_an_empty_compile_cache_still_plays_ponders_and_analyses(tmp_path):
    with start_engine(ANYPLY_CACHE=str(tmp_path)) as engine:
        board = chess.Board()
        for _ in range(4):
            board.push(engine.play(board, Limit(time=0.1), ponder=True).move)
        with engine.analysis(board, multipv=2) as analysis:
            assert next(info for info in analysis if info.get("multipv") == 2)["pv"]


@pytest.mark.parametrize(
    ("fen", "move", "length"),
    [
        ("6k1/5ppp/8/8/8/8/8/R3K3 w - - 99 80", "Ra8#", 1),  # before the fifty-move rule
        ("kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1", "Ra6", 2),  # zugzwang, which a null move hides
        ("r6k/6pp/7N/8/2Q5/8/PP6/1K6 w - - 0 1", "Qg8+", 2),
    ],
)
def test_go_mate(engine, fen, move, length):
    assert analyse(engine, fen, mate=length) == (move, chess.engine.Mate(length))


def test_a_zugzwang_is_seen_in_an_ordinary_search(engine):
    assert analyse(engine, "kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1", depth=20)[0] == "Ra6"


def test_being_mated_is_a_negative_count_of_moves(engine):
    _, score = analyse(engine, "7k/8/6K1/8/8/8/8/R7 b - - 0 1", depth=6)
    assert score == chess.engine.Mate(-1)


def test_quiescence_search_plays_out_captures(engine):
    move, _ = analyse(engine, "4k3/8/2p5/3p4/8/8/8/3QK3 w - - 0 1", depth=1)
    assert move != "Qxd5"


def test_the_losing_side_finds_a_perpetual_check(engine):
    fen = "6k1/6p1/8/7Q/8/1r6/q4PPP/1r3BK1 w - - 0 1"
    assert analyse(engine, fen, depth=10) == ("Qe8+", chess.engine.Cp(0))


def test_the_losing_side_repeats_a_position_of_the_game(engine):
    fen, moves = "r5k1/r7/8/8/8/8/7P/6NK b - - 0 1", "Kh8 Nf3 Kg8 Ng1 Kh8 Nf3 Kg8"
    assert analyse(engine, fen, moves, depth=4) == ("Ng1", chess.engine.Cp(0))


def test_uci_means_chess_and_play_goes_on_after_a_draw_by_rule():
    repeated = "g1f3 g8f6 f3g1 f6g8 " * 2
    lines = talk(
        f"uci / position startpos moves {repeated} / go depth 2"
        " / position fen 8/8/8/8/8/8/8/4K3 w - - / go depth 2"
        " / position startpos moves f2f3 e7e5 g2g4 d8h4 / go depth 2"
    )
    first, *others = starting(lines, "bestmove")
    assert chess.Move.from_uci(first.split()[1]) in chess.Board().legal_moves
    assert others == ["bestmove (none)"] * 2
    assert any("black has no king" in line for line in lines)
    assert any("black wins (checkmate)" in line for line in lines)


@pytest.mark.parametrize("name", ["material", "squares", "regression"])
def test_evaluators_count_material_and_treat_both_colours_alike(name):
    game = load_game("chess")
    evaluator = load_evaluator(name, game)
    board = chess.Board("r1bqk2r/pppp1ppp/2n5/2b1p3/2B1P3/5N2/PPPP1PPP/RNBQ1RK1 w kq - 0 5")
    states = [State.start(game, side.fen()) for side in (board, board.mirror())]
    white, black = (evaluator.evaluate(game, state.position) for state in states)
    assert 200 < white == black < 600


def test_a_net_loads_and_plays(tmp_path):
    """Its two units count the mover's material and the opponent's."""
    first = np.zeros((2 * 6 * 64 + 1, 2), np.float32)
    first[:-1] = np.kron(np.eye(2), np.repeat([1, 3, 3, 5, 9, 0], 64)[:, None])
    arrays = {"layer0": first, "layer1": np.array([[100], [-100], [0]], np.float32)}
    settings = {"activation": "relu", "layers": [2]}
    write_weights(tmp_path / "net.npz", Weights("net", "chess", arrays, settings))
    lines = talk(
        "uci / position fen r3k3/8/8/3N4/8/8/7P/4K3 w - - / go depth 4",
        f"--option=Evaluator={tmp_path / 'net.npz'}",
    )
    assert lines[-1].startswith("bestmove d5c7")
    assert not starting(lines, "info string")


def test_a_match_against_stockfish_from_an_opening_book(tmp_path):
    (tmp_path / "book.pgn").write_text("1. e4 c5 2. Nf3 *\n")
    peer = f"cmd={outside_program('stockfish')} depth=1"
    done = anyply(
        *("match", "--game", "chess", "--engine", "depth=4", "--engine", peer, "--games", 2),
        *("--openings", tmp_path / "book.pgn", "--max-plies", 30, "--out", tmp_path / "match"),
        *("--export", tmp_path / "games.pgn"),
    )
    assert done.returncode == 0, done.stderr
    text = (tmp_path / "games.pgn").read_text()
    assert text.count("1. e4 c5 2. Nf3") == 2
