"""Files, variations and comments on the page, and that none of them is ever lost."""

import io
import json
import struct

import pytest
from board_support import (
    BoardServer,
    cell,
    click,
    main_line,
    moves,
    open_record,
    reload,
    resign,
    save,
    start,
    type_moves,
    variations,
)

from anyply.games.records.formats import read_records
from support import PASS

expect = pytest.importorskip("playwright.sync_api").expect
pgn = pytest.importorskip("chess.pgn")

STUDY = """[White "Ann"]
[Black "Bob"]
[Result "0-1"]
[PlyCount "6"]
[Club "Rooks"]

1. e4 {[%clk 0:03:00] Best by test} e5 (1... c5 $5 2. Nf3 (2. c3 d5) d6) 2. Nf3 Nc6 3. Bc4 Bc5 0-1
"""
MAIN = ["e4", "e5", "Nf3", "Nc6", "Bc4", "Bc5"]


def current(page):
    return page.locator("#moves [aria-current]")


def peer_reads(path):
    return pgn.read_game(io.StringIO(path.read_text()))


def lines_of(game):
    """Each line from the start to a leaf, as python-chess sees it."""
    if not game.variations:
        return [[]]
    return [[it.san(), *rest] for it in game.variations for rest in lines_of(it)]


def test_a_tried_move_is_a_variation_and_saving_keeps_everything(page, tmp_path):
    open_record(page, "study.pgn", STUDY)
    expect(page.locator("#status")).to_contain_text("Black wins")
    expect(variations(page)).to_have_text(["c5!?", "Nf3", "c3", "d5", "d6"])
    assert "%clk" not in page.inner_text("main") and "3:00" in page.inner_text("#near")
    type_moves(page, "O-O")  # after the game's end
    main_line(page).nth(3).click()
    page.click("#undo")
    expect(current(page)).to_have_text("Nf3")
    click(page, "d7 d6")
    expect(current(page)).to_have_text("d6")
    page.keyboard.type("cPhilidor <b>")
    main_line(page).first.click()
    expect(page.locator("#comment")).to_have_value("Best by test")
    page.fill("#comment", "Fine")
    reload(page)
    expect(main_line(page)).to_have_text(MAIN)
    expect(current(page)).to_have_text("e4")

    game = peer_reads(save(page, tmp_path / "out.pgn"))
    assert [" ".join(line) for line in lines_of(game)] == [
        "e4 e5 Nf3 Nc6 Bc4 Bc5",
        "e4 e5 Nf3 Nc6 Bc4 Bc5 O-O",
        "e4 e5 Nf3 d6",
        "e4 c5 Nf3 d6",
        "e4 c5 c3 d5",
    ]
    first = game.next()
    assert (first.clock(), first[1].nags) == (180, {5})
    assert "Fine } 1... e5" in str(game) and "2... d6 { Philidor <b> }" in str(game)
    assert (game.headers["Club"], game.headers["Result"]) == ("Rooks", "0-1")


def test_a_variation_is_entered_promoted_deleted_and_put_back(page, tmp_path):
    open_record(page, "study.pgn", STUDY)
    main_line(page).nth(1).click()
    expect(current(page)).to_have_text("e5")
    for key, text in ("ArrowDown", "c5!?"), ("ArrowRight", "Nf3"):
        page.keyboard.press(key)
        expect(current(page)).to_have_text(text)
    page.click("#promote")
    expect(main_line(page)).to_have_text(["e4", "c5!?", "Nf3", "d6"])
    game = peer_reads(save(page, tmp_path / "out.pgn"))
    assert (game.headers["PlyCount"], game.headers["Result"]) == ("4", "0-1")
    assert "Bc5 { Black wins" in str(game)
    page.click("#delete")
    expect(main_line(page)).to_have_text(["e4", "c5!?", "c3", "d5"])
    page.click("#put-back")
    expect(main_line(page)).to_have_text(["e4", "c5!?", "Nf3", "d6"])


def test_moves_that_were_taken_back_stay_as_a_variation(page):
    start(page, "tictactoe")
    type_moves(page, "b2 a1 c3")
    for text in "a1", "b2":
        page.click("#undo")
        expect(current(page)).to_have_text(text)
    type_moves(page, "b1")
    expect(main_line(page)).to_have_text(["b2", "b1"])
    expect(variations(page)).to_have_text(["a1", "c3"])
    variations(page).last.click()
    page.click("#play-here")
    expect(main_line(page)).to_have_text(["b2", "a1", "c3"])


def test_a_restart_keeps_the_game_and_the_tally(visit, tmp_path):
    arguments = "--game", "bachet", "--level", 10
    with BoardServer(tmp_path, *arguments) as first:
        page = visit(first.address)
        resign(page)
        page.click("#rematch")
        expect(page.locator("#status")).to_have_text("Your move after 2")
    page.click("#choices button:text-is('Take 1')")
    expect(page.locator("#problem")).to_contain_text("Start it again, and reload")
    with BoardServer(tmp_path, *arguments, port=first.port) as second:
        reload(page)
        for tab in page, visit(second.address):  # the server opens a new tab
            expect(moves(tab)).to_have_text(["2"])
            expect(tab.locator("#tally-score")).to_have_text("0 \N{EN DASH} 1")
    with BoardServer(tmp_path, "--game", "tictactoe", port=first.port):
        reload(page)
        expect(page.locator("#game-name")).to_have_text("Tic Tac Toe")
        page.click("#list")
        page.locator("#list-rows button").first.click()
        expect(moves(page)).to_have_text(["2"])


def test_two_tabs_do_not_overwrite_each_other(page, visit, address):
    type_moves(page, "1")
    other = visit(address)
    type_moves(other, "2")
    type_moves(page, "1")
    for tab, texts in (page, ["1", "1"]), (other, ["1", "2"]):
        reload(tab)
        expect(moves(tab)).to_have_text(texts)


@pytest.mark.parametrize("stale_tab_moves", [True, False])
def test_a_stale_tab_leaves_the_later_moves_of_another(page, visit, address, stale_tab_moves):
    stale = visit(address)
    type_moves(page, "1 1 1")
    if stale_tab_moves:
        type_moves(stale, "2")
    else:
        start(stale, "tictactoe")
    reload(page)
    expect(moves(page)).to_have_text(["1", "1", "1"])


def test_a_paused_series_stays_paused(page):
    start(page, "tictactoe", (1, 1), count=5000)
    expect(page.locator("#tally-note")).not_to_contain_text("Game 1 of")
    page.click("#pause")
    before = page.inner_text("#history")
    reload(page)
    expect(page.locator("#pause")).to_have_text("Resume")
    assert page.inner_text("#history") == before


def test_two_thousand_games_are_searched_and_saved_with_one_change(page, tmp_path):
    game = '[White "Player %d"]\n[Black "%s"]\n[Date "2020.??.??"]\n\n1. e4 e5 2. %s 1-0\n\n'
    games = [game % (n, "Müller" if n % 500 == 0 else "Li", "Nf3") for n in range(1, 2001)]
    games[1000] = game % (1001, "Li", "Ke3")
    open_record(page, "club.pgn", "".join(games))
    expect(page.locator("#list-count")).to_have_text("2,000 games")
    assert page.locator("#list-rows li").count() <= 200
    page.fill("#search", "muller 2020")
    expect(page.locator("#list-count")).to_have_text("4 of 2,000 games")
    page.locator("#list-rows button").nth(1).click()
    expect(page.locator("#near b")).to_have_text("Player 1000")
    page.fill("#comment", "Mine")

    page.click("#later-record")
    for is_reloaded in False, True:
        if is_reloaded:
            reload(page)
        expect(page.locator("#unreadable")).to_contain_text("Ke3")
        expect(page.locator("#record-name")).to_have_text("Game 1001 of 2,000 · club.pgn")
        expect(page.locator("#board")).to_be_hidden()
    page.click("#earlier-record")
    expect(page.locator("#comment")).to_have_value("Mine")
    text = save(page, tmp_path / "club.pgn", "All 2,000 games of club.pgn").read_text("utf-8")
    assert (text.count("[White "), text.count("{Mine}"), text.count("Ke3")) == (2000, 1, 1)


def test_wthor_games_are_listed_with_their_names(page):
    game = struct.pack("<HHHBx60s", 0, 0, 1, 40, bytes([56, 64, 33]))
    games = struct.pack("<4xI2xHBB2x", 200, 1980, 8, 0) + game * 200
    names = bytes(16) + b"Cerf Jonathan".ljust(20, b"\0") + b"Mimura Takuya".ljust(20, b"\0")
    open_record(page, "WTH_1980.wtb", games, **{"WTHOR.JOU": names})
    expect(page.locator("#list-rows li").first).to_contain_text("Mimura Takuya")
    page.keyboard.type("150\n")
    expect(page.locator("#record-name")).to_contain_text("Game 150 of 200")
    expect(page.locator("#near b")).to_have_text("Cerf Jonathan")
    expect(page.locator("#status")).to_have_text("Black wins by 16 (as recorded)")


def test_a_records_text_stays_text_and_other_files_change_nothing(page):
    markup = "<img src=x onerror=alert(1)>"
    fields = {"game": "othello", "moves": PASS, "tags": {"first": markup}, "comments": {8: markup}}
    open_record(page, "game.jsonl", json.dumps(fields))
    expect(page.locator("#moves .note")).to_have_text(markup)
    expect(page.locator("#near b")).to_have_text(markup)
    assert page.locator("main img").count() == 0
    for name, text, cause in ("notes.doc", "no game", "no game record"), ("a.pgn", "", "no game"):
        open_record(page, name, text)
        expect(page.locator("#problem")).to_contain_text(cause)
        expect(moves(page)).to_have_count(8)


def test_sgf_markup_and_set_up_nodes_survive(page, tmp_path):
    open_record(page, "a.sgf", "(;SZ[9];B[ee]LB[cc:A]TR[ee]ZZ[kept](;W[cc])(;AB[gg];W[aa]))")
    variations(page).last.click()
    expect(page.locator(".cell.taken")).to_have_count(3)
    main_line(page).first.click()
    expect(cell(page, "c7").locator(".markup")).to_have_text("A")
    click(page, "a1")
    expect(variations(page)).to_have_count(3)
    (record,) = read_records(save(page, tmp_path / "b.sgf"))
    (node,) = record.root.children
    assert (node.properties["ZZ"], len(node.children)) == (["kept"], 3)
