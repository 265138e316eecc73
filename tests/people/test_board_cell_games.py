"""Games in plain Python on the page, which is told nothing of how to draw or click them."""

import math

import pytest
from board_support import (
    BoardServer,
    assert_fits_every_window,
    cell,
    centre,
    click,
    main_line,
    marked,
    moves,
)

from support import ROOT

expect = pytest.importorskip("playwright.sync_api").expect

# On the largest board, a piece steps along the last row and then blocks a cell of the first.
BLOCKERS = """
from anyply import LOSS, CellGame

class Blockers(CellGame):
    shape = (20, 20)

    def start(self, cells):
        cells[19, 19], cells[19, 0] = 1, 2

    def moves(self, cells, side):
        at = list(cells[19]).index(side + 1)
        for to in (at - 1, at + 1):
            for block in range(20):
                if 0 <= to < 20 and not cells[19, to] and not cells[0, block]:
                    yield 19, at, 19, to, 0, block

    def play(self, cells, side, move):
        cells[move[:2]], cells[move[2:4]], cells[move[4:]] = 0, side + 1, 3
        return 1 - side

    def outcome(self, cells, side):
        return LOSS
"""


def test_kalah_shows_counts_and_gives_extra_turns(visit, tmp_path):
    with BoardServer(tmp_path, "--game", ROOT / "examples" / "kalah.py", "--level", 1) as server:
        page = visit(server.address)
        assert centre(cell(page, "0"))["x"] == centre(cell(page, "12"))["x"]  # they are opposite
        store, pit = cell(page, "6").bounding_box(), cell(page, "5").bounding_box()
        assert store["height"] > 1.9 * pit["height"]
        expect(cell(page, "6")).to_contain_text("south")
        click(page, "2")
        expect(page.locator("#status")).to_have_text("You move again")
        expect(cell(page, "6").locator(".piece")).to_have_text("1")
        click(page, "0")
        expect(page.locator("#status")).to_contain_text("Your move after")
        expect(page.locator("#moves .main").first.locator("div").first).to_have_text("20")
        assert main_line(page).count() > 2
        page.click("#undo")
        expect(page.locator("#status")).to_have_text("You move again")


def test_breakthrough_is_played_by_two_clicks(visit, tmp_path):
    game = ROOT / "examples" / "breakthrough.py"
    with BoardServer(tmp_path, "--game", game, "--side", "both") as server:
        page = visit(server.address)
        assert centre(cell(page, "b2"))["y"] > centre(cell(page, "b7"))["y"]  # the first is near
        click(page, "b2")
        assert marked(page, "target") == {"a3", "b3", "c3"}
        click(page, "c3")
        expect(moves(page)).to_have_text(["b2c3"])
        page.click("#set-up")
        page.locator("#palette input").last.check()
        click(page, "c3 e5")
        page.click("#editor-analyse")
        expect(moves(page)).to_have_count(0)
        expect(page.locator(".cell.source[data-cell='e5']")).to_be_visible()
        assert {"c3", "e5"} <= marked(page, "source")  # the second player's, who is to move


def test_a_hex_cell_touches_just_its_six_neighbours(visit, tmp_path):
    game = f"{ROOT / 'examples' / 'hex.py'}:size=3"
    with BoardServer(tmp_path, "--game", game, "--side", "both") as server:
        page = visit(server.address)
        expect(page.locator("#detail")).to_contain_text("Black joins the top")
        for _ in "as drawn", "flipped":
            bands = page.locator(".edge").all()
            colours = [band.evaluate("it => it.style.stroke") for band in bands]
            assert colours[0] == colours[1] != colours[2] == colours[3]
            assert bands[0].bounding_box()["width"] > bands[0].bounding_box()["height"]
            places = {it: [*centre(cell(page, it)).values()] for it in marked(page, "target")}
            step = math.dist(places["b2"], places["c2"])
            near = {it for it in places if abs(math.dist(places[it], places["b2"]) - step) < 2}
            assert near == {"b1", "c1", "a2", "c2", "a3", "b3"}
            page.click("#flip")
        for count, name in enumerate(["c1", "a1", "b2", "c3", "a3"], 1):
            click(page, name)
            expect(moves(page)).to_have_count(count)
        expect(page.locator("#status")).to_contain_text("Black wins")


def test_morris_is_drawn_by_its_layout_and_a_mill_takes_a_second_click(visit, tmp_path):
    game = ROOT / "examples" / "morris.py"
    with BoardServer(tmp_path, "--game", game, "--side", "both") as server:
        page = visit(server.address)
        a1, g1, d2, d7 = (centre(cell(page, name)) for name in ("a1", "g1", "d2", "d7"))
        assert d7["y"] < d2["y"] < a1["y"] == g1["y"]
        assert d7["x"] == pytest.approx((a1["x"] + g1["x"]) / 2, abs=1)
        assert page.locator(".segments").get_attribute("d").count("M") == 32
        for count, name in enumerate(["a1", "a7", "d1", "d7"], 1):
            click(page, name)
            expect(moves(page)).to_have_count(count)
        click(page, "g1")
        assert marked(page, "target") == {"a7", "d7"}
        click(page, "d7")
        expect(moves(page).last).to_have_text("@g1-d7")
        expect(page.locator("#variables")).to_contain_text("in hand: white 6, black 7")
        assert_fits_every_window(page)


def test_the_largest_board_fits_and_a_move_takes_all_three_of_its_clicks(visit, tmp_path):
    (tmp_path / "blockers.py").write_text(BLOCKERS)
    with BoardServer(tmp_path, "--game", "blockers.py", "--side", "both") as server:
        page = visit(server.address)
        click(page, "t20")
        assert (marked(page, "target"), marked(page, "goal")) == ({"s20"}, set())
        click(page, "c1 t20 s20 t1")  # the first click skips a cell, so it makes no move
        expect(moves(page)).to_have_text(["t20s20t1"])
        expect(cell(page, "t1").locator(".piece")).to_have_text("3")
        assert_fits_every_window(page)


def test_an_agent_plays_and_loses_by_an_illegal_move(visit, tmp_path):
    (tmp_path / "mine.py").write_text("def choose_move(state):\n    return 'c3'\n")
    with BoardServer(tmp_path, "--game", "tictactoe", "--agent", "mine.py") as server:
        page = visit(server.address)
        click(page, "a1")
        expect(page.locator("#status")).to_contain_text("Your move after c3")
        expect(page.locator("body")).to_contain_text("agent mine")
        click(page, "b1")
        expect(page.locator("#status")).to_contain_text("mine.py, line 1")
