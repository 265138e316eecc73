"""A `CellGame`'s variables, layout, evaluator and drawing."""

import math
import random
import re
from pathlib import Path

import numpy as np
import pytest

from anyply import DRAW, LOSS, CellGame, InputError, Limits, Player, State, load_game
from anyply.games.checks.conformance import check_game, random_states
from anyply.games.checks.perft import Perft
from anyply.tools.cli.play.picture import picture
from support import ROOT

MORRIS = ROOT / "examples" / "morris.py"
JUMPS = [(r, c) for r in range(-2, 3) for c in range(-2, 3) if abs(r * c) == 2]


class Tour(CellGame):
    """Both sides move one knight, which never comes back. A corner scores, and a side may rest."""

    shape = (4, 4)
    variables = {"knight": (-1, -1), "first_points": 0, "second_points": 0, "rests": [1, 1]}

    def moves(self, cells, side, v):
        row, col = v.knight
        if row < 0:
            return [(r, c) for r in range(4) for c in range(4)]
        near = [(row + down, col + right) for down, right in JUMPS]
        free = [(r, c) for r, c in near if 0 <= r < 4 and 0 <= c < 4 and not cells[r, c]]
        if not free:
            return []
        return [*free, (-1, -1)] if v.rests[side] else free

    def play(self, cells, side, move, v):
        if move == (-1, -1):
            v.rests[side] -= 1
            return 1 - side
        cells[move], v.knight = side + 1, move
        if move[0] in (0, 3) and move[1] in (0, 3):
            if side:
                v.second_points += 1
            else:
                v.first_points += 1
        return 1 - side

    def outcome(self, cells, side, v):
        return 100 * (v.first_points - v.second_points) * (-1 if side else 1)

    def evaluate(self, cells, side, v):
        return self.outcome(cells, side, v) + 7.5 * (v.rests[side] - v.rests[1 - side])

    def draw(self, cells, side, v):
        return f"{np.count_nonzero(cells)} visited, the knight at {v.knight}"


def leaves(state, depth):
    return sum(leaves(state.play(it), depth - 1) for it in state.legal_moves) if depth else 1


def test_a_game_with_variables_and_lists_conforms_compiled():
    notes = []
    check_game(load_game(Tour), positions=150, on_note=notes.append)
    assert notes[0].count(",") == 6 and "view: same, with the values 1 and 2" in notes[1]


def test_variables_are_in_the_text_the_key_and_the_inputs():
    state = State.start(Tour).after("b1 -1--1")
    empty = "/0,0,0,0" * 3
    assert state.fen == f"0,1,0,0{empty} 0 knight=0,1 first_points=0 second_points=0 rests=1,0"
    assert State.start(Tour, state.fen).key == state.key
    assert (state.variables.knight, state.variables.rests) == ((0, 1), [1, 0])
    for old, new in ("rests=1,0", "rests=1,1"), ("t=0,1", "t=0,2"), ("t_points=0", "t_points=1"):
        other = State.start(Tour, state.fen.replace(old, new))
        assert other.key != state.key and (other.inputs() != state.inputs()).any()
    assert state.game.shown_variables(state.position) == [
        *("knight: b1", "first points: 0", "second points: 0", "rests: first 1, second 0")
    ]
    for old, new in (
        (" rests=1,0", ""),
        ("rests=1,0", "rests=1"),
        ("rests", "rest"),
        ("=1,0", "=1,x"),
    ):
        with pytest.raises(InputError, match="rests"):
            State.start(Tour, state.fen.replace(old, new))


def test_the_inputs_of_a_mirror_image_and_of_the_other_side_follow_the_variables():
    game = load_game(Tour)
    board = game.board
    mirror = board.symmetries[list(game.found.symmetries).index("mirrored")]

    def inputs(cells, side, row, col, points, rests):
        text = f"knight={row},{col} first_points={points[0]} second_points={points[1]}"
        fen = f"{','.join(map(str, cells.ravel()))} {side} {text} rests={rests[0]},{rests[1]}"
        return State.start(game, fen).inputs().reshape(-1, len(board.cells))

    for state in (it for it in random_states(game, 60) if it.plies):
        row, col, *numbers = map(int, re.findall(r"\d+", state.fen.partition("knight")[2]))
        cells, side, points, rests = state.cells, state.side, numbers[:2], numbers[2:]
        seen = inputs(cells, side, row, col, points, rests)
        assert (inputs(cells[:, ::-1], side, row, 3 - col, points, rests)[:, mirror] == seen).all()
        assert (
            inputs((3 - cells) % 3, 1 - side, row, col, points[::-1], rests[::-1]) == seen
        ).all()


def test_every_count_has_inputs_of_its_own():
    fen = State.start(MORRIS).after("a1 d1").fen
    states = [State.start(MORRIS, fen.replace("plies=0", f"plies={n}")) for n in range(100)]
    assert len({state.inputs().tobytes() for state in states}) == 100
    assert len(states[0].game.board.symmetries) == 8


def test_a_policy_net_has_a_plane_for_each_variable_on_the_boards_own_grid():
    cells = "0,1,0,0" + "/0,0,0,0" * 3
    fen = f"{cells} 1 knight=0,1 first_points=0 second_points=0 rests=1,0"
    planes = State.start(Tour, fen).observation()
    assert planes.shape == (9, 4, 4) and planes[1, 0, 1] == planes[:2].sum() == 1
    assert (planes[6] == 0).all() and (planes[7] == 1).all()  # the mover's rests come first
    assert planes[8, 0, 1] == planes[8].sum() == 1
    state = State.start(MORRIS).after("a1 d7 d1 g7")
    assert state.observation().shape[1:] == (7, 7)
    assert len({state.action(move) for move in state.legal_moves}) == len(state.legal_moves)


def test_a_games_own_evaluator_is_its_default_and_its_drawing_is_shown(monkeypatch):
    monkeypatch.setenv("ANYPLY_UNCOMPILED", "1")
    state = State.start(Tour).after("a1 -1--1")
    assert Player({"Game": Tour}).evaluate(state) == 107
    assert Player({"Game": Tour, "Evaluator": "none"}).evaluate(state) == 0
    assert Player({"Game": Tour, "Evaluator": "material"}).evaluate(state) == 100
    report = Player({"Game": Tour}).think(State.start(Tour), Limits(depth=1))
    assert State.start(Tour).move_text(report.move) in ("a1", "a4", "d1", "d4")
    assert str(state) == picture(state, False).plain == "1 visited, the knight at (0, 0)"


class Filling(CellGame):
    def moves(self, cells, side):
        return [cell for cell in range(len(cells)) if not cells[cell]]

    def play(self, cells, side, move):
        cells[move] = side + 1
        return 1 - side

    def outcome(self, cells, side):
        return DRAW


def variant(base, **members):
    return type("Variant", (base,), {"__module__": __name__, **members})


HEXAGON = [(q, r) for q in range(-1, 2) for r in range(-1, 2) if abs(q + r) < 2]


@pytest.mark.parametrize(
    ("points", "count"),
    [
        (HEXAGON, 12),
        ([(q + r / 2, round(r * math.sqrt(3) / 2, 2)) for q, r in HEXAGON], 12),
        ([(2 * n - row, -row) for row in range(3) for n in range(row + 1)], 6),
        ([(0, 0), (1, 0), (2, 0)], 2),
        ([(0, 0), (1, 0), (3, 0), (4, 3), (0, 1)], 1),
        ([(5, 5)], 1),
    ],
)
def test_the_symmetries_of_a_layout_are_those_of_its_shape(points, count):
    game = load_game(variant(Filling, layout={f"p{n}": it for n, it in enumerate(points)}))
    assert len(game.board.symmetries) == count
    assert len({(cell.row, cell.column) for cell in game.board.cells}) == len(points)
    assert str(State.start(game).after("p0")).count("X") == 1


def test_a_layout_is_drawn_with_its_lines_its_names_and_its_variables():
    state = State.start(MORRIS).after("a1 @d7 d1 g7 g1-d7")
    lines = str(state).splitlines()
    assert lines[0] == ".-----------.-----------O     a7----------d7----------g7"
    assert lines[-3].startswith("X-----------X-----------X     a1")
    assert lines[-2:] == ["in hand: white 6, black 7", "quiet plies: 0"]
    assert state.last_move_text == "@g1-d7"
    image = state._repr_svg_()
    assert (image.count("<line"), image.count("<circle")) == (32, 4) and lines[-2] in image


def changing(name, value):
    def play(self, cells, side, move, v):
        setattr(v, name, value)
        return Tour.play(self, cells, side, move, v)

    return variant(Tour, play=play)


@pytest.mark.parametrize(
    ("game", "fault"),
    [
        (variant(Filling, layout={"a": (0, 0), "b": (0, 0)}), "a and b in one place"),
        (variant(Filling, layout={"a": (0, 0), "b": 3}), r"give b its \(x, y\)"),
        (variant(Filling, layout={"a 1": (0, 0)}), "one word"),
        (variant(Filling, layout={"a": (0, 0)}, layout_lines=[("a", "z")]), "names 'z'"),
        (variant(Filling, layout={"a": (0, 0)}, shape=(3, 3)), "take out `shape`"),
        (variant(Filling, shape=(3,), edge_owners={"up": 0}), "edge_owners"),
        (variant(Filling, shape=(3,), variables={"n": 0}), r"moves\(self, cells, side, v\)"),
        (variant(Tour, variables={"ko": None}), "`ko` holds None.*write -1"),
        (variant(Tour, variables={"seen": []}), "the length that it will keep"),
        (variant(Tour, variables={"in hand": 0}), "v.name"),
        (variant(Tour, variables={"many": [0] * 65}), "the limit is 64"),
        (changing("rest", 0), "no attribute 'rest'"),
        (changing("rests", [1, 1, 1]), r"`rests` is \[1, 1, 1\], but must keep"),
        (changing("first_points", 0.5), "`first_points` is 0.5"),
    ],
)
def test_a_wrong_declaration_is_explained(game, fault):
    with pytest.raises(InputError, match=fault):
        load_game(game)


def test_start_may_set_the_variables_or_leave_them_out():
    def with_variables(self, cells, v):
        v.rests = [2, 0]

    def without(self, cells):
        cells[0, 0] = 1

    assert State.start(variant(Tour, start=with_variables)).fen.endswith("rests=2,0")
    assert State.start(variant(Tour, start=without)).fen.startswith("1,0")


TAKES = [1, 2]


class Taking(CellGame):
    shape = (1,)

    def start(self, cells):
        cells[0] = 9

    def moves(self, cells, side):
        return [take for take in TAKES if take <= cells[0]]

    def play(self, cells, side, move):
        cells[0] -= move
        return 1 - side

    def outcome(self, cells, side):
        return LOSS


def test_a_list_that_has_changed_is_never_used_stale():
    game = load_game(Taking)
    before = Perft(game).call
    assert before.compile() and before.is_compiled and before(game.start(), 2) == 4
    TAKES.append(3)
    try:
        assert before(game.start(), 2) == 9 and "`TAKES` has changed" in before.failure
        after = Perft(load_game(Taking)).call
        assert after.compile() and after.is_compiled and after(game.start(), 2) == 9
    finally:
        TAKES.pop()


def test_morris_with_lists_and_a_dict_compiles_as_it_stands():
    game = load_game(Path(__file__).with_name("plain_morris.py"))
    call, rng, state = Perft(game).call, random.Random(1), State.start(game)
    assert call.compile() and call.is_compiled, call.failure
    assert call(game.start(), 4) == 24 * 23 * 22 * 21
    while not state.is_over:
        if state.plies % 20 == 0:
            assert call(state.position, 2) == leaves(state, 2)
        state = state.play(rng.choice(state.legal_moves))
