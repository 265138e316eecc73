import io
import os
import random

import pytest

from anyply import InputError, Player, State, load_game
from anyply.games.checks.perft import Perft
from anyply.games.chess.notation import write_san
from anyply.games.records.formats import read_records, write_records
from anyply.games.records.record import Record
from anyply.games.rules import rules_of
from anyply.tools.arena.openings import Openings
from support import ANYPLY, starting, talk

chess = pytest.importorskip("chess")
pytest.importorskip("chess.engine")
pytest.importorskip("chess.pgn")

GAME = load_game("chess:variant=960")
RANDOM_GAMES = int(os.environ.get("ANYPLY_RANDOM_GAMES", "10"))
NEAR = "1r3kr1/8/8/8/8/8/8/1R3K1R w KQkq - 0 1"


@pytest.fixture(autouse=True)
def compiled_rules():
    rules_of(GAME).call.compile()


@pytest.fixture
def read(tmp_path):
    def read(text, name="games.pgn"):
        (tmp_path / name).write_text(text)
        return list(read_records(tmp_path / name))

    return read


def test_the_starts_have_their_usual_numbers():
    assert GAME.start_fens() == [chess.Board.from_chess960_pos(n).fen() for n in range(960)]
    assert State.start(GAME, "518") == State.start(GAME)
    assert not load_game("chess").start_fens()


@pytest.mark.parametrize(
    ("fen", "leaves"),
    [
        ("bqnb1rkr/pp3ppp/3ppn2/2p5/5P2/P2P4/NPP1P1PP/BQ1BNRKR w HFhf - 2 9", 326672),
        ("2nnrbkr/p1qppppp/8/1ppb4/6PP/3PP3/PPP2P2/BQNNRBKR w HEhe - 1 9", 667366),
        ("b1q1rrkb/pppppppp/3nn3/8/P7/1PPP4/4PPPP/BQNNRKRB w GE - 1 9", 273318),
    ],
)
def test_perft(fen, leaves):
    perft = Perft(GAME).call
    perft.compile()
    assert perft(State.start(GAME, fen).position, 4) == leaves


def assert_follows_python_chess(state, board):
    assert state.fen == board.fen()
    assert sorted(map(state.move_text, state.legal_moves)) == sorted(map(str, board.legal_moves))
    for theirs in board.generate_legal_moves(board.kings):
        after = state.after(theirs.uci())
        assert write_san(state, after) == board.san(theirs)
        assert state.parse_move(board.san(theirs)) == after.last_move
        board.push(theirs)
        assert after.fen == board.fen()
        board.pop()


def test_random_games_follow_python_chess():
    rng = random.Random(1)
    for _ in range(RANDOM_GAMES):
        board = chess.Board.from_chess960_pos(rng.randrange(960))
        state = State.start(GAME, board.shredder_fen())
        while board.castling_rights and state.legal_moves:
            assert_follows_python_chess(state, board)
            moves = list(board.legal_moves)
            keeps_rights = [
                it for it in moves if not (board.kings | board.rooks) >> it.from_square & 1
            ]
            move = rng.choice(keeps_rights if keeps_rights and rng.random() < 0.8 else moves)
            board.push(move)
            state = state.after(move.uci())


def test_castling_on_random_home_ranks_follows_python_chess():
    rng, castles = random.Random(1), 0
    for _ in range(300 + 5 * RANDOM_GAMES):
        board = chess.Board(None, chess960=True)
        others = rng.sample("RRNrrqbn", rng.randint(0, 3))
        for square, symbol in zip(rng.sample(range(8), 8), ["K", "R", "R", *others], strict=False):
            board.set_piece_at(square, chess.Piece.from_symbol(symbol))
        for square, symbol in zip(
            rng.sample(range(16, 64), 2), ["k", rng.choice("rbq")], strict=True
        ):
            board.set_piece_at(square, chess.Piece.from_symbol(symbol))
        rooks = rng.sample(list(board.pieces(chess.ROOK, chess.WHITE)), 2)
        board.castling_rights = sum(1 << square for square in rooks)
        board.castling_rights = board.clean_castling_rights()
        board = board.mirror() if rng.random() < 0.5 else board
        if board.is_valid():
            state = State.start(GAME, board.fen())
            assert State.start(GAME, board.shredder_fen()) == state
            assert_follows_python_chess(state, board)
            castles += len(list(board.generate_castling_moves()))
    assert castles > 50


def test_castling_is_clicked_onto_the_rook_or_the_kings_target():
    state = State.start(GAME, NEAR)
    paths = GAME.move_paths(state.position, state.parse_move("O-O-O"))
    assert paths == [("f1", "b1"), ("f1", "c1")]


@pytest.mark.parametrize(
    ("spec", "fen", "cause"),
    [
        ("chess", "4k3/8/8/8/8/8/8/4K1R1 w G -", "UCI_Chess960"),
        (GAME.spec, "4k3/8/8/8/8/8/8/4K1RR w GH -", "only one rook"),
        (GAME.spec, "4k3/8/8/8/8/8/8/4K1RR w X -", "files of the rooks"),
        (GAME.spec, "960", "0 to 959"),
    ],
)
def test_bad_positions(spec, fen, cause):
    with pytest.raises(InputError, match=cause):
        State.start(spec, fen)


def test_the_shipped_weights_serve():
    scores = [Player(spec).evaluate(State.start(spec).after("e4")) for spec in ("chess", GAME)]
    assert scores[0] == scores[1] != 0


def test_the_option_changes_how_castling_is_written():
    position = "position fen 4k3/8/8/8/8/8/8/4K2R w K - / moves"
    on, off = (f"setoption name UCI_Chess960 value {it} / {position}" for it in ("true", "false"))
    for script, flags in (
        (f"uci / {on} / {off}", ()),
        (
            f"uci / {position} / {off}",
            ("--option=UCI_Chess960=true",),
        ),
    ):
        lines = talk(script, *flags, env={"ANYPLY_UNCOMPILED": "1"})
        first, second = starting(lines, "moves:")
        assert "e1h1" in first and "e1g1" not in first and "e1g1" in second


def test_python_chess_gets_a_castling_mate():
    board = chess.Board("4rkr1/4p1p1/8/8/8/8/8/1K5R w H -", chess960=True)
    with chess.engine.SimpleEngine.popen_uci(ANYPLY, timeout=240) as engine:
        castle = board.parse_san("O-O")
        info = engine.analyse(board, chess.engine.Limit(depth=3), root_moves=[castle])
    assert info["pv"] == [castle] and info["score"].white().mate() == 1


def test_a_match_opens_from_each_start_once():
    openings = Openings(GAME, "random", None, 1, 960)
    fens = [openings[number].play(GAME, random.Random(1)).fen for number in range(960)]
    assert sorted(fens) == sorted(GAME.start_fens()) and fens != GAME.start_fens()


@pytest.mark.parametrize(
    "tags",
    [
        f'[Variant "Chess960"][FEN "{NEAR}"]',
        f'[Variant "fischerandom"][FEN "{NEAR}"]',
        f'[FEN "{NEAR.replace("KQkq", "HBgb")}"]',
        f'[FEN "{NEAR}"]',  # only the castling shows it
    ],
)
def test_pgn_is_read(read, tags):
    (record,) = read(f"{tags}\n\n1. O-O-O O-O *")
    assert (record.game, record.moves) == (GAME, ["f1b1", "f8g8"])


def test_a_careless_fen_is_still_standard_chess(read):
    (record,) = read(f'[FEN "{NEAR}"]\n\n1. Ke1 *')
    assert record.game.spec == "chess"


@pytest.mark.parametrize(("fen", "moves"), [(NEAR, "f1b1 f8g8"), (None, "e4")])
def test_python_chess_reads_our_pgn(tmp_path, fen, moves):
    record = Record(State.start(GAME, fen).after(moves))
    write_records(tmp_path / "a.pgn", [record])
    theirs = chess.pgn.read_game(io.StringIO((tmp_path / "a.pgn").read_text()))
    assert theirs.board().chess960 and theirs.end().board().fen() == record.state.fen
    (again,) = read_records(tmp_path / "a.pgn")
    assert (again.state, again.tags) == (record.state, {})


@pytest.mark.parametrize("fen", [NEAR, "r2k3r/8/8/8/8/8/8/R2K3R w KQkq -"])
def test_epd_keeps_the_castling_rights(tmp_path, fen):
    state = State.start(GAME, fen)
    write_records(tmp_path / "a.epd", [Record(state)])
    assert [record.state for record in read_records(tmp_path / "a.epd")] == [state]
