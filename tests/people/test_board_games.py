"""A game on the page from New game to its end: clocks, handicaps, resigning, and the status."""

import io
import re

import pytest
from board_support import (
    cell,
    click,
    main_line,
    marked,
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

expect = pytest.importorskip("playwright.sync_api").expect
pgn = pytest.importorskip("chess.pgn")

# Time stands still on the page, apart from what a test adds to `elapsed`.
OWN_TIME = "window.elapsed = 0; performance.now = () => window.elapsed"


def think(page, seconds):
    page.evaluate("(seconds) => { window.elapsed += 1000 * seconds }", seconds)


def test_clocks_run_pause_outlast_a_reload_and_end_the_game(page, tmp_path):
    page.context.add_init_script(OWN_TIME)
    reload(page)
    start(page, "chess", clock="3+2")
    white, black = page.locator("#near .clock"), page.locator("#far .clock")
    think(page, 50)  # the first move is free
    type_moves(page, "e4")
    think(page, 30)
    expect(black).to_have_text("2:30")
    type_moves(page, "d5 exd5")
    expect(page.locator("#near .captured [role=img]")).to_have_accessible_name(re.compile("pawn"))
    think(page, 12)
    page.click("#pause")
    think(page, 1000)
    page.click("#pause")
    expect(page.locator("#far .clock.running")).to_have_text("2:20")
    think(page, 20)
    reload(page)
    expect(black).to_have_text("2:00")
    expect(white).to_have_text("3:04")
    think(page, 121)
    expect(page.locator("#status")).to_have_text("White wins (time forfeit)")
    expect(page.locator("#near .tag")).to_have_text("won")
    game = pgn.read_game(io.StringIO(save(page, tmp_path / "a.pgn").read_text()))
    assert [node.clock() for node in game.mainline()] == [182, 152, 184]
    names = "TimeControl", "Result", "Termination"
    assert [game.headers[it] for it in names] == ["180+2", "1-0", "time forfeit"]

    start(page, "chess", fen="7k/8/8/8/8/8/8/KQ6 b - - 0 1", clock="1+0")
    type_moves(page, "Kg8")
    think(page, 61)
    expect(page.locator("#status")).to_contain_text("A draw (time forfeit, but black has too")


def test_an_engine_plays_on_the_clock(page):
    start(page, "bachet", (10, 10), clock="1+0")
    expect(page.locator("#status")).to_contain_text("Player 1 wins")
    assert "time" not in page.inner_text("#status")
    expect(page.locator("#far .clock")).to_have_text(re.compile(r"0:\d\d|1:00"))


def test_resigning_asks_and_ends_the_game_where_it_stands(page, tmp_path):
    def saved():
        (record,) = read_records(save(page, tmp_path / "a.jsonl"))
        return record

    status = page.locator("#status")
    start(page, "tictactoe")
    type_moves(page, "b2 a1 c3")
    page.click("#undo")
    expect(status).to_have_text("X to move")
    page.click("#resign")
    page.get_by_text("Keep playing").click()
    expect(status).to_have_text("X to move")
    resign(page)
    expect(status).to_have_text("O wins (resignation)")
    expect(main_line(page)).to_have_text(["b2", "a1"])
    expect(variations(page)).to_have_text(["c3"])
    record = saved()
    assert (record.moves, record.result.winner) == (["b2", "a1"], 1)
    assert "c3" in [node.move for node in record.root.walk()]

    page.click("#back")
    expect(page.locator("#detail")).to_contain_text("A move here begins a variation")
    type_moves(page, "a3")
    expect(status).to_have_text("Variation: X to move")
    main_line(page).first.click()
    page.click("#play-here")
    assert saved().result is None
    type_moves(page, "a1")  # the very move after which it was resigned
    expect(status).to_have_text("X to move")

    for _ in "a1", "b2":
        page.click("#undo")
    expect(page.locator("#undo")).to_be_disabled()
    resign(page)
    assert (saved().moves, saved().result.winner) == ([], 1)


def test_undo_needs_a_move_of_ones_own(page):
    start(page, "bachet", (10, 0))
    expect(page.locator("#status")).to_contain_text("Your move after")
    expect(page.locator("#undo")).to_be_disabled()


def test_new_game_asks_what_players_would(page):
    page.keyboard.press("n")
    for title in "Checkers", "Chess960", "Go 19x19":
        page.get_by_label(title).check()
    page.locator("[name=kind]").first.select_option("engine")
    assert not re.search("Suicide|Free|Evaluator|Search", page.inner_text("#setup"))
    komi = page.locator("[data-parameter=komi]")
    page.select_option("[data-parameter=rules]", label="Japanese")
    expect(komi).to_have_value("6.5")
    page.select_option("[data-parameter=handicap]", label="4 stones")
    expect(komi).to_have_value("0.5")

    page.locator("[name=kind]").last.select_option("engine")
    page.fill("[name=count]", "")  # which is then hidden
    for side in 0, 1:
        page.locator("[name=kind]").nth(side).select_option("person")
    page.click("#setup summary")
    page.fill("[name=movetime]", "")
    page.click("#setup summary")
    page.click("#setup .primary")
    expect(page.locator("[name=movetime]")).to_be_focused()
    page.keyboard.type("500\n")
    expect(page.locator("#game-name")).to_contain_text("Go 19x19, komi 0.5, handicap 4")


def test_go_has_prisoners_plain_passes_and_a_number_for_each_move(page, tmp_path):
    start(page, "go", size=5, clock="10+5")
    type_moves(page, "a2 a1 b1 pass")
    expect(page.locator("#status")).to_have_text("White passed. Black to move")
    expect(page.locator("#far .tag")).to_have_text("passed")
    expect(page.locator("#near .captured")).to_have_text("1")
    expect(page.locator("#moves .main .quiet")).to_have_text(["1", "2", "3", "4"])
    text = save(page, tmp_path / "a.sgf").read_text()
    assert "TM[600]" in text and "BL[605.0]" in text and "C[" not in text
    open_record(page, "a.sgf", "(;SZ[9];B[ee]TR[ee]BL[75])")
    expect(page.locator("#near .clock")).to_have_text("1:15")
    expect(cell(page, "e5").locator(".markup")).to_have_css("background-color", "rgba(0, 0, 0, 0)")


def test_the_handicap_stays_with_its_player_in_a_rematch(page):
    start(page, "go", (0, 1), size=7, handicap=2)
    resign(page)
    page.click("#rematch")
    expect(page.locator("#tally-note")).to_contain_text("Game 2")
    expect(page.locator("#near")).to_contain_text("Youblack")


def test_a_compulsory_capture_is_explained(page):
    start(page, "draughts", variant="english")
    expect(page.locator("#game-name")).to_have_text("Checkers")
    type_moves(page, "11-15 22-18")
    expect(page.locator("#status")).to_have_text("Black to move. A capture is compulsory")
    click(page, "9")
    expect(page.locator("#problem")).to_contain_text("cannot move: a capture is compulsory")
    assert marked(page, "must") == {"15"} and moves(page).count() == 2
