"""Playing from the tables: at the root, in the search, and with tables missing."""

import random
import shutil

import pytest
from table_support import random_ending, with_plies_left

from anyply import Limits, Player, State
from anyply.search.scores import Score
from anyply.search.tables.layout import layouts
from support import starting, talk

ROOK_MATES_IN_16 = "8/8/8/8/8/2k5/1R6/K7 w - - 0 1"
PROMOTES = "8/6P1/8/8/8/2k5/8/K7 w - - 0 1"


def player_with(folder, game="chess", notify=pytest.fail, **options):
    return Player({"Game": game, "Tables": folder, "Hash": 1, "Seed": 1} | options, notify)


def play_out(state, winner, defend):
    side = state.side
    while not state.result:
        move = winner.think(state, Limits(depth=4)).move if state.side == side else defend(state)
        state = state.play(move)
    return state


@pytest.mark.parametrize(
    ("game", "pieces"), [("chess", 3), ("draughts", 3), ("draughts:variant=russian", 4)]
)
def test_a_win_is_converted_with_not_a_ply_to_spare(folder_of, game, pieces):
    # The search is random, so all the skill is the tables'.
    player, rng = player_with(folder_of(game, pieces), game, Search="random"), random.Random(1)
    tables, all_layouts, won = player.lookups.tables, layouts(player.game, pieces), 0
    defences = (lambda state: player.think(state).move, lambda state: rng.choice(state.legal_moves))
    while won < 12:
        state = random_ending(rng.choice(all_layouts), rng)
        state = with_plies_left(state, tables.prober.probe(state.position).outcome_needs)
        result = tables.result(state)
        if result and result.outcome > 0 and not state.result:
            end = play_out(state, player, defences[won % 2])
            assert end.result.winner == state.side, (state.fen, state.position)
            assert result.plies is None or end.plies <= result.plies
            won += 1


def test_the_best_defence_lasts_as_long_as_announced(folder_of):
    player, start = player_with(folder_of("chess")), State.start("chess", ROOK_MATES_IN_16)
    report = player.think(start)
    assert (report.score, report.is_exact) == (Score("mate", 16), True)
    assert play_out(start, player, lambda state: player.think(state).move).plies == 31


@pytest.mark.parametrize(
    ("fen", "cycle"),
    [
        ("7k/8/6K1/8/8/8/8/R7 b - - 0 1", "Kg8 Kf6 Kh8 Kg6"),
        ("7k/5K2/8/8/8/8/8/R7 b - - 0 1", "Kh7 Kf6 Kh8 Kf7"),
    ],
)
def test_a_win_avoids_a_third_repetition(folder_of, fen, cycle):
    """Kg6 and Kf7 both mate in 2, and each in turn would draw."""
    player = player_with(folder_of("chess"))
    drawn = State.start("chess", fen).after(f"{cycle} {cycle}")
    state = drawn.previous
    assert drawn.result.winner is None
    assert play_out(state, player, lambda state: player.think(state).move).result.winner == 0


def test_a_draw_is_held(folder_of):
    player = player_with(folder_of("chess"))
    state = State.start("chess", "8/4k3/8/4K3/4P3/8/8/8 w - - 0 1").after("Kd5")
    report = player.think(state, lines=8)
    drawing = [state.move_text(it.moves[0]) for it in report.lines if it.score == Score("cp", 0)]
    assert drawing == ["e7d7"] and len(report.lines) == len(state.legal_moves)


def test_the_search_finds_the_tables_beyond_a_capture(folder_of):
    state, limits = State.start("chess", "8/8/8/3k4/8/8/8/K1R4n w - - 0 1"), Limits(depth=3)
    player = player_with(folder_of("chess"))
    report, after = player.think(state, limits), player.lookups.tables.result(state.after("Rxh1"))
    assert state.move_text(report.move) == "c1h1"
    assert report.score == Score("mate", 1 + after.plies // 2) and after.plies > 20
    player.set_option("Tables", "")
    assert player.think(state, limits).score.unit == "cp"


def test_searchmoves_hold(folder_of):
    state = State.start("chess", ROOK_MATES_IN_16)
    report = player_with(folder_of("chess")).think(state, Limits(searchmoves=["b2b3"]))
    assert (state.move_text(report.move), report.score) == ("b2b3", Score("cp", 0))


@pytest.mark.parametrize("weaker", [{"Level": 6}, {"UCI_LimitStrength": "true"}])
def test_a_level_plays_without_the_tables_but_a_hint_has_them(folder_of, weaker):
    player = player_with(folder_of("chess"), **weaker)
    state = State.start("chess", ROOK_MATES_IN_16)
    assert player.think(state).score.unit == "cp"
    assert player.think(state, full_strength=True).score == Score("mate", 16)


def flip_a_byte(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


DAMAGES = {
    "missing": lambda path: path.unlink(),
    "empty": lambda path: path.write_bytes(b""),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:1001]),
    "only a header": lambda path: path.write_bytes(path.read_bytes()[:64]),
    "one bit": flip_a_byte,
    "another table": lambda path: shutil.copy(path.with_name("chess-KRvK.table"), path),
    "a later format": lambda path: path.write_bytes(b"anyply table\2" + path.read_bytes()[13:]),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_bad_table_gives_a_warning_and_no_wrong_score(folder_of, tmp_path, damage):
    folder, said = shutil.copytree(folder_of("chess"), tmp_path / "tables"), []
    DAMAGES[damage](folder / "chess-KQvK.table")
    player = player_with(folder, notify=said.append)
    assert len(said) == 1 and said[0].startswith("warning") and "KQvK" in said[0]
    assert player.think(State.start("chess", ROOK_MATES_IN_16)).score == Score("mate", 16)
    # The other tables know slower wins than the promotion, which must not be announced.
    state = State.start("chess", PROMOTES)
    report = player.think(state, Limits(depth=3))
    assert (state.move_text(report.move), report.score.unit) == ("g7g8q", "cp")
    assert player.lookups.tables.result(state.play(report.move)) is None


def test_other_files_in_the_folder_are_ignored(folder_of, tmp_path):
    folder = shutil.copytree(folder_of("chess"), tmp_path / "my tables")
    for name in "chess-KQvK (1).table", "chess-notes.table", "._chess-KQvKR.table":
        (folder / name).write_text("mine")
    assert player_with(folder).think(State.start("chess", ROOK_MATES_IN_16)).is_exact


def test_a_controller_sets_the_tables_and_hears_of_a_wrong_folder(folder_of, tmp_path):
    go = f"position fen {ROOK_MATES_IN_16} / go depth 1"
    wrong, right = (f"setoption name Tables value {it}" for it in (tmp_path, folder_of("chess")))
    lines = talk(f"uci / {wrong} / {go} / {right} / {go}")
    assert "option name Tables type string default none" in lines
    assert "holds no tables of chess" in starting(lines, "info string warning")[0]
    scores = [line.split(" score ")[1].split()[:2] for line in starting(lines, "info depth")]
    assert scores[0][0] == "cp" and scores[-1] == ["mate", "16"]
