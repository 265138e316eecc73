import io
import json
import random
import subprocess

import pytest

from anyply.games.records.formats import read_records, write_records
from anyply.games.records.go import FORMATS
from anyply.games.records.record import Record
from anyply.games.registry import load_game
from anyply.games.state import Result, State
from support import anyply, outside_program

GAME = "(;GM[1]FF[4]SZ[3]KM[0.5]PB[Ann]RE[W+R];B[aa]C[a \\] (;GM[1\\] b];W[bb](;B[])(;B[cc]))"


def read(content):
    data = content if isinstance(content, bytes) else content.encode()
    return list(FORMATS[0].read(io.BufferedReader(io.BytesIO(data)), None))


def test_the_main_line_with_its_tags_and_comments():
    (record,) = read(f"From a mail:\r\n{GAME}\r\n")
    assert record.moves == ["a3", "b2", "pass"] and record.game.komi == 0.5
    assert record.result == Result(1, "resignation") and record.tags == {"first": "Ann"}
    assert record.comments == {1: "a ] (;GM[1] b"}


@pytest.mark.parametrize(
    ("nodes", "fen"),
    [
        ("HA[2]AB[aa][cc]", "X--/---/--X O"),
        (";AB[aa:ba]AW[cc]PL[W]", "XX-/---/--O O"),
        ("AB[aa]AW[cc];W[bb]", "X--/-O-/--O X"),
        (";B[aa];B[bb];W[tt];B[];W[cc]", "X--/-X-/--O X"),
        (";B[aa];W[bb];AE[aa]AB[cc];B[ca]", "--X/-O-/--X O"),
        ("RU[NZ]AW[ca][bb][ab];B[aa];B[ba]", "--O/OO-/--- O"),
    ],
)
def test_set_up_stones_and_moves_out_of_turn(nodes, fen):
    assert read(f"(;SZ[3]{nodes})")[0].state.fen == fen


@pytest.mark.parametrize(
    ("name", "declared", "encoding"),
    [
        ("René", "", "latin-1"),
        ("René", "CA[UTF-8]", "latin-1"),
        ("李世乭", "", "utf-8-sig"),
        ("李世乭", "CA[UTF-8]", "utf-16"),
        ("能條 十", "CA[Shift_JIS]", "shift_jis"),  # each has a second byte that is a backslash
        ("許功", "CA[Big5]", "big5"),
        ("古力", "CA[gb2312]", "gbk"),
        ("이창호", "CA[EUC-KR]", "euc-kr"),
        ("René", "CA[hex]", "latin-1"),
        ("René", "CA[ISO-8859-1]", "utf-8"),
        ("Jürgen Müller", "", "latin-1"),
        ("François", "", "latin-1"),
        ("Åsa Öberg", "", "latin-1"),
        ("Иван", "CA[windows-1251]", "cp1251"),
        ("Иванов", "", "cp1251"),
        ("鈴木一能", "", "shift_jis"),
        ("张三", "", "gbk"),
        ("이창호", "", "euc-kr"),
    ],
)
def test_encodings(name, declared, encoding):
    (record,) = read(f"(;{declared}SZ[3]PB[{name}];B[aa])".encode(encoding))
    assert record.tags["first"] == name and record.moves == ["a3"]


@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        ("(;SZ[3];B[aa];W[aa])", "move 2 (a3) is illegal"),
        ("(;SZ[3];B[aa];W[zz])", "move 2 ([zz]) is no point"),
        ("(;SZ[3];B[aa];W[b", "broken near move 2"),
        ("(;SZ[3]AB[dd])", "not on the board"),
        ("(;SZ[2]AB[aa:bb])", "no liberty"),
        ("(;SZ[9:13])", "square board"),
        ("(;SZ[25])", "from 2 to 19"),
        ("(;GM[2])", "not Go"),
        ("(;GM[1]KM[six])", "no number"),
        ("(;GM[1]" + "(;)(;" * 1001 + ")" * 1002, "nested"),
    ],
    ids=range(10),
)
def test_a_broken_game_spoils_no_other(broken, cause):
    first, error, last = read(GAME + broken + GAME)
    assert first.moves == last.moves != [] and cause in str(error)


def random_game(spec, seed, plies):
    state, rng = State.start(load_game(spec)), random.Random(seed)
    while state.plies < plies and not state.is_over:
        state = state.play(rng.choice(state.legal_moves))
    return state


def test_written_games_read_back(tmp_path):
    records = [
        Record(
            random_game("go:size=4,komi=-2", 1, 500), tags={"first": "古]\\"}, comments={0: "x"}
        ),
        Record(random_game("go:size=9,handicap=3", 2, 30), Result(0, "time forfeit")),
        Record(random_game("go:size=19", 3, 9), Result(None, "as recorded"), comments={9: "a\nb"}),
        Record(State.start(load_game("go:size=2"), "X-/-O O")),
    ]
    write_records(tmp_path / "a.sgf", records, records[0].game)
    for old, new in zip(records, read((tmp_path / "a.sgf").read_bytes()), strict=True):
        assert (new.state.fen, new.moves, new.result) == (old.state.fen, old.moves, old.result)
        assert (new.tags, new.comments, new.game.komi) == (old.tags, old.comments, old.game.komi)


def test_gnu_go_reads_our_file_and_we_read_its(tmp_path):
    state = random_game("go:size=9,handicap=3", 5, 70)
    write_records(tmp_path / "ours.sgf", [Record(state)], state.game)
    script = b"loadsgf ours.sgf\nprintsgf theirs.sgf\n"
    subprocess.run(
        [outside_program("gnugo"), "--mode", "gtp"], input=script, cwd=tmp_path, check=True
    )
    assert read((tmp_path / "theirs.sgf").read_bytes())[0].state.fen == state.fen


@pytest.mark.parametrize(
    ("header", "komi"),
    [
        ("KM[375]RU[Chinese]AP[GNU Go:3.8]AP[foxwq]", 7.5),
        ("KM[650]RU[Japanese]", 6.5),
        ("KM[650]RU[Chinese]", 6.5),
        ("KM[350]RU[Chinese]", 7),
        ("KM[50]AP[foxwq]", 0.5),
        ("KM[0]AP[foxwq]", 7.5),
        ("KM[0]HA[0]RU[Japanese]AP[foxwq]", 6.5),
        ("KM[0]HA[1]AP[foxwq]", 0),
        ("KM[0]HA[2]AB[dd][pp]AP[foxwq]", 0),
        ("KM[0]", 0),
        ("KO[6.5]", 6.5),
        ("KO[3.75]", 7.5),
        ("KO[6집반]", 6.5),
        ("KM[5.5]KO[6.5]", 5.5),
        ("KM[50]", 50),
        ("KM[375.0]", 375),
    ],
)
def test_the_komi_as_servers_write_it(header, komi):
    assert read(f"(;GM[1]SZ[19]{header};B[pd])")[0].game.komi == komi


def test_an_assumed_komi_is_told_and_a_copy_needs_no_guess(tmp_path):
    (path := tmp_path / "fox.sgf").write_text("(;SZ[9]KM[0]RU[Chinese]AP[foxwq];B[cc])")
    assert "taken to be 7.5" in json.loads(anyply("replay", "--json", path).stdout)["warning"]
    records = [*read_records(path), *read("(;SZ[9]KM[0.0]AP[foxwq];B[cc])")]
    write_records(path, records)
    assert [(it.game.komi, it.warning) for it in read_records(path)] == [(7.5, ""), (0, "")]


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("4수 백불계승", Result(1, "resignation")),
        ("251수 흑 2집반승", Result(0, "as recorded", 2.5)),
        ("백 반집승", Result(1, "as recorded", 0.5)),
        ("黑中盘胜", Result(0, "resignation")),
        ("白超时胜", Result(1, "time forfeit")),
        ("黒3目半勝ち", Result(0, "as recorded", 3.5)),
    ],
)
def test_a_result_in_words(text, result):
    (record,) = read(f"(\nTE[a]KO[0.5]HD[2]PB[b]RE[{text}];W[qf])")
    assert (record.result, record.game.handicap) == (result, 2)


@pytest.mark.parametrize(
    ("rules", "wanted"),
    [
        ("koPOSITIONALscoreAREAtaxNONEsui1", ("nz", True, True)),
        ("koSIMPLEscoreAREAtaxNONEsui0whbN", ("chinese", False, False)),
        ("koSITUATIONALscoreAREAtaxNONEsui0whbN-1", ("aga", False, True)),
        ("koSIMPLEscoreTERRITORYtaxSEKIsui0", ("japanese", False, False)),
    ],
)
def test_katagos_rules(rules, wanted):
    game = read(f"(;SZ[9]HA[2]RU[{rules}];W[aa])")[0].game
    assert (game.rules, game.suicide, game.superko) == wanted


def test_a_suicide_under_katagos_rules():
    moves = ";B[aa];W[ab];B[ee];W[bb];B[de];W[ca];B[ba]"
    (record,) = read(f"(;SZ[5]RU[koPOSITIONALscoreAREAtaxNONEsui1]{moves})")
    assert record.state.fen == "--O--/OO---/-----/-----/---XX O" and record.game.superko


def test_a_bracket_for_each_move_is_no_nesting(tmp_path):
    records = read("(;SZ[3]" + "(;C[a]" * 1050 + ";B[aa]" + ")(;B[bb])" * 1050 + ")")
    write_records(tmp_path / "a.sgf", records)
    for record in *records, *read_records(tmp_path / "a.sgf"):
        assert record.moves == ["a3"] and len([*record.root.walk()]) == 2102


def test_a_handicap_without_stones_has_the_fixed_ones():
    (record,) = read("(;GM[1]SZ[19]HA[4]KM[0.5];W[qf];B[nc])")
    game, first = record.game, record.state.history()[0]
    stones = {cell.name for cell, _, _ in game.board.occupants(game.planes(first.position))}
    assert stones == {"d4", "q4", "d16", "q16"} and game.compensation == 4
    assert read("(;SZ[9]HA[2];B[aa];B[bb];W[cc])")[0].state.fen.split()[0].count("X") == 2
    assert "no AB" in str(read("(;SZ[5]HA[2];W[aa])")[0])


def test_a_root_may_lack_its_semicolon(tmp_path):
    game = b"(\r\nGM[1]SZ[19]PB[Ann]KM[6.5]RE[B+R]\r\n;B[pd];W[dp];B[qp];W[dd])"
    (tmp_path / "games").write_bytes(game * 2)
    found = [(it.state.plies, it.game.komi, it.result) for it in read_records(tmp_path / "games")]
    assert found == [(4, 6.5, Result(0, "resignation"))] * 2


def test_the_nihon_kiins_header_has_only_the_players_and_a_komi_in_words():
    game = "(\r\nTE[決勝]\r\nKO[黒6目半]\r\nPB[山田]\r\nPW[鈴木]\r\n;B[pd]C[(PB\\]];W[dp])\r\n"
    found = [(it.player_names, it.game.spec, it.moves) for it in read(game.encode("cp932") * 2)]
    spec = load_game("go:size=19,komi=6.5,rules=japanese").spec
    assert found == [(["山田", "鈴木"], spec, ["q16", "d4"])] * 2


def test_the_rules_decide_the_count():
    moves = "".join(f";B[b{row}];W[d{row}]" for row in "abcde")
    moves += ";B[ca];W[ce];B[cb];W[cd];B[cc];W[];B[]"
    found = [read(f"(;SZ[5]KM[0.5]RU[{it}]{moves})")[0].result for it in ("Japanese", "Chinese")]
    assert [(it.winner, it.margin) for it in found] == [(1, 0.5), (0, 0.5)]


def test_a_board_may_repeat_and_play_may_resume_in_any_copy(tmp_path):
    repeat = "(;SZ[9]RU[Chinese];B[ah];W[bh];B[bi];W[ch];B[hb];W[di];B[ci];W[ai];B[bi])"
    records = read(repeat + "(;SZ[3];B[aa];W[];B[];W[cc])")
    for name in "a.sgf", "a.jsonl":
        write_records(tmp_path / name, records, records[0].game)
        assert [it.moves for it in read_records(tmp_path / name)] == [it.moves for it in records]
    assert [it.state.plies for it in records] == [9, 4]


def test_a_copy_keeps_every_tag_as_it_was_worded(tmp_path):
    tags = "RU[jp] TM[600] OT[5x30] RE[B+Resign] HA[0] AP[CGoban:3][foxwq] ZZ[a\\]b] BT[x] DT[2020]"
    (record,) = read(f"(;GM[1]SZ[5]{tags};B[aa])")
    write_records(tmp_path / "a.jsonl", [record])
    write_records(tmp_path / "a.sgf", read_records(tmp_path / "a.jsonl"))
    copy = (tmp_path / "a.sgf").read_text()
    assert [tag for tag in tags.split() if tag not in copy] == []

    record.result = Result(1, "time forfeit")  # the old wording no longer holds
    write_records(tmp_path / "a.sgf", [record])
    assert "RE[W+T]" in (tmp_path / "a.sgf").read_text()


def test_a_void_result_is_kept_until_the_game_gets_one(tmp_path):
    (record,) = read("(;SZ[5]RE[Void];B[aa])")
    for result, text in (None, "RE[Void]"), (Result(1, "resignation"), "RE[W+R]"):
        record.result = result
        write_records(tmp_path / "a.sgf", [record])
        assert text in (tmp_path / "a.sgf").read_text()


def test_whatever_is_written_reads_back(tmp_path):
    rng = random.Random(1)
    pieces = ["(;GM[1", "(SZ[9]", "[a][b]", "CA[Big5]", *"]\\[():;x 古é", "a\nb"]
    names = ["first", "second", "date", "TM", "AP", "GN", "GC", "KM", "PB", "B", "time: control"]

    def text():
        return "".join(rng.choices(pieces, k=rng.randint(1, 5))).strip() or "x"

    records = []
    for seed in range(150):
        size = rng.choice([2, 5, 7, 9])
        settings = [
            f"size={size}",
            f"komi={rng.choice([0, 7.5, -3, 3.75, 50, 375, 650])}",
            f"rules={rng.choice(['chinese', 'japanese', 'aga', 'nz'])}",
            f"suicide={rng.random() < 0.3},superko={rng.random() < 0.7}",
            f"handicap={rng.choice([0, 2, 4]) * (size > 5)}",
        ]
        ended = [
            Result(0, "resignation"),
            Result(1, "time forfeit"),
            Result(1, "as recorded", 0.25),
        ]
        state = random_game(f"go:{','.join(settings)}", seed, rng.randrange(8))
        tags = {name: text() for name in rng.sample(names, 4)}
        comments = {rng.randint(0, state.plies): text() for _ in range(2)}
        records.append(Record(state, rng.choice([None, *ended]), tags, comments))
    write_records(tmp_path / "a.sgf", records)
    for old, new in zip(records, read_records(tmp_path / "a.sgf"), strict=True):
        assert isinstance(new, Record), (new, old)
        assert (new.game.spec, new.fen, new.moves) == (old.game.spec, old.fen, old.moves)
        assert (new.result, new.tags, new.comments) == (old.result, old.tags, old.comments)
