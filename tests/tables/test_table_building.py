"""`anyply tables`: resuming, refusals, and a game of somebody else's."""

import itertools
import shutil
from pathlib import Path

import pytest

from anyply import InputError, Player, State, load_game
from anyply.search.tables.layout import layouts
from anyply.tools.tables import build_tables
from support import anyply, posix_only

PLUGIN = Path(__file__).with_name("wazirs.py")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_command_repairs_a_folder_and_keeps_the_rest(folder_of, tmp_path):
    folder = shutil.copytree(folder_of("chess"), tmp_path / "tables")
    (folder / "notes.txt").write_text("mine")
    before, kept = contents(folder), (folder / "chess-KRvK.table").stat().st_ino
    (folder / "chess-KPvK.table").unlink()
    (folder / "chess-KQvK.table").write_bytes(before["chess-KQvK.table"][:5000])
    done = anyply("tables", "--game", "chess", "--pieces", 3, "--out", folder)
    assert done.returncode == 0 and "built 2 tables" in done.stdout and "damaged" in done.stderr
    assert contents(folder) == before and (folder / "chess-KRvK.table").stat().st_ino == kept


def test_an_interrupted_build_resumes_and_prints_nothing(folder_of, tmp_path, capfd):
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        build_tables("draughts", 3, tmp_path, concurrency=1, progress=interrupt)
    count, heard = len(contents(tmp_path)), []
    built = build_tables("draughts", 3, tmp_path, concurrency=1, progress=heard.append)
    assert count < built.tables == count + built.built
    assert contents(tmp_path) == contents(folder_of("draughts"))
    assert heard[-1].done == heard[-1].total and capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--game othello --pieces 4 --out new", "othello has no endgame tables"),
        ("--game chess --pieces 1 --out new", "--pieces must be"),
        ("--game chess --pieces 99 --out new", "--pieces must be"),
        ("--game chess --pieces 8 --out new", "give fewer --pieces"),
        ("--game draughts --pieces 8 --out new", "give fewer --pieces"),
        ("--game chess --pieces 2 --out chess-KvK.table", "is a file"),
        ("--game chess --pieces 2 --out .", "holds no endgame table"),
    ],
)
def test_a_refusal_comes_first_and_changes_nothing(tmp_path, arguments, cause):
    (tmp_path / "chess-KvK.table").write_text("mine")
    done = anyply("tables", *arguments.split(), cwd=tmp_path)
    assert done.returncode == 2 and cause in done.stderr
    assert contents(tmp_path) == {"chess-KvK.table": b"mine"}


@posix_only
def test_a_read_only_folder_is_not_added_to(tmp_path):
    (folder := tmp_path / "tables").mkdir(0o555)
    with pytest.raises(InputError, match="read-only"):
        build_tables("chess", 2, folder)


def test_variants_share_a_folder_but_no_tables(folder_of):
    said = []
    Player({"Game": "draughts:variant=russian", "Tables": folder_of("draughts")}, said.append)
    assert len(said) == 1 and "holds no tables of draughts:variant=russian" in said[0]


def solved_by_iteration(game, pieces):
    """(outcome, plies) for each decided position, by the rules alone."""
    states = []
    for count in range(1, pieces + 1):
        for cells in itertools.combinations(range(len(game.board.cells)), count):
            for owners, side in itertools.product(range(1 << count), (0, 1)):
                second = sum(1 << cell for at, cell in enumerate(cells) if owners >> at & 1)
                first = sum(1 << cell for cell in cells) - second
                states.append(State(game, game.set_up((first, second), side)))
    children = {it: [it.play(move).key for move in it.legal_moves] for it in states}
    found = {}
    for plies in itertools.count():
        new = {}
        for state, keys in children.items():
            outcomes = [found.get(key, (0,))[0] for key in keys]
            if state.key not in found and (-1 in outcomes or 0 not in outcomes):
                new[state.key] = (1 if -1 in outcomes else -1, plies)
        if not new:
            return {state: found.get(state.key, (0, None)) for state in states}
        found |= new


def test_every_position_of_a_plug_in_agrees_with_value_iteration(tmp_path):
    command = "tables", "--game", PLUGIN, "--pieces", 3, "--out", tmp_path
    assert anyply(*command, env={"ANYPLY_UNCOMPILED": "1"}).returncode == 0
    game = load_game(PLUGIN)
    tables, expected = Player({"Game": game, "Tables": tmp_path}).lookups.tables, {}
    for state, result in solved_by_iteration(game, 3).items():
        if all(game.planes(state.position)):
            expected[state] = result
    assert {state: tables.result(state) for state in expected} == expected
    assert len(layouts(game, 3)) == 2 and max(it or 0 for _, it in expected.values()) > 6
