import contextlib
import random

import pytest
from arena_support import RANDOM, play
from hypothesis import given
from hypothesis import strategies as st

import anyply
from anyply import InputError, State, load_game
from anyply.tools.arena.openings import Opening, Openings, parse_line
from support import OVER, reference_data

OTHELLO = load_game("othello")
AFTER = State.start(OTHELLO).after("f5 d6 c3").fen


def book(tmp_path, text, name="book.txt", game=OTHELLO, plies=None, seed=None):
    (path := tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return Openings(game, str(path), plies, seed, rounds=10)


@pytest.mark.parametrize(
    "line",
    [
        "f5d6c3",
        "F5 D6 C3 # the tiger",
        "1. f5 d6 2. c3",
        "f5,d6,c3",
        "startpos moves f5 d6 c3",
        "position fen " + State.start(OTHELLO).after("f5").fen + " moves d6 c3",
        AFTER,
        AFTER + "; D3:+0;",
    ],
)
@pytest.mark.parametrize(("encoding", "name"), [("utf-8-sig", "book.txt"), ("utf-16", "book")])
def test_every_way_to_write_an_opening(line, encoding, name, tmp_path):
    opening = book(tmp_path, f"\r\n{line}\r\n".encode(encoding), name)[0]
    assert opening.play(OTHELLO, random.Random()).fen == AFTER


def test_chess_takes_epd_and_move_lines(tmp_path):
    chess, board = load_game("chess"), "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq -"
    text = f'{board} bm e5; id "king pawn";\n{board}\n{board} 0 1\ne2e4\n'
    openings = book(tmp_path, text, game=chess)
    for index in range(4):
        assert openings[index].play(chess, random.Random()).fen.startswith(board)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("f5\nf5a1\n", r"line 2: .*a1"),
        ("f5\n\n" + AFTER[1:], r"line 3: .*63 cells"),
        ("# nothing\n", "no openings"),
        (OVER, "already over"),
        ("startpos\nfen X", "line 2: "),
    ],
)
def test_a_bad_book_is_refused_with_the_place(text, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        book(tmp_path, text)


def test_whole_games_are_cut_to_openings(tmp_path):
    assert book(tmp_path, OVER, plies=2)[0] == Opening(None, ("f5", "f4"))
    wthor = Openings(OTHELLO, str(reference_data("othello/wth_1980.wtb")), 6, 1, 10)
    assert len(wthor[0].moves) == 6


def test_a_book_is_shuffled_by_the_seed_and_used_up_before_it_repeats(tmp_path):
    game, cells = load_game("tictactoe"), [column + row for row in "123" for column in "abc"]
    in_order, one, two = (
        [book(tmp_path, "\n".join(cells), game=game, seed=seed)[at].moves[0] for at in range(10)]
        for seed in (None, 1, 2)
    )
    assert in_order == [*cells, "a1"] and one != two != in_order
    assert sorted(one[:9]) == sorted(cells) and one[9] == one[0]


def test_random_openings_differ_and_are_played_with_both_colours():
    _, records = play("othello", [f"name=a {RANDOM}", f"name=b {RANDOM}"], 10)
    openings = [tuple(record["moves"][:8]) for record in records]
    assert openings[::2] == openings[1::2] and len(set(openings)) == 5
    assert [record["tags"]["first"] for record in records] == ["a", "b"] * 5


def test_a_random_opening_never_ends_the_game():
    game = load_game("tictactoe")
    assert not any(Opening(random_plies=20).play(game, random.Random(n)).result for n in range(30))


@given(st.lists(st.sampled_from(["f5", "d6", "a1", "moves", "fen", "1.", AFTER, *" ;,X"])))
def test_any_line_is_an_opening_or_an_input_error(words):
    with contextlib.suppress(InputError):
        assert parse_line(OTHELLO, "".join(words)).legal_moves


def test_balanced_openings_are_more_even_by_a_deeper_search_too():
    judge = anyply.Player("othello")

    def leads(source):
        _, records = play("othello", [RANDOM] * 2, 40, openings=source, max_plies=8)
        assert all(records[at]["moves"] == records[at + 1]["moves"] for at in range(0, 40, 2))
        states = {State.start("othello").after(record["moves"]) for record in records}
        assert len(states) == 20
        return [abs(judge.think(state, anyply.Limits(depth=10)).score.value) for state in states]

    assert sum(leads("balanced")) < sum(leads("random")) / 2


def test_a_game_with_no_even_opening_still_gets_some():
    _, records = play("bachet", [RANDOM] * 2, 20, openings="balanced", opening_plies=2)
    assert len({tuple(record["moves"][:2]) for record in records}) > 1
