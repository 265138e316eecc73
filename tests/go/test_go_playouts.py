"""The board and the tactics of the playouts run uncompiled here; whole searches are compiled."""

import random

import pytest

from anyply.games.go import tactics
from anyply.games.go.bitboards import adjacent, flood, point_bit, size_of, to_points
from anyply.games.go.patterns import BLACK, EMPTY, WHITE
from anyply.games.go.scoring import final_status
from anyply.games.parts.simulator import simulator_for
from anyply.games.registry import load_game
from anyply.games.rules import rules_of
from anyply.games.state import State
from anyply.search.limits import Limits
from anyply.search.player import Player

WALLS = "-X-XO-O/XXXXOOO/-X-XO-O/XXXXOOO/{}XO-O/XXXXOOO/-X-XO-O"


def set_up(diagram, side="X", komi=0.5):
    size = len(diagram.replace("/", " ").split())
    return State.start(load_game(f"go:size={size},komi={komi}"), f"{diagram} {side}")


def board_of(state):
    simulator = simulator_for(state.game, False)
    simulator.set_root(state.position)
    return simulator.root, {name: cell.bit for name, cell in state.game.board.by_name.items()}


def best(state, nodes=3000):
    player = Player({"Game": state.game.spec, "Evaluator": "none", "Seed": 1})
    return state.move_text(player.think(state, Limits(nodes=nodes)).move)


@pytest.mark.parametrize("spec", ["go:size=4", "go:size=5,suicide=true", "go:size=3,superko=false"])
def test_the_incremental_board_follows_the_rules(spec):
    game, rng = load_game(spec), random.Random(1)
    rules_of(game).call.compile()
    state, simulator = State.start(game), simulator_for(game, False)
    simulator.begin(seed=1)
    simulator.remember(state.position, state.key, state.last_move)
    simulator.set_root(state.position)
    at, board = simulator.restart(state.position), simulator.playout.board
    while state.plies < 80 and not state.is_over:
        count = simulator.list_moves(at)
        assert {*simulator.moves[:count]} == {*rules_of(game).step(state.position).moves}
        move = rng.choice(state.legal_moves[:-1] or state.legal_moves)
        state, at = state.play(move), simulator.step(at, move)
        assert simulator.position(at) == state.position
        for colour in BLACK, WHITE:
            for point in to_points(board.points(colour)):
                chain, head = flood(point_bit(point), board.points(colour)), board.heads[point]
                assert board.stone_counts[head] == size_of(chain)
                assert board.liberty_counts[head] == size_of(adjacent(chain) & board.points(EMPTY))


@pytest.mark.parametrize(("corner", "atari"), [("-------", "c4"), ("-----O-", None)])
def test_a_ladder_works_unless_it_is_broken(corner, atari):
    board, point = board_of(set_up(f"------- {corner} ------- ------- -XO---- --XX--- -------"))
    before = board.tables.copy()
    assert tactics.ladder_attack(board, point["c3"]) == point.get(atari, 0)
    assert (board.tables == before).all()


@pytest.mark.parametrize(
    ("top", "vital"),
    [
        ("---O- OOOO- -----", "b5"),
        ("---O- O-OO- OOO--", "b5"),
        ("---O- --OO- OOO--", "b5"),
        ("----O OOOOO -----", None),
        ("---O- ---O- OOOO-", None),
        ("---X- OOOO- -----", None),
    ],
)
def test_the_vital_points_of_eyes(top, vital):
    board, point = board_of(set_up(f"{top} ----- -----"))
    assert tactics.vital_point(board, point["a5"], BLACK) == point.get(vital, 0)


def test_patterns_and_eyes():
    board, point = board_of(set_up("-X-X- XXXOX ----- -XOX- -----"))
    assert [name for name in point if board.is_eye(point[name], BLACK)] == ["a5"]
    assert board.matches_pattern(point["c1"], BLACK)
    assert not board.matches_pattern(point["a1"], BLACK)


def test_dead_stones_and_seki_are_named():
    state = set_up(WALLS.format("O--"))
    status = final_status(state)
    assert ([state.move_text(point) for point in status.dead], status.seki) == (["a3"], [])
    assert (len(status.black_territory), len(status.white_territory)) == (9, 4)

    state = set_up("-XXX-OX OOOOOOX XXXXXXX X-X-XXX XXXXXXX OOOOOOO -O-O-O-")
    status = final_status(state)
    assert status.dead == []
    assert {state.move_text(point) for point in status.neutral} == {"a7", "e7"}
    assert {"b7", "f7"} <= {state.move_text(point) for point in status.seki}


@pytest.mark.parametrize("side", ["X", "O"])
def test_it_passes_in_a_settled_game_whether_it_wins_or_loses(side):
    assert best(set_up(WALLS.format("---"), side)) == "pass"


def test_it_takes_dead_stones_that_would_cost_the_game_and_then_passes():
    state = set_up(WALLS.format("O--"), "O", komi=6.5).after("pass")
    while (move := best(state)) != "pass":
        assert move in ("b3", "c3")
        state = state.after([move, "pass"])
    assert state.after("pass").result.winner == 0


@pytest.mark.parametrize("side", ["X", "O"])
def test_it_plays_the_vital_point_rather_than_pass(side):
    diagram = "---OX-X OOOOXXX XXXXX-X XXXXXXX OOOOOOO -O-O-O- OOOOOOO"
    assert best(set_up(diagram, side)) == "b7"


def test_it_plays_on_against_a_large_handicap():
    state = State.start(load_game("go:handicap=9"))
    for _ in range(4):
        move = best(state, 600)
        assert move != "pass"
        state = state.after(move)


def test_a_game_against_itself_ends_with_room_to_spare():
    player = Player({"Game": "go:size=7", "Evaluator": "none", "Seed": 1})
    state = State.start(player.game)
    while not state.is_over:
        state = state.play(player.think(state, Limits(nodes=300)).move)
    assert 20 < state.plies < 110


@pytest.mark.parametrize("spec", ["go:size=2", "go:size=2,superko=false", "go:size=3,suicide=true"])
@pytest.mark.parametrize("techniques", ["auto", "light-playouts"])
def test_playouts_end_on_the_smallest_boards(spec, techniques):
    player = Player(
        {"Game": spec, "Evaluator": "none", "Seed": 1, "Techniques": techniques, "MultiPV": 9}
    )
    state = State.start(player.game)
    while not state.is_over and state.plies < 20:
        report = player.think(state, Limits(nodes=500))
        for line in report.lines:
            state.after(state.line_text(line.moves))
        state = state.play(report.move)
