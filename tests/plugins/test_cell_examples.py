"""The examples in plain Python, against OpenSpiel's rules."""

import random
import re

import numpy as np
import pytest

from anyply import State, load_game, train
from anyply.games.rules import rules_of
from anyply.jit.packed import unpack_item
from support import ROOT


def example(name):
    return load_game(str(ROOT / "examples" / f"{name}.py"))


def breakthrough_text(peer, action):
    """OpenSpiel counts the rows from the other end."""
    text = peer.action_to_string(action).rstrip("*")
    return re.sub(r"\d", lambda row: str(9 - int(row[0])), text)


@pytest.mark.parametrize(
    ("name", "peer_name", "text_of"),
    [
        ("breakthrough", "breakthrough", breakthrough_text),
        ("kalah", "mancala", lambda _, action: str(action - 1)),
        ("hex", "hex(board_size=7)", lambda _, action: f"{'abcdefg'[action % 7]}{action // 7 + 1}"),
    ],
)
def test_1000_random_games_agree_with_openspiel(name, peer_name, text_of):
    peers_game = pytest.importorskip("pyspiel").load_game(peer_name)
    game, rng, winners = example(name), random.Random(1), set()
    call = rules_of(game).call
    assert call.compile() and call.is_compiled, call.failure
    for _ in range(1000):
        state, peer = State.start(game), peers_game.new_initial_state()
        while not peer.is_terminal():
            actions = {text_of(peer, action): action for action in peer.legal_actions()}
            moves = {state.move_text(move): move for move in state.legal_moves}
            assert (moves.keys(), state.side) == (actions.keys(), peer.current_player())
            text = rng.choice(sorted(moves))
            state = state.play(moves[text])
            peer.apply_action(actions[text])
        assert state.result.winner == {1: 0, 0: None, -1: 1}[peer.returns()[0]]
        winners.add(state.result.winner)
    assert winners >= {0, 1}


@pytest.mark.parametrize(
    ("name", "symmetries", "view", "kinds", "clear_lead"),
    [
        ("breakthrough", ["same", "mirrored"], "flipped", 1, 100),
        ("kalah", ["same"], "halves swapped", 35, 500),
        ("hex", ["same", "rotated"], "transposed", 1, 100),
    ],
)
def test_the_trial_finds_what_stored_weights_rest_on(name, symmetries, view, kinds, clear_lead):
    game = example(name)
    assert (list(game.found.symmetries), game.found.view_name) == (symmetries, view)
    assert (len(game.board.pieces), game.clear_lead) == (kinds, clear_lead)


@pytest.mark.parametrize(
    ("name", "other_side"),
    [
        ("breakthrough", lambda cells: (3 - cells[::-1]) % 3),
        ("kalah", lambda cells: np.roll(cells, 7)),
        ("hex", lambda cells: (3 - cells.T) % 3),
    ],
)
def test_both_players_see_the_same_inputs_in_the_same_plight(name, other_side):
    game, rng, seen = example(name), random.Random(2), set()
    state = State.start(game)
    while not state.is_over:
        cells = other_side(game.cells_of(state.position).reshape(game.shape))
        twin = State.start(game, f"{','.join(map(str, cells.ravel()))} {1 - state.side}")
        assert (twin.inputs() == state.inputs()).all()
        assert state.inputs().sum() == np.count_nonzero(cells)
        seen.add(state.inputs().tobytes())
        state = state.play(rng.choice(state.legal_moves))
    assert len(seen) == state.plies


def test_moves_have_names_and_paths():
    state = State.start(example("breakthrough"))
    assert state.parse_move("a2b3") == state.parse_move("1,0,2,1")
    assert state.game.move_path(state.position, state.parse_move("a2b3")) == ("a2", "b3")
    kalah = State.start(example("kalah")).after("2 5 8")
    assert [it.side for it in kalah.history()] == [0, 0, 1, 1]


def test_kalah_is_drawn_as_a_ring_and_ends_with_all_seeds_in_the_stores():
    state, rng = State.start(example("kalah")).after("2 5"), random.Random(3)
    assert [line[:46].rstrip() for line in str(state).splitlines()] == [
        "      ( 4)  ( 4)  ( 5)  ( 5)  ( 5)  ( 5)",
        "[ 0]                                      [ 2]",
        "      ( 4)  ( 4)  ( 0)  ( 5)  ( 5)  ( 0)",
    ]
    while not state.is_over:
        state = state.play(rng.choice(state.legal_moves))
    south, north = state.cells[[6, 13]].tolist()
    assert south + north == 48 and state.result.margin == abs(south - north)


def test_hex_is_drawn_as_a_rhombus():
    state = State.start(example("hex")).after("a1 a3")
    assert str(state).splitlines()[1:4] == [
        " 1 X . . . . . .",
        "  2 . . . . . . .",
        "   3 O . . . . . .",
    ]
    first, second = map(int, re.findall(r'<circle cx="(\d+)"', state._repr_svg_()))
    assert second - first == 36  # two rows down is one cell to the right
    assert state._repr_svg_().count('z"') == 49
    assert re.findall(r'stroke="(#\w+)" stroke-width="5"', state._repr_svg_()) == [
        *("#111", "#111", "#fff", "#fff")
    ]


def test_all_that_a_training_calls_is_compiled(tmp_path, caplog, monkeypatch):
    """A step that does not compile still works, but takes all of the training's time."""
    monkeypatch.setenv("ANYPLY_KNOWN_FAILURES", "")  # so that any failure is news
    said, small = [], {"units": 8, "nodes": 20, "match": 2, "concurrency": 1, "search": "alphabeta"}
    game, out = ROOT / "examples" / "kalah.py", tmp_path / "net.npz"
    train("nnue", game, out, games=20, rounds=1, seed=1, notify=said.append, **small)
    assert out.exists() and not [it for it in said + caplog.messages if "slowly" in it]


def morris_turns(peer):
    """The state after each turn. OpenSpiel takes a man by an action of its own."""
    turns = {}
    for action in peer.legal_actions():
        origin, to = divmod(action - 24, 24) if action >= 24 else (-1, action)
        after = peer.child(action)
        if after.is_terminal() or after.current_player() != peer.current_player():
            turns[origin, to, -1] = after
        else:
            turns |= {(origin, to, taken): after.child(taken) for taken in after.legal_actions()}
    return turns


def test_morris_agrees_with_openspiel():
    """Only the draws differ: OpenSpiel's comes after 200 turns, whatever they were."""
    peers_game = pytest.importorskip("pyspiel").load_game("nine_mens_morris")
    game, rng, endings = example("morris"), random.Random(1), set()
    call = rules_of(game).call
    assert call.compile() and call.is_compiled, call.failure
    for _ in range(150):
        state, peer = State.start(game), peers_game.new_initial_state()
        while not (peer.is_terminal() or state.is_over):
            turns = morris_turns(peer)
            moves = {unpack_item(move, None): move for move in state.legal_moves}
            assert (moves.keys(), state.side) == (turns.keys(), peer.current_player())
            chosen = rng.choice(sorted(moves))
            state, peer = state.play(moves[chosen]), turns[chosen]
        winner = state.result and state.result.winner
        assert winner == {1: 0, 0: None, -1: 1}[peer.returns()[0]]
        endings.add(winner)
    assert endings == {0, 1, None}
