"""The shipped net, as Go's default."""

import re
from importlib.util import find_spec

import pytest

import anyply
from anyply import Limits, Player, State
from support import Engine, starting, talk

pytestmark = pytest.mark.skipif(not find_spec("onnxruntime"), reason="ONNX Runtime is missing")

# Black has four columns, with a dead stone on a3, and White three.
SETTLED = "-X-XO-O/XXXXOOO/-X-XO-O/XXXXOOO/O--XO-O/XXXXOOO/-X-XO-O"
SOUND = {19: "q16 d4 q4 d16 r14 f3 c14 f17", 9: "e5 c5 e7 g4 f3 g6 g7 d3"}


@pytest.mark.parametrize("size", SOUND)
def test_sabakis_graph_is_calm_over_a_sound_opening(size):
    """Sabaki graphs the highest `scoreLead` among the moves."""
    leads = []
    with Engine("--game", "go", "--protocol", "gtp", "--option", "Seed=1") as engine:
        engine.send(f"boardsize {size} / komi 7.5 / anyply-limits nodes 300")
        for ply, move in enumerate(SOUND[size].split()):
            # An endless analysis would be read after more or fewer nodes, as the machine is busy.
            search = f"kata-genmove_analyze {'wb'[ply % 2]} 10 / undo"
            lines = engine.ask(f"play {'bw'[ply % 2]} {move} / {search}", "play")
            line = starting(lines, "info")[-1]
            best = max(map(float, re.findall(r"scoreLead (\S+)", line)))
            leads.append(best if ply % 2 else -best)
    assert max(leads) - min(leads) < 4, leads


def test_a_review_marks_a_move_on_the_corner_and_no_standard_one():
    game = State.start("go:size=19").after(f"{SOUND[19]} t1 k16")
    rows = anyply.analyse(game, nodes=100)
    assert [row.move for row in rows if row.mark] == ["t1"]
    assert rows[8].points_lost >= 2 > max(row.points_lost for row in rows[:8])


@pytest.mark.parametrize("rules", ["chinese", "japanese"])
def test_it_foresees_the_count_of_a_settled_board(rules):
    for komi in -20.5, 0.5, 30.5:
        game = f"go:size=7,komi={komi},rules={rules}"
        found = Player(game).estimate(State.start(game, f"{SETTLED} X"), 1)
        assert found.lead == pytest.approx((7 if rules == "chinese" else 6) - komi, abs=2.5)
        assert found.ownership[4 * 7] > 0.5 > -0.5 > found.ownership[5]


def test_a_pass_that_ends_the_game_has_the_counts_lead():
    game = "go:size=7,rules=japanese,komi=0.5"
    state = State.start(game, f"{SETTLED} O").after("pass")
    report = Player({"Game": game, "Seed": 1}).think(state, Limits(nodes=50, searchmoves=["pass"]))
    assert state.after("pass").result.margin == pytest.approx(report.line.lead, abs=0.1)


@pytest.mark.parametrize("game", ["go:size=2", "go:size=6,suicide=true", "go:size=13,handicap=9"])
def test_it_plays_any_size_and_rules_to_the_end(game):
    player, state = Player({"Game": game, "Seed": 1}), State.start(game)
    while not state.is_over and state.plies < 500:
        state = state.play(player.think(state, Limits(nodes=4)).move)
    assert state.is_over


def test_a_low_level_strays_from_the_nets_first_choice_and_a_high_one_seldom():
    state = State.start("go").after("e5 e4 d4 f5 d3 pass f4 pass")  # e3 captures

    def moves(level):
        player = Player({"Game": "go", "Level": level, "Seed": 1})
        return {player.think(state).move for _ in range(12)}

    assert len(moves(1)) > 6 > 3 >= len(moves(7))


def test_other_searches_still_play_go_by_default():
    for search in "alphabeta", "random":
        lines = talk("go depth 1", "--game", "go:size=5", "--option", f"Search={search}")
        assert starting(lines, "bestmove")


def test_without_onnx_runtime_it_plays_by_playouts_after_one_notice(tmp_path):
    (tmp_path / "onnxruntime.py").write_text("raise ImportError('no wheel')")
    lines = talk("go nodes 50 / go nodes 50", "--game", "go", env={"PYTHONPATH": str(tmp_path)})
    assert len(starting(lines, "bestmove")) == 2
    assert sum("ONNX Runtime is not installed" in line for line in lines) == 1
