"""Analysis, the review of a game and the search for a better move, on the page."""

import itertools
import json
import re

import pytest
from board_support import (
    BoardServer,
    cell,
    main_line,
    moves,
    open_record,
    reload,
    save,
    start,
    type_moves,
    variations,
)

from anyply.games.records.formats import read_records
from anyply.tools.book import make_book
from anyply.tools.tables import build_tables
from support import PASS

expect = pytest.importorskip("playwright.sync_api").expect


def open_game(page, game, texts):
    open_record(page, "a.jsonl", json.dumps({"game": game, "moves": texts}))
    expect(moves(page)).to_have_count(len(texts.split()))


def test_a_click_on_a_best_move_keeps_the_game(page):
    open_game(page, "othello", PASS)
    moves(page).nth(3).click()
    page.check("#analyse")
    expect(page.locator(".badge")).to_have_count(3)
    expect(page.locator("#graph .curve")).to_have_attribute("points", re.compile(r"^(\S+ ){8}\S+$"))
    page.locator("#lines button:first-child").filter(has_not_text="e8").first.click()
    expect(variations(page)).to_have_count(1)
    expect(main_line(page)).to_have_text(PASS.split())
    page.uncheck("#analyse")
    page.select_option("#heat", "corners")
    expect(cell(page, "a1").locator(".heat-value")).to_have_text("30")
    expect(page.locator("#heat-legend")).to_have_text("Worth to white, in discs")


def test_the_graph_shows_the_first_players_chances(page):
    open_game(page, "bachet", "1 2")  # two blunders
    page.check("#analyse")
    expect(page.locator("#graph .curve")).to_have_attribute("points", "6,6 44.8,94 83.6,6")


def test_mistakes_are_found_practised_and_saved(page, tmp_path):
    # A multiple of four stones is lost for the mover, so the right moves are 3, 2 and 1.
    open_game(page, "bachet:stones=11,take=3", "1 1 1 3")
    page.select_option("#review-time", "5000")
    page.click("#review")
    expect(page.locator("#summary tr")).to_have_count(2)
    expect(main_line(page)).to_have_text(["1??", "1??", "1", "3"])
    page.check("#analyse")
    page.click("#first-mistake")
    status = page.locator("#status")
    expect(status).to_have_text("Player 1 played 1. 1, a blunder. Find a better move.")
    expect(page.locator("#lines")).to_be_hidden()
    assert page.locator("#choices .best").count() == 0
    type_moves(page, "2")
    expect(status).to_have_text("2 loses a win. Try again.")
    page.click("#try-again")
    expect(status).to_contain_text("Find a better move")
    type_moves(page, "3")
    expect(status).to_have_text("Yes: 3 is the best move.")
    page.keyboard.press("]")
    expect(status).to_contain_text("Player 2 played")
    reload(page)
    page.click("#reveal")
    expect(status).to_contain_text("2 was better")
    expect(page.locator("#next-mistake")).to_be_disabled()

    (record,) = read_records(save(page, tmp_path / "out.jsonl"))
    assert [node.mark for node in record.main_line()[1:]] == ["??", "??", "", ""]
    assert [node.move for node in record.root.children] == ["1", "3"]  # without the wrong try


def test_a_review_shows_progress_and_is_cancelled(page):
    asked, held = itertools.count(1), []

    def relay(socket):
        """Holds back the third move's review, and all after it, until the page says stop."""
        server = socket.connect_to_server()

        def send(message):
            if held and message == "stop":
                server.send(held.pop())
            if "\nreview " in message and next(asked) == 3:
                held.append(message)
            else:
                server.send(message)

        socket.on_message(send)

    page.route_web_socket("**/engine", relay)
    reload(page)
    open_game(page, "othello", PASS)
    page.click("#review")
    expect(page.locator("#progress-text")).to_have_text("2 of 8")
    page.click("#cancel-review")
    expect(page.locator("#summary-scope")).to_have_text("2 of 8 moves")
    page.click("#review")
    expect(page.locator("#findings")).to_be_visible()
    expect(page.locator("#summary-scope")).to_have_text("")
    expect(page.locator("#review")).to_be_visible()


def test_the_book_and_the_tables_are_shown_for_their_own_game(visit, tmp_path):
    games = "1. 32-28 19-23 2-0\n\n1. 32-28 18-23 1-1\n\n1. 33-29 19-23 1-1\n"
    (tmp_path / "club.pdn").write_text(games)
    make_book("draughts", tmp_path / "club.book", records=tmp_path / "club.pdn", min_games=1)
    build_tables("draughts", 2, tmp_path / "tables", concurrency=1)
    options = "--option", "Book=club.book", "--option", "Tables=tables"
    with BoardServer(tmp_path, "--game", "draughts", "--side", "both", *options) as server:
        page = visit(server.address)
        booked = page.locator("#book-moves button")
        expect(booked).to_have_text(["32-282 games, 75%", "33-291 game, 50%"])
        booked.first.click()
        expect(moves(page)).to_have_text(["32-28"])
        expect(booked).to_have_count(2)

        start(page, "draughts", variant="russian")
        expect(page.locator("#book")).to_be_hidden()
        start(page, "draughts", variant="international", fen="W:W28:B22")
        expect(page.locator("#table-title")).to_have_text("Tables: white wins in 1")
        expect(page.locator("#table-moves button")).to_have_text(["28x17wins in 1"])
        expect(page.locator("#problem")).to_be_hidden()
