"""Whatever is done to a file, each game in it is an error, or a record that can be copied."""

import contextlib
import io
import json
import struct

import pytest
from fuzz_support import mangled, with_odd_values

from anyply import InputError, State, load_game
from anyply.games.records.formats import formats_of
from anyply.games.records.jsonl import JSON_LINES, from_json, to_json
from anyply.games.records.positions import POSITIONS
from anyply.games.records.record import Record
from anyply.tools.analysis.annotation import annotate, remove_review
from anyply.tools.analysis.positions import problem_of
from anyply.tools.analysis.report import review_html
from anyply.tools.analysis.saved import chosen_moves, saved_review
from anyply.tools.web.pasting import read_pasted
from anyply.tools.web.records import describe_record
from support import ROOT

DISCS = "-" * 27 + "OX------XO" + "-" * 27
CHESS960 = '[Variant "Chess960"]\n[FEN "1r4kr/5ppp/8/8/8/8/5PPP/1R3K1R w HBhb - 0 1"]\n'
TREE = [
    {"comment": "a"},
    {"move": "a1", "nags": [1], "properties": {"TR": ["aa"]}},
    {"parent": 0, "move": "b2", "comment_before": "or"},
    {"fen": "X-------- O"},
    {"unplayed": "a1"},
    {"parent": 1, "move": "c3", "is_implied": False},
]
AS_JSON = {"game": "tictactoe", "tags": {"first": "Ann"}, "result": "draw", "tree": TREE}
PGN_MARKS, SGF_MARKS = b'(){}[]";$%*.-0189=+!?KNex/\\ ', b"[]();:\\.9aBW"
LINE_MARKS = b'[]();/:,."9-*OX '
# The game, the format, a sample, and the bytes that mean something in it.
SAMPLES = {
    "pgn": ("chess", "pgn", '[Event "a"]\n\n1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 4. O-O 1-0', PGN_MARKS),
    "pgn with a tree": (
        "chess",
        "pgn",
        "{a} 1. e4! ({or} 1. d4 $14 (1. c4 --) d5 {[%clk 0:01]}) e5 ; b\n2. f4 (2. Ke3 d5) *",
        PGN_MARKS,
    ),
    "pgn of Chess960": ("chess", "pgn", f"{CHESS960}\n1. O-O (1. O-O-O) O-O-O *", PGN_MARKS),
    "epd": ("chess", "epd", '4k3/8/8/8/8/8/8/4K2R w K - bm O-O Rh8+; dm 9; id "a; b";', PGN_MARKS),
    "pdn": (
        "draughts",
        "pdn",
        '[FEN "W:W31-50:B1-20"]\n1. 32-28! {a} 19-23 (18-23 $1 (17-22)) 2. 28x19 14x23 2-0',
        PGN_MARKS,
    ),
    "pdn of Russian draughts": (
        "draughts",
        "pdn",
        '[GameType "25,W,8,8,A0,0"]\n1. c3-d4 f6-e5 (b6-c5) 2. d4:f6 g7:e5 *',
        PGN_MARKS,
    ),
    "sgf": (
        "go",
        "sgf",
        "(;GM[1]SZ[3]KM[0.5]CA[Big5]HA[2]AB[ca:cb]PL[W]RE[W+R];W[aa]C[a \\] b];B[bb])",
        SGF_MARKS,
    ),
    "sgf with a tree": (
        "go",
        "sgf",
        "(;SZ[3]RU[Japanese];B[aa]TE[1](;W[bb]LB[aa:x](;B[])(;W[cc]))(;AE[aa]AW[ab];B[zz];W[ba]))",
        SGF_MARKS,
    ),
    "ggf": (
        "othello",
        "ggf",
        f"(;GM[Othello]TY[8]RE[-64:r]BO[8 {DISCS.replace('X', '*')} *]B[f5/1.5/2]W[D6//0:03];)",
        LINE_MARKS,
    ),
    "obf": ("othello", "obf", f"{DISCS} X; F5:+0; D3:-2;", LINE_MARKS),
    "pgn of Othello": ("othello", "pgn", '[Black "a"]\n1. F5 d6 (f4 {b}) 2. c3 33-31', PGN_MARKS),
    "move lists": ("othello", "moves", "f5d6c3 33-31; x", LINE_MARKS),
    "wthor": (
        "othello",
        "wthor",
        struct.pack("<4xI2xHBB2xHHHBx60s", 1, 1999, 8, 0, 0, 1, 0, 40, bytes([56, 64, 33])),
        bytes(range(0, 90, 7)),
    ),
    "jsonl with a tree": ("tictactoe", "jsonl", json.dumps(AS_JSON), b"0123abX-"),
    "positions": ("draughts", "positions", 'W:W32,K5:B27; bm 32x21; id "a; b"', LINE_MARKS),
    "positions of a CellGame": (
        ROOT / "examples" / "kalah.py",
        "positions",
        "{}; am 1; dm 3",
        LINE_MARKS,
    ),
}


def read(kind, data, game):
    try:
        return list(kind.read(io.BufferedReader(io.BytesIO(data)), game))
    except InputError as error:
        return [error]


def sample_of(name):
    spec, format_name, sample, marks = SAMPLES[name]
    game = load_game(spec)
    (kind,) = (it for it in [*formats_of(game), POSITIONS] if it.name == format_name)
    if isinstance(sample, str):
        sample = (sample.replace("{};", f"{game.position_text(game.start())};") + "\n").encode()
    return game, kind, sample, marks + b"\n\0\xff"


def assert_can_be_copied(record, kind):
    nodes = to_json(record)
    assert to_json(from_json(json.loads(json.dumps(nodes)), record.game)) == nodes
    if kind.write:
        (copy,) = read(kind, written := kind.write(record), record.game)
        assert isinstance(copy, Record), written
        assert copy.state.fen == record.state.fen, written
        # Of a word that is no move, a copy keeps only what cannot upset a reader.
        if kind.has_variations and not any(node.unplayed for node in record.root.walk()):
            assert len([*copy.root.walk()]) == len([*record.root.walk()]), written


def test_every_format_has_a_sample():
    assert {kind.name for kind in [*formats_of(None), POSITIONS]} == {
        name for _, name, _, _ in SAMPLES.values()
    }


@pytest.mark.parametrize("name", SAMPLES)
def test_mangled_files_give_records_or_errors(name):
    (game, kind, sample, marks), seen = sample_of(name), set()
    given = game if kind is POSITIONS else None
    assert [type(it) for it in read(kind, sample, given)] == [Record]
    for data in mangled(2 * sample, marks, 100):
        for found in read(kind, data, given):
            seen.add(isinstance(found, Record))
            if isinstance(found, Record):
                assert_can_be_copied(found, kind)
                try:
                    problem_of(found)
                except InputError:
                    seen.add(False)
    assert seen == {True, False}


def test_any_tree_in_json_is_a_record_or_an_error():
    seen = set()
    for length in range(1, len(TREE) + 1):
        for tree in with_odd_values(TREE[:length]):
            (found,) = read(JSON_LINES, json.dumps(AS_JSON | {"tree": tree}).encode(), None)
            seen.add(isinstance(found, Record))
            if isinstance(found, Record):
                assert_can_be_copied(found, JSON_LINES)
    assert seen == {True, False}


@pytest.mark.parametrize("name", sorted(SAMPLES.keys() - {"wthor"}))
def test_mangled_text_is_pasted_as_games_or_is_an_error(name):
    game, _, sample, marks = sample_of(name)
    games, seen = [*map(load_game, ["chess", "othello", "draughts", "go"]), game], set()
    for data in sample, *mangled(sample, marks, 25), sample[:1]:
        try:
            found = read_pasted(data.decode(errors="surrogateescape"), State.start(game), games)
            seen.add(True)
        except InputError:
            seen.add(False)
            continue
        if isinstance(found, Record):
            assert json.dumps(describe_record(found))
    assert seen == {True, False}


NAMED = {
    "pgn": '[White "a"]\n[Black "b"]\n[Result "1-0"]\n\n1. e4 {x} e5 1-0\n\n',
    "pdn": '[White "a"]\n[Black "b"]\n[Result "0-2"]\n\n1. 32-28 19-23 0-2\n\n',
    "sgf": "(;GM[1]SZ[3]PB[a]PW[b]RE[W+R];B[aa]C[x])\n",
    "ggf": "(;GM[Othello]PB[a]PW[b]TY[8]RE[-64:r]B[f5];)\n",
}


@pytest.mark.parametrize("name", NAMED)
def test_the_tags_of_mangled_files_name_the_winners_that_their_whole_games_do(name):
    """As `anyply ratings` reads them."""
    _, kind, _, marks = sample_of(name)
    compared = 0
    for data in mangled(3 * NAMED[name].encode(), marks, 150):
        try:
            entries = list((kind.skim or kind.entries)(io.BufferedReader(io.BytesIO(data)), None))
        except InputError:
            continue
        for entry in entries:
            with contextlib.suppress(InputError):
                record = entry.read()
                if entry.outcome and entry.tags:
                    named = [entry.tags.get(it, "") for it in ("first", "second")]
                    assert named == [record.tags.get(it, "") for it in ("first", "second")], data
                    assert record.result and record.result.winner == entry.outcome.winner, data
                    compared += 1
    assert compared > 150


REVIEWED = {
    "pgn": "1. f3 {[%eval -0.5] (anyply: ? mistake, loses 0.80; best e4)"
    " [%review score=30 loss=80 depth=2 chance=0.4 chance_lost=0.1 mark=mistake pv=e4,e5]} e5"
    " {[%eval -0.7,9]} 2. g4?? {(-0.70 \u2192 Mate in 1) Checkmate is now unavoidable."
    " e4 was best.} {[%eval #-1]} (2. e4)"
    " Qh4# 0-1",
    "sgf": "(;SZ[5];B[cc]SBKV[60]SBKS[2.5];W[aa]SBKV[99]V[12];B[bb]"
    "RVW[loss=9 chance=0.2 chance_lost=0.3 points=-4 points_lost=9.5 mark=blunder pv=d2,pass])",
}


@pytest.mark.parametrize("name", REVIEWED)
def test_a_mangled_review_gives_rows_that_can_be_shown_saved_and_removed(name):
    _, kind, _, _ = sample_of(name)
    counts = set()
    for data in mangled(REVIEWED[name].encode(), b"0199-.,=#%e ", 200):
        for record in (it for it in read(kind, data, None) if isinstance(it, Record)):
            rows = saved_review(record)
            counts.add(len(rows))
            assert all(0 <= row.chance <= 1 and row.loss >= 0 for row in rows.values()), data
            assert json.dumps(describe_record(record), allow_nan=False) and review_html([record])
            annotate(record, rows)
            assert saved_review(record).keys() >= rows.keys(), data
            remove_review(record, chosen_moves(record))
            assert_can_be_copied(record, kind)
    assert len(counts) > 1
