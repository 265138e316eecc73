"""A game in compiled code must be the game that the referee gets by asking for each move."""

import collections
import json

import pytest
from arena_support import RANDOM

from anyply.arena.compiled_game import CompiledGame
from anyply.arena.engine_syntax import parse_engine_config
from anyply.arena.match import Match
from anyply.arena.settings import MatchSettings
from anyply.games.registry import built_in_games
from anyply.parallel import open_workers
from anyply.search.alphabeta import deepening
from anyply.search.options import OPTIONS
from support import PASS, ROOT


def played(monkeypatch, game, engines, games, may_compile=True, **settings):
    """Each game's record, with every score and depth, and its summary; and how many compiled."""
    finished, compiled, play = [], [], CompiledGame.play
    with monkeypatch.context() as patch:
        patch.setattr(CompiledGame, "play", lambda *given: compiled.append(1) or play(*given))
        if not may_compile:
            patch.setattr(CompiledGame, "suits", lambda *_: False)
        configs = list(map(parse_engine_config, engines))
        match = Match(MatchSettings(game, configs, **settings), games)
        match.play(open_workers(), on_finished=finished.append)
    found = [(json.loads(it.record), it.summary._replace(seconds=None)) for it in finished]
    for record, _ in found:
        del record["tags"]["date"]
    return found, len(compiled)


def same_both_ways(monkeypatch, game, engines, games, **settings):
    fast, count = played(monkeypatch, game, engines, games, **settings)
    assert count == len(fast) > 0
    assert (fast, 0) == played(monkeypatch, game, engines, games, may_compile=False, **settings)
    return [record for record, _ in fast]


LIMITS = [("depth=1", "depth=3"), ("nodes=1", "nodes=400"), ("depth=5 nodes=150", "depth=2")]
KALAH = str(ROOT / "examples" / "kalah.py")  # it has extra turns


@pytest.mark.parametrize("game", [*(it for it in built_in_games() if it != "go"), KALAH])
def test_every_game_under_each_kind_of_limit(monkeypatch, game):
    for engines in LIMITS:
        same_both_ways(monkeypatch, game, engines, 4)


def test_passes_and_solved_endings(monkeypatch, tmp_path):
    (openings := tmp_path / "openings.txt").write_text(f"{PASS}\nf5\nf5 d6\n")
    engines = "nodes=3000", "depth=1"
    records = same_both_ways(monkeypatch, "othello", engines, 6, openings=str(openings))
    assert sum("pass" in record["moves"][9:] for record in records) > 1


def test_mates_and_each_draw_by_rule(monkeypatch, tmp_path):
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
    reasons = " ".join(
        it["reason"] for it in same_both_ways(monkeypatch, "chess", engines, 10, **settings)
    )
    assert all(word in reasons for word in ("checkmate", "repetition", "fifty")), reasons


@pytest.mark.parametrize("plies", [1, 21])
def test_the_limit_of_plies(monkeypatch, plies):
    records = same_both_ways(monkeypatch, "othello", LIMITS[0], 2, max_plies=plies)
    assert {record["reason"] for record in records} == {"adjudicated by length"}


@pytest.mark.parametrize(
    "keys",
    [
        *("movetime=1", "tc=60 depth=1", "depth=0", "depth=1 ponder", "depth=1 option.Level=1"),
        *("depth=1 option.MultiPV=2", "depth=1 option.Threads=2", RANDOM),
    ],
)
def test_a_player_that_does_more_than_search_is_asked_for_each_move(monkeypatch, keys):
    assert played(monkeypatch, "tictactoe", [keys, "depth=1"], 1)[1] == 0


def test_so_is_any_player_under_a_rule_that_needs_scores(monkeypatch):
    assert played(monkeypatch, "tictactoe", LIMITS[0], 1, win=100)[1] == 0


def test_a_table_from_an_earlier_match_changes_no_game(monkeypatch):
    spare = collections.defaultdict(list)
    monkeypatch.setattr(deepening, "_spare_tables", spare)
    first = played(monkeypatch, "othello", LIMITS[1], 2)
    tables = {id(table) for table in spare[32]}
    played(monkeypatch, "othello", ["depth=6 option.Evaluator=discs"] * 2, 2, may_compile=False)
    assert played(monkeypatch, "othello", LIMITS[1], 2) == first
    assert {id(table) for table in spare[32]} == tables and len(tables) == 2


def test_no_option_is_overlooked():
    """A new option may change a move outside the search. Then `bare_search` must know of it."""
    in_the_search = {"Game", "Evaluator", "Search", "Hash", "Techniques", "Clear Hash"}
    ruled_out = {"Threads", "MultiPV", "Level", "UCI_LimitStrength", "UCI_Elo", "Book", "Tables"}
    not_used = {"Seed", "Ponder", "Move Overhead", "Resign", "UCI_Chess960", "UCI_ShowWDL"}
    not_used.add("UCI_AnalyseMode")  # it only sets a book aside
    assert {option.name for option in OPTIONS} <= in_the_search | ruled_out | not_used
