"""What `analyse` gives to take away: annotated records, summaries and solved positions."""

import functools
import io
import json
import shlex

import pytest
from sgfmill import sgf

from anyply import InputError, Limits, Player, State, analyse, read_records
from anyply.search.control import Control
from anyply.tools.analysis.analysts import CancelledError, OwnAnalyst
from anyply.tools.analysis.moves import analyse_move
from support import ANYPLY, ROOT, anyply, outside_program, reference_data

SCHOLAR = "1. e4 {[%clk 0:05:00] mine} e5 (1... c5 $1) 2. Qh5!? Nc6 3. Bc4 Nf6 4. Qxf7# 1-0"
OTHELLO = "f5 d6 c3 d3 c4 b3 b2 f4"
WALLS = "/".join(["----XO---", "-X-XXO-O-", "----XO---"] * 3) + " X"


def twice(tmp_path, suffix, text, *limits):
    """The annotated text. Analysing deeper first must leave no trace."""
    first, once, between, again = (tmp_path / f"{name}{suffix}" for name in "abcd")
    first.write_text(text)
    analyse(first, out=once, **limits[0])
    analyse(first, out=between, **limits[1])
    analyse(between, out=again, **limits[0])
    assert again.read_text() == once.read_text()
    return once.read_text()


def test_python_chess_reads_the_scores_marks_and_better_lines(tmp_path):
    pgn = pytest.importorskip("chess.pgn")
    game = pgn.read_game(io.StringIO(twice(tmp_path, ".pgn", SCHOLAR, {"depth": 4}, {"depth": 6})))
    e4, _, queen, _, bishop, blunder, mate = game.mainline()
    assert not game.errors and (e4.clock(), queen.nags) == (300, {5}) and "mine" in str(e4)
    assert e4.variations[1].nags == {1} and abs(e4.eval().white().score()) < 100
    assert (blunder.nags, blunder.eval().white().mate(), mate.eval()) == ({4}, 1, None)
    assert f"best {bishop.variations[1].san()}" in str(blunder)


def test_a_line_of_ours_that_the_user_has_worked_on_stays(tmp_path):
    (tmp_path / "a.pgn").write_text(SCHOLAR.replace("Nf6", "Nf6?"))
    (record,) = analyse(tmp_path / "a.pgn", depth=4).records
    blunder, better = record.root.line()[5].children
    better.text = "I see"
    (record,) = analyse(record, depth=4).records
    assert [(it.nags, it.text) for it in record.root.line()[5].children[1:]] == [((), "I see")]
    assert record.root.line()[6].nags == blunder.nags == (2,)


def test_pdn_gets_marks_on_its_moves(tmp_path):
    text = twice(tmp_path, ".pdn", "1. 32-28 18-23 2. 37-32 23-29 *", {"depth": 8}, {"depth": 10})
    assert "37-32?" in text and "(2. " in text and text.count("[%eval") == 4


@pytest.mark.parametrize(
    ("game_type", "moves", "blunder"),
    [
        (21, "1. 11-15 23-19 2. 15-18 22x15", "15-18"),
        (25, "1. a3-b4 b6-a5 2. b4-c5 d6:b4", "b4-c5"),
        (26, "1. a3-b4 b6-a5 2. b4-c5 d6xb4", "b4-c5"),
    ],
)
def test_a_variant_of_draughts_keeps_its_type_and_notation(tmp_path, game_type, moves, blunder):
    tag = f'[GameType "{game_type}"]'
    text = twice(tmp_path, ".pdn", f"{tag}\n{moves} *", {"depth": 8}, {"depth": 6})
    assert tag in text and f"{blunder}?" in text
    assert ("x" in text) == (game_type != 25)
    (record,) = read_records(tmp_path / "b.pdn")
    assert any(len(node.children) > 1 for node in record.root.line())
    assert not any(node.unplayed for node in record.root.walk())


def test_a_null_move_is_not_judged(tmp_path):
    text = twice(tmp_path, ".pgn", "1. e4 -- 2. d4 *", {"depth": 2}, {"depth": 3})
    assert text.count("[%eval") == 2 and "-- 2. d4" in text


def test_a_format_with_no_comments_gets_a_warning(tmp_path):
    said, games = [], [State.start("othello").after("f5")] * 2
    analyse(games, depth=2, out=tmp_path / "a.txt", notify=said.append)
    assert said == ["warning: .txt has no place for a game's analysis; write .ggf"]


def test_ggf_gets_the_scores_in_its_moves_and_keeps_its_own(tmp_path):
    moves = "".join(f"{'BW'[n % 2]}[{it}/7.77/3]" for n, it in enumerate(OTHELLO.split()))
    text = twice(tmp_path, ".ggf", f"(;GM[Othello]{moves};)", {"depth": 4}, {"depth": 6})
    row = analyse(State.start("othello").after(OTHELLO), depth=4)[6]
    assert f"B[B2/{row.played_score / 100:.2f}/3.00]" in text and text.count("+7.77") == 8
    assert f"best {' '.join(row.pv[:3])}" in text


def test_go_gets_points_and_chances(tmp_path):
    """The border is open at e5, and whoever closes it wins."""
    source = "(;SZ[9]KM[6.5]AB[ea:ed][ef:ei]AW[fa:fi]PL[B];B[aa]C[mine]TR[aa];W[ee])"
    playouts = {"nodes": 2000, "options": {"Evaluator": "none"}}
    text = twice(tmp_path, ".sgf", source, playouts, playouts | {"nodes": 1000})
    blunder, better = sgf.Sgf_game.from_bytes(text.encode()).get_root()
    assert blunder.get("C").startswith("mine\n") and blunder.get_raw("TR") == b"aa"
    assert blunder.has_property("BM") and better.get_move() == ("b", (4, 4))
    assert float(blunder.get_raw("SBKS")) == pytest.approx(float(blunder.get_raw("V")), abs=0.01)
    (row,) = analyse(State.start("go:komi=6.5", WALLS).after("pass"), **playouts)
    assert row.points == pytest.approx(45 - 36 - 6.5, abs=1) and row.chance > 0.9


def test_the_better_line_for_a_move_out_of_turn_is_not_doubled(tmp_path):
    source = "(;SZ[9]KM[6.5]AB[ea:ed][ef:ei]AW[fa:fi];B[ab];B[aa];W[ee])"
    text = twice(tmp_path, ".sgf", source, {"nodes": 1000}, {"nodes": 2000})
    first = sgf.Sgf_game.from_bytes(text.encode()).get_root()[0]
    assert [node.get_move()[0] for node in first] == ["b", "b"]


def test_the_table_has_san_and_a_summary(tmp_path):
    (tmp_path / "a.pgn").write_text('[Black "Bo"]\n' + SCHOLAR)
    lines = anyply("analyse", tmp_path / "a.pgn", "--depth=4", "--concurrency=1").stdout.split("\n")
    assert lines[7].split()[:3] == ["3...", "black", "Nf6??"] and "exact" in lines[8]
    assert lines[7].split()[3:9] == ["white", "wins", "in", "1", "the", "game"]
    (record,) = analyse(tmp_path / "a.pgn", depth=4).records
    scores = [float(node.commands["eval"]) for node in record.root.line()[1:6]]
    assert [float(line.split()[3]) for line in lines[2:7]] == scores
    assert (
        lines[11].startswith("Bo (black): ") and "most costly: 3... Nf6?? (the game)" in lines[12]
    )


def test_a_summary_agrees_with_the_rows():
    rows = analyse(State.start("othello").after(OTHELLO), depth=4)
    for summary in rows.summaries:
        losses = [row.loss for row in rows if row.side == summary.side]
        assert summary.mean_loss == pytest.approx(sum(losses) / 4, abs=0.06)
        worst = sorted(filter(None, losses), reverse=True)[:3]
        assert [row.loss for row in summary.costliest] == worst
    assert len(rows.summaries) == 2 and not any(row.exact for row in rows)


def test_problems_of_epd(tmp_path):
    mate = "7n/1nB1k3/4pp2/1p6/2P4r/3p3r/3q2B1/1K6 b - -"
    answers = ["bm Rh1+; dm 2;", "dm 1;", "am Rh1+;", 'id "x";', "bm Ka1;"]
    (tmp_path / "a.epd").write_text("".join(f"{mate} {it}\n" for it in answers))
    command = "analyse", tmp_path / "a.epd", "--depth=8", "--concurrency=1"
    done = anyply(*command, "--json", "--out", tmp_path / "b.epd")
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert [row.get("solved") for row in rows] == [True, False, False, None]
    assert done.returncode == 1 and "game 5: bm: move Ka1 is illegal" in done.stderr
    assert "bm Rh1+; dm 2; ce 32764;" in (tmp_path / "b.epd").read_text()
    assert "Solved 1 of 3; failed: 2 3" in anyply(*command).stdout


def test_ffo_endings_are_solved_exactly():
    path = reference_data("othello/fforum-1-19.obf")
    rows = analyse(list(read_records(path))[:5], depth=60)
    assert [(it.score, it.exact, it.solved) for it in rows] == [
        (100 * discs, True, True) for discs in (18, 10, 2, 0, 32)
    ]


def test_a_position_on_each_line_of_any_game(tmp_path):
    (tmp_path / "a.txt").write_text("Puzzles\nXX-OO---- X; bm c1 c3; id one\nXXXOO---- O\n")
    won, over = analyse(tmp_path / "a.txt", game="tictactoe", depth=9, concurrency=2)
    assert (won.id, won.mate, won.solved, over.best, over.exact) == ("one", 1, True, None, True)


def test_a_mistyped_problem_is_not_passed_over(tmp_path):
    lines = ["XX-OO--- X; bm c1", 'XX-OO---- X; bm\tc1; id "a; b"', 'XX-OO---- X; "bm c1"', "```"]
    (tmp_path / "a.txt").write_text("\n".join(lines))
    errors = []
    (record,) = read_records(tmp_path / "a.txt", "tictactoe", errors.append)
    assert record.tags == {"bm": "c1", "id": "a; b"}
    short, quoted = map(str, errors)
    assert "line 1: " in short and "is no operation" in quoted


def test_stockfish_as_the_analyst(tmp_path):
    (tmp_path / "a.pgn").write_text(SCHOLAR)
    engine = {"cmd": outside_program("stockfish"), "depth": 8}
    *_, blunder, mate = rows = analyse(tmp_path / "a.pgn", engine=engine)
    assert [row.mark for row in rows].count("blunder") == 1 and len(blunder.pv) > 2
    assert (blunder.mark, blunder.played_mate, mate.mate, mate.loss) == ("blunder", -1, 1, 0)


def ourselves(game, protocol, limit):
    return [f"cmd={shlex.join([*map(str, ANYPLY), '--game', game])}", f"proto={protocol}", limit]


@pytest.mark.parametrize(
    ("game", "protocol", "moves"),
    [
        ("othello", "nboard", OTHELLO),
        ("othello", "gtp", OTHELLO),
        ("draughts", "hub", "32-28 18-23 37-32 23-29"),
    ],
)
def test_an_analyst_over_each_protocol(game, protocol, moves):
    rows = analyse(State.start(game).after(moves), engine=ourselves(game, protocol, "depth=8"))
    assert rows[-2].mark and len(rows[-2].pv) > 2


@pytest.mark.parametrize("is_outside", [False, True])
def test_with_extra_turns_the_losses_are_those_of_plain_minimax(is_outside, monkeypatch):
    monkeypatch.setenv("ANYPLY_UNCOMPILED", "1")
    path = str(ROOT / "examples" / "kalah.py")
    ending = State.start(path, "2,1,0,0,1,0,21,0,0,0,7,1,0,15 0").after("4 10 0 11 12")

    @functools.cache
    def first_players(state):
        if state.is_over:
            return int(state.game.outcome(state.position)) * (1 - 2 * state.side)
        return (min if state.side else max)(
            first_players(state.play(it)) for it in state.legal_moves
        )

    engine = ourselves(path, "ugi", "depth=40") if is_outside else "depth=40"
    rows, history = analyse(ending, engine=engine), ending.history()
    for row, before, after in zip(rows, history, history[1:], strict=False):
        sign = 1 - 2 * before.side
        assert (row.score, row.played_score) == tuple(
            sign * first_players(it) for it in (before, after)
        )
    assert any(
        row.loss and it.side == it.previous.side for row, it in zip(rows, history[1:], strict=True)
    )


def test_a_review_can_be_cancelled():
    control = Control()
    control.stop()
    after = State.start("othello").after("f5 d6")
    with pytest.raises(CancelledError):
        analyse_move(OwnAnalyst(Player("othello"), Limits(depth=50), control), after)


def test_an_interruption_keeps_the_finished_games_but_replaces_no_file(tmp_path):
    def interrupt(progress):
        if progress.task == "game 2":
            raise KeyboardInterrupt

    games, out = [State.start("othello").after(it) for it in ("f5", "d3")], tmp_path / "a.ggf"
    for order in games, games[::-1]:
        with pytest.raises(KeyboardInterrupt):
            analyse(order, depth=2, out=out, progress=interrupt)
        assert [it.moves for it in read_records(out)] == [["f5"]]
    assert [it.moves for it in read_records(tmp_path / "a-part1.ggf")] == [["d3"]]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"depth": 0}, "`depth` must be"),
        ({"games": 7}, "`games` must be"),
        ({"engine": "tc=10+1"}, "`engine`: an analysis has no clock"),
        ({"engine": "cmd=no-such-engine"}, "cannot find the program"),
        ({"engine": "cmd=x", "options": {"Hash": 1}}, "as option.Hash=VALUE"),
        ({"out": "a.pgn"}, "cannot write othello records"),
    ],
)
def test_errors_name_the_argument(arguments, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=cause):
        analyse(**{"games": State.start("othello").after("f5")} | arguments)
    assert capsys.readouterr() == ("", "") and not any(tmp_path.iterdir())
