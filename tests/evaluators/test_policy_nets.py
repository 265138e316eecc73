"""MCTS and self-play with a user's model, or with an ONNX file from any source."""

import functools
import subprocess
import sys
from importlib.util import find_spec
from types import SimpleNamespace

import numpy as np
import pytest

import anyply
from anyply import Dataset, InputError, Limits, Player, State, policy_evaluator
from anyply.search.mcts.tree import ROOT as ROOT_EDGE
from support import ROOT

KALAH = str(ROOT / "examples" / "kalah.py")


def uniform(actions):
    return lambda x: (np.zeros((len(x), actions)), np.zeros(len(x)))


def think(game, model, state, nodes, lines=1, **options):
    options |= {"Seed": 1}
    player = Player({"Game": game, "Evaluator": policy_evaluator(game, model), **options})
    return player.think(state, Limits(nodes=nodes), lines=lines)


@functools.cache
def value_of(fen):
    state = State.start("tictactoe", fen)
    if state.is_over:
        return state.game.outcome(state.position)
    return max(-value_of(state.play(move).fen) for move in state.legal_moves)


def test_the_priors_are_the_softmax_of_the_legal_moves_logits():
    state, logits = State.start("tictactoe").after("b2"), np.arange(9) / 4
    report = think(
        "tictactoe", lambda x: (np.tile(logits, (len(x), 1)), np.zeros(len(x))), state, 150, 8
    )
    total = sum(np.exp(logits[state.action(move)]) for move in state.legal_moves)
    assert len(report.lines) == 8 and report.nodes == 150
    for line in report.lines:
        assert line.prior == pytest.approx(
            np.exp(logits[state.action(line.moves[0])]) / total, 1e-5
        )


@pytest.mark.parametrize("moves", ["", "e5"])
def test_the_values_steer_the_search_for_either_side(moves):
    def likes_a_corner(x):
        return np.zeros((len(x), 26)), 0.8 * (x[:, 0, 0, 0] - x[:, 1, 0, 0])

    state = State.start("go:size=5").after(moves)
    report = think("go:size=5", likes_a_corner, state, 150)
    assert state.move_text(report.move) == "a5" and report.line.win_rate > 0.7


@pytest.mark.parametrize("threads", [1, 3])
def test_proofs_give_perfect_play_from_a_model_that_knows_nothing(threads):
    for moves in "", "b2 a2", "a1 b2 c3", "a1 a2 b2":
        state = State.start("tictactoe").after(moves)
        report = think("tictactoe", uniform(9), state, 1_000_000, Threads=threads)
        assert report.is_exact and np.sign(report.score.value) == value_of(state.fen)
        assert -value_of(state.play(report.move).fen) == value_of(state.fen)


def test_an_extra_turn_keeps_the_values_sign():
    """The model says that the first player wins, so each of its moves does, extra turn or not."""
    start = State.start(KALAH)
    first = 2 * len(start.game.board.pieces) + 1

    def model(x):
        return np.zeros((len(x), start.game.actions)), 1.2 * x[:, first].max((1, 2)) - 0.6

    report = think(KALAH, model, start, 400, lines=6)
    assert any(start.play(move).side == 0 for move in start.legal_moves)
    assert [line.win_rate for line in report.lines] == pytest.approx([0.8] * len(report.lines))


def test_leaves_come_in_batches_and_the_tree_is_kept_even_when_it_fills():
    sizes = []

    def model(x):
        sizes.append(len(x))
        return -np.tile(np.arange(26.0), (len(x), 1)), np.zeros(len(x))

    options = {"Game": "go:size=5", "Evaluator": policy_evaluator("go:size=5", model, batch=16)}
    player, start = Player(options | {"Hash": 1, "Seed": 1}), State.start("go:size=5")
    first = player.think(start, Limits(nodes=4000))
    assert first.nodes == 4000 and max(sizes) == 16 and np.mean(sizes) > 8
    second = player.think(start.play(first.move), Limits(nodes=10))
    assert second.line.visits > 100


def test_no_move_is_tried_only_to_fill_a_batch():
    seen = []

    def insists_on_the_first_empty_point(x):
        stones = (x[:, 0] + x[:, 1]).reshape(len(x), -1)
        seen.extend(stones)
        return 30.0 * np.eye(362)[stones.argmin(1)], np.zeros(len(x))

    game = "go:size=19"
    report = think(game, insists_on_the_first_empty_point, State.start(game), 18, lines=5)
    assert [line.visits for line in report.lines] == [18]
    assert not np.array(seen)[:, 18:].any()


def test_replies_that_were_tried_and_lose_count_for_less():
    chances = []

    def model(x):
        """Black is on c3, and wins unless White keeps to the top row."""
        is_blacks_turn = x[:, 0, 2, 2] == 1
        white = np.where(is_blacks_turn[:, None, None], x[:, 1], x[:, 0])
        for_black = 0.9 * white[:, 1:].any((1, 2))
        chances.extend((1 + for_black) / 2)
        logits = np.tile(30.0 * np.isin(range(26), (0, 20, 21)), (len(x), 1))  # a5, a1 and b1
        return logits, np.where(is_blacks_turn, for_black, -for_black)

    player = Player({"Game": "go:size=5", "Evaluator": policy_evaluator("go:size=5", model)})
    report = player.think(State.start("go:size=5"), Limits(nodes=4, searchmoves=["c3"]))
    assert sorted(chances[-4:]) == pytest.approx([0.5, 0.5, 0.95, 0.95])
    assert 0.5 < report.line.win_rate < np.mean(chances[-4:]) - 0.05


@pytest.mark.parametrize(("visits", "stops"), [([100, 20, 20], True), ([100, 20, 95], False)])
def test_a_clock_is_saved_only_when_no_move_can_catch_up(visits, stops):
    """The move that ranks second need not be the one with the second most visits."""
    player = Player({"Game": "go:size=5", "Evaluator": policy_evaluator("go:size=5", uniform(26))})
    player.think(State.start("go:size=5"), Limits(nodes=200))
    tree = player.search._tree
    first = tree.children[ROOT_EDGE]
    tree.trials[first : first + 26] = tree.scored[first : first + 26] = visits + [0] * 23
    tree.means[first : first + 3] = 0.6, 0.55, 0.3
    job = SimpleNamespace(control=SimpleNamespace(budget_used=1.4))  # 29 simulations to come
    assert player.search._can_stop_early(job) == stops


BAD_MODELS = {
    r"logits of shape \(1, 9\).*gave \(1, 10\)": uniform(10),
    r"values of shape \(1,\)": lambda x: (np.zeros((len(x), 9)), np.zeros((len(x), 3))),
    "must return .logits, values.": lambda x: np.zeros((len(x), 9)),
    "logit that is not finite": lambda x: (np.full((len(x), 9), np.nan), np.zeros(len(x))),
    "the value inf": lambda x: (np.zeros((len(x), 9)), np.full(len(x), np.inf)),
    "the value 35": lambda x: (np.zeros((len(x), 9)), np.full(len(x), 35)),
    r"ZeroDivisionError.*test_policy_nets.py": lambda x: 1 / 0,
    "must be callable": "model.pt",
}


@pytest.mark.parametrize("message", BAD_MODELS)
def test_a_bad_model_is_named_at_once(message):
    with pytest.raises(InputError, match=message):
        policy_evaluator("tictactoe", BAD_MODELS[message])


@pytest.mark.parametrize("threads", [1, 2])
def test_a_model_that_fails_in_a_search_leaves_the_player_sound(threads):
    calls = []

    def model(x):
        calls.append(len(x))
        return np.zeros((len(x), 9)), np.full(len(x), np.nan if len(calls) == 30 else 0)

    evaluator, start = policy_evaluator("tictactoe", model), State.start("tictactoe")
    player = Player({"Game": "tictactoe", "Evaluator": evaluator, "Threads": threads})
    with pytest.raises(InputError, match="the value nan"):
        player.think(start, Limits(nodes=5000))
    assert player.think(start, Limits(nodes=1_000_000)).is_exact


def test_a_policy_net_is_refused_by_other_searches_and_games():
    mine = policy_evaluator("tictactoe", uniform(9))
    with pytest.raises(InputError, match="Search must be mcts"):
        Player({"Game": "tictactoe", "Evaluator": mine, "Search": "alphabeta"})
    with pytest.raises(InputError, match="is for tictactoe, not for othello"):
        Player({"Game": "othello", "Evaluator": mine})


def states_of(data):
    for row, move in enumerate(data.moves):
        if row == 0 or data.game_ids[row] != data.game_ids[row - 1]:
            state = State.start(data.game)
        yield state
        state = state.play(int(move))


def test_self_play_keeps_each_positions_observation_and_improved_policy(tmp_path):
    sizes = []

    def model(x):
        sizes.append(len(x))
        return uniform(9)(x)

    mine = policy_evaluator("tictactoe", model)
    terms = {"games": 40, "nodes": 32, "evaluator": mine, "seed": 3}
    data = anyply.selfplay("tictactoe", out=tmp_path, concurrency=1, **terms)
    assert max(sizes) > 16  # from many games
    observations, wins = data.observations(), []
    assert len(observations) == len(data.policies) == len(data.results) == len(data)
    for state, observation, policy in zip(
        states_of(data), observations, data.policies, strict=True
    ):
        assert (observation == state.observation()).all()
        assert policy[[*map(state.action, state.legal_moves)]].sum() == pytest.approx(1)
        winning = [it for it in state.legal_moves if state.play(it).result]
        if winning and state.plies < 8:
            wins.append(policy[[*map(state.action, winning)]].sum())
    assert len(wins) > 10 and np.mean(wins) > 0.7
    assert len({tuple(data.moves[data.game_ids == it]) for it in range(40)}) > 30
    assert (Dataset(tmp_path).policies == data.policies).all()
    assert (np.concatenate([it.policies for it in data.batches(50)]) == data.policies).all()
    assert (anyply.selfplay("tictactoe", concurrency=2, **terms).policies == data.policies).all()


def test_other_searches_policy_is_the_move_played():
    data = anyply.selfplay("tictactoe", games=3, seed=1, concurrency=1)
    played = [
        state.action(int(move)) for state, move in zip(states_of(data), data.moves, strict=True)
    ]
    assert (data.policies == np.eye(9)[played]).all()


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("policy_moves", 77, "forbid"),
        ("policy_shares", -1, "damaged"),
        ("policy_sizes", 5, "array"),
    ],
)
def test_damaged_policies_are_refused(tmp_path, name, value, message):
    mine = policy_evaluator("tictactoe", uniform(9))
    anyply.selfplay("tictactoe", games=2, evaluator=mine, out=tmp_path, seed=1, concurrency=1)
    (path,) = tmp_path.glob("*.npz")
    arrays = dict(np.load(path))
    arrays[name][:] = value
    np.savez(path, **arrays)
    with pytest.raises(InputError, match=message):
        Dataset(tmp_path).policies.sum()


def onnx_net(path, shape=("n", 4, 3, 3), actions=9, value_first=False, **saving):
    """A dense net for tic-tac-toe that likes the last cell."""
    onnx = pytest.importorskip("onnx")
    if not find_spec("onnxruntime"):
        pytest.skip("ONNX Runtime has no wheel for this Python")
    helper, floats, inputs = onnx.helper, onnx.TensorProto.FLOAT, np.prod(shape[1:])
    weights = {"p": np.zeros((inputs, actions)), "v": np.zeros((inputs, 1))}
    weights["p"][:, -1] = 1
    nodes = [helper.make_node("Flatten", ["x"], ["flat"])]
    nodes += [helper.make_node("MatMul", ["flat", it], [f"{it}_out"]) for it in weights]
    outputs = [helper.make_tensor_value_info(f"{it}_out", floats, None) for it in weights]
    graph = helper.make_graph(
        nodes,
        "net",
        [helper.make_tensor_value_info("x", floats, shape)],
        outputs[::-1] if value_first else outputs,
        [onnx.numpy_helper.from_array(it.astype("f"), name) for name, it in weights.items()],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    onnx.save(model, path, **saving)
    return path


@pytest.mark.parametrize(
    "form", [{}, {"shape": (1, 4, 3, 3)}, {"shape": (3, 36)}, {"value_first": True}]
)
def test_an_onnx_file_is_known_by_its_shapes(tmp_path, form):
    player = Player({"Game": "tictactoe", "Evaluator": onnx_net(tmp_path / "Net.ONNX", **form)})
    start = State.start("tictactoe")
    report = player.think(start, Limits(nodes=200))
    assert start.action(report.move) == 8 and report.line.prior > 0.99


def test_a_wrong_onnx_file_is_refused_with_its_cause(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outside = {"save_as_external_data": True, "location": "secret", "size_threshold": 0}
    whole = onnx_net(tmp_path / "whole.onnx").read_bytes()
    for name, content in ("cut.onnx", whole[:500]), ("empty.onnx", b""), ("text.onnx", b"1 2 3"):
        (tmp_path / name).write_bytes(content)
    cases = {
        onnx_net(tmp_path / "planes.onnx", shape=("n", 2, 3, 3)): r"\[2, 3, 3\].*\[4, 3, 3\]",
        onnx_net(tmp_path / "actions.onnx", actions=10): r"logits of shape \(1, 9\)",
        onnx_net(tmp_path / "outside.onnx", **outside): "holds all of its weights",
        **dict.fromkeys(["cut.onnx", "empty.onnx", "text.onnx"], "no ONNX file"),
    }
    for path, message in cases.items():
        with pytest.raises(InputError, match=f"{str(path)[-8:]}.*{message}"):
            Player({"Game": "tictactoe", "Evaluator": path})


def test_playing_imports_no_pytorch_and_leaves_no_telemetry(tmp_path, monkeypatch):
    path, home = onnx_net(tmp_path / "net.onnx"), tmp_path / "home"
    script = (
        "import sys, anyply;"
        f"anyply.Player({{'Game': 'tictactoe', 'Evaluator': {str(path)!r}}});"
        "print('torch' in sys.modules, 'onnxruntime' in sys.modules)"
    )
    home.mkdir()
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.setenv("HOME", str(home))
    assert (
        subprocess.check_output([sys.executable, "-P", "-c", script], text=True) == "False True\n"
    )
    assert not list(home.rglob("*onnxruntime*"))
