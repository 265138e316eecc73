"""Books from records, and how the engine plays from a book."""

import itertools
import json
import random
from collections import Counter

import pytest

from anyply import InputError, Limits, Player, State
from anyply.tools.book import make_book
from support import Engine, anyply, starting, talk

WON, DRAWN, LOST = "1-0", "1/2-1/2", "0-1"
# 1. e4 and 1. d4 score about the same, and 1. f3 far less.
CLUB = {
    "1. e4 e5": [WON] * 11 + [LOST] * 9,
    "1. d4 d5": [WON] * 8 + [DRAWN] * 5 + [LOST] * 7,
    "1. f3 e5": [WON] * 2 + [LOST] * 18,
}


def chess_book(folder, results, **arguments):
    games = [
        f'[Event "club"]\n[Result "{result}"]\n\n{moves} {result}\n\n'
        for moves, found in results.items()
        for result in found
    ]
    (folder / "games.pgn").write_text("".join(games))
    return make_book("chess", folder / "club.book", records=folder / "games.pgn", **arguments).out


def book_of(game, folder, *lines):
    """From games that the first player won."""
    rows = [json.dumps({"game": game, "moves": it, "result": "p1win"}) + "\n" for it in lines]
    (folder / "games.jsonl").write_text("".join(rows))
    return make_book(game, folder / "won.book", records=folder / "games.jsonl").out


def player_with(book, game="chess", **options):
    return Player({"Game": game, "Book": book, "Hash": 1} | options)


def book_moves(book, moves="", game="chess"):
    state = State.start(game).after(moves)
    found = player_with(book, game).lookups.book.moves(state)
    return {state.move_text(it.move): it for it in found}


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    return chess_book(tmp_path_factory.mktemp("club"), CLUB)


def test_each_move_has_its_games_and_the_movers_points(club):
    found = {text: (it.games, it.points) for text, it in book_moves(club).items()}
    assert found == {"e2e4": (20, 0.55), "d2d4": (20, 0.525), "f2f3": (20, 0.1)}
    assert book_moves(club, "f3")["e7e5"].note == "20 games, 90%"


def test_the_seed_varies_the_choice_among_moves_that_are_about_equal(club):
    player, start = player_with(club), State.start("chess")

    def choice(seed):
        player.set_option("Seed", seed)
        report = player.think(start)
        assert report.nodes == 0
        return start.move_text(report.move)

    choices = [choice(seed) for seed in range(1, 101)]
    assert set(choices) == {"e2e4", "d2d4"} and min(Counter(choices).values()) > 30
    assert choices == [choice(seed) for seed in range(1, 101)]


def test_one_lucky_game_does_not_displace_a_long_record(tmp_path):
    found = book_moves(chess_book(tmp_path, CLUB | {"1. h4 e5": [WON]}))
    assert 0 < found["h2h4"].share < 0.1 < found["e2e4"].share


def test_a_poor_move_is_not_played_though_it_is_the_only_one(tmp_path):
    book = chess_book(tmp_path, {"1. f3 e5": CLUB["1. f3 e5"]})
    assert player_with(book).think(State.start("chess"), Limits(depth=1)).nodes > 0


def test_transpositions_meet(tmp_path):
    games = {"1. Nf3 Nf6 2. Nc3 Nc6 3. e4": [WON], "1. Nc3 Nc6 2. Nf3 Nf6 3. e4": [DRAWN]}
    (found,) = book_moves(chess_book(tmp_path, games), "Nf3 Nc6 Nc3 Nf6").values()
    assert (found.games, found.points) == (2, 0.75)


def test_positions_with_other_castling_rights_do_not_meet(tmp_path):
    book = chess_book(tmp_path, {"1. e4 e5 2. Nf3": [WON]})
    assert not book_moves(book, "e4 e5 Ke2 Ke7 Ke1 Ke8")


def test_symmetries_meet(tmp_path):
    book = book_of("othello", tmp_path, "f5 d6 c3", "e6 f4 c3")
    first = book_moves(book, game="othello")
    assert {text: it.share for text, it in first.items()} == dict.fromkeys(first, 0.25)
    assert len(first) == 4
    for line, reply in ("f5 d6", "c3"), ("c4 e3", "f6"), ("d3 c5", "f6"):
        found = book_moves(book, line, "othello")
        assert list(found) == [reply] and found[reply].games == 2


def test_the_book_repeats_no_position(tmp_path):
    player = player_with(chess_book(tmp_path, {"1. Nf3 Nf6 2. Ng1 Ng8 3. Nf3": [DRAWN]}))
    assert player.think(State.start("chess").after("Nf3 Nf6 Ng1"), Limits(depth=1)).nodes > 0


def test_plies_and_min_games_make_it_smaller(tmp_path):
    book = chess_book(tmp_path, CLUB | {"1. h4 e5": [WON]}, plies=1, min_games=2)
    assert set(book_moves(book)) == {"e2e4", "d2d4", "f2f3"} and not book_moves(book, "e4")


def test_unusable_games_are_counted_and_skipped(tmp_path, capfd):
    said = []
    book = chess_book(tmp_path, {"1. e4": [WON], "1. d4": "**", "1. e5": [WON]}, notify=said.append)
    assert list(book_moves(book)) == ["e2e4"] and capfd.readouterr() == ("", "")
    assert "game 4" in said[0] and "warning: skipped 2 games with no result" in said
    with pytest.raises(InputError, match="none can be used"):
        chess_book(tmp_path, {"1. d4": "*"})
    assert list(book_moves(book)) == ["e2e4"]


@pytest.mark.parametrize(
    ("setting", "go"),
    [
        ("UCI_AnalyseMode value true", "depth 2"),
        ("MultiPV value 2", "depth 2"),
        ("Seed value 1", "depth 2 searchmoves e2e4 a2a3"),
        ("Seed value 1", "mate 1"),
        ("Book value <empty>", "depth 2"),
    ],
)
def test_analysis_never_uses_the_book(club, setting, go):
    script = f"uci / setoption name Book value {club} / go depth 2 / setoption name {setting}"
    booked, *searched = starting(talk(f"{script} / go {go}"), "info depth")
    assert " nodes 0 " in booked and searched and " nodes 0 " not in searched[-1]


def test_an_endless_search_and_a_hint_do_not_use_the_book(club):
    with Engine("--game", "chess", "--option", f"Book={club}") as engine:
        assert engine.ask("go infinite", "info depth 3")
    hint = player_with(club).think(State.start("chess"), Limits(depth=2), full_strength=True)
    assert hint.depth == 2


def test_a_book_waits_for_its_game_to_come_back(club):
    said = []
    player = Player({"Game": "chess", "Book": club, "Hash": 1}, said.append)
    player.set_option("Game", "othello")
    assert player.lookups.book is None and "a book of chess, not of othello" in said[0]
    player.set_option("Game", "chess")
    assert player.think(State.start("chess")).nodes == 0


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda data: b"", "no book"),
        (lambda data: b"1. e4 e5 1-0\n" * 9, "no book"),
        (lambda data: data[:-7], "damaged"),
        (lambda data: data[:-1] + b"\7", "damaged"),
        (lambda data: data[:12] + b"\2" + data[13:], "format 2"),
    ],
)
def test_a_bad_file_is_refused_and_the_old_book_stays(club, tmp_path, change, cause):
    with open(club, "rb") as stream:
        (tmp_path / "bad.book").write_bytes(change(stream.read()))
    player = player_with(club)
    with pytest.raises(InputError, match=cause):
        player.set_option("Book", tmp_path / "bad.book")
    assert player.options["Book"] == club and player.think(State.start("chess")).nodes == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--records games.pgn --minutes 1", "--minutes is for growing"),
        ("--plies 4", "--plies needs --records"),
        ("--minutes 1", "it was made from records"),
        ("--records nowhere.pgn", "nowhere.pgn"),
    ],
)
def test_a_wrong_command_keeps_the_old_book(tmp_path, arguments, cause):
    chess_book(tmp_path, {"1. e4": [WON]})
    before = (tmp_path / "club.book").read_bytes()
    done = anyply("book", "chess", "--out", "club.book", *arguments.split(), cwd=tmp_path)
    assert done.returncode and cause in done.stderr
    assert (tmp_path / "club.book").read_bytes() == before


@pytest.mark.parametrize(
    "game",
    ["tictactoe", "bachet", "othello:size=6", "chess", "draughts:variant=russian", "go:size=5"],
)
def test_a_book_of_random_games_holds_each_of_their_moves(tmp_path, game):
    rng, states = random.Random(1), []
    for _ in range(10):
        state = State.start(game)
        while state.plies < 8 and not state.result:
            state = state.play(rng.choice(state.legal_moves))
        states.append(state)
    steps = [list(itertools.pairwise(state.history())) for state in states]
    lines = [[before.move_text(after.last_move) for before, after in it] for it in steps]
    book = player_with(book_of(game, tmp_path, *lines), game).lookups.book
    assert book.rows["games"].sum() == sum(map(len, lines))
    for before, after in itertools.chain(*steps):
        found = {it.move: it for it in book.moves(before)}
        assert found[after.last_move].points == (before.side == 0)
        assert sum(it.share for it in found.values()) in (0, pytest.approx(1))
