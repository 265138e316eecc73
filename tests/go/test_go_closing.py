"""The engine passes only when the count would be true."""

import pytest

from anyply import Limits, Player, State
from support import anyply, starting, talk

JAPANESE = "go:rules=japanese,komi=6.5"
# Played out, Black wins by 70. Counted as it stands, White wins by 0.5.
OPEN = "-----O---/--O-XO---/-XOX-XO--/--X--XO--/---OOXO--/----XOX--/--X-XOX--/---------/---------"
# Playouts mostly kill every white stone, so a count would leave no point neutral.
HALF_EMPTY = (
    "--XX-----/XXXXXO---/XOXOOXX--/XOXOOOX--/-OXO-----/-OOXX----/--O------/---------/---------"
)
GAP = "-X-XO-O/XXXXOOO/-X-XO-O/XXXXOOO/----O-O/XXXXOOO/-X-XO-O"
DAME = "-X-XO-O/XXXXOOO/-X-XO-O/XXXXOOO/-XX-OOO/XXXXOOO/-X-XO-O"


def hints(game, fen, moves="", **options):
    """The first move of every line that a few seeds report."""
    state, found = State.start(game, fen).after(moves), set()
    player = Player({"Game": game, "MultiPV": 99, "Hash": 1} | options)
    for seed in 1, 2, 3:
        player.set_option("Seed", seed)
        report = player.think(state, Limits(nodes=200))
        found |= {state.move_text(line.moves[0]) for line in report.lines}
    return found


@pytest.mark.parametrize("rules", ["japanese", "chinese", "aga", "nz"])
@pytest.mark.parametrize("options", [{"Level": 1}, {"Level": 4}, {}, {"Search": "random"}])
def test_no_player_passes_with_open_borders(rules, options):
    game = f"go:rules={rules},komi=6.5"
    assert "pass" not in hints(game, f"{OPEN} O", **options)
    assert "pass" not in hints(game, f"{OPEN} O", "pass", **options)
    assert "pass" not in hints(game, f"{OPEN} X", "pass", **options)


def test_it_does_not_pass_on_a_half_empty_board():
    assert "pass" not in hints(JAPANESE, f"{HALF_EMPTY} X", Search="random")


def test_it_closes_a_border_but_lets_an_opponent_leave_the_dame():
    game = "go:size=7,rules=japanese,komi=0.5"
    player = Player({"Game": game, "Seed": 1})

    def best(fen, moves=""):
        state = State.start(game, fen).after(moves)
        return state.move_text(player.think(state, Limits(nodes=1000)).move)

    assert best(f"{GAP} O", "pass") in ("b3", "c3", "d3")
    assert best(f"{DAME} X") == "d3"
    assert best(f"{DAME} O", "pass") == "pass"


def test_a_weak_level_captures_the_dead_stones_that_a_referee_would_count():
    board = "-X-XO-O/XXXXOOO/-X-XO-O/XXXXOOO/O--XO-O/XXXXOOO/-X-XO-O"
    assert "pass" not in hints("go:size=7,komi=6.5", f"{board} O", "pass", Search="random")


def test_a_pass_that_is_asked_for_is_searched():
    state = State.start(JAPANESE, f"{OPEN} O")
    report = Player({"Game": JAPANESE}).think(state, Limits(nodes=50, searchmoves=["pass"]))
    assert state.move_text(report.move) == "pass"


def test_it_plays_on_before_its_playouts_are_compiled():
    script = f"position fen {OPEN} X moves pass / go movetime 0"
    options = f"--game={JAPANESE}", "--option=Search=random", "--option=MultiPV=99"
    lines = starting(talk(script, *options, env={"ANYPLY_UNCOMPILED": "1"}), "info depth")
    assert len(lines) > 50 and not [line for line in lines if line.endswith("pass")]


@pytest.mark.parametrize("levels", [(1, 1), (4, 2), (3, 5)])
def test_games_end_with_no_point_in_doubt(levels):
    game = "go:size=7,rules=japanese,komi=6.5"
    players = [Player({"Game": game, "Level": level, "Seed": 1, "Hash": 1}) for level in levels]
    state = State.start(game)
    while not state.is_over:
        state = state.play(players[state.side].think(state).move)
    black, white = state.count.territory
    empty = state.fen.count("-") + len(state.count.dead)
    assert not state.count.doubt and empty - len(black) - len(white) <= 3


def test_a_count_with_open_borders_says_so():
    result = State.start(JAPANESE, f"{OPEN} O").after("pass pass").result
    assert "open borders leave" in result.reason
    closed = State.start("go:size=7,rules=japanese", f"{DAME} O").after("pass pass").result
    assert "open" not in closed.reason
    done = anyply("--game", JAPANESE, stdin=f"name\nanyply-position {OPEN} O\nfinal_score\n")
    assert "warning: open borders leave" in done.stderr
