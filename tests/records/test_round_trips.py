"""Whatever is written reads back the same, and a copy keeps every tag of its source."""

import io
import random
import re

import pytest

from anyply import InputError
from anyply.games.records.formats import read_records, write_records
from anyply.games.records.record import Record
from anyply.games.registry import load_game
from anyply.games.rules import rules_of
from anyply.games.state import Result, State
from support import anyply

PIECES = [
    *"\"\\[]{}();%#=*$'\n\r\t\0\x1a\x85\xa0\u2028\ufeff  ",
    *['"]', '\\"', ";)", "(;GM[", "\n\n", '[Event "z"]', "[%clk 0:01]", "%5D", "%tag a=b", "1-0"],
    *["1. e4", "hmvc 7;", "+0.35/12", "0.120s", "time", "Zoë", "山田", "😀", "y" * 70, "a", "12"],
    *['<meta charset="windows-1252">', "# coding: cp1252"],
]
NAMES = [
    "first",
    "second",
    "event",
    "site",
    "date",
    "round",
    "ECO",
    "TimeControl",
    "id",
    "bm",
    "TI",
]
ODD_NAMES = ["", "a b", "a_b", "a=b", "名前", "White", "white", "FEN", "Result", "hmvc", "RE", "TY"]
REASONS = ["as recorded", "black resigned", "time forfeit", "agreement", "adjudicated by score"]
FORMATS = [("chess", "pgn"), ("chess", "epd"), ("draughts", "pdn"), ("othello", "ggf")]
FORMATS += [("othello", "txt"), *((name, "jsonl") for name in ("chess", "draughts", "othello"))]
TAGGED = [pair for pair in FORMATS if pair[1] != "txt"]


def awkward_text(rng):
    return "".join(rng.choices(PIECES, k=rng.randrange(9)))


def random_state(game, rng):
    state, begins = State.start(game), rng.choice([0, 0, 5, 30])
    for ply in range(rng.choice([0, 1, 12, 40, 130])):
        if state.is_over:
            break
        if ply == begins:
            state = State.start(game, state.fen)
        if game.name == "chess" and rng.random() < 0.02 and not game.forced(state.position):
            state = state.after("0000")
        else:
            state = state.play(rng.choice(state.legal_moves))
    return state


def random_records(name, names=NAMES):
    game, rng = load_game(name), random.Random(name)
    rules_of(game).call.compile()
    for _ in range(150):
        state, winner = random_state(game, rng), rng.choice([0, 1, None])
        margin = rng.choice([0, 2, 7, 64]) if name == "othello" and winner is not None else 0
        result = Result(winner, rng.choice([*REASONS, f"x{awkward_text(rng)}"]), margin)
        tags = {tag: awkward_text(rng) for tag in rng.sample(names, rng.randrange(6))}
        plies = [state.plies, *rng.choices(range(state.plies + 1), k=3)][: rng.randrange(5)]
        comments = {ply: f"c{awkward_text(rng)}" for ply in plies}
        yield Record(state, rng.choice([None, result]), tags, comments)


def copied(records, path):
    write_records(path, records, records[0].game)
    found = list(read_records(path))
    assert [type(it) for it in found] == [Record] * len(records), found
    return found


def spaced(text):
    return re.sub(r"\r\n|[\0\n\r\x1a\x85\u2028\ufeff]", " ", text)


def held(record, suffix):
    """What docs/contributing/records.md says that the format has room for."""
    game, result = (record.fen, record.moves), record.result
    if suffix in ("jsonl", "ggf"):
        return game, result, record.tags, record.comments
    if suffix == "txt":
        return game
    tags = {name: spaced(value) for name, value in record.tags.items()}
    if suffix == "epd":
        return record.state.fen, tags
    comments = {
        ply: spaced(text).replace("{", "(").replace("}", ")").split()
        for ply, text in record.comments.items()
    }
    return game, result and result._replace(reason=spaced(result.reason)), tags, comments


@pytest.mark.parametrize(("name", "suffix"), FORMATS)
def test_what_is_written_reads_back(tmp_path, name, suffix):
    records = list(random_records(name))
    for record, found in zip(records, copied(records, tmp_path / f"a.{suffix}"), strict=True):
        assert held(found, suffix) == held(record, suffix)


@pytest.mark.parametrize(("name", "suffix"), FORMATS)
def test_a_copy_by_way_of_json_changes_no_byte(tmp_path, name, suffix):
    first, second = tmp_path / f"a.{suffix}", tmp_path / f"b.{suffix}"
    records = copied(list(random_records(name, NAMES + ODD_NAMES)), first)
    copied(copied(records, tmp_path / "between.jsonl"), second)
    assert second.read_bytes().split(b"\n") == first.read_bytes().split(b"\n")


@pytest.mark.parametrize(("name", "suffix"), TAGGED)
def test_a_tag_whose_name_the_format_cannot_spell_keeps_its_value(tmp_path, name, suffix):
    tags = {tag: f"value {number}" for number, tag in enumerate(NAMES + ODD_NAMES)}
    record = Record(State.start(load_game(name)), Result(0, "as recorded"), tags)
    (found,) = copied([record], tmp_path / f"a.{suffix}")
    assert sorted(found.tags.values()) == sorted(tags.values())


@pytest.mark.parametrize(("name", "suffix"), [*TAGGED, ("go:size=5", "sgf")])
def test_an_exported_match_and_its_copies_keep_every_tag(tmp_path, name, suffix):
    engines = ["--engine", "movetime=5 option.Search=random", "--engine", "tc=9+1 option.Level=1"]
    command = ["match", "--game", name, *engines, "--games", 1, "--max-plies", 4, "--out", "match"]
    options = ["--concurrency", 1, "--openings", "none", "--export", f"a.{suffix}"]
    done = anyply(*command, *options, cwd=tmp_path, env={"ANYPLY_UNCOMPILED": "1"})
    assert done.returncode == 0, done.stderr
    stored = next(read_records(tmp_path / "match" / "games.jsonl"))
    exported = next(read_records(tmp_path / f"a.{suffix}"))
    (copy,) = copied([exported], tmp_path / f"b.{suffix}")
    assert any("TimeControl" in tag for tag in stored.tags)
    assert stored.tags == exported.tags == copy.tags


def test_a_format_refuses_a_record_of_another_game(tmp_path):
    records = [Record(State.start(name)) for name in ("othello", "chess")]
    for suffix in "ggf", "pgn", "pdn", "sgf", "epd", "txt":
        with pytest.raises(InputError, match="cannot write"):
            write_records(tmp_path / f"a.{suffix}", records)
    assert not any(tmp_path.iterdir())


START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -"
BOARD = "-" * 27 + "O*------*O" + "-" * 27
SOURCES = {
    "pgn": [
        *['[Variant "Standard"]', '[SetUp "1"]', f'[FEN "{START} 0 1"]', '[Result "0-1"]'],
        *['[Termination "Ann won on time"]', '[eco "A00"]', '[White-Elo ""]', "1. f3 e5"],
    ],
    "PGN": ['[Termination "Normal"]', '[SetUp "0"]', '[Result "0-1"]', "1. f3 e5 2. g4 Qh4#"],
    "pdn": ['[GameType "20,W,10,10,N2,0"]', '[Result "0-0"]', '[Termination "abandoned"]', "*"],
    "ggf": [
        *["(;GM[Othello]", "PB[a  b]", "TY[8k]", "KB[B3/2.00]", "KM[-3.133]", "EV[Cup]"],
        *["CO[100% sure]", f"BO[8 {BOARD} *]", "B[F5/1.25]", "CO[good]", ";)"],
    ],
    "epd": [f"{START} ", "am e4 d4;", "noop;", 'Opening "a; b";', "ce -12;", "tcgs 7;"],
    "txt": ["f5d6", " 40-24", "; White gave up"],
}


@pytest.mark.parametrize("suffix", SOURCES)
@pytest.mark.parametrize("by_way_of", [[], ["jsonl"]])
def test_a_copy_keeps_every_tag(tmp_path, suffix, by_way_of):
    (tmp_path / f"a.{suffix}").write_text("".join(SOURCES[suffix]))
    records = list(read_records(tmp_path / f"a.{suffix}"))
    for step in *by_way_of, suffix:
        records = copied(records, tmp_path / f"b.{step}")
    text = (tmp_path / f"b.{suffix}").read_text()
    assert [part for part in SOURCES[suffix] if part not in text] == []


def test_python_chess_reads_our_awkward_pgn_and_epd(tmp_path):
    chess, pgn = pytest.importorskip("chess"), pytest.importorskip("chess.pgn")
    records = list(random_records("chess"))
    write_records(tmp_path / "a.pgn", records)
    stream = io.StringIO((tmp_path / "a.pgn").read_text("utf-8"))
    games = iter(lambda: pgn.read_game(stream), None)
    assert [it.end().board().fen() for it in games] == [it.state.fen for it in records]
    for record in records:
        record.tags.pop("bm", None)  # the peer wants moves there
    write_records(tmp_path / "a.epd", records)
    lines = (tmp_path / "a.epd").read_text("utf-8").split("\n")
    for record, line in zip(records, lines, strict=False):
        board, operations = chess.Board.from_epd(line)
        assert board.fen() == record.state.fen
        assert operations.get("id", "") == spaced(record.tags.get("id", ""))


def test_ggf_has_only_what_nboard_takes(tmp_path):
    """NBoard ends a game at the first `;)`, and throws on other properties and other endings."""
    write_records(tmp_path / "a.ggf", random_records("othello"))
    known = r"(GM|PC|DT|PB|PW|TI|TY|BO|B|W|CO)\[[^][]*]|RE\[(\?|[+-][0-9.]+(:[rt])?)]"
    *games, rest = (tmp_path / "a.ggf").read_text("utf-8").split(";)")
    assert (len(games), rest) == (150, "\n")
    assert [it for it in games if not re.fullmatch(rf"\s*\(;({known})+", it)] == []


def test_a_wrapped_comment_does_not_look_like_the_next_game(tmp_path):
    state = State.start(load_game("chess")).after("e4 e5")
    records = [Record(state, comments={1: "y" * n + ' [Event "z"] more'}) for n in range(60, 90)]
    found = copied(records, tmp_path / "a.pgn")
    assert [it.comments for it in found] == [it.comments for it in records]
