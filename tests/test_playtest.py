"""Playtests of games whose answers are known."""

import json
import statistics

import pytest

import anyply
from anyply import DRAW, Game, InputError
from support import ANYPLY, PATIENCE, ROOT, posix_only
from support import anyply as command


def proven(result):
    return {it.move: it.score for it in result.first_moves if it.proven}


def test_tictactoe_is_a_draw_whatever_the_first_move(tmp_path):
    export = tmp_path / "games.jsonl"
    result = anyply.playtest("tictactoe", games=60, export=export, concurrency=1)
    assert (result.games, result.draws, result.solved) == (60, 1, {"winner": None})
    assert result.first_score_low < result.first_score == 0.5 < result.first_score_high
    assert (result.mean_plies, result.mean_moves, result.most_moves) == (9, 5, 9)
    assert list(proven(result).values()) == [0.5] * 9
    assert result.thought[-1].opponent_nodes == 0 and result.thought[-1].score > 0.75
    assert len({tuple(record.moves) for record in anyply.read_records(export)}) == 60


@pytest.mark.parametrize("stones", [12, 13, 15])
def test_bachet_is_won_by_leaving_a_multiple_of_four(stones):
    result = anyply.playtest(f"bachet:stones={stones},take=3", games=10, concurrency=1)
    assert proven(result) == {str(take): float(take == stones % 4) for take in (1, 2, 3)}
    winner = 0 if stones % 4 else 1
    assert (result.solved.winner, result.first_score, result.draws) == (winner, 1 - winner, 0)
    assert f"player {winner + 1} has the advantage" in str(result)


def test_it_ends_when_there_is_no_new_game():
    result = anyply.playtest("bachet:stones=4,take=3", minutes=60, concurrency=1)
    assert result.games == 3 and result.repeats >= 200 and not result.thought_wins
    assert result.first_score_high > 0.5  # three games prove little, however often they come


def test_small_hex_is_won_on_the_short_diagonal_on_any_workers(tmp_path):
    pytest.importorskip("matplotlib")
    game = f"{ROOT / 'examples' / 'hex.py'}:size=4"
    flags = "--games", 30, "--nodes", 300, "--concurrency", 2, "--plot", tmp_path / "hex.svg"
    done = command("playtest", "--game", game, "--json", *flags)
    export = tmp_path / "games.jsonl"
    result = anyply.playtest(game, games=30, nodes=300, concurrency=1, export=export)
    played = "games", "repeats", "first_score", "mean_plies", "mean_moves", "thought"
    assert [json.loads(done.stdout)[key] for key in played] == [result[key] for key in played]
    assert {it.move for it in result.first_moves[:4]} == {"a4", "b3", "c2", "d1"}
    assert result.first_score > 0.5 and result.draws == 0
    assert "<svg" in (tmp_path / "hex.svg").read_text()
    lengths = [len(record.moves) for record in anyply.read_records(export)]
    assert (result.least_plies, result.most_plies) == (min(lengths), max(lengths))
    assert result.mean_plies == pytest.approx(statistics.mean(lengths), abs=0.5)


class Endless(Game):
    plies: int = 1 << 40

    def start(self):
        return 0, 0

    def moves(self, pos, out):
        out[0] = 0
        return 1 if pos[0] < self.plies else 0

    def play(self, pos, move):
        return pos[0] + 1, 1 - pos[1]

    def outcome(self, pos):
        return DRAW


def test_a_game_that_never_ends_is_cut_off_and_not_solved():
    result = anyply.playtest(Endless, minutes=0.001, concurrency=1)
    assert (result.solved, result.games, result.most_plies) == (None, 1, 1000)
    assert result.unfinished >= 1 and "perfect play   not known" in str(result)


@pytest.mark.parametrize(
    ("game", "arguments", "message"),
    [
        (Endless(plies=0), {}, "over before its first move"),
        ("tictactoe", {"games": 5, "minutes": 1}, "not both"),
        ("tictactoe", {"nodes": 1}, "from 64 to 8"),
        ("tictactoe", {"plot": "chart.doc"}, ".png"),
    ],
)
def test_what_cannot_be_playtested_is_refused(game, arguments, message):
    with pytest.raises(InputError, match=message):
        anyply.playtest(game, **arguments)


def test_one_horizons_bias_is_not_taken_for_the_games():
    """At exactly 700 nodes the first player scores about 13%, and at twice that about 46%."""
    result = anyply.playtest(ROOT / "examples" / "morris.py", games=100, nodes=700, concurrency=1)
    assert result.first_score > 0.2 and result.first_score_high > 0.35


def test_ctrl_c_keeps_the_findings_and_the_games_so_far(tmp_path):
    def interrupt(progress):
        if progress.task == "playing" and progress.done == 3:
            raise KeyboardInterrupt

    export = tmp_path / "games.jsonl"
    with pytest.raises(KeyboardInterrupt):
        anyply.playtest("tictactoe", games=50, export=export, concurrency=1, progress=interrupt)
    assert len(list(anyply.read_records(export))) == 3


@posix_only
def test_ctrl_c_in_a_terminal_prints_the_findings_so_far(tmp_path):
    import pexpect

    export = tmp_path / "games.jsonl"
    words = "playtest", "--game=tictactoe", "--games=100000", "--concurrency=1", "--json"
    terminal = pexpect.spawn(
        ANYPLY[0], [*ANYPLY[1:], *words, f"--export={export}"], timeout=PATIENCE, encoding="utf-8"
    )
    with terminal:
        terminal.expect("distinct game")
        terminal.sendintr()
        said = terminal.read()
        assert terminal.wait() == 130 and "Traceback" not in said
    found = json.loads(said[said.index('{"game"') :])
    assert 0 < found["games"] == len(list(anyply.read_records(export)))
    assert found["solved"] == {"winner": None}
