"""A game in compiled code must be the game that the referee gets by asking for each move."""

import json
import math
import time

import pytest
from arena_support import RANDOM

from anyply import State, load_game, train
from anyply.games.registry import built_in_games
from anyply.search.alphabeta.table import TranspositionTable
from anyply.search.options import OPTIONS
from anyply.tools.arena.engine_config import parse_engine_config
from anyply.tools.arena.match import Match, play_match
from anyply.tools.arena.players import InternalPlayer
from anyply.tools.arena.referee import CompiledGame
from anyply.tools.arena.settings import MatchSettings
from anyply.tools.parallel import open_workers
from support import PASS, PATIENCE, ROOT


def played(game, engines, games, keeps_log=False, **settings):
    """Each game's record, with every score and depth, and its summary."""
    finished, configs = [], list(map(parse_engine_config, engines))
    match = Match(MatchSettings(game, configs, **settings), games)
    match.play(open_workers(), on_finished=finished.append, keeps_log=keeps_log)
    found = [(json.loads(it.record), it.summary._replace(seconds=None)) for it in finished]
    for record, _ in found:
        del record["tags"]["date"]
    return found


def are_seated(game, engines, log=None):
    game, configs = load_game(game), map(parse_engine_config, engines)
    players = [InternalPlayer(it, it.player_options(game), log) for it in configs]
    compiled = CompiledGame(game)
    compiled.seat(players)
    return compiled.suits(players, State.start(game))


def same_both_ways(game, engines, games, **settings):
    """A player that keeps a log is asked for each move."""
    assert are_seated(game, engines) and not are_seated(game, engines, log=print)
    fast = played(game, engines, games, **settings)
    assert fast and fast == played(game, engines, games, keeps_log=True, **settings)
    return [record for record, _ in fast]


LIMITS = [("depth=1", "depth=3"), ("nodes=1", "nodes=400"), ("depth=5 nodes=150", "depth=2")]
KALAH = str(ROOT / "examples" / "kalah.py")  # it has extra turns


@pytest.mark.parametrize("game", [*(it for it in built_in_games() if it != "go"), KALAH])
def test_every_game_under_each_kind_of_limit(game):
    for engines in LIMITS:
        same_both_ways(game, engines, 4)


def test_passes_and_solved_endings(tmp_path):
    (openings := tmp_path / "openings.txt").write_text(f"{PASS}\nf5\nf5 d6\n")
    engines = "nodes=3000", "depth=1"
    records = same_both_ways("othello", engines, 6, openings=str(openings))
    assert sum("pass" in record["moves"][9:] for record in records) > 1


def test_mates_and_each_draw_by_rule(tmp_path):
    """Two openings end just short of a draw, so the history before them counts."""
    openings = tmp_path / "openings.txt"
    openings.write_text(
        "8/8/8/4k3/8/8/8/R3K3 w - - 0 1\n"
        "8/8/8/4k3/8/8/8/1Q2K3 w - - 0 1\n"
        "8/8/8/4k3/8/8/8/R3K3 w - - 96 70\n"
        "8/8/8/8/8/1k6/8/K1B4n w - - 0 1\n"
        "6k1/8/8/8/8/8/q7/6KN b - - 0 1 moves a2a3 g1g2 a3a2 g2g1 a2a3 g1g2 a3a2\n"
    )
    engines, settings = ("depth=6", "depth=2"), {"openings": str(openings)}
    reasons = " ".join(it["reason"] for it in same_both_ways("chess", engines, 10, **settings))
    assert all(word in reasons for word in ("checkmate", "repetition", "fifty")), reasons


@pytest.mark.parametrize("plies", [1, 21])
def test_the_limit_of_plies(plies):
    records = same_both_ways("othello", LIMITS[0], 2, max_plies=plies)
    assert {record["reason"] for record in records} == {"adjudicated by length"}


@pytest.mark.parametrize(
    "keys",
    [
        *("movetime=1", "tc=60 depth=1", "depth=0", "depth=1 ponder", "depth=1 option.Level=1"),
        *("depth=1 option.MultiPV=2", "depth=1 option.Threads=2", RANDOM),
    ],
)
def test_a_player_that_does_more_than_search_is_asked_for_each_move(keys):
    assert not are_seated("tictactoe", [keys, "depth=1"])


def test_so_is_any_player_under_a_rule_that_needs_scores():
    found = played("othello", LIMITS[0], 4, win="score=1 moves=1")
    assert {record["reason"] for record, _ in found} == {"adjudicated by score"}


def test_a_policy_has_a_seat_too(tmp_path):
    train(
        "evolve", "tictactoe", tmp_path / "net.npz", recipe="classic", generations=1, concurrency=1
    )
    same_both_ways("tictactoe", [f"depth=1 option.Evaluator='{tmp_path}/net.npz'", "depth=1"], 10)


def test_a_table_from_an_earlier_match_changes_no_game():
    first = played("othello", LIMITS[1], 2)
    played("othello", ["depth=6"] * 2, 2)
    assert played("othello", LIMITS[1], 2) == first


def test_a_table_that_is_given_back_is_used_again():
    table = TranspositionTable.borrow(3)
    table.give_back()
    assert TranspositionTable.borrow(3) is table is not TranspositionTable.borrow(3)


@pytest.mark.parametrize("games", [2, 100])
def test_a_deadline_ends_a_match_after_whole_pairs(games):
    deadline = -math.inf if games == 2 else time.monotonic() + PATIENCE
    assert play_match("tictactoe", *LIMITS[0], 100, deadline=deadline).games == games


def test_no_option_is_overlooked():
    """A new option may change a move outside the search. Then `seat_for` must know of it."""
    in_the_search = {"Game", "Evaluator", "Search", "Hash", "Techniques", "Clear Hash"}
    ruled_out = {"Threads", "MultiPV", "Level", "UCI_LimitStrength", "UCI_Elo", "Book", "Tables"}
    ruled_out.add("Agent")  # an engine's config takes it out of the options
    not_used = {"Seed", "Ponder", "Move Overhead", "Resign", "UCI_Chess960", "UCI_ShowWDL"}
    not_used |= {"GTP_Name", "UCI_AnalyseMode"}  # the second only sets a book aside
    assert {option.name for option in OPTIONS} <= in_the_search | ruled_out | not_used
