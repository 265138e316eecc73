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


def test_analysis_goes_on_until_it_is_stopped_and_speaks_for_the_first_player(page):
    sent = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda text: sent.append(text)))
    open_game(page, "bachet:stones=11,take=3", "3")  # which wins
    page.check("#analyse")
    expect(page.locator("#effort")).to_have_text("Scores for player 1 · solved")
    expect(page.locator("#lines .score")).to_have_text([re.compile(r"^\+")] * 3)
    expect(page.locator("#chances")).to_have_attribute("aria-valuenow", "100")
    assert any("lines 3 infinite" in text for text in sent) and "stop" not in sent
    page.click("#halt")
    expect(page.locator("#halt")).to_have_text("Go on")
    expect(page.locator("#lines li")).to_have_count(3)
    page.click("#back")  # only a search that has stopped makes way for this one
    expect(page.locator("#lines .score").last).to_have_text(re.compile("^\N{MINUS SIGN}"))


@pytest.mark.parametrize("hand", ["mouse", "finger"])
def test_an_engine_line_is_previewed_and_played(page, hand):
    open_game(page, "tictactoe", "b2 a1 c3")
    page.check("#analyse")
    expect(page.locator("#effort")).to_contain_text("solved")
    line = page.locator("#lines li").first.locator("button")
    texts = line.all_inner_texts()[:2]
    (line.nth(1).hover if hand == "mouse" else line.nth(1).tap)()
    expect(page.locator(".cell.taken")).to_have_count(5)
    expect(page.locator("#preview-text")).to_have_text(f"Preview: {' '.join(texts)}")
    assert moves(page).count() == 3
    (page.mouse.move if hand == "mouse" else lambda *_: page.tap("#preview-close"))(0, 0)
    expect(page.locator(".cell.taken")).to_have_count(3)
    if hand == "mouse":
        line.nth(1).click()
    else:
        line.nth(1).tap()
        page.tap("#preview-play")
    expect(main_line(page)).to_have_text(["b2", "a1", "c3", *texts])


LICHESS = """[White "Ann <i>"]
[Black "Bob"]

1. e4 { [%eval 0.2] } 1... e5 { [%eval 0.2] Mine } 2. Qh5 { [%eval -0.1] } 2... Ke7??
{ (-0.10 → Mate in 1) Checkmate is now unavoidable. Nc6 was best. } { [%eval #1] } (2... Nc6 3. Bc4)
3. Qxe5# 1-0
"""


def test_a_review_from_lichess_is_read_practised_and_saved_as_a_page(page, tmp_path):
    status = page.locator("#status")
    open_record(page, "a.pgn", LICHESS)
    expect(page.locator("#summary th")).to_have_text(["Ann <i>", "Bob"])
    expect(page.locator("#graph circle.blunder")).to_have_count(1)
    main_line(page).nth(3).click()
    expect(status).to_have_text("2… Ke7 is a blunder: it loses the game. Nc6 was better.")

    page.set_viewport_size({"width": 390, "height": 664})
    page.click("#first-mistake")
    expect(status).to_contain_text("Find a better move")
    expect(page.locator(".frame")).to_be_in_viewport(ratio=1)
    expect(page.locator("#flip")).to_be_visible()
    assert "Nc6" not in page.inner_text("body")
    type_moves(page, "Ke7")
    expect(status).to_contain_text("That is the move that was played")
    page.click("#try-again")
    type_moves(page, "Nc6")
    expect(status).to_have_text("Yes: Nc6 is the best move.")
    expect(page.locator("#edited")).to_be_hidden()

    report = page.context.new_page()
    report.goto(save(page, tmp_path / "review.html").as_uri())
    expect(report.locator("h1")).to_have_text("Ann <i> v Bob")
    expect(report.locator("body")).to_contain_text("Ke7??")


def test_a_saved_review_comes_back_and_a_new_one_replaces_it(page, tmp_path):
    open_game(page, "bachet:stones=11,take=3", "1 1 1 3")
    page.select_option("#review-time", "5000")
    page.click("#review")
    expect(main_line(page)).to_have_text(["1??", "1??", "1", "3"])
    expect(page.locator("#review")).to_be_visible()  # so the last moves are reviewed too
    expect(page.locator("#summary tr")).to_have_count(2)
    summary = page.inner_text("#summary")
    fields = json.loads(save(page, tmp_path / "a.jsonl").read_text())
    open_record(page, "saved.jsonl", json.dumps(fields))
    expect(page.locator("#record-name")).to_have_text("saved.jsonl")
    expect(page.locator("#first-mistake")).to_be_enabled()
    assert page.inner_text("#summary") == summary

    # From 9 stones, the first move is right, and the review that came with the moves is wrong.
    tree = [{}, {"move": "1", "nags": [4], "comment": fields["tree"][1]["comment"] + " Mine"}]
    open_record(page, "b.jsonl", json.dumps({"game": "bachet:stones=9,take=3", "tree": tree}))
    expect(main_line(page)).to_have_text(["1??"])
    page.click("#review")
    expect(page.locator("#first-mistake")).to_be_disabled()
    expect(main_line(page)).to_have_text(["1"])
    expect(page.locator("#moves .note")).to_have_text(["Mine"])
