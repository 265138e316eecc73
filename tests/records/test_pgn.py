import io
import json

import pytest

from anyply.base.errors import AmbiguousMoveError, IllegalMoveError, InputError
from anyply.games.checks.conformance import random_states
from anyply.games.records.formats import read_records, write_records
from anyply.games.records.record import Record
from anyply.games.registry import load_game
from anyply.games.rules import rules_of
from anyply.games.state import Result, State
from support import anyply

CHESS = load_game("chess")
MOVES = "e2e4 e7e5 g1f3 b8c6 f1c4 f8c5 e1g1"
GOOD = '[Event "good"]\n\n1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 4. O-O 1-0\n'
ENDING = "4k3/1P6/8/8/5p2/8/4P3/4K3 b - - 3 40"
EPD = """\
# a comment
rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq e3 bm e5 c5; id "open; game";

4k3/8/8/8/8/8/8/8 w - -
4k3/8/8/8/8/8/8/4K2R w KQ - 5 6
"""


@pytest.fixture
def read(tmp_path):
    rules_of(CHESS).call.compile()

    def read(text, name="games.pgn"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return list(read_records(tmp_path / name))

    return read


@pytest.mark.parametrize(
    "text",
    [
        GOOD,
        GOOD.replace("\n", "\r\n").encode("utf-16"),
        "1.e4 e5 2.Nf3 Nc6 3.Bc4 Bc5 4.0-0 1-0",
        "1 e4 e5 2 Nf3 Nc6 3 Bc4 Bc5 4 0\u20130 1\u20130",
        "e2e4, e7-e5, Ng1-f3 ♞c6 Bc4 Bc5 o-o 1 - 0",
        '[Result "1-0"]\n1. e4 1... e5 2. Nf3 2\u2026 Nc6 3. Bc4 3. ... Bc5 4. O-O',
        "1. e4!$1 e5?! $14 2. Nf3 +/- Nc6 -/+ 3. Bc4 +- Bc5 N =/+ 4. O-O ± (=) -+ += 1-0",
        "1. e4 {1. d4 ( 0-1 ;} e5 ; 1... c5 {\n% 2. d4\n2. Nf3 Nc6 3. Bc4 <x> Bc5 4. O-O 1-0",
        "1. e4 (1. d4 -- (1... f5 {)}) 0-1) e5(1... c5)2. Nf3 Nc6 3. Bc4 Bc5 4. O-O{end}1-0",
    ],
)
def test_games_as_people_write_them(read, text):
    (record,) = read(text)
    assert (" ".join(record.moves), record.result.winner) == (MOVES, 0)


@pytest.mark.parametrize("moves", ["fxe3e.p. 42. b8(Q)+", "fxe3 e.p. 42. b8=Q+", "fe3 ep b8Q"])
def test_a_set_up_with_en_passant_and_promotion(read, moves):
    (record,) = read(f'[FEN "{ENDING}"]\n40... Kd8 41. e4 {moves} *')
    assert record.moves == ["e8d8", "e2e4", "f4e3", "b7b8q"]
    assert (record.fen, record.result) == (ENDING, None)


def test_tags_and_comments(read):
    text = '[White "Réti, \\"R\\""]\n[Site "?"]\n[ECO "A04"]\n{before} 1. Nf3 {a\nb} ; c\n½-½'
    (record,) = read(text.encode("latin-1"))
    assert record.tags == {"first": 'Réti, "R"', "ECO": "A04"}
    assert record.comments == {0: "before", 1: "a b c"}
    assert record.result.winner is None


@pytest.mark.parametrize(
    ("bad", "kind", "cause"),
    [
        ("1. e4 e5\n2. Ke3 *", IllegalMoveError, "line 2: white's move 2 (Ke3) is illegal"),
        ("1. d4 d5 2. Nf3 Nf6 3. Nd2 *", AmbiguousMoveError, "b1d2 or f3d2"),
        ("1. e4 f5 2. Qh5 -- 3. d4 *", IllegalMoveError, "black's move 2 (--) is illegal"),
        ("1. e4 (1. d4 d5 *", InputError, "never closed"),
        ("1. e4 {no end", InputError, "never closed"),
        ("1. e4 " + "(" * 1001 + ")" * 1001 + " *", InputError, "nested"),
        ('[Variant "Atomic"]\n1. e4 *', InputError, "Atomic"),
        ('[FEN "8/8/8/8/8/8/8/8 w - -"]\n*', InputError, "no king"),
    ],
)
def test_a_bad_game_is_reported_and_the_next_is_read(read, bad, kind, cause):
    error, record = read(f"{bad}\n\n{GOOD}")
    assert isinstance(error, kind)
    assert cause in str(error)
    assert " ".join(record.moves) == MOVES


@pytest.mark.parametrize("draw", ["0.5-0.5", "0,5 - 0,5", "½\u2013½"])
def test_a_draw_in_other_figures(read, draw):
    for text in f"1. d4 d5 2. c4 e6 {draw}", f'[Result "{draw}"]\n\n1. d4 d5 2. c4 e6':
        (record,) = read(text)
        assert (record.state.plies, record.result.word) == (4, "draw")


@pytest.mark.parametrize(
    ("text", "plies", "winner"),
    [
        ('[Result "0-0"]\n\n0-0', 0, None),
        ('[White "a"]\n\n0-0 {neither came}', 0, None),
        ('[Result "0-0"] 1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 4. 0-0 0-0', 7, None),
        ('[Result "0 - 0"] 0 - 0', 0, None),
        ('[Result "+--"] +--', 0, 0),
        ('[Result "1/2-0"] 1. e4 1/2-0', 1, None),
        ('[Result "0-1/2"] 1. e4 0-1/2', 1, None),
        ('[Result "-/+"]\n\n-/+', 0, 1),
    ],
)
def test_a_forfeit(read, text, plies, winner):
    record, _ = read(f'[Event "a"]\n{text}\n\n{GOOD}')
    assert (record.state.plies, record.result and record.result.winner) == (plies, winner)


@pytest.mark.parametrize(
    ("fen", "spec", "rights"),
    [
        ("nbbrqkrn/pppppppp/8/8/8/8/PPPPPPPP/NBBRQKRN w KQkq - 0 1", "chess:variant=960", "KQkq"),
        ("1r2k3/8/8/8/8/8/8/1R2K3 w Qq - 0 1", "chess:variant=960", "Qq"),
        ("r4rk1/8/8/8/8/8/8/R3K2R w KQkq - 0 1", "chess", "KQ"),
    ],
)
def test_castling_rights_tell_chess960(read, fen, spec, rights):
    for record in *read(f'[FEN "{fen}"] *'), *read(fen, "a.epd"):
        assert (record.game.spec, record.state.fen.split()[2]) == (spec, rights)


def test_standard_chess_refuses_a_start_of_chess960():
    with pytest.raises(InputError, match="Chess960"):
        State.start(CHESS, "nbbrqkrn/pppppppp/8/8/8/8/PPPPPPPP/NBBRQKRN w KQkq - 0 1")


@pytest.mark.parametrize("null", ["Z0", "--"])
def test_a_null_move(read, null):
    (record,) = read(f"1. e4 e5 2. Bc4 Nc6 3. Qh5 {null} 4. Qxf7# 1-0")
    assert record.state.fen.startswith("r1bqkbnr/pppp1Qpp/2n5/4p3/2B1P3/8/PPPP1PPP/RNB1K1NR b ")


@pytest.mark.parametrize(
    ("text", "plies"),
    [
        ("1. e4 e5\n1. d4 d5\n1. c4 c5\n", [2, 2, 2]),
        ("1.e4\n1.d4 d5 2.c4 1.Nf3", [1, 3, 1]),
        ("1. e4 1. e5 2. Nf3", [3]),
        ("1. e4\n1... e5\n2. Nf3 (2. d4) *", [3]),
        ("1. e4\n1. ... e5", [2]),
        ("1. e4 e5 (1. d4) 2. Nf3", [3]),
        ("1. e4 Ke7 2. d4\n1. d4 d5", [None, 2]),
    ],
)
def test_a_move_number_that_goes_back_to_one_starts_a_game(read, text, plies):
    assert [it.state.plies if isinstance(it, Record) else None for it in read(text)] == plies


@pytest.mark.parametrize(
    "title",
    ["2024 Club championship", "1. Bundesliga 2024", "3rd round", "12.03.2024 Cup, 2nd day"],
)
def test_a_title_that_begins_with_a_number(read, title):
    for game in GOOD, GOOD.partition("\n")[2]:
        (record,) = read(f"{title}\n{game}")
        assert " ".join(record.moves) == MOVES


def test_a_game_whose_first_move_is_mistyped_is_no_title(read):
    error, _ = read(f"1. eee e5 2. Nf3 *\n\n{GOOD}")
    assert "move 1 (eee) is malformed" in str(error)


@pytest.mark.parametrize(
    ("reason", "termination"),
    [
        ("adjudicated by score", "adjudication"),
        ("black did not answer in time", "time forfeit"),
        ("black played the illegal move 'time'", "illegal move"),
        ("black crashed (exit code 1): out of time", "abandoned"),
        ("black resigned", "normal"),
    ],
)
def test_termination_has_a_standard_value(tmp_path, reason, termination):
    record = Record(State.start(CHESS).after("e4"), Result(0, reason), comments={1: "a {b} c"})
    write_records(tmp_path / "a.pgn", [record])
    text = (tmp_path / "a.pgn").read_text()
    assert f'[Termination "{termination}"]\n[TerminationDetails "{reason}"]' in text
    assert "1. e4 {a (b) c} 1-0" in text


def test_a_normal_termination_is_no_reason(tmp_path):
    (tmp_path / "a.pgn").write_text('[Termination "Normal"] 1. e4 0-1')
    (record,) = read_records(tmp_path / "a.pgn")
    assert record.result.describe(CHESS) == "black wins (as recorded)"
    write_records(tmp_path / "b.pgn", [record])
    assert '[Termination "Normal"]\n\n' in (tmp_path / "b.pgn").read_text()


def test_the_export_form(tmp_path):
    state = State.start(CHESS, ENDING).after("Kd8 b8Q")
    tags = {"first": "A", "date": "2024-03-01"}
    write_records(tmp_path / "a.pgn", [Record(state, Result(0, "time forfeit"), tags, {1: "}"})])
    assert (tmp_path / "a.pgn").read_text() == (
        '[Event "?"]\n[Site "?"]\n[Date "2024.03.01"]\n[Round "?"]\n[White "A"]\n[Black "?"]\n'
        f'[Result "1-0"]\n[Termination "time forfeit"]\n[SetUp "1"]\n[FEN "{ENDING}"]\n\n'
        "40... Kd8 {)} 41. b8=Q+ 1-0\n\n"
    )


def test_python_chess_reads_what_we_write_and_we_read_what_it_writes(read, tmp_path):
    pgn = pytest.importorskip("chess.pgn")
    states = random_states(CHESS, 1000)
    records = [Record(state, comments={3: "why"}) for state in states if state.result]
    write_records(tmp_path / "ours.pgn", records)
    stream = io.StringIO((tmp_path / "ours.pgn").read_text())
    games = list(iter(lambda: pgn.read_game(stream), None))
    assert [game.end().board().fen() for game in games] == [r.state.fen for r in records]
    for game in games:
        game.add_variation(next(iter(game.board().legal_moves)), comment="aside", nags=[2])
    again = read("\n\n".join(map(str, games)), "unnamed")
    assert [(r.moves, r.result, r.comments, r.tags) for r in again] == [
        (r.moves, r.result, r.comments, r.tags) for r in records
    ]


def test_epd_is_read_and_written(read, tmp_path):
    first, error, last = read(EPD, "suite.epd")
    assert first.tags == {"bm": "e5 c5", "id": "open; game"}
    assert str(error) == "line 4: the position is impossible: white has no king"
    assert last.state.fen == "4k3/8/8/8/8/8/8/4K2R w K - 5 6"
    write_records(tmp_path / "out.epd", [first, last])
    again = read((tmp_path / "out.epd").read_text(), "unnamed")
    assert [(r.fen, r.tags) for r in again] == [(r.fen, r.tags) for r in (first, last)]


def test_replay_finds_the_game_from_the_file(tmp_path):
    (tmp_path / "mate.pgn").write_text("1. f3 e5 2. g4 Qh4#")
    found = json.loads(anyply("replay", tmp_path / "mate.pgn", "--json").stdout)
    assert found["plies"] == 4
    assert found["fen"] == "rnb1kbnr/pppp1ppp/8/4p3/6Pq/5P2/PPPPP2P/RNBQKBNR w KQkq - 1 3"
