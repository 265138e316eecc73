import re
import subprocess

import pytest

from anyply.protocol.gtp.clock import Clock, TimeSettings
from anyply.search.limits import Limits
from anyply.search.time_management import allocate_time
from support import ANYPLY, OVER, PASS, Engine, anyply, outside_program


def replies(script, *arguments):
    done = anyply(*arguments, stdin=script.replace(" / ", "\n"))
    *found, rest = done.stdout.split("\n\n")
    assert (done.returncode, rest) == (0, "")
    return [reply.rstrip() for reply in found]


def check(dialogue, *arguments):
    """Each line is a command, then perhaps `->` and a pattern for a reply that is more than `=`."""
    rows = [line.strip().partition(" -> ") for line in dialogue.strip().splitlines()]
    found = replies("\n".join(sent for sent, _, _ in rows), *arguments)
    assert len(found) == len(rows)
    for (sent, _, expected), reply in zip(rows, found, strict=True):
        assert re.fullmatch(expected or "=", reply, re.S), f"{sent} -> {reply}"


def plays(moves):
    return "\n".join(f"play {'bw'[ply % 2]} {move}" for ply, move in enumerate(moves.split()))


def stones(colour, points):
    return "\n".join(f"play {colour} {point}" for point in points.split())


def test_ids_comments_and_the_order_of_replies():
    assert replies(
        "1 protocol_version / # nothing / 2 anyply-limits nodes 300 / 3 genmove b # now / 4 frob"
        " / 5 / na\x01me / 6 known_command undo"
        " / known_command gogui-rules_board / 7 quit / name"
    )[3:] == ["?4 unknown command", "?5 unknown command", "= anyply", "=6 true", "= false", "=7"]


def test_the_handshake_imports_no_numpy():
    command = [ANYPLY[0], "-X", "importtime", *ANYPLY[1:]]
    for hello in "name\nlist_commands\nlist_games\n", "nboard 2\nset depth 4\n":
        done = subprocess.run(command, input=hello, capture_output=True, text=True, check=True)
        assert "anyply" in done.stdout and "anyply.protocol.server" in done.stderr
        assert "numpy" not in done.stderr


def test_othello_as_quarry_speaks_it():
    check(
        f"""
        list_games -> = .*Othello.*
        set_game Othello
        boardsize 10 -> \\? unacceptable size
        boardsize 8
        clear_board
        time_settings 0 1 0
        anyply-limits depth 2
        play black pass -> \\? illegal move
        play white c5 -> \\? illegal move
        play black a1 -> \\? illegal move
        anyply-why -> = illegal move: move a1 is illegal; legal moves: d3 c4 f5 e6
        fixed_handicap 2 -> \\? fixed_handicap is for Go, not for othello
        {plays(PASS)}
        gogui-rules_legal_moves -> = pass
        reg_genmove black -> = pass
        genmove white -> = (E3|G5|H6)
        undo
        gogui-rules_side_to_move -> = black
        final_score -> \\? cannot score
        clear_board
        undo -> \\? cannot undo
        {plays("d3 c3 b3 d2 e1 d6 d7 e3 f4")}
        final_score -> = B\\+64
        genmove white -> = pass
        play black pass
        play black a1 -> \\? illegal move
        """,
        "--option=Evaluator=corners",  # which Go could not load
    )


def test_a_pass_may_be_sent_or_left_out():
    start = f"set_game Othello / {plays(PASS)}"
    implied, sent = (
        replies(f"{start} / {move} / anyply-position")[-1]
        for move in ("play w e3", "play B PASS / play W E3")
    )
    assert implied == sent and sent.endswith(" X") and sent[2:].count("O") == 8


def test_gogui_sees_othello_with_row_1_at_the_bottom():
    check(
        f"""
        known_command gogui-rules_board -> = true
        gogui-rules_game_id -> = Othello
        gogui-rules_board_size -> = 8
        gogui-rules_legal_moves -> = D3 C4 F5 E6
        play b d3
        gogui-rules_board -> = [.\\n]{{30}}XO[.\\n]{{7}}XX[.\\n]{{7}}X[.\\n]{{22}}
        clear_board
        {plays(OVER)}
        gogui-rules_legal_moves
        gogui-rules_final_result -> = Black wins by 64 .*
        """,
        "--game=othello",
    )


def test_any_game_with_a_board_plays_over_gtp():
    check(
        f"""
        {plays("a1 b1 a2 b2")}
        genmove b -> = A3
        final_score -> = B\\+
        """,
        "--game=tictactoe",
    )


def test_bad_go_input_leaves_the_board_as_it_was():
    board = "anyply-position -> = X-{8}/-{9}/-{9}/----XO---/---X-XO--/----XO---/(-{9}/?){3} O"
    check(
        f"""
        boardsize 9
        {plays("D5 F6 E6 F4 E4 G5 A9 E5 F5")}
        play w E5 -> \\? illegal move
        anyply-why -> = illegal move: .* ko;.*
        play w D5 -> \\? illegal move
        play w I5 -> \\? syntax error
        play w K1 -> \\? (illegal move|syntax error)
        play red A1 -> \\? syntax error
        play w -> \\? syntax error
        genmove -> \\? syntax error
        boardsize 1 -> \\? unacceptable size
        boardsize 20 -> \\? unacceptable size
        komi nan -> \\? syntax error
        fixed_handicap 2 -> \\? board not empty
        set_free_handicap a1 a2 -> \\? board not empty
        loadsgf missing.sgf -> \\? cannot load file
        final_status_list ill -> \\? syntax error
        time_settings 1 -> \\? syntax error
        lz-analyze b soon -> \\? syntax error
        anyply-position XX/XX O -> \\? .+
        set_game Amazons -> \\? unsupported game.*
        {board}
        {stones("b", "a2 b1")}
        play w a1 -> \\? illegal move
        anyply-why -> = .*suicide.*
        """
    )


def test_colours_in_any_order_komi_undo_and_play_after_two_passes():
    check(
        f"""
        boardsize 3
        {stones("w", "a1 b1")}
        komi -123456
        play b pass
        play w pass
        play b c3
        anyply-position -> = --X/---/OO- O
        komi 0.5
        undo
        undo
        undo
        undo
        anyply-position -> = ---/---/O-- X
        undo
        undo -> \\? cannot undo
        boardsize 2
        anyply-limits nodes 500
        genmove b -> = ([AB][12]|pass)
        """
    )


def test_fixed_handicaps_are_gnu_gos():
    script = " / ".join(
        f"boardsize {size} / clear_board / fixed_handicap {count}"
        for size in (5, 7, 8, 9, 12, 13, 19)
        for count in range(1, 11)
    )
    command = [outside_program("gnugo"), "--mode", "gtp"]
    text = script.replace(" / ", "\n") + "\n"
    theirs = subprocess.run(command, input=text, capture_output=True, text=True, check=True)

    def points(found):
        return [reply[0] == "=" and sorted(reply.split()) for reply in found[2::3]]

    assert points(replies(script)) == points(theirs.stdout.split("\n\n"))


def test_free_handicap():
    check(
        """
        boardsize 5
        set_free_handicap a1 -> \\? bad vertex list
        set_free_handicap a1 a1 b1 -> \\? bad vertex list
        set_free_handicap a1 pass -> \\? bad vertex list
        place_free_handicap 25 -> \\? invalid number of stones
        set_free_handicap A1 e5
        undo -> \\? cannot undo
        anyply-position -> = ----X/-----/-----/-----/X---- O
        clear_board
        place_free_handicap 12 -> =( [A-E][1-5]){12}
        """
    )


def test_loadsgf_sets_size_komi_and_history(tmp_path):
    path = tmp_path / "a game.sgf"
    path.write_text("(;GM[1]SZ[3]KM[2.5]AB[aa];W[bb];B[cc](;W[ca])(;W[ac]))")
    check(
        f"""
        loadsgf {path}
        anyply-position -> = X-O/-O-/--X X
        anyply-options -> = Game go:size=3,komi=2.5,.*
        undo
        anyply-position -> = X--/-O-/--X O
        loadsgf {path} 1
        anyply-position -> = X--/---/--- O
        loadsgf {tmp_path} -> \\? cannot load file
        """
    )


# Black has the left six columns, where a white stone is dead; White has the other three.
SETTLED = "/".join(["--X--XO--"] * 4 + ["O-X--XO--", "XXXXXXOOO"] + ["-----XO--"] * 3)


def test_a_settled_game_is_scored_without_its_dead_stones():
    check(
        f"""
        anyply-position {SETTLED} X
        komi 6.5
        final_status_list dead -> = A5
        final_status_list seki
        final_status_list alive -> =( [A-J][1-9]){{30}}
        final_score -> = B\\+20.5
        komi 27
        final_score -> = 0
        """
    )


def test_white_gets_a_point_for_each_handicap_stone_until_the_board_is_cleared():
    walls = "\n".join(f"play w f{row}\nplay b e{row}" for row in range(1, 10))
    check(
        f"""
        komi 6.5
        set_free_handicap C3 C7 B5 D5
        {walls}
        {stones("w", "h3 h7")}
        final_score -> = W\\+1.5
        kgs-rules aga
        final_score -> = W\\+0.5
        kgs-rules japanese
        final_score -> = B\\+0.5
        kgs-rules chess -> \\? syntax error
        kgs-rules chinese
        clear_board
        {walls}
        final_score -> = B\\+2.5
        """
    )


def test_a_controller_may_repeat_a_board_but_the_engine_does_not():
    check(
        f"""
        {plays("A2 B2 B1 C2 H8 D1 C1 A1")}
        gogui-rules_legal_moves -> = (?!.*B1).*
        play b B1
        undo
        gogui-rules_legal_moves -> = (?!.*B1).*
        """
    )


def test_cleanup_takes_the_dead_stones_off_before_it_passes():
    check(
        f"""
        kgs-rules japanese
        anyply-position {SETTLED} X
        anyply-limits nodes 500
        play w pass
        reg_genmove b -> = pass
        kgs-genmove_cleanup b -> = (A6|B5)
        play w pass
        kgs-genmove_cleanup b -> = (A6|B5)
        play w pass
        final_status_list dead
        kgs-genmove_cleanup b -> = pass
        """
    )


def test_printsgf_replaces_only_its_own_kind_and_never_what_was_loaded(tmp_path):
    game, notes = tmp_path / "a game.sgf", tmp_path / "notes"
    notes.write_text("mine")
    check(
        f"""
        fixed_handicap 2 -> = .+
        printsgf {game}
        play w e5
        printsgf -> = \\(;.*HA\\[2\\].*;W\\[ee\\]\\)
        printsgf {game}
        printsgf {notes} -> \\? .*holds no.*
        clear_board
        loadsgf {game}
        undo
        printsgf {game} -> \\? .*also an input
        """
    )
    assert notes.read_text() == "mine" and ";W[ee]" in game.read_text()


def test_resigning_is_an_option():
    check(
        f"""
        anyply-position {"/".join(["-X-XX-XO-"] * 4 + ["XXXXXXXOO"] + ["-----XO--"] * 4)} O
        anyply-limits nodes 600
        genmove w -> = resign
        anyply-set_option Resign 0
        reg_genmove w -> = ([A-J][1-9]|pass)
        anyply-set_option resign 5
        play b pass
        genmove w -> = pass
        clear_board
        fixed_handicap 9 -> = .+
        genmove w -> = ([A-J][1-9]|pass)
        """
    )


def test_every_option_can_be_sent_back():
    listing = replies("anyply-options")[0]
    settings = [f"anyply-set_option {row}" for row in listing[2:].splitlines()]
    found = replies(" / ".join(["play b a1", *settings, "undo", "anyply-options"]))
    assert found == ["="] * (len(settings) + 2) + [listing]


MOVE_INFO = (
    r"info move (\w+) visits \d+ winrate \d{1,5} prior \d+ lcb \d{1,5} order \d+"
    r" pv \1(?: [A-Z]\d| pass)*"
)


def test_lz_analyze_streams_until_the_next_command():
    with Engine() as engine:
        engine.ask("play b e5 / 9 lz-analyze w 5 allow w C3,G7,E3 1", "=9")
        lines = [engine.until("info")[-1] for _ in range(3)]
        assert engine.ask("10 name", "=10")[-2:] == ["", "=10 anyply"]
        for line in lines:
            assert re.fullmatch(f"(?:{MOVE_INFO} ?)+", line)
        assert set(re.findall(MOVE_INFO, lines[-1])) == {"C3", "G7", "E3"}

        *_, info, played = engine.ask("anyply-limits nodes 300 / lz-genmove_analyze w 5", "play")
        assert re.findall(MOVE_INFO, info)[0] == played.split()[1]
        assert engine.ask(f"play b {played.split()[1]}", "?")[-1] == "? illegal move"


def test_allow_and_avoid_take_ranges_and_refuse_what_is_no_vertex():
    analyse = "lz-genmove_analyze b 9999"
    found = replies(
        "anyply-limits nodes 1000 / anyply-set_option Resign 0"
        f" / {analyse} allow b D4:C3,e5 1 avoid b d3:d3 1 avoid w c3 1"
        " / lz-analyze 50 allow w Z99 1 / lz-analyze 50 avoid b a1:k9 1"
        " / kata-analyze allow b c3: 1"
        " / play b a9 / lz-analyze w allow w a9 1 / lz-analyze w avoid w a1:j9,pass 1"
    )
    assert set(re.findall(MOVE_INFO, found[2])) <= {"C3", "C4", "D4", "E5"}
    assert len(re.findall(MOVE_INFO, found[2])) >= 3
    assert (
        found[3:] == ["? syntax error"] * 3 + ["="] + ["? allow and avoid leave no legal move"] * 2
    )


def test_a_set_up_that_sabaki_sends_as_a_handicap_gives_white_no_points():
    black, white = (" ".join(f"{column}{row}" for row in range(1, 10)) for column in "EF")
    check(
        f"""
        komi 0.5
        set_free_handicap {black}
        {stones("W", white)}
        final_score -> = B\\+8.5
        komi 1.5
        final_score -> = B\\+7.5
        printsgf -> (?!.*HA).*
        clear_board
        set_free_handicap {black}
        play W F1
        play W F2
        undo
        printsgf -> .*HA\\[9\\].*
        play B pass
        {stones("W", white.removeprefix("F1"))}
        final_score -> = W\\+1.5
        """
    )


def test_a_blank_line_or_stop_ends_an_analysis():
    """A blank line that comes with the command is only a way to end its line."""
    with Engine() as engine:
        engine.ask("1 kata-analyze 5 / ", "=1")
        assert all(engine.until("info") for _ in range(3))
        engine.send("")
        while engine.until("")[-1]:  # up to the blank line that ends the reply
            pass
        engine.ask("2 lz-analyze 5", "info")
        assert engine.ask("3 stop", "=3")[-2:] == ["", "=3 "]


def kata_fields(text):
    words = text.partition(" pv ")[0].split()
    return dict(zip(words[::2], words[1::2], strict=True))


@pytest.mark.parametrize(("colour", "sign"), [("b", 1), ("w", -1)])
def test_kata_analyze_gives_the_score_and_ownership_for_the_side_to_move(colour, sign):
    """As KataGo's GTP_Extensions.md has it: rows from the top, and `rootInfo` before them."""
    board = "/".join(["---------", "-X--X--X-", "-X--X--X-", "-X--X--X-", "X" * 9, "O" * 9])
    board += "/-O--O--O-/-O--O--O-/--------- X"
    with Engine() as engine:
        engine.ask(f"komi 0.5 / anyply-position {board} / 7 kata-analyze {colour} 5", "=7")
        engine.ask(f"8 kata-analyze {colour} 5 ownership true rootInfo true maxmoves 3", "=8")
        lines = [engine.until("info")[-1] for _ in range(4)]
        *_, last, played = engine.ask("anyply-limits nodes 99 / kata-genmove_analyze b 5", "play")
        assert engine.ask("kata-analyze ownership maybe", "?")[-1] == "? syntax error"
    moves, root, ownership = re.split(" rootInfo | ownership ", lines[-1])
    first, *others = map(kata_fields, moves.split("info ")[1:])
    assert len(others) == 2 and first["order"] == "0" and first["scoreMean"] == first["scoreLead"]
    assert {"move", "visits", "prior", "lcb", "utility", "scoreStdev"} < first.keys()
    for fields in first, kata_fields(root):
        assert abs(float(fields["scoreLead"]) - sign * (45 - 36 - 0.5)) < 4
        assert 0.3 < sign * (float(fields["winrate"]) - 0.5) <= 0.5
    owners = [round(sign * float(word)) for word in ownership.split()]
    assert owners == [1] * 45 + [-1] * 36
    assert last.split()[2] == played.split()[1] and "ownership" not in last


def allowance(clock):
    limits = clock.applied_to(Limits())
    return limits.clock, limits.moves_to_go


def test_canadian_byo_yomi_is_counted_without_time_left():
    clock = Clock(TimeSettings(10, 30, 3))
    seen = [allowance(clock)]
    for seconds in 8, 6, 5, 20, 1:
        clock.spend(seconds)
        seen.append(allowance(clock))
    assert seen == [(20, None), (12, None), (26, 2), (21, 1), (30, 3), (29, 2)]


def test_time_left_wins_and_japanese_periods_are_not_stones():
    clock = Clock(TimeSettings(600, 30, 1, is_japanese=True))
    clock.set(30, 5)
    assert allowance(clock) == (30, 1)
    clock.set(0, 0)
    assert allowance(clock) == (30, 1)
    assert allowance(Clock()) == (None, None)


def test_a_clock_is_kept_against_an_opponent_that_never_passes():
    """With no `time_left`, the engine's own count must slow its spending in time."""
    clock = Clock(TimeSettings(10))
    for _ in range(2000):
        clock.spend(allocate_time(clock.applied_to(Limits()), 17, overhead=0.03).hard)
    assert allowance(clock)[0] >= 0.029


@pytest.mark.parametrize("game", ["othello", "go:size=5"])
def test_the_uncompiled_search_moves_under_a_clock(game):
    script = "time_settings 0 1 1\ngenmove b\n"
    done = anyply("--game", game, stdin=script, env={"ANYPLY_UNCOMPILED": "1"})
    assert re.fullmatch(r"= \n\n= [A-F][1-6]\n\n", done.stdout)
