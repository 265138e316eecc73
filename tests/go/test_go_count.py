"""The count of a finished game, and the commands and the search that go by it."""

import json
import random

import pytest
from sgfmill import boards

from anyply import InputError, Limits, Player, State, load_game
from anyply.evaluators.weights import Weights, read_weights, write_weights
from anyply.games.records.formats import read_records
from support import anyply

# Black has five columns and White four, less a white stone that is dead on a9.
WALLS = "O---XO---/" + "/".join(["----XO---"] * 8)
SET_UP = "AB[ea:ei]AW[fa:fi][aa]PL[B]"
SEKI = "-X-O-OX/XXXOOOX/OOOXXXX/O-OX-X-/OOOXXXX/-O-OX-X/OOOOXXX"


def finished(parameters, board, side="X"):
    return State.start(load_game(f"go:{parameters}"), f"{board} {side}").after("pass pass")


def lead(result):
    return -result.margin if result.winner else result.margin


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ("rules=chinese", 45 - 36),
        ("rules=japanese", 36 + 1 - 27),
        ("rules=chinese,free_handicap=4", 45 - 36 - 4),
        ("rules=aga,free_handicap=4", 45 - 36 - 3),
        ("rules=nz,free_handicap=4", 45 - 36),
        ("rules=japanese,free_handicap=4", 36 + 1 - 27),
    ],
)
def test_each_rule_set_removes_dead_stones_and_knows_its_compensation(parameters, expected):
    state = finished(f"komi=0.5,{parameters}", WALLS)
    assert state.count.dead == ("a9",) and lead(state.final_result) == expected - 0.5


def test_a_referee_removes_dead_stones_only_under_territory_scoring():
    assert lead(finished("komi=6.5", WALLS).result) == -34.5
    assert lead(finished("komi=6.5,rules=japanese", WALLS).result) == 3.5


def test_eyes_in_a_seki_count_by_area_but_not_as_territory():
    by_area, by_territory = (
        finished(f"size=7,rules={it}", SEKI).count for it in ("nz", "japanese")
    )
    assert by_area.dead == by_territory.dead == ()
    assert "a7" in by_area.territory[0] and "e7" in by_area.territory[1]
    assert [set(it) for it in by_territory.territory] == [{"e4", "g4", "f2"}, {"b4", "a2", "c2"}]


def test_a_connection_that_filling_the_neutral_points_forces_is_no_territory():
    board = "--X-O--/--XOO--/--XO---/--XO---/--XO---/--XO---/--XO---"
    gap = "--X-O--/--XOO--/--XO---/--XO---/--XO---/--XOOO-/---X-O-"
    plain, cut = (finished("size=7,rules=japanese", it).count for it in (board, gap))
    assert len(plain.territory[0]) == len(cut.territory[0]) == 14


def test_a_group_whose_border_was_left_open_is_dead():
    """GNU Go passed here, and named these stones dead. They live in half of the playouts."""
    board = (
        "-OXX-----/-OOX-X-O-/-OXX--O--/--OXXX-O-/-OOOOXXX-/----OOX--/OOOOXX---/OXXX-----/XX-------"
    )
    assert set(finished("komi=7.5", board, "O").count.dead) == {"h8", "g7", "h6"}


@pytest.mark.parametrize("suicide", ["false", "true"])
def test_prisoners_agree_with_sgfmill(suicide):
    game, rng = load_game(f"go:size=4,komi=0,rules=japanese,suicide={suicide}"), random.Random(1)
    state, board, placed = State.start(game), boards.Board(4), 0
    while state.plies < 60 and len(state.legal_moves) > 1:
        cell = game.board.by_bit[rng.choice(state.legal_moves[:-1])]
        board.play(cell.row, cell.column, "bw"[state.side])
        placed += 1 - 2 * state.side
        state = state.play(cell.bit)
        assert (1 - 2 * state.side) * game.outcome(state.position) == 100 * (
            board.area_score() - placed
        )
    assert state.fen.count("X") + state.fen.count("O") < state.plies - 5


def test_later_parameters_leave_the_written_name_alone(tmp_path):
    old = "go:size=9,komi=7.5,suicide=false,superko=true,handicap=0"
    assert load_game("go").spec == load_game("go:rules=Chinese").spec == old
    japanese = load_game("go:rules=japanese")
    assert japanese.spec == f"{old},rules=japanese" and load_game(japanese.spec) is japanese
    write_weights(tmp_path / "a.npz", Weights("regression", old, {}, {}, "", 1))
    assert read_weights(tmp_path / "a.npz", japanese).game == old
    with pytest.raises(InputError, match="the weights are for"):
        read_weights(tmp_path / "a.npz", load_game("go:rules=japanese,size=7"))
    with pytest.raises(InputError, match="one of chinese, japanese, aga, nz, not ing"):
        load_game("go:rules=ing")


def think(parameters, board, side, moves="", evaluator="auto", searchmoves=()):
    player = Player({"Game": f"go:{parameters}", "Seed": 1, "Evaluator": evaluator})
    state = State.start(player.game, f"{board} {side}").after(moves)
    report = player.think(state, Limits(nodes=2000, searchmoves=searchmoves))
    return state.move_text(report.move), report.lines[0].win_rate


@pytest.mark.parametrize(
    ("parameters", "black_wins"),
    [
        ("komi=6.5", True),
        ("komi=6.5,free_handicap=3", False),
        ("komi=7.5", True),
        ("komi=6.5,rules=japanese", False),
        ("komi=5.5,rules=japanese", True),
    ],
)
def test_the_search_plays_for_the_count(parameters, black_wins):
    """Black leads by 9 in area, and by 6 in territory."""
    board = "/".join(["----XO---", "-X-XXO-O-", "----XO---"] * 3)
    count = finished(parameters, board).final_result
    assert (count.winner == 0) == black_wins
    assert (think(parameters, board, "X")[1] > 0.5) == black_wins


def test_under_territory_scoring_it_leaves_dead_stones_on_and_wins_by_half_a_point():
    move, chance = think("komi=9.5,rules=japanese", WALLS, "O", "pass")
    assert move == "pass" and chance > 0.8


def test_no_win_is_claimed_for_stones_that_are_dead():
    """The net hopes to live by playing on there, so it is asked only about the pass."""
    assert think("komi=6.5", WALLS, "X", "pass", "none")[1] < 0.5
    assert think("komi=6.5", WALLS, "X", "pass", searchmoves=["pass"])[1] < 0.5


@pytest.mark.parametrize(("rules", "margin"), [("Japanese", 3.5), ("Chinese", 2.5)])
def test_replay_analyse_and_play_share_the_count(tmp_path, rules, margin):
    path = tmp_path / "a.sgf"
    path.write_text(f"(;GM[1]SZ[9]KM[6.5]RU[{rules}]{SET_UP};B[];W[])")
    verdict = f"black wins by {margin}"
    assert verdict in anyply("replay", path).stdout
    by_playouts = "--nodes=1000", "--concurrency=1", "--option=Evaluator=none"
    table = anyply("analyse", path, *by_playouts).stdout
    assert verdict in table and table.count("mistakes 0, blunders 0") == 2
    game = f"--game=go:komi=6.5,rules={rules}"
    said = anyply("play", game, "--side=both", f"--fen={WALLS} X", stdin="pass\npass\n").stdout
    assert verdict in said and "Dead: a9." in said


@pytest.mark.parametrize(("rules", "expected"), [("Japanese", -0.5), ("Chinese", 0.5)])
def test_a_records_rules_choose_between_territory_and_area(tmp_path, rules, expected):
    """Black has placed one stone more, which is a point only by area."""
    black = ["ba", "bb", "bc", "bd", "be", "ca", "cb", "cc"]
    white = ["da", "db", "dc", "dd", "de", "ce", "cd", ""]
    moves = "".join(f";B[{ours}];W[{theirs}]" for ours, theirs in zip(black, white, strict=True))
    (tmp_path / "a.sgf").write_text(f"(;GM[1]SZ[5]KM[0.5]RU[{rules}]{moves};B[])")
    (record,) = read_records(tmp_path / "a.sgf")
    assert lead(record.state.final_result) == expected


def test_a_stored_match_keeps_its_result(tmp_path):
    fields = {"game": "go:komi=6.5", "fen": f"{WALLS} X", "moves": ["pass", "pass"]}
    fields |= {"result": "p2win", "reason": "9-37 in area, komi 6.5", "margin": 34.5}
    (tmp_path / "games.jsonl").write_text(json.dumps(fields))
    (record,) = read_records(tmp_path / "games.jsonl")
    assert record.result == record.state.result and lead(record.result) == -34.5
    assert "by the rules" not in anyply("replay", tmp_path).stdout
