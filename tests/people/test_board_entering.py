"""Pasting, copying, setting up a position, and editing a game's names and result."""

import io

import pytest
from board_support import (
    cell,
    click,
    expect_marked,
    main_line,
    moves,
    open_record,
    paste,
    reload,
    save,
    start,
    type_moves,
)

from anyply.games.records.formats import read_records

expect = pytest.importorskip("playwright.sync_api").expect
pgn = pytest.importorskip("chess.pgn")

GAME = '[White "Łasker"]\n[Black "Bob"]\n[Termination "Time forfeit"]\n\n1. e4 e5 2. Nf3 1-0\n\n'


def copied(page, what):
    page.click(f"#copy-{what}")
    expect(page.locator("#copied")).to_have_text(f"Copied the {what}.")
    return page.evaluate("navigator.clipboard.readText()")


def test_a_game_is_pasted_anywhere_kept_and_copied(page):
    start(page, "othello", (0, 1))
    page.keyboard.press("n")  # even over a dialog
    paste(page, "1. e4 e5 2. Nf3")
    expect(moves(page)).to_have_text(["e4", "e5", "Nf3"])
    expect(page.locator("#setup")).to_be_hidden()
    type_moves(page, "Nc6 Bb5")  # no engine replies
    page.focus("#comment")
    paste(page, "1. d4")
    expect(page.locator("#comment")).to_have_value("1. d4")
    page.click("#copy")
    peer = pgn.read_game(io.StringIO(copied(page, "game"))).end()
    assert (peer.ply(), "1. d4" in str(peer)) == (5, True)
    assert copied(page, "position") == peer.board().fen()
    page.keyboard.press("Escape")

    paste(page, "e4 e5 Ke3")  # it stays in the box under Open, where it is mended
    expect(page.locator("#opening .problem")).to_contain_text("Ke3")
    expect(page.locator("#pasted")).to_have_value("e4 e5 Ke3")
    page.fill("#pasted", "e4 e5 Ke2")
    page.click("#open-text")
    expect(moves(page)).to_have_text(["e4", "e5", "Ke2"])
    page.focus("#typed")
    paste(page, GAME + GAME.replace("Łasker", "Ann"))
    expect(page.locator("#list-count")).to_have_text("2 games")
    page.fill("#search", "lasker")
    expect(page.locator("#list-count")).to_have_text("1 of 2 games")
    page.select_option("#list-source", index=0)
    expect(page.locator("#list-count")).to_have_text("2 games")


def test_a_position_is_set_up_by_clicks(page):
    start(page, "chess")
    page.click("#set-up")
    page.click("#editor-clear")
    expect(page.locator("#editor .problem")).to_contain_text("white has no king")
    page.click("#editor-analyse")
    for piece, names in ("white king", "e1"), ("white rook", "a1 h1 a1"), ("black king", "e8"):
        page.locator("#palette").get_by_label(piece).check()
        click(page, names)
    page.select_option("#editor-side", label="Black to move")
    expect(page.locator("#editor-text")).to_have_value("4k3/8/8/8/8/8/8/4K2R b K - 0 1")
    page.click("#editor-analyse")
    type_moves(page, "Kd8 O-O")
    reload(page)
    expect_marked(page, "taken", "d8 f1 g1")

    page.click("#set-up")
    page.fill("#editor-text", "7k/8/8/8/8/8/8/KQ6 w - - 0 1")
    expect(cell(page, "b1")).to_have_attribute("aria-label", "b1, white queen")
    page.click("#editor-play")
    page.click("#setup .primary")
    expect(page.locator("#resign")).to_be_visible()
    expect_marked(page, "taken", "h8 a1 b1")


def test_names_and_result_are_edited_and_the_file_keeps_its_name(page, tmp_path):
    open_record(page, "club night.pgn", GAME)
    expect(main_line(page)).to_have_count(3)
    page.click("#edit-details")
    page.fill("#details [name=second]", 'Zoë <b>"Z"')
    page.select_option("#details [name=winner]", label="Black wins")
    page.click("#details .primary")
    reload(page)
    expect(page.locator("#far b")).to_have_text('Zoë <b>"Z"')
    expect(page.locator("#status")).to_contain_text("Black wins")
    page.click("#save")
    with page.expect_download() as download:
        page.click("#formats button:text-is('.pgn')")
    assert download.value.suggested_filename == "club night.pgn"
    headers = pgn.read_headers(io.StringIO(download.value.path().read_text("utf-8")))
    assert (headers["White"], headers["Result"]) == ("Łasker", "0-1")
    assert "Termination" not in headers

    page.click("#edit-details")
    page.select_option("#details [name=winner]", label="None yet")
    page.click("#details .primary")
    expect(page.locator("#status")).to_have_text("Black to move")
    (record,) = read_records(save(page, tmp_path / "a.jsonl"))
    assert (record.result, record.tags["second"]) == (None, 'Zoë <b>"Z"')
