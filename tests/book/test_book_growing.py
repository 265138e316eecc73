"""Books that grow by search."""

import functools

import pytest

from anyply import Player, State, load_game
from anyply.search.book.store import Book, book_key
from anyply.tools.book import BookGraph, make_book
from support import ROOT, anyply


@functools.cache
def minimax(game, position):
    state = State(game, position)
    if state.is_over:
        return game.outcome(position)
    return max(-minimax(game, state.play(move).position) for move in state.legal_moves)


def test_a_whole_book_of_tictactoe_plays_only_perfect_moves(tmp_path, capfd):
    game, heard = load_game("tictactoe"), []
    made = make_book(game, tmp_path / "t.book", nodes=10**5, concurrency=1, progress=heard.append)
    book, waiting, seen = Book.read(tmp_path / "t.book", game), [State.start(game)], set()
    assert {it.move for it in book.moves(waiting[0]) if it.share} == set(range(9))
    while waiting:
        state = waiting.pop()
        if (key := book_key(state)) not in seen:
            seen.add(key)
            after = [state.play(it.move) for it in book.moves(state) if it.share]
            assert all(minimax(game, it.position) == 0 for it in after)
            waiting += after
    # With its symmetries, the game has 765 positions.
    assert 100 < made.positions <= len(seen) < 765
    assert heard and capfd.readouterr() == ("", "")


def test_scores_are_backed_up_and_good_lines_grow_first():
    start = State.start("chess")
    graph = BookGraph(start.game)

    def add(line, **scores):
        state = start.after(line)
        graph.add(state, [(state.parse_move(text), score) for text, score in scores.items()])

    def shares():
        return {start.move_text(it.move): it.share for it in graph.book().moves(start) if it.share}

    add("", e4=30, d4=28, a4=-60)
    assert set(shares()) == {"e2e4", "d2d4"}
    assert [it.key for it in graph.cheapest(2)] == [start.after(it).key for it in ("e4", "d4")]
    add("e4", c5=10, e5=-30)
    assert shares() == {"d2d4": 1}
    assert [it.score for it in graph.book().moves(start)] == [28, -10, -60]


def test_an_interrupted_book_is_kept_and_the_next_run_adds_to_it(tmp_path):
    def after_positions(count):
        def interrupt(progress):
            if progress.note == f"{count} positions":
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            make_book("othello", tmp_path / "o.book", nodes=500, concurrency=1, progress=interrupt)
        rows = Book.read(tmp_path / "o.book", load_game("othello")).rows
        return set(rows["before"].tolist())

    first, second = after_positions(8), after_positions(12)
    assert (len(first), len(second)) == (8, 12) and first < second
    player = Player({"Game": "othello", "Book": tmp_path / "o.book", "Hash": 1})
    assert player.think(State.start("othello").after("c4")).nodes == 0


def test_the_command_grows_a_plug_ins_book_on_workers(tmp_path):
    game = ROOT / "examples" / "kalah.py"
    flags = "--minutes", 0.01, "--nodes", 30, "--concurrency", 2, "--out", tmp_path / "k.book"
    done = anyply("book", "--game", game, *flags, env={"ANYPLY_UNCOMPILED": "1"})
    assert done.returncode == 0 and "played" in done.stdout
    assert Book.read(tmp_path / "k.book", load_game(game)).moves(State.start(game))


def test_a_book_tells_positions_apart_by_their_variables(tmp_path, monkeypatch):
    monkeypatch.setenv("ANYPLY_UNCOMPILED", "1")
    start = State.start(ROOT / "examples" / "morris.py")
    make_book(start.game, tmp_path / "m.book", minutes=0.001, nodes=2, concurrency=1)
    book = Book.read(tmp_path / "m.book", start.game)
    assert book.moves(start) and not book.moves(
        State.start(start.game, start.fen.replace("9", "8"))
    )
