import os
import random
import re
from pathlib import Path

import pexpect
import pytest

from anyply import Player, State, load_game
from anyply.evaluators.policies.matchbox import box_name, load_matchboxes
from anyply.games.records.formats import read_records
from anyply.games.registry import built_in_games
from anyply.tools.cli.play.picture import picture
from anyply.tools.playing.display import path_of
from anyply.tools.training.matchbox.opponents import evaluator_spec
from support import ANYPLY, OVER, PASS, PATIENCE, ROOT, anyply

UNCOMPILED = {"ANYPLY_UNCOMPILED": "1"}


def terminal(*arguments, cwd=None, **env):
    if not hasattr(pexpect, "spawn"):
        pytest.skip("there are no pseudo-terminals here")
    env = {k: v for k, v in os.environ.items() if k != "NO_COLOR"} | {"PYTHONUTF8": "1"} | env
    child = pexpect.spawn(
        ANYPLY[0],
        [*ANYPLY[1:], "play", "--option", "Seed=1", *arguments],
        env=env | {"TERM": "xterm-256color"},
        encoding="utf-8",
        timeout=PATIENCE,
        cwd=cwd,
    )
    child.delaybeforesend = None
    return child


def play(script, *arguments, **keywords):
    stdin = script.replace(" / ", "\n") if isinstance(script, str) else script
    done = anyply("play", "--option", "Seed=1", *arguments, stdin=stdin, **keywords)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def both(moves, *arguments, **keywords):
    return play("\n".join(moves.split()), "--side", "both", *arguments, **keywords)


def test_perfect_bachet_beats_the_engine_which_wins_the_rematch():
    child = terminal("--game", "bachet", "--level", "10")
    for winner in "player 1 wins", "player 1 wins":
        while child.expect([r"stones: (\d+)(?s:.*?)player \d> ", "Game over: " + winner]) == 0:
            stones = int(re.findall(r"stones: (\d+)", child.after)[-1])
            child.sendline(str(stones % 3 or 1))
        child.expect(r"won (\d), drawn 0, lost (\d)")
        tally = child.match.groups()
        child.sendline("rematch")
    assert tally == ("1", "1")
    child.sendline("quit")
    child.expect(pexpect.EOF)
    assert child.wait() == 0


def test_a_whole_game_of_othello_in_colour(tmp_path):
    child, typed = terminal("--side", "white", "--level", "2", cwd=tmp_path), []
    while child.expect([r"Legal moves: (\w+)(?s:.*?)white> ", r"Game over: (.*?)\.\x1b"]) == 0:
        assert "\x1b[" in child.before and "●" in child.before
        typed.append(child.match[1])
        child.sendline(typed[-1].upper())
    said = child.match[1]
    child.sendline("save game.jsonl")
    child.expect(r"Saved as game.jsonl(?s:.*)> ")  # a Ctrl-D before the prompt can be lost
    child.sendeof()
    child.expect(pexpect.EOF)
    assert child.wait() == 0
    (record,) = read_records(tmp_path / "game.jsonl")
    assert record.state.describe_result() == said
    assert [move for move in record.moves[1::2] if move != "pass"] == typed


def test_no_color_is_obeyed_and_ctrl_c_is_quiet():
    child = terminal("--side", "both", NO_COLOR="1")
    child.expect("black> ")
    assert " 4  .  .  *  O  X " in child.before and "\x1b[1" not in child.before
    child.sendintr()
    child.expect(pexpect.EOF)
    assert child.wait() == 130 and "Traceback" not in child.before


def test_plain_text_shows_the_legal_moves_and_the_last_one():
    assert both("f5").endswith(
        " 4  .  .  .  O  X  *  .  . \n"
        " 5  .  .  .  X  X (X) .  . \n"
        " 6  .  .  .  *  .  *  .  . \n"
        " 7  .  .  .  .  .  .  .  . \n"
        " 8  .  .  .  .  .  .  .  . \n"
        "\nLegal moves: f4 d6 f6\nwhite> \n"
    )


def test_mistakes_are_explained():
    out = both("a1 [red]x hnit undo")
    assert "Move a1 is illegal; legal moves: d3 c4 f5 e6" in out
    assert "Move [red]x is malformed" in out
    assert "Did you mean hint?" in out
    assert "There is no move of yours to take back" in out


def test_a_forced_pass_is_played_and_undo_steps_over_it():
    out = both(f"{PASS} undo")
    assert "Black has no move, and passes." in out
    assert "f8" in out.splitlines()[-2] and out.endswith("white> \n")


def test_after_the_end_only_commands_count():
    out = both(f"{OVER} a1 hint undo")
    assert "Game over: black wins by 64" in out
    assert out.count("The game is over") == 2 and out.endswith("black> \n")


def test_hint_undo_and_resign_against_the_engine():
    out = play("hint / 1 / undo / resign / undo / level 11 / level 9", "--game", "bachet")
    assert "Hint: 2 (wins in 4)" in out and "last stone wins" in out
    assert out.count("stones: 11") == 4
    assert "player 2 wins (resignation)" in out
    assert "Level must be from 1 to 10" in out and "The level is 9." in out


def test_save_loses_no_file(tmp_path):
    (tmp_path / "old.ggf").write_text("precious")
    script = "f5 / save old / save / save new / d6 / save new / save no/such.ggf / save x.pdn"
    out = play(script, "--side", "both", cwd=tmp_path)
    assert (tmp_path / "old.ggf").read_text() == "precious" and "exists already" in out
    assert [record.moves for record in read_records(tmp_path / "new.ggf")] == [["f5", "d6"]]
    assert sorted(os.listdir(tmp_path)) == ["new.ggf", "old.ggf", "othello-1.ggf"]
    assert out.count("Cannot write") == 2


def test_the_hard_matchbox_is_perfect_and_the_easy_one_is_not():
    game = load_game("bachet")

    def right_first_moves(name):
        player = Player({"Game": "bachet", "Evaluator": evaluator_spec(name, game), "Seed": 1})
        return sum(player.think(State.start(game)).move == 2 for _ in range(50))

    assert 0 < right_first_moves("matchbox-easy") < right_first_moves("matchbox-hard") == 50
    out = play("1 / 1 / 1", "--game", "bachet", "--evaluator", "matchbox-hard", "--side", "second")
    assert "against level 10" in out and "player 1 wins" in out


@pytest.mark.parametrize("side", [0, 1])
def test_the_hard_matchbox_loses_no_game_of_tic_tac_toe_whatever_is_played(side):
    game = load_game("tictactoe")
    boxes = load_matchboxes(Path(evaluator_spec("matchbox-hard", game)), game).boxes
    states, winners = [State.start(game)], set()
    while states:
        state = states.pop()
        if state.result:
            winners.add(state.result.winner)
            continue
        moves = state.legal_moves
        if state.side == side:
            tokens = [boxes[box_name(state)][state.move_text(move)] for move in moves]
            moves = [move for move, n in zip(moves, tokens, strict=True) if n == max(tokens)]
        states += map(state.play, moves)
    assert winners == {side, None}


def test_two_engines_play_to_the_end():
    assert "a draw" in play("", "--game", "tictactoe", "--side", "none", "--level", "10")


def test_a_plug_in():
    out = both("a1 b1 a2 b2 a3 b3 a4", "--game", ROOT / "examples" / "connect_four.py")
    assert "Game over: red wins" in out


def test_connect_four_takes_a_column():
    out = both("a a a a a a a b c b c b c b", "--game", ROOT / "examples" / "connect_four.py")
    assert "Column a is full" in out and "Game over: red wins (four in a row)" in out


def test_chess_is_told_in_san_with_a_word_of_check():
    out = both("e4 f5 Qh5", "--game", "chess", env=UNCOMPILED)
    assert "Check.\nLegal moves: g6\n" in out and " Nf3 " in out
    fen = "6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1"
    out = play("", "chess", "--side", "none", "--level", "6", "--fen", fen, env=UNCOMPILED)
    assert "White plays Ra8#." in out


def test_a_ko_is_named_and_dead_stones_are_corrected(tmp_path):
    go = "--game", "go:size=5", "--option", "Search=random"
    assert "Ko at c2." in both("b3 c3 a2 d2 b1 c1 c2 b2", *go)
    script = "dead a1 / pass / pass / dead b2 / dead a5 / save a.sgf"
    out = play(
        script, *go, "--side", "both", "--fen", "O-XO-/--XO-/--XO-/--XO-/--XO- X", cwd=tmp_path
    )
    assert "only when a game is counted" in out and "There is no stone on b2" in out
    first, second = re.findall(r"Game over: (\w+ wins by [\d.]+)", out)
    assert (first, second) == ("white wins by 2.5", "white wins by 13.5") and "Dead: a5." in out
    assert "RE[W+13.5]" in (tmp_path / "a.sgf").read_text()


def test_kalah_shows_counts_and_gives_extra_turns():
    game = ROOT / "examples" / "kalah.py"
    out = play("2 / 0 / undo", "--game", game, "--level", "1", env=UNCOMPILED)
    assert out.count("South moves again.") == 2 and "North plays" in out
    assert re.search(r"\n\[ 0\] +\[ 1\] +13 +6\n +\*4\* +\*4\* +\(0\)( +\*5\*){3} +0 +1 +2 ", out)


def test_hex_is_drawn_on_a_slant_between_its_sides_edges():
    game = load_game(f"{ROOT / 'examples' / 'hex.py'}:size=3")
    assert picture(State.start(game).after("c1 b2"), False, shows_moves=False).plain.split(
        "\n"
    ) == [
        "      a   b   c",
        "    xxxxxxxxxxxx",
        " 1 o  .   .   X o",
        "   2 o  .  (O)  . o",
        "     3 o  .   .   . o",
        "        xxxxxxxxxxxx",
    ]


@pytest.mark.parametrize(
    "game, move, reply",
    [
        ("draughts:variant=english", "11-15", "22-18"),
        ("draughts:variant=russian", "c3-d4", "f6-e5"),
        ("draughts:variant=brazilian", "c3-d4", "f6-e5"),
        ("othello:size=6", "c2", "b2"),
        ("othello:size=4", "b1", "a1"),
        ("chess:variant=960", "e4", "e5"),
    ],
)
def test_a_variant_is_played_in_its_own_notation_and_saved(game, move, reply, tmp_path):
    script = f"{move} / moves / save"
    out = play(script, "--game", game, "--side", "both", cwd=tmp_path, env=UNCOMPILED)
    assert reply in out.rpartition("Legal moves:")[2].split()
    (record,) = read_records(next(tmp_path.iterdir()))
    assert (record.game.spec, len(record.moves)) == (load_game(game).spec, 1)


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ("--side red", "--side must be one of"),
        ("--level 0", "Level must be from 1 to 10"),
        ("--fen x", "position"),
        ("--evaluator matchbox-hard", "too many positions"),
        ("--movetime -1", "whole number"),
    ],
)
def test_wrong_usage(arguments, cause):
    done = anyply("play", *arguments.split())
    assert done.returncode == 2 and cause in done.stderr


def test_any_input_is_survived(tmp_path):
    rng = random.Random(1)
    words = (
        b"a1 b2 c3 b1 a3 hint undo level 3 new resign moves ? \xff\xfe \0 \x1b[2J [/b] .".split()
    )
    lines = (b" ".join(rng.choices(words, k=rng.randrange(3))) for _ in range(400))
    out = play(b"\r\n".join(lines), "--game", "tictactoe", cwd=tmp_path, env={"LC_ALL": "C"})
    assert "Game over" in out and "\x1b" not in out


@pytest.mark.parametrize("name", built_in_games())
def test_every_game_is_drawn_alike_with_and_without_colour(name):
    state = State.start(load_game(name))
    after = state.play(state.legal_moves[0])
    plain, coloured = picture(after, False), picture(after, True)
    assert coloured.spans and plain.plain != picture(state, False).plain
    assert [len(line) for line in plain.split()] == [line.cell_len for line in coloured.split()]


def test_a_path_is_inferred_from_the_pieces_if_the_game_gives_none(monkeypatch):
    state = State.start(load_game("draughts"))
    monkeypatch.setattr(type(state.game), "move_paths", lambda *_: [()])
    assert path_of(state, state.parse_move("32-28")) == ("32", "28")


@pytest.mark.parametrize("given, komi", [("", "0.5"), (",komi=3", "3.0")])
def test_a_handicap_has_its_own_komi_and_stays_with_its_player(given, komi):
    game = f"go:size=7,handicap=2{given}"
    text = play("resign / rematch", "--game", game, "--side", "white", env=UNCOMPILED)
    assert text.count(f"komi {komi}, handicap 2: you play white") == 2
