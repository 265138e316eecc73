"""A record's review is read back, and a new one replaces it."""

import pytest

from anyply import State, analyse, read_records, write_records
from anyply.tools.analysis.annotation import annotate, remove_review
from anyply.tools.analysis.saved import saved_review
from support import ROOT, outside_program

LICHESS = """[Site "https://lichess.org/abcdEFGH"]

1. e4 { [%eval 0.2] [%clk 0:03:00] } e5 { [%eval 0.3] } { my first } (1... c5 2. Nf3)
2. Qh5?! { (0.30 → -0.40) Inaccuracy. Nf3 was best. } { [%eval -0.4] } (2. Nf3 Nc6)
Nc6? { [%eval -0.3] } 3. Bc4 { [%eval -0.35,22] }
Nf6?? { (-0.35 → Mate in 1) Checkmate is now unavoidable. g6 was best. } { [%eval #1] ouch }
(3... g6 4. Qf3) (3... Qe7) 4. Qxf7# 1-0
"""
WALLS = "(;SZ[9]KM[6.5]AB[ea:ed][ef:ei]AW[fa:fi];B[ab];B[aa];W[ee])"


def record_of(tmp_path, text, suffix=".pgn"):
    (tmp_path / f"given{suffix}").write_text(text, encoding="utf-8")
    (record,) = read_records(tmp_path / f"given{suffix}")
    return record


def notes(record):
    return [(it.move, it.nags, it.comment, it.properties) for it in record.root.walk()]


@pytest.mark.parametrize(
    ("game", "moves", "suffixes"),
    [
        ("chess", "e4 e5 Qh5 Nc6 Bc4 Nf6 a3 Nxh5", [".pgn", ".jsonl"]),
        ("draughts", "32-28 18-23 37-32 23-29", [".pdn", ".jsonl"]),
        ("othello", "f5 d6 c3 d3 c4 b3 b2 f4", [".ggf", ".jsonl"]),
        ("go", WALLS, [".sgf", ".jsonl"]),
        ("tictactoe", "b2 b1 a1 c3", [".jsonl"]),
        (str(ROOT / "examples" / "connect_four.py"), "a1 b1 a2 b2 a3 g1", [".jsonl"]),
    ],
)
def test_every_format_gives_back_the_rows(tmp_path, game, moves, suffixes):
    if game == "go":
        rows = analyse(record_of(tmp_path, moves, ".sgf"), nodes=1000)
    else:
        rows = analyse(State.start(game).after(moves), depth=6)
    assert any(row.mark for row in rows)
    expected = [row | {"pv": row.pv[: 10 if row.mark else 1]} for row in rows]
    for suffix in suffixes:
        write_records(tmp_path / f"a{suffix}", rows.records)
        (record,) = read_records(tmp_path / f"a{suffix}", game)
        assert list(saved_review(record).values()) == expected


def test_the_rows_of_lichess(tmp_path):
    rows = analyse(record_of(tmp_path, LICHESS), saved=True, depth=1)
    assert [row.played_score for row in rows] == [20, -30, -40, 30, -35, -100_000, 100_000]
    assert [row.loss for row in rows] == [0, 10, 70, 10, 5, 100_035, 0]
    assert [row.mark for row in rows] == [None] * 5 + ["blunder", None]
    assert (rows[2].best, rows[3].best, rows[5].pv) == ("g1f3", None, ["g7g6", "h5f3"])
    assert (rows[5].played_mate, rows[5].chance, rows[6].mate) == (-1, 0, 1)
    assert [(it.mistakes, it.blunders) for it in rows.summaries] == [(0, 0), (0, 1)]


def test_a_new_review_replaces_that_of_lichess_and_keeps_the_users_notes(tmp_path):
    users = """[Site "https://lichess.org/abcdEFGH"]
    1. e4 {[%clk 0:03:00]} e5 {my first} (1... c5 2. Nf3) 2. Qh5 Nc6? 3. Bc4 Nf6 {ouch}
    (3... Qe7) 4. Qxf7# 1-0"""
    found, wanted = (analyse(record_of(tmp_path, it), depth=4) for it in (LICHESS, users))
    assert notes(found.records[0]) == notes(wanted.records[0])
    remove_review(record := found.records[0], record.main_line()[1:])
    assert notes(record) == notes(record_of(tmp_path, users))


def test_a_line_of_lichess_that_the_user_has_noted_stays(tmp_path):
    record = record_of(tmp_path, LICHESS.replace("(2. Nf3 Nc6)", "(2. Nf3 Nc6 {solid})"))
    assert "solid" in [it.comment for it in analyse(record, depth=2).records[0].root.walk()]


def test_saving_the_rows_of_lichess_changes_nothing(tmp_path):
    record = record_of(tmp_path, LICHESS)
    annotate(record, saved_review(record))
    write_records(tmp_path / "a.pgn", record)
    (record,) = read_records(tmp_path / "a.pgn")
    assert notes(record) == notes(record_of(tmp_path, LICHESS))


def test_the_words_of_lichess_without_evals(tmp_path):
    text = "1. f3 e5 2. g4?? { (-0.70 → Mate in 1) Checkmate is now unavoidable. e4 was best. } *"
    (row,) = saved_review(record_of(tmp_path, text)).values()
    assert (row.score, row.played_mate, row.mark, row.best) == (-70, -1, "blunder", "e2e4")


@pytest.mark.parametrize(("site", "mark"), [("https://lichess.org/abcdEFGH", ""), ("Oslo", "?")])
def test_a_mark_without_words_is_the_users_unless_it_is_from_lichess(tmp_path, site, mark):
    record = record_of(tmp_path, f'[Site "{site}"] 1. e4 {{[%eval 0.2]}} e5? {{[%eval 1.4]}} *')
    assert [row.mark for row in saved_review(record).values()] == [None, "mistake"]
    assert analyse(record, depth=4).records[0].root.line()[2].mark == mark


def test_words_like_those_of_lichess_are_the_users_without_a_score(tmp_path):
    record = record_of(tmp_path, "1. e4? {Mistake. d4 was best.} (1. d4) *")
    for _ in range(2):
        (record,) = analyse(record, depth=4).records
    played, other = record.root.children
    assert (played.mark, played.text, other.move) == ("?", "Mistake. d4 was best.", "d2d4")


@pytest.mark.parametrize(
    "stored", ["", "score=77", "chance=7", "score=nan", "mark=fine", "loss=5 score=-95 pv=a1a8"]
)
def test_without_a_sound_row_the_scores_and_our_words_are_read(tmp_path, stored):
    command = f"[%review {stored}]" if stored else ""
    words = "(anyply: ? mistake, loses 0.80; best e5)"
    record = record_of(tmp_path, f"1. e4 {{[%eval 0.2]}} f6? {{[%eval 1] {words} {command}}} *")
    _, row = saved_review(record).values()
    assert (row.played_score, row.loss, row.mark) == (-100, 80, "mistake")
    assert stored or row.best == "e7e5"


def test_the_chances_of_sabaki(tmp_path):
    text = "(;SZ[9];B[ee]SBKV[60]SBKS[2.5];W[aa]SBKV[90]SBKS[12])"
    _, row = saved_review(record_of(tmp_path, text, ".sgf")).values()
    assert (row.chance, row.chance_lost) == pytest.approx((0.1, 0.3), abs=0.001)
    assert (row.mark, row.points, row.points_lost) == ("blunder", -12, 9.5)


def test_saved_searches_only_the_new_moves():
    first = analyse(State.start("othello").after("f5 d6"), depth=2)
    first.records[0].root.line()[-1].play("c5")
    *kept, new = analyse(first.records, depth=4, saved=True)
    assert [row.depth for row in kept] == [2, 2] and new.depth >= 4


def test_a_sacrifice_that_wins_two_plies_deeper_is_no_mistake():
    opera = """e4 e5 Nf3 d6 d4 Bg4 dxe5 Bxf3 Qxf3 dxe5 Bc4 Nf6 Qb3 Qe7 Nc3 c6 Bg5 b5 Nxb5 cxb5 Bxb5+
    Nbd7 O-O-O Rd8 Rxd7 Rxd7 Rd1 Qe6"""
    state = State.start("chess", State.start("chess").after(opera).fen).after("Bxd7+")
    (row,) = analyse(state, engine={"cmd": outside_program("stockfish"), "depth": 13})
    assert row.mark is None
