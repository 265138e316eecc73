"""Real processes that crash, hang and cheat, over every protocol."""

import random
import re
import sys

import pytest
from arena_support import RANDOM, is_alive, mock, play

import anyply
from anyply import InputError, load_game
from anyply.tools.arena.referee import ScoreRule
from support import outside_program

# For each protocol, a game and a legal first move. These games are cut short after it.
FIRST_MOVES = {
    "ugi": ("tictactoe", "b2"),
    "uci": ("tictactoe", "b2"),
    "gtp": ("othello", "f5"),
    "nboard": ("othello", "F5"),
    "hub": ("draughts", "32-28"),
}
LONG_CLOCK = "tc=600"


def first_moves(protocol, behaviour, pids, limits=LONG_CLOCK, games=3):
    game, move = FIRST_MOVES[protocol]
    engines = [f"{mock(behaviour, protocol, move, pids)} {limits}", RANDOM]
    return play(game, engines, games, openings="none", max_plies=1)


@pytest.mark.parametrize("protocol", FIRST_MOVES)
@pytest.mark.parametrize(
    ("behaviour", "limits", "fault", "reason"),
    [
        ("crash", LONG_CLOCK, "crash", "crashed (exit code 3): out of cheese"),
        ("hang", "tc=0.05", "time", "did not answer in time"),
        ("illegal", LONG_CLOCK, "illegal move", "played the illegal move 'z9'"),
    ],
)
def test_a_fault_loses_the_game_and_the_engine_is_restarted(
    protocol, behaviour, limits, fault, reason, tmp_path
):
    match, records = first_moves(protocol, behaviour, tmp_path, limits)
    assert [record["result"] for record in records] == ["p2win", "draw", "p2win"]
    assert records[0]["reason"] == f"{match.game.sides[0]} {reason}"
    assert [results.faults for results in match.standings.totals] == [{fault: 2}, {}]
    assert [is_alive(file.name) for file in tmp_path.iterdir()] == [False, False]


@pytest.mark.parametrize(
    ("protocol", "behaviour"),
    [(protocol, behaviour) for protocol in FIRST_MOVES for behaviour in ("stderr", "crlf", "noise")]
    + [("ugi", "stubborn")],
)
def test_untidy_output_forfeits_nothing(protocol, behaviour, tmp_path):
    _, records = first_moves(protocol, behaviour, tmp_path)
    assert [len(record["moves"]) for record in records] == [1, 1, 1]
    assert [is_alive(file.name) for file in tmp_path.iterdir()] == [False]
    assert ("! xxx" in "".join(record["log"] for record in records)) == (behaviour == "stderr")


@pytest.mark.parametrize(
    ("behaviour", "limits"),
    [("babble", "tc=0.05"), ("hang", "depth=1 timeout=0.1"), ("slow", "movetime=10 timemargin=10")],
)
def test_every_kind_of_limit_has_a_deadline(behaviour, limits, tmp_path):
    match, _ = first_moves("ugi", behaviour, tmp_path, limits, games=1)
    assert match.standings.totals[0].faults == {"time": 1}


def test_an_engine_that_leaves_between_games_loses_nothing(tmp_path):
    match, _ = first_moves("ugi", "one-move", tmp_path)
    assert match.standings.totals[0].draws == 3


def test_resigning_is_no_fault(tmp_path):
    match, records = first_moves("gtp", "resign", tmp_path, games=1)
    assert (records[0]["result"], records[0]["reason"]) == ("p2win", "black resigned")
    assert not match.standings.totals[0].faults


@pytest.mark.parametrize(
    ("engine", "cause"),
    [
        ("cmd=no-such-engine", "cannot find the program no-such-engine"),
        (mock("stillborn"), "no licence file"),
        (mock("none") + " option.Hsah=3", "no option 'hsah'; it has Hash"),
        (mock("none", "hub"), "draughts only"),
        ("cmd=x proto=xboard", "proto must be one of"),
    ],
)
def test_an_engine_that_cannot_play_stops_the_match(engine, cause):
    with pytest.raises(InputError, match=cause):
        play("tictactoe", [RANDOM, engine], 2)


@pytest.mark.parametrize("protocol", ["uci", "ugi", "hub"])
@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("Hash=0", "from 1 to 9, not 0"),
        ("Hash=10", "from 1 to 9, not 10"),
        ("Hash=2.5", "a whole number"),
        ("Own Book=yes", "one of true, false"),
        ("Style=wild", "(?i)one of solid, .*risky, not 'wild'"),
    ],
)
def test_a_value_that_the_engine_did_not_offer_stops_the_match(protocol, option, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        first_moves(protocol, "none", tmp_path, f"depth=1 'option.{option}'")


def test_a_value_is_sent_in_the_engines_spelling(tmp_path):
    options = "option.hash=+09 'option.own book=TRUE' 'option.style=very risky'"
    _, (record,) = first_moves("uci", "none", tmp_path, f"depth=1 {options}", games=1)
    sent = re.findall("setoption name (.*)", record["log"])
    assert sent == ["Hash value 9", "Own Book value true", "Style value Very Risky"]


@pytest.mark.parametrize(
    ("fen", "result"), [("k7/8/8/8/8/8/8/KQ6 w", "draw"), ("kn6/8/8/8/8/8/8/K6R w", "p2win")]
)
def test_a_fallen_flag_draws_if_the_opponent_cannot_mate(fen, result, tmp_path):
    (book := tmp_path / "book.epd").write_text(f"{fen} - -")
    engines = [mock("hang", "uci") + " tc=0.05", RANDOM]
    match, (record,) = play("chess", engines, 1, openings=str(book))
    assert record["result"] == result and "did not answer in time" in record["reason"]
    forfeits = {} if result == "draw" else {"time": 1}
    assert [results.faults for results in match.standings.totals] == [forfeits, {}]


def test_winning_material_is_what_python_chess_says():
    chess, rng = pytest.importorskip("chess"), random.Random(1)
    game, verdicts = load_game("chess"), []
    while len(verdicts) < 3000:
        board = chess.Board(None)
        pieces = ["K", "k", *rng.choices("NBBnbbNBnbPRQprq", k=rng.randrange(5))]
        for square, piece in zip(rng.sample(chess.SQUARES, len(pieces)), pieces, strict=True):
            board.set_piece_at(square, chess.Piece.from_symbol(piece))
        board.turn = rng.choice(chess.COLORS)
        for side, colour in enumerate((chess.WHITE, chess.BLACK) if board.is_valid() else ()):
            verdicts.append(game.has_winning_material(game.parse_position(board.fen()), side))
            assert verdicts[-1] != board.has_insufficient_material(colour), board.fen()
    assert 0.3 < sum(verdicts) / len(verdicts) < 0.7


def test_clocks_are_charged_refilled_and_sent_for_the_right_sides():
    engines = [mock("slow") + " name=slow tc=2/100+5", mock("none") + " tc=900"]
    _, (record,) = play("tictactoe", engines, 1, openings="none")
    pattern = r"slow > go p1time (\d+) p1inc 5000 p2time (\d+) p2inc 0 movestogo (\d)"
    (own, other, to_go) = zip(*re.findall(pattern, record["log"]), strict=True)
    assert to_go == ("2", "1", "2", "1")
    assert (own[0], other[0]) == ("100000", "900000")
    assert 60_000 < int(own[1]) <= 104_700 and 150_000 < int(own[2]) <= 209_400


@pytest.mark.parametrize(
    ("scores", "rule", "result", "plies"),
    [
        ((-900, 900), {"win": ScoreRule(800, 2)}, "p2win", 4),
        ((900, 900), {"win": ScoreRule(800, 2)}, "p1win", 7),  # they disagree, so play goes on
        ((5, -5), {"draw": ScoreRule(10, 1, after=3)}, "draw", 3),
        ((5, -50), {"draw": ScoreRule(10, 1)}, "p1win", 7),
        ((0, 0), {"draw": "movenumber=3 movecount=2 score=10"}, "draw", 6),
        ((0, -500), {"resign": "movecount=2 score=400"}, "p1win", 4),
        ((-500, 0), {"resign": "movecount=2 score=400"}, "p2win", 3),
        ((0, -500), {"resign": "movecount=2 score=400 twosided=true"}, "p1win", 7),
        ((400, -500), {"resign": "movecount=2 score=400 twosided=true"}, "p1win", 4),
    ],
)
def test_adjudication_by_score(scores, rule, result, plies):
    engines = [mock(f"score={score}") for score in scores]
    _, (record,) = play("tictactoe", engines, 1, openings="none", **rule)
    assert (record["result"], len(record["moves"])) == (result, plies)
    assert record["comments"]["1"] == f"{scores[0] / 100:+.2f}/7"


def test_a_player_without_scores_never_agrees_to_a_draw():
    _, records = play("tictactoe", [RANDOM, RANDOM], 4, draw=ScoreRule(10, 1))
    assert not [record for record in records if "adjudicated" in record["reason"]]


@pytest.mark.parametrize("protocol", ["uci", "ugi"])
def test_our_engine_behind_a_pipe_plays_as_it_does_in_the_process(protocol):
    outside = f"""proto={protocol} cmd="'{sys.executable}' -P -m anyply" """
    games = [
        [record["moves"] for record in play("tictactoe", [f"{first} depth=3", RANDOM], 4)[1]]
        for first in (outside, "")
    ]
    assert games[0] == games[1]


def test_gtp_rhino_beats_the_random_player():
    rhino = f"proto=gtp cmd='{outside_program('gtp-rhino')} -l 1'"
    match, _ = play("othello", [rhino, RANDOM], 4)
    assert match.standings.totals[0].wins >= 3 and not match.standings.totals[0].faults


def test_stockfish_mates_the_random_player():
    _, records = play("chess", [f"cmd={outside_program('stockfish')} depth=5", RANDOM], 2)
    assert [record["result"] for record in records] == ["p1win", "p2win"]
    assert all("+M1" in list(record["comments"].values())[-1] for record in records)


@pytest.mark.parametrize("protocol", ["ugi", "gtp"])
def test_cute_chesss_keys_for_first_lines_and_a_time_for_each_move(protocol):
    engine = rf"{mock('resign', protocol, 'a1')} movetime=5 st=1.5 initstr='debug on\nx' initstr=y"
    _, (record,) = play("othello", [engine, RANDOM], 1, openings="none")
    assert re.findall("> (.*)", record["log"])[:3] == ["debug on", "x", "y"]
    assert record["tags"]["BlackTimeControl"] == "1.5/move"
    assert ("resigned" if protocol == "gtp" else "illegal move") in record["reason"]


@pytest.mark.parametrize(
    ("rest", "warnings"), [("z9", 1), ("{move}", 1), ("{next} nodes 5", 0), ("score cp 3", 0)]
)
def test_an_illegal_principal_variation_draws_one_warning_and_loses_no_game(rest, warnings):
    said = []
    engines = [f"name=odd {mock(f'pv={rest}')} depth=1", RANDOM]
    settings = {"openings": "none", "max_plies": 4, "notify": said.append, "concurrency": 2}
    result = anyply.match("tictactoe", engines, 4, **settings)
    assert sum("engine odd: its principal variation is illegal" in it for it in said) == warnings
    assert not result.faults
