"""`anyply train alphazero`, on small games."""

import json
import random
import re

import numpy as np
import pytest

import anyply
from anyply import InputError, Limits, Player, State
from anyply.evaluators.registry import load_evaluator
from support import ROOT

torch = pytest.importorskip("torch", reason="PyTorch is an extra: pip install '.[alphazero]'")

SMALL = {"blocks": 1, "channels": 16, "concurrency": 1, "seed": 1}


def judged(path, state):
    return load_evaluator(path, state.game).judge_one(state)


def test_it_learns_tic_tac_toe_and_resumes(tmp_path):
    out, plot = tmp_path / "net.onnx", tmp_path / "net.svg"
    anyply.train("alphazero", "tictactoe", out, games=64, nodes=24, **SMALL)
    result = anyply.train("alphazero", "tictactoe", out, games=640, nodes=24, plot=plot, **SMALL)
    assert result.games == 640 == anyply.Dataset(f"{out}.checkpoint/games").games
    assert [it.games for it in result.rounds[:2]] == [32, 64] and "policy error" in plot.read_text()
    assert result.against_mcts.games >= 2
    # With no search, it finds most wins at once, and expects them. Chance would find a third.
    found, rng = [], random.Random(1)
    for _ in range(60):
        state = State.start("tictactoe")
        while not state.is_over:
            logits, values, *_ = judged(out, state)
            best = max(state.legal_moves, key=lambda it: logits[0, state.action(it)])
            if state.plies < 7 and any(state.play(it).result for it in state.legal_moves):
                found.append((bool(state.play(best).result), values[0]))
            state = state.play(rng.choice(state.legal_moves))
    wins, mean_value = np.mean(found, axis=0)
    assert len(found) > 40 and wins > 0.6 and mean_value > 0.25


@pytest.fixture(scope="module")
def go_net(tmp_path_factory):
    out = tmp_path_factory.mktemp("go") / "small.onnx"
    anyply.train("alphazero", "go:size=5", out, rounds=2, nodes=4, also=["go:size=6"], **SMALL)
    return out


def test_a_net_learns_from_every_board_that_it_is_given(go_net):
    folders = go_net.parent.glob("*.checkpoint/games*")
    assert sorted(anyply.Dataset(it).game.size for it in folders) == [5, 6]


def test_a_go_net_adds_any_komi_to_its_lead(go_net):
    def lead(spec):
        return judged(go_net, State.start(spec).after("c3 d4")).leads[0]

    assert lead("go:size=7,komi=0") - lead("go:size=7,komi=30") == pytest.approx(30, abs=1e-3)


def test_a_small_boards_net_starts_a_deeper_one_on_a_larger_board(go_net, tmp_path):
    out, state = tmp_path / "large.onnx", State.start("go:size=7").after("c3 d4 e5")
    terms = SMALL | {"blocks": 2, "nodes": 2, "games": 1}
    assert "2 blocks" in str(anyply.train("alphazero", "go:size=7", out, start=go_net, **terms))
    before, after = (judged(it, state).logits[0] for it in (go_net, out))
    assert np.corrcoef(before, after)[0, 1] > 0.9
    player = Player({"Game": "go:size=7", "Evaluator": out})
    assert player.think(state, Limits(nodes=20)).line.lead is not None


def test_the_files_8_bit_net_agrees_with_the_fitted_one(go_net):
    import onnx

    from anyply.tools.training.alphazero.export import fitted_weights
    from anyply.tools.training.alphazero.network import ConvolutionalNet, NetShape

    model = onnx.load(go_net)
    assert sum(node.op_type == "QLinearConv" for node in model.graph.node) == 3
    net = ConvolutionalNet(NetShape(**json.loads(model.metadata_props[0].value)["shape"]))
    net.load_state_dict(
        {k: torch.tensor(it) for k, it in fitted_weights(go_net.read_bytes()).items()}
    )
    state = State.start("go:size=5").after("c3 b3 d4 b2")
    with torch.no_grad():
        wanted = net(torch.from_numpy(state.observation()[None]))
    assert judged(go_net, state).logits == pytest.approx(wanted.logits.numpy(), abs=0.1)
    assert judged(go_net, state).leads == pytest.approx(wanted.lead.numpy(), abs=0.5)


@pytest.fixture(scope="module")
def shipped():
    """Go's fitted weights, and positions from a game of theirs on 19x19."""
    from anyply.tools.training.alphazero.export import fitted_weights

    player, state = Player({"Game": "go:size=19", "Seed": 1}), State.start("go:size=19")
    for _ in range(240):
        state = state.play(player.think(state, Limits(nodes=1)).move)
    weights = fitted_weights(load_evaluator("alphazero", state.game).model.content)
    return state.game, weights, np.stack([it.observation() for it in state.history()[::5]])


def fitter_for(game, weights, added_blocks=0):
    from anyply.tools.training.alphazero.fit import NetFitter
    from anyply.tools.training.alphazero.network import NetShape

    blocks = sum(name.endswith("first.weight") for name in weights) + added_blocks
    fitter = NetFitter(NetShape.of(game, blocks, len(weights["stem.weight"])), seed=1)
    fitter.load(weights, steps=0)
    return fitter


def open_shares(net, observations):
    """How often each channel inside each block passes its ReLU."""
    shares = []
    for block in net.blocks:
        block.first.register_forward_hook(
            lambda _, __, out: shares.append((out > 0).float().mean((0, 2, 3)))
        )
    net(torch.from_numpy(observations))
    return torch.stack(shares)


def test_8_bits_keep_a_trained_nets_lead_on_a_large_board(shipped):
    from anyply.evaluators.policy_net.onnx_file import OnnxModel
    from anyply.tools.training.alphazero.export import onnx_bytes

    game, weights, observations = shipped
    net = fitter_for(game, weights).average
    model = OnnxModel(onnx_bytes(net, [observations[::2]], {"game": game.spec}))
    errors = model(observations[1::2])[2] - net(torch.from_numpy(observations[1::2])).lead.numpy()
    assert np.abs(errors).mean() < 1.5


def test_every_block_of_the_shipped_net_is_at_work(shipped):
    game, weights, observations = shipped
    assert open_shares(fitter_for(game, weights).average, observations).mean(1).min() > 0.03


def test_a_block_whose_channels_are_all_shut_opens_again(shipped):
    from anyply.tools.training.alphazero.window import Targets

    game, weights, observations = shipped
    shut = fitter_for(game, weights, added_blocks=1).arrays()
    last = max(name for name in shut if name.endswith("first.bias"))
    shut[last] -= 20
    fitter, seen = fitter_for(game, shut), observations[::12, :, :9, :9].copy()
    assert open_shares(fitter.average, seen)[-1].max() == 0
    policies, zeros = np.full((len(seen), 82), 1 / 82, "f"), np.zeros((len(seen), 81), "f")
    for _ in range(150):
        fitter.step(Targets(seen, policies, policies > 0, zeros, zeros[:, 0], zeros[:, 0]), 1)
    assert open_shares(fitter_for(game, fitter.arrays()).average, seen)[-1].mean() > 0.01


def test_it_fits_another_searchs_games_where_pieces_move(tmp_path):
    game, out = "draughts:variant=english", tmp_path / "net.onnx"
    data = anyply.selfplay(game, games=8, nodes=20, concurrency=1, seed=1)
    result = anyply.train("alphazero", game, out, data=data, rounds=1, **SMALL)
    assert (result.games, result.rounds[0].positions) == (0, len(data))
    assert judged(out, State.start(game)).logits.shape == (1, 64 * 64)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": "none"}, "takes a net from"),
        ({"also": ["othello"]}, "one net cannot play"),
        ({"start": "NET", "channels": 32}, "can only gain blocks"),
    ],
)
def test_what_does_not_fit_is_refused(go_net, tmp_path, options, message):
    options = {name: go_net if it == "NET" else it for name, it in options.items()}
    with pytest.raises(InputError, match=message):
        anyply.train("alphazero", "go:size=5", tmp_path / "net.onnx", **options)
    assert not (tmp_path / "net.onnx").exists()


def test_the_manuals_example_trains_a_users_own_model(capsys):
    page = (ROOT / "docs" / "policy-nets.md").read_text("utf-8")
    torch.manual_seed(1)
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert capsys.readouterr().out == "True\n"
