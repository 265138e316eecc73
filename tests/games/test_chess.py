import random

import pytest

from anyply.base.errors import (
    AmbiguousMoveError,
    IllegalMoveError,
    InputError,
    MalformedMoveError,
)
from anyply.games.checks.perft import Perft
from anyply.games.chess.notation import write_san
from anyply.games.chess.position import gives_direct_check
from anyply.games.chess.see import loses_material
from anyply.games.registry import load_game
from anyply.games.rules import rules_of
from anyply.games.state import State
from anyply.jit.memory import zeros

CHESS = load_game("chess")
KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -"
PERFT = [
    (None, 5, 4_865_609),
    (KIWIPETE, 4, 4_085_603),
    ("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - -", 6, 11_030_083),
    ("r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1", 5, 15_833_292),
    ("rnbq1k1r/pp1Pbppp/2p5/8/2B5/8/PPP1NnPP/RNBQK2R w KQ - 1 8", 4, 2_103_487),
    ("r4rk1/1pp1qppp/p1np1n2/2b1p1B1/2B1P1b1/P1NP1N2/1PP1QPPP/R4RK1 w - - 0 10", 4, 3_894_594),
]


@pytest.fixture(scope="module", autouse=True)
def _compiled_rules():
    call = rules_of(CHESS).call
    call.compile()
    assert call.failure is None


@pytest.fixture
def referee():
    return pytest.importorskip("chess")


def at(fen=None, moves=""):
    return State.start(CHESS, fen).after(moves)


@pytest.mark.parametrize(("fen", "depth", "leaves"), PERFT)
def test_perft_gives_the_published_counts(fen, depth, leaves):
    perft = Perft(CHESS)
    perft.call.compile()
    assert perft.call.failure is None
    assert sum(count for _, count in perft.divide(at(fen), depth)) == leaves


def random_games(referee, count, plies):
    """Our state and the referee's board, move by move, from each of the perft positions."""
    rng = random.Random(8)
    for number in range(count):
        state = at(PERFT[number % len(PERFT)][0])
        board = referee.Board(state.fen)
        yield state, board
        while state.result is None and state.plies < plies:
            state = state.play(rng.choice(state.legal_moves))
            board.push(referee.Move.from_uci(CHESS.move_text(None, state.last_move)))
            yield state, board


def test_legal_moves_equal_python_chess_in_a_thousand_games(referee):
    for state, board in random_games(referee, 1000, plies=80):
        theirs = sorted(move.uci() for move in board.legal_moves)
        assert sorted(map(state.move_text, state.legal_moves)) == theirs, state.fen


def test_fen_san_and_endings_equal_python_chess(referee):
    reasons = set()
    for state, board in random_games(referee, 24, plies=600):
        assert state.fen == board.fen()
        if state.previous:
            move = board.pop()
            san = board.san_and_push(move)
            assert write_san(state.previous, state) == san
            assert state.previous.parse_move(san) == state.last_move
        endings = {
            "checkmate": board.is_checkmate(),
            "insufficient material": board.is_insufficient_material(),
            "stalemate": board.is_stalemate(),
            "the fifty-move rule": board.is_fifty_moves(),
            "threefold repetition": board.is_repetition(3),
        }
        reason = next((reason for reason, holds in endings.items() if holds), None)
        assert (state.result and state.result.reason) == reason, state.fen
        reasons.add(reason)
    assert reasons >= {"checkmate", "insufficient material", "the fifty-move rule"}


def test_direct_checks_are_those_of_the_piece_that_moved(referee):
    checks = 0
    for state, board in random_games(referee, 6, plies=30):
        for move in list(board.legal_moves):
            if not move.promotion:
                board.push(move)
                expected = move.to_square in board.checkers()
                board.pop()
                assert gives_direct_check(state.position, state.parse_move(move.uci())) == expected
                checks += expected
    assert checks > 20


def exchange_balance(board, move):
    """Plays the exchange out on the referee's board, always with the cheapest piece."""
    values = (0, 1, 3, 3, 5, 9, 0)
    gain = 1 if board.is_en_passant(move) else values[board.piece_type_at(move.to_square) or 0]
    board = board.copy(stack=False)
    board.set_piece_at(move.to_square, board.remove_piece_at(move.from_square))
    board.turn = not board.turn
    takers = board.attackers(board.turn, move.to_square)
    if not takers:
        return gain
    taker = min(takers, key=board.piece_type_at)
    if board.piece_type_at(taker) == 6 and board.attackers(not board.turn, move.to_square):
        return gain
    return gain - max(exchange_balance(board, type(move)(taker, move.to_square)), 0)


def test_captures_are_those_that_lose_no_material(referee):
    out, dropped = zeros(CHESS.max_moves), 0
    for state, board in random_games(referee, 12, plies=40):
        expected = set()
        for move in board.legal_moves:
            if move.promotion == referee.QUEEN or (board.is_capture(move) and not move.promotion):
                loses = exchange_balance(board, move) < 0
                assert loses_material(state.position, state.parse_move(move.uci())) == loses
                dropped += loses
                expected |= set() if loses else {move.uci()}
        found = out[: CHESS.captures(state.position, out)].tolist()
        assert set(map(state.move_text, found)) == expected, state.fen
    assert dropped > 100


@pytest.mark.parametrize(
    ("fen", "moves", "reason"),
    [
        (None, "f3 e5 g4 Qh4", "checkmate"),
        ("7k/8/6K1/8/8/8/8/5Q2 w - -", "Qf7", "stalemate"),
        (None, "Nf3 Nf6 Ng1 Ng8 " * 2, "threefold repetition"),
        (None, "e4 " + "Nf6 Nf3 Ng8 Ng1 " * 2, "threefold repetition"),  # no pawn could take on e3
        (None, "e4 a6 e5 d5 " + "Nf3 Nf6 Ng1 Ng8 " * 2, None),  # one could on d6
        (None, "e4 e5 " + "Ke2 Ke7 Ke1 Ke8 " * 2, None),  # the first time, they could castle
        ("7k/8/6K1/8/8/8/8/R7 w - - 99 80", "Ra2", "the fifty-move rule"),
        ("7k/8/6K1/8/8/8/8/R7 w - - 99 80", "Ra8", "checkmate"),
        ("7k/8/6K1/8/8/8/8/N7 w - -", "", "insufficient material"),
        ("5b1k/8/6K1/8/8/8/8/2B5 w - -", "", "insufficient material"),
        ("2b4k/8/6K1/8/8/8/8/2B5 w - -", "", None),
        ("7k/8/6K1/8/8/8/8/NN6 w - -", "", None),
    ],
)
def test_endings(fen, moves, reason):
    state = at(fen, moves)
    assert (state.result and state.result.reason) == reason
    assert state.is_over == (reason in ("checkmate", "stalemate"))


@pytest.mark.parametrize(
    ("text", "rest"),
    [
        ("r3k2r/8/8/8/8/8/8/R3K2R w", "w - - 0 1"),
        ("r3k2r/8/8/8/8/8/8/R3K2R  b\tqkQK -", "b KQkq - 0 1"),
        ("r3k2r/8/8/8/8/8/8/R3K2R w HAha - 3 0", "w KQkq - 3 1"),
        ("1r2k2q/8/8/8/8/8/8/R2K3R w KQkq - 0 9", "w - - 0 9"),
        ("4k3/8/8/8/8/8/8/r3K2R w KQ -;", "w K - 0 1"),
        ('4k3/8/8/8/8/8/8/4K2R w - - bm Rh8+; id "hmvc 3; x"; hmvc 7; fmvn 30;', "w - - 7 30"),
        ("4k3/8/8/8/8/8/8/4K2R w - - 5 6 ;D1 15 ;D2 66", "w - - 5 6"),
        ("4k3/8/8/8/8/8/8/4K2R w - -;D1 15", "w - - 0 1"),
        ("4k3/8/8/3pP3/8/8/8/4K3 w - d6", "w - d6 0 1"),
        ("4k3/8/8/3pP3/8/8/8/4K3 w - f6", "w - - 0 1"),
        ("4k3/8/8/8/3pP3/8/8/4K3 w - d5", "w - - 0 1"),
        ("4k3/8/8/K2pP2r/8/8/8/8 w - d6", "w - - 0 1"),
    ],
)
def test_fen_as_people_write_it(text, rest):
    assert at(text).fen == f"{text.split()[0]} {rest}"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("8/8/8/8/8/8/8/4K3 w - -", "black has no king"),
        ("4k3/8/8/8/8/8/8/K3K3 w - -", "white has 2 kings"),
        ("P3k3/8/8/8/8/8/8/4K3 w - -", "a pawn stands on a8"),
        ("4k3/pppppppp/p7/8/8/8/8/4K3 w - -", "black has 9 pawns"),
        ("k7/8/8/8/8/NNNNNNNN/NNNNNNNN/4K3 w - -", "white has 17 pieces"),
        ("4k3/8/8/8/8/8/4R3/4K3 w - -", "black is in check, but white is to move"),
        ("8/8/8/8/8/8/4k3/4K3 b - -", "white is in check, but black is to move"),
        ("4k3/8/3N4/7B/8/8/4R3/4K3 b - -", "in check from 3 pieces"),
        ("4k3/8/8/8/8/8/4K3 w - -", "7 ranks"),
        ("4k4/8/8/8/8/8/8/4K3 w - -", "rank 8 of the FEN has 9 squares"),
        ("4k3/8/8/8/8/8/8/4K2X w - -", "holds 'X'"),
        ("4k3/8/8/8/8/8/8/4K3", "no w or b"),
        ("4k3/8/8/8/8/8/8/4K3 w Gb -", "castling"),
        ("4k3/8/8/8/8/8/8/4K3 w - z9", "en passant"),
        ("4k3/8/8/8/8/8/8/4K3 w - - -1 1", "halfmove clock"),
        ("4k3/8/8/8/8/8/8/4K3 w - - 0 99999999999", "move number"),
        ("4k3/8/8/8/8/8/8/4K3 w - - 0 1 e2e4", "ends in 'e2e4'"),
        ("4k3/8/8/8/8/8/8/4K3 w - - 0 1 e2e4 e7e5", "ends in 'e2e4 e7e5'"),
    ],
)
def test_a_bad_position_is_refused_with_its_reason(text, cause):
    with pytest.raises(InputError, match=cause):
        at(text)


CROWDED = "1n2k3/P7/8/3pP3/8/5N2/8/RN2K2R w KQ d6"


@pytest.mark.parametrize(
    ("texts", "move"),
    [
        ("O-O 0-0 o-o OO O-O+ e1g1 E1G1 e1h1", "e1g1"),
        ("Nbd2 N1d2 Nb1d2 Nb1-d2 ♘bd2 nbd2!? Nbd2+/- Nbd2± b1-d2", "b1d2"),
        ("exd6 ed6 exd6e.p. e5xd6", "e5d6"),
        ("axb8=N axb8N axb8(N) a7b8n A7B8N", "a7b8n"),
    ],
)
def test_moves_as_people_write_them(texts, move):
    state = at(CROWDED)
    assert {state.move_text(state.parse_move(text)) for text in texts.split()} == {move}


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("Nd2", AmbiguousMoveError),
        ("a7a8", AmbiguousMoveError),
        ("O-O-O", IllegalMoveError),
        ("d6", IllegalMoveError),
        ("e5e6q", IllegalMoveError),
        ("0000", MalformedMoveError),
        ("e2e9", MalformedMoveError),
    ],
)
def test_bad_moves(text, error):
    with pytest.raises(error):
        at(CROWDED).parse_move(text)


def test_mangled_text_gives_a_playable_position_or_an_input_error(referee):
    rng, accepted = random.Random(8), 0
    for _ in range(1500):
        text = list(rng.choice([KIWIPETE, CROWDED]))
        for _ in range(rng.randint(1, 2)):
            text[rng.randrange(len(text))] = rng.choice([*'kKqQpPrRbn1238/ -;"w²', "", "e3"])
        try:
            state = at("".join(text))
            theirs = {move.uci() for move in referee.Board(state.fen).legal_moves}
            assert set(map(state.move_text, state.legal_moves)) == theirs
            accepted += 1
            state.parse_move("".join(rng.choices("Nabde1268x=QO-+♘\u212a", k=rng.randint(0, 5))))
        except InputError:
            pass
    assert accepted > 50


@pytest.mark.parametrize("null", ["0000", "--", "Z0", "z0"])
def test_a_null_move_is_python_chess_s(null):
    peer = pytest.importorskip("chess").Board()
    state = State.start(load_game("chess"))
    for text in ["e4", "Nf6", "e5", "d5", None, "Nc6", None, None, "Ke2"]:
        state = state.after([text or null])
        move = peer.push_san(text or "--")
        assert (state.fen, state.previous.move_text(state.last_move)) == (peer.fen(), move.uci())


def test_a_null_move_is_no_legal_move_and_no_answer_to_a_check():
    start = State.start(load_game("chess"))
    with pytest.raises(InputError):
        start.parse_move("0000")
    with pytest.raises(InputError, match="does not answer a check"):
        start.after("e4 f5 Qh5 --")
