"""What controllers and people send that the usual dialogue does not foresee."""

import chess
import chess.engine
import pytest

from anyply import InputError, State, load_game
from support import ANYPLY, OVER, PASS, PATIENCE, starting, talk

START = f"fen: {chess.STARTING_FEN}"


def test_python_chess_gets_the_score_of_a_finished_game():
    mated, stalemated = chess.Board(), chess.Board("7k/5Q2/6K1/8/8/8/8/8 b - - 0 1")
    for move in ["f2f3", "e7e5", "g2g4", "d8h4"]:
        mated.push_uci(move)
    with chess.engine.SimpleEngine.popen_uci(ANYPLY, timeout=PATIENCE) as engine:
        scores = [
            engine.analyse(board, chess.engine.Limit(depth=5))["score"].relative
            for board in (mated, stalemated)
        ]
    assert scores == [chess.engine.Mate(0), chess.engine.Cp(0)]


@pytest.mark.parametrize(
    ("game", "position", "score"),
    [
        ("othello", f"fen XXX{'-' * 61} X", "cp 6400"),
        ("othello", f"fen X{'-' * 62}O X", "cp 0"),
        ("tictactoe", "startpos moves a1 a2 b1 b2 c1", "mate 0"),
        ("draughts", "fen B:W31:B", "mate 0"),
    ],
)
def test_a_finished_game_has_a_score_for_the_side_to_move(game, position, score):
    lines = talk(f"position {position} / go depth 5", game)
    assert (lines[0], lines[-1]) == (f"info depth 0 score {score}", "bestmove (none)")


@pytest.mark.parametrize(
    "before",
    [
        "isready",
        "setoption name Hash value 2",
        "ucinewgame",
        "position startpos moves f5",
        "go depth 3",
        "setoption name Game value marbles",
    ],
)
def test_uci_means_chess_whatever_came_before(before):
    lines = talk(f"{before} / uci / d")
    assert starting(lines, "option name SyzygyPath") and lines[-1] == START


def test_a_stray_uci_does_not_change_the_game_that_ugi_began():
    assert talk("ugi / move f5 / uci / uci / moves")[-1] == "moves: f4 d6 f6"


def test_options_that_come_before_uci_hold_after_it():
    lines = talk("setoption name hash value 2 / uci")
    assert starting(lines, "option name Hash type spin default 2 ")
    assert talk("setoption name Game value bachet / uci / moves")[-1] == "moves: 1 2"
    assert talk("isready / uci / moves", "--game=bachet")[-1] == "moves: 1 2"


@pytest.mark.parametrize(
    ("script", "clean"),
    [
        ("joho isready", "isready"),
        ("go depth 2 foo", "go depth 2"),
        ("go foo bar depth 2", "go depth 2"),
        ("go searchmoves f5 foo depth 2", "go searchmoves f5 depth 2"),
        ("go depth 2 searchmoves 0000 f5", "go depth 2 searchmoves f5"),
        ("foo bar position startpos moves f5 / moves", "move f5 / moves"),
        ("position foo startpos bar moves f5 / moves", "move f5 / moves"),
        (
            "setoption foo name Game value bachet / moves",
            "setoption name Game value bachet / moves",
        ),
    ],
)
def test_unknown_words_get_a_warning_and_are_ignored(script, clean):
    def timeless(lines):
        return [line.partition(" nps ")[0] for line in lines]

    warning, *lines = talk(script)
    assert warning.startswith("info string warning: ignoring")
    assert timeless(lines) == timeless(talk(clean))


@pytest.mark.parametrize("line", ["position startpos f5", "position startpos moves f5 foo"])
def test_a_word_that_may_be_a_move_is_never_ignored(line):
    assert talk(f"{line} / go depth 1")[-1] == "bestmove (none)"


def test_the_null_move_skips_a_turn_or_passes():
    board = chess.Board()
    for move in "e2e4", "0000", "d2d4":
        board.push_uci(move)
    lines = talk("uci / position startpos moves e2e4 0000 d2d4 / d")
    assert chess.Board(lines[-1].removeprefix("fen: ")) == board
    blocked = f"position startpos moves {PASS}"
    assert talk(f"{blocked} 0000 / d") == talk(f"{blocked} pass / d")
    assert talk(f"{blocked} / go depth 1 searchmoves 0000")[-1] == "bestmove pass"


def test_a_new_game_follows_a_refused_position():
    lines = talk("position startpos moves a1 / ucinewgame / go depth 1")
    assert lines[-1].split()[1] in ("d3", "c4", "f5", "e6")


@pytest.mark.parametrize("moves", ["f5 d6 c3", OVER, f"{PASS} e3", f"{PASS} pass e3"])
def test_a_transcript_reads_as_its_moves(moves):
    start = State.start(load_game("othello"))
    fen, transcript = start.after(moves).fen, moves.replace(" ", "")
    assert start.after(transcript).fen == start.after([transcript.upper()]).fen == fen
    lines = talk(f"position startpos moves {transcript} / d / ucinewgame / move {transcript} / d")
    assert starting(lines, "fen: ") == [f"fen: {fen}"] * 2


def test_an_error_in_a_transcript_names_its_move():
    with pytest.raises(InputError, match=r"move 4 \(a1\) is illegal"):
        State.start(load_game("othello")).after("f5 d6c3a1")
    assert "move 4 (a1) is illegal" in talk("position startpos moves f5d6 c3a1")[0]


@pytest.mark.parametrize(
    ("line", "game"),
    [
        (f"position fen {chess.STARTING_FEN}", "chess"),
        ("position fen 8/8/8/9 w", "chess"),
        ("position startpos moves e2e4", "chess"),
        ("move e2e4", "chess"),
        ("position fen W:W31-50:B1-20", "draughts"),
    ],
)
def test_an_error_names_the_game_in_use_and_the_one_that_was_meant(line, game):
    (error,) = talk(line)
    assert "the game is othello" in error and error.endswith(f"--game {game}")


def test_exit_and_board_are_quit_and_d():
    assert talk("board / exit / moves") == talk("d")


@pytest.mark.parametrize(
    ("protocol", "title"), [("hub", "Hub"), ("nboard", "NBoard"), ("gtp", "GTP"), ("uci", "UCI")]
)
def test_another_protocols_handshake_gets_one_error_that_names_ours(protocol, title):
    openings = {"uci": "uci", "hub": "hub", "nboard": "nboard 2", "gtp": "1 protocol_version"}
    del openings[protocol]
    errors = [line for line in talk(" / ".join(openings.values()), protocol) if line]
    assert len(errors) == 3 and all(f"speaking {title}" in line for line in errors)
