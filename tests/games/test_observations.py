"""What a policy net sees, and how its logits are numbered."""

import collections
import random

import numpy as np
import pytest

from anyply import DRAW, CellGame, InputError, State, load_game
from anyply.games.observations import new_observer, observation_spreader
from support import ROOT

EXAMPLES = [
    str(ROOT / "examples" / f"{it}.py")
    for it in ("breakthrough", "connect_four", "kalah", "morris")
]
GAMES = [
    *("othello", "tictactoe", "bachet", "chess", "chess:variant=960", "go:size=5"),
    *("draughts", "draughts:variant=russian", "draughts:variant=english"),
    *EXAMPLES,
    f"{ROOT / 'examples' / 'hex.py'}:size=4",
    str(ROOT / "benchmarks" / "bitboard_breakthrough.py"),
]


class Amazons(CellGame):
    """A move names three cells."""

    shape = (3, 4)

    def start(self, cells):
        cells[0, 0], cells[2, 3] = 1, 2

    def moves(self, cells, side):
        for row, col in np.argwhere(cells == side + 1):
            for to_row, to_col in np.argwhere(cells == 0):
                for at_row, at_col in np.argwhere(cells == 0):
                    if abs(at_row - to_row) + abs(at_col - to_col) == 1:
                        yield int(row), int(col), int(to_row), int(to_col), int(at_row), int(at_col)

    def play(self, cells, side, move):
        cells[move[0], move[1]], cells[move[2], move[3]], cells[move[4], move[5]] = 0, side + 1, 3
        return 1 - side

    def outcome(self, cells, side):
        return -1


class Nim(CellGame):
    shape = (3,)

    def start(self, cells):
        cells[:] = 3, 5, 9

    def moves(self, cells, side):
        for heap in range(3):
            for taken in range(1, cells[heap] + 1):
                yield heap, taken

    def play(self, cells, side, move):
        cells[move[0]] -= move[1]
        return 1 - side

    def outcome(self, cells, side):
        return -1


class Marked(CellGame):
    shape = (2, 3)
    extra_planes = 1

    def moves(self, cells, side):
        for row, col in np.argwhere(cells == 0):
            yield int(row), int(col)

    def play(self, cells, side, move):
        cells[move] = side + 1
        return 1 - side

    def outcome(self, cells, side):
        return DRAW

    def fill_planes(self, cells, side, planes):
        for row in range(2):
            for col in range(3):
                planes[0, row, col] = 0.5 if cells[row, col] == 0 else 0.0

    def fill_owners(self, cells, side, owners):
        owners[0, 2] = 1 if cells[0, 2] == 1 else -1


def random_states(game, count, seed=5):
    rng, state = random.Random(seed), State.start(game)
    for _ in range(count):
        state = State.start(game) if state.is_over else state
        yield state
        state = state.play(rng.choice(state.legal_moves))


@pytest.mark.parametrize("game", [*GAMES, Amazons, Nim])
def test_legal_moves_have_different_actions(game):
    for state in random_states(game, 150):
        by_action = collections.defaultdict(set)
        for move in state.legal_moves:
            path = state.game.move_path(state.position, move)
            is_capture = "x" in state.move_text(move) or ":" in state.move_text(move)
            by_action[state.action(move)].add((path[0], path[-1]) if is_capture else move)
        assert all(len(moves) == 1 for moves in by_action.values()), state
        assert 0 <= min(by_action) <= max(by_action) < state.game.actions


def test_actions_count_the_grid_in_the_movers_view():
    go, chess = State.start("go"), State.start("chess")
    assert go.game.actions == 82
    assert [go.action(go.parse_move(it)) for it in ("a9", "b9", "j1", "pass")] == [0, 1, 80, 81]
    reply = chess.after("a2a3")
    assert (
        chess.action(chess.parse_move("e4")) == 52 * 64 + 36 == reply.action(reply.parse_move("e5"))
    )
    promoting = State.start("chess", "4k3/P7/8/8/8/8/8/4K3 w - - 0 1")
    assert len({promoting.action(promoting.parse_move(f"a7a8{it}")) for it in "qrbn"}) == 4
    with pytest.raises(InputError, match="legal_moves"):
        go.action(12345)


@pytest.mark.parametrize("name", ["othello", "chess", "draughts", "go:size=5"])
def test_an_observation_begins_with_the_pieces_as_the_mover_sees_them(name):
    turn = {"chess": np.flipud, "draughts": np.flip}.get(name, np.asarray)
    for state in random_states(name, 40):
        kinds, found = len(state.game.board.pieces), state.observation()
        cells = -turn(state.cells) if state.side else state.cells
        assert found.dtype == np.float32 and found.shape[1:] == cells.shape
        for kind in range(kinds):
            assert (found[kind] == (cells == kind + 1)).all()
            assert (found[kinds + kind] == (cells == -kind - 1)).all()
        assert found[2 * kinds].sum() == len(state.game.board.cells)
        assert found[2 * kinds + 1].any() == (state.side == 0 and not name.startswith("go"))


def liberties(cells, point):
    chain, free, waiting = {point}, set(), [point]
    while waiting:
        row, col = waiting.pop()
        for near in (row - 1, col), (row + 1, col), (row, col - 1), (row, col + 1):
            if min(near) >= 0 and max(near) < len(cells) and near not in chain:
                if cells[near] == 0:
                    free.add(near)
                elif cells[near] == cells[point]:
                    chain.add(near)
                    waiting.append(near)
    return len(free)


def test_gos_planes_show_liberties_illegal_points_and_komi():
    for state in random_states("go:size=5,komi=5,superko=false", 60):
        cells, found = -state.cells if state.side else state.cells, state.observation()
        legal = {state.action(move) for move in state.legal_moves}
        wanted = np.zeros((7, 5, 5))
        for point in np.ndindex(5, 5):
            if cells[point] == 0:
                wanted[6][point] = 5 * point[0] + point[1] not in legal
            elif (count := liberties(cells, point)) <= 3:
                wanted[count - 1 + (0 if cells[point] > 0 else 3)][point] = 1
        assert (found[4:11] == wanted).all()
        assert (found[-1] == (0.25 if state.side else -0.25)).all()


def test_gos_planes_read_a_ladder_and_its_breaker():
    def is_laddered(moves):
        return State.start("go").after(moves).observation()[13, 5, 3] == 1

    assert is_laddered("d5 d4 c4 pass e3 pass")
    assert not is_laddered("d5 d4 c4 g7 e3 b2")


@pytest.mark.parametrize("game", ["go:size=5", "othello", GAMES[-2], EXAMPLES[0]])
def test_a_symmetry_turns_the_observation_and_the_actions_alike(game):
    """A move's last cell must show the same planes, however the board is turned."""
    observer = new_observer(load_game(game))
    actions, out = observer.actions, np.zeros(observer.shape, np.float32)
    assert actions.symmetries > 1
    for state in list(random_states(game, 12))[8:]:
        plain, seen = state.observation().reshape(len(out), -1), set()
        for symmetry in range(actions.symmetries):
            observer.write(state.position, symmetry, out.ravel())
            seen.add(out.tobytes())
            for move in set(state.legal_moves) - {state.game.pass_move}:
                turned = actions.of(state.position, move, symmetry) % actions.area
                wanted = plain[:, state.action(move) % actions.area]
                assert (out.reshape(len(out), -1)[:, turned] == wanted).all()
        assert len(seen) == actions.symmetries


def test_a_game_may_offer_more_planes():
    observation_spreader(load_game(Marked)).call.compile()
    assert observation_spreader(load_game(Marked)).call.is_compiled
    found = State.start(Marked).after("b1").observation()
    assert len(found) == 5
    assert (found[-1] == 0.5 * (1 - found[0] - found[1])).all() and found[1].sum() == 1


def test_a_game_may_say_who_owns_each_cell_at_the_end():
    end, out = State.start(Marked).after("c1 a1 b1 a2 b2 c2"), np.ones(6)
    new_observer(end.game).write_owners(end.position, 1, 0, out)
    assert sorted(out) == [-1, 0, 0, 0, 0, 0]
    assert not new_observer(load_game(Nim)).has_owners


def test_a_game_keeps_its_own_attribute_named_actions():
    class Limited(Nim):
        def __post_init__(self):
            self.actions = 2

    assert load_game(Limited).written().actions == 2
