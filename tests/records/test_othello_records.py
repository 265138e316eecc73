import itertools
import struct

import pytest

from anyply.games.records.formats import read_records, write_records
from anyply.games.records.record import Record
from anyply.games.registry import load_game
from anyply.games.state import Result, State
from support import OVER, PASS, anyply, reference_data

START = State.start(load_game("othello"))
GGF = "(;GM[Othello]PB[Zoë]TY[8]RE[-64.00:r]BO[8 {} *]B[f5/1.5/2]W[D6//0:03];)".format(
    START.fen[:64].replace("X", "*")
)


def read(tmp_path, name, content):
    (path := tmp_path / name).write_bytes(
        content if isinstance(content, bytes) else content.encode()
    )
    return list(read_records(path))


def wthor(*games, count=None):
    header = struct.pack("<4xI2xHBB2x", len(games) if count is None else count, 1999, 8, 0)
    return header + b"".join(struct.pack("<HHHBx60s", 0, 1, 0, 40, bytes(it)) for it in games)


@pytest.mark.parametrize(
    "text",
    ["f5d6c3", "F5 D6 C3", "1. f5 2. d6 3. c3", "f5-d6-c3", '"f5,d6,c3"', "My games\n\nf5d6c3 # x"],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_move_lists_as_people_write_them(tmp_path, text, encoding):
    (record,) = read(tmp_path, "games.txt", f"{text}\r\n\r\n".encode(encoding))
    assert record.moves == ["f5", "d6", "c3"]


@pytest.mark.parametrize("name", ["a.pgn", "a.txt", "a"])
@pytest.mark.parametrize("game", [None, START.game])
def test_games_with_pgns_tags(tmp_path, name, game):
    text = '[Black "Ada"]\n[Result "64-0"]\n1. F5 F4\n2. F3 F6\n3. F7 E3\n4. D3 G7\n5. H8\n\n'
    text += f'[White "Ben"]\n\n{PASS} e3 *\n\n[White "C"]\n\n{PASS} -- e3 {{a}} 20-44\n'
    (tmp_path / name).write_text(text)
    won, implied, written = read_records(tmp_path / name, game)
    assert (won.state.plies, won.result.winner, won.tags) == (9, 0, {"first": "Ada"})
    assert implied.state == written.state == START.after(f"{PASS} pass e3")
    assert written.result == Result(1, "as recorded", 24)
    assert written.comments == {written.state.plies: "a"}


@pytest.mark.parametrize(
    ("moves", "name"), [("c5 2. e6", "othello"), ("e3", "othello"), ("c5 2. e4", "chess")]
)
def test_an_opening_that_chess_has_too(tmp_path, moves, name):
    assert read(tmp_path, "a.pgn", f'[Black "a"]\n\n1. c4 {moves} *')[0].game.name == name


def test_a_pass_may_be_written_or_left_out(tmp_path):
    lines = [f"{PASS}{word}e3".replace(" ", "") for word in ("", "pass", "PA", "--")]
    fens = {record.state.fen for record in read(tmp_path, "games.txt", "\n".join(lines))}
    assert fens == {START.after(f"{PASS} pass e3").fen}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "f5d6\nf5a1\nf5d6", "line 2: move 2 (a1) is illegal"),
        ("a.txt", "f5d6\nf5d\nf5d6", "move 2 (d) is malformed"),
        ("a.ggf", GGF + GGF.replace("D6", "A1") + GGF, "move 2 (A1) is illegal"),
        ("a.ggf", GGF + GGF.replace("W[D6", "B[D6") + GGF, "move 2 (D6) is not black's turn"),
        ("a.ggf", f"2 {GGF} 1 {GGF[:-9]}\n{GGF}", "after move 1"),
        ("a.ggf", GGF + GGF.replace("TY[8]", "TY[8a]") + GGF, "anti-Othello"),
        ("a.ggf", GGF + GGF.replace("Zoë", "x" * 2**20) + GGF, "longer than 1 MB"),
        ("a.wtb", wthor([56, 64], [56, 99], [56, 64]), "move 2 (<99>)"),
    ],
    ids=range(8),
)
def test_a_broken_game_spoils_no_other(tmp_path, name, content, cause):
    first, error, last = read(tmp_path, name, content)
    assert first.moves == last.moves == ["f5", "d6"] and cause in str(error)


def test_replay_names_the_file_the_game_and_the_move(tmp_path):
    (path := tmp_path / "club.ggf").write_text(GGF + GGF.replace("D6", "A1"), "latin-1")
    done = anyply("replay", path)
    assert done.returncode == 1 and "Zoë" in done.stdout
    assert "club.ggf, game 2: move 2 (A1) is illegal" in done.stderr


def test_ggf_has_players_notes_and_a_result(tmp_path):
    (record,) = read(tmp_path, "no suffix", GGF.replace("]B[", "]\r\nB["))
    assert record.tags == {"first": "Zoë"} and record.result == Result(1, "resignation", 64)
    assert record.comments == {1: "+1.50 2.00s", 2: "3.00s"}


@pytest.mark.parametrize("suffix", ["ggf", "txt"])
def test_written_games_read_back(tmp_path, suffix):
    blocked = State.start(START.game, START.after(PASS).fen)
    states = [START, START.after(OVER), START.after(f"{PASS} e3"), blocked.after("e3")] * 150
    records = [Record(state, tags={"first": "a];)b"}) for state in states]
    write_records(tmp_path / f"a.{suffix}", records, START.game)
    found = list(read_records(tmp_path / f"a.{suffix}"))
    assert [(it.fen, it.moves, it.result) for it in found] == [
        (it.fen, it.moves, it.result) for it in records
    ]


def test_wthor_names_and_a_file_that_is_cut_short(tmp_path):
    names = b"".join(name.ljust(20, b"\0") for name in (b"Ann", b"Ren\xe9"))
    (tmp_path / "WTHOR.JOU").write_bytes(bytes(16) + names)
    record, error = read(tmp_path, "WTH_1999.WTB", wthor([56], count=2**31))
    assert (record.tags["first"], record.tags["second"]) == ("René", "Ann")
    assert record.result == Result(0, "as recorded", 16) and "cut short" in str(error)


def test_a_wthor_player_without_a_name_tells_where_the_names_are(tmp_path):
    (record,) = read(tmp_path, "WTH_1999.WTB", wthor([56]))
    assert record.player_names == ["player 1 in WTHOR.JOU", "player 0 in WTHOR.JOU"]


def test_each_finished_wthor_game_replays_to_its_recorded_score():
    records = list(read_records(reference_data("othello/wth_1980.wtb")))
    finished = [record for record in records if record.state.result]
    assert len(records) == 160 and len(finished) > 150
    assert all(record.result == record.state.result for record in finished)


def test_the_reference_files():
    small, komi, drawn = read_records(reference_data("othello/nboard-test2.ggf"))
    assert (small.game.spec, small.result.winner, small.result.margin) == ("othello:size=4", 1, 2)
    assert komi.fen and drawn.result.reason == "32-32 in discs"
    problems = list(read_records(reference_data("othello/fforum-40-59.obf")))
    assert len(problems) == 20 and problems[0].comments[0].startswith("A2:+38;")
    openings = itertools.islice(read_records(reference_data("othello/xot-large.txt")), 100)
    assert {record.state.plies for record in openings} == {8}
