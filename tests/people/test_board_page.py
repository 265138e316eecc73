"""Plays on the page in headless Chromium, with the mouse, a finger and the keys."""

import itertools
import re
import time

import pytest
from board_support import (
    BoardServer,
    assert_fits_every_window,
    cell,
    centre,
    click,
    marked,
    moves,
    open_record,
    reload,
    resign,
    save,
    start,
    type_moves,
)

from anyply import State, load_game
from anyply.games.records.formats import read_records
from support import ROOT

expect = pytest.importorskip("playwright.sync_api").expect

PROMOTION = "4k3/P6p/8/8/8/8/8/4K3 w - - 0 30"


def test_a_whole_game_of_othello_is_played_and_saved(page, tmp_path):
    start(page, "othello", (0, 2), size=6)
    game = load_game("othello:size=6")
    while True:
        expect(page.locator("#status")).to_contain_text(re.compile("Your move|wins|draw"))
        played = moves(page).all_inner_texts()
        state = State.start(game).after(played)
        if state.result:
            break
        legal = sorted(map(state.move_text, state.legal_moves))
        assert marked(page, "target") == set(legal)
        cell(page, legal[0]).click(force=True)
        expect(moves(page).nth(len(played))).to_have_text(legal[0])
    assert page.inner_text("#status").lower() == state.describe_result()
    assert page.locator(".cell .piece").count() == 36 - state.fen.count("-")

    (record,) = read_records(save(page, tmp_path / "game.ggf"))
    assert (record.moves, record.tags["second"]) == (played, "anyply level 2")
    page.click("#rematch")
    expect(page.locator("#near")).to_contain_text("Youwhite")
    expect(page.locator("#tally-note")).to_contain_text("Game 2")


def test_a_multiple_capture_is_clicked_along_its_path(page):
    start(page, "draughts", fen="W:WK4:B13,20,32,37")
    click(page, "4")
    assert marked(page, "target") == {"27", "31"} and marked(page, "goal") == {"15"}
    click(page, "15")  # two captures end there
    expect(page.locator(".picker button")).to_have_count(2)
    click(page, "27 38 15")
    expect(moves(page)).to_have_count(1)
    assert marked(page, "taken") == {"15", "37"}
    page.click("#undo")
    expect(page.locator(".cell.taken")).to_have_count(5)
    click(page, "4 31 42 15")
    expect(moves(page)).to_have_count(2)
    assert marked(page, "taken") == {"15", "32"}


def test_the_keyboard_alone_plays_and_steps(page):
    start(page, "tictactoe")
    page.locator(".cell[tabindex='0']").focus()
    for key in "ArrowRight", "ArrowDown", "Enter":
        page.keyboard.press(key)
    expect(moves(page)).to_have_text(["b2"])
    page.keyboard.type("/b2\n")
    expect(page.locator("#problem")).to_contain_text("is illegal; legal moves: a1 b1")
    page.fill("#typed", "")
    page.keyboard.type("a1\n")
    expect(moves(page)).to_have_text(["b2", "a1"])
    page.keyboard.press("Escape")
    for key, count in ("ArrowLeft", 1), ("Home", 0), ("End", 2):
        page.keyboard.press(key)
        expect(page.locator(".cell.taken")).to_have_count(count)
    reload(page)
    expect(moves(page)).to_have_text(["b2", "a1"])


def test_a_series_is_tallied_by_player_and_saved_whole(page, tmp_path):
    start(page, "bachet", (10, 9), count=5)  # whoever starts wins
    expect(page.locator("#rematch")).to_be_visible()
    expect(page.locator("#tally-score")).to_have_text("3 \N{EN DASH} 2")
    expect(page.locator("#tally-note")).to_contain_text("Game 5 of 5")
    records = list(read_records(save(page, tmp_path / "all.jsonl", "All 5 games of the series")))
    assert [it.tags["round"] for it in records] == list("12345")
    assert [it.tags["first"].split()[-1] for it in records] == ["10", "9", "10", "9", "10"]
    assert all(it.result.winner == 0 for it in records)


def test_a_hint_and_a_click_on_a_pile(page):
    start(page, "bachet", (0, 10))
    expect(page.locator("#detail")).to_contain_text("last stone wins")
    page.keyboard.press("H")
    expect(page.locator("#choices .best")).to_have_text("Take 2")
    page.locator(".stones button").nth(10).click()
    expect(moves(page)).to_have_text(["1", "1"])
    expect(page.locator(".piles p")).to_have_text("9 stones left")


def test_a_plug_in_without_a_board(page):
    expect(page.locator("#game-name")).to_have_text("Race To Five")
    for count, text in enumerate("212", 1):
        page.click(f"#choices button:text-is('{text}')")
        expect(moves(page)).to_have_count(count)
    expect(page.locator("#board")).to_have_text("5 1")
    expect(page.locator("#status")).to_contain_text("First wins")


def test_a_bad_position_leaves_the_game_as_it_was(page):
    page.click("#choices button:text-is('2')")
    expect(moves(page)).to_have_count(1)
    page.keyboard.press("n")
    page.check("[name=game][value=go]")
    page.click("#setup summary")
    page.fill("[data-parameter=size]", "99")
    page.click("#setup .primary")
    expect(page.locator("#setup .problem")).to_contain_text("size must be from")
    page.click("#setup .cancel")
    page.click("#choices button:text-is('1')")
    expect(moves(page)).to_have_text(["2", "1"])


def test_a_start_that_is_cancelled_leaves_the_game_as_it_was(page):
    page.click("#choices button:text-is('2')")
    expect(moves(page)).to_have_count(1)
    page.keyboard.press("n")
    page.check("[name=game][value=chess]")
    label = page.evaluate(
        """() => {
          const [cancel, start] = document.querySelectorAll("#setup .end button");
          start.click();
          const label = start.textContent;
          cancel.click();
          return label;
        }"""
    )
    assert label.startswith("Starting")
    for count in 2, 3:  # these wait their turn behind the questions of the cancelled start
        page.click("#choices button:text-is('1')")
        expect(moves(page)).to_have_count(count)
    expect(page.locator("#game-name")).to_have_text("Race To Five")


@pytest.mark.parametrize("route", ["32 21 12 23 32", "32 23 12 21 32"])
def test_a_circular_capture_is_clicked_either_way_round(page, route):
    start(page, "draughts", fen="W:W32:B27,28,17,18,1")
    click(page, route)
    expect(moves(page)).to_have_count(1)
    assert marked(page, "taken") == {"32", "1"}


def test_a_promotion_is_picked_on_its_square_and_listed_in_san(page):
    start(page, "chess", fen=PROMOTION)
    cell(page, "a7").drag_to(cell(page, "a8"))
    queen = page.locator(".picker button").first
    assert abs(centre(queen)["y"] - centre(cell(page, "a8"))["y"]) < 10
    queen.click()
    expect(page.locator("#moves .main")).to_have_text("30a8=Q+")
    expect(page.locator("#status")).to_have_text("Black to move. Check")
    assert marked(page, "check") == {"e8"}


def test_the_focus_stays_on_the_board_after_a_flip_and_a_promotion(page):
    start(page, "chess", fen=PROMOTION)
    cell(page, "a7").focus()
    page.keyboard.press("F")
    expect(cell(page, "a7")).to_be_focused()
    for key in "Enter", "ArrowDown", "Enter", "ArrowUp", "Enter":
        page.keyboard.press(key)
    expect(moves(page)).to_have_text(["a8=R+"])
    expect(cell(page, "a8")).to_be_focused()


def test_a_finger_drags_a_piece_which_stays_under_it(page):
    start(page, "chess")
    device, goal = page.context.new_cdp_session(page), centre(cell(page, "f3"))

    times = itertools.count(time.time(), 0.01)  # as quick as a fling

    def touch(kind, *points):
        event = {"type": kind, "touchPoints": list(points), "timestamp": next(times)}
        device.send("Input.dispatchTouchEvent", event)

    touch("touchStart", centre(cell(page, "g1")))
    touch("touchMove", centre(cell(page, "g2")))
    touch("touchMove", goal)
    page.wait_for_function(
        "(y) => Math.abs(document.querySelector('.dragged')?.getBoundingClientRect().y - y) < 2",
        arg=cell(page, "f3").bounding_box()["y"],
    )
    touch("touchEnd")
    expect(moves(page)).to_have_text(["Nf3"])
    cell(page, "e7").tap()
    cell(page, "e5").tap()
    expect(moves(page)).to_have_text(["Nf3", "e5"])


def test_a_ko_is_marked_and_explained_and_a_double_click_passes_once(page):
    start(page, "go", size=5, komi="6,5")
    expect(page.locator("#game-name")).to_contain_text("komi 6.5")
    type_moves(page, "b3 c3 a2 d2 b1 c1 c2 b2")
    expect(page.locator("#status")).to_have_text("Black to move. Ko at c2")
    assert marked(page, "ko") == {"c2"}
    click(page, "c2")
    expect(page.locator("#problem")).to_contain_text("retakes the ko")
    page.locator("#choices button").click()
    expect(moves(page)).to_have_count(9)
    page.locator("#choices button").dispatch_event("click", {"detail": 2})
    type_moves(page, "e5")
    assert moves(page).all_inner_texts()[-2:] == ["pass", "e5"]


def test_dead_stones_are_marked_and_corrected(visit, tmp_path):
    arguments = "--game", "go", "--side", "both", "--option", "Search=random"
    sgf = "(;SZ[9]KM[6.5]RU[Japanese]%sAB[ea:ei]AW[fa:fi][aa]PL[B];B[];W[])"
    with BoardServer(tmp_path, *arguments, compiles=True) as server:
        page = visit(server.address)
        open_record(page, "a.sgf", sgf % "RE[B+2.5]")
        expect(page.locator("#status")).to_contain_text("Black wins by 3.5")
        expect(page.locator("#detail")).to_contain_text("The record says: black wins by 2.5")
        assert marked(page, "dead") == {"a9"} and len(marked(page, "owned")) == 36 + 27
        click(page, "a9")  # alive, it makes Black's side of the board neutral
        expect(page.locator("#status")).to_contain_text("White wins by 33.5")
        reload(page)
        expect(page.locator("#status")).to_contain_text("White wins by 33.5")
        assert "RE[W+33.5]" in save(page, tmp_path / "b.sgf").read_text()
        click(page, "a9")
        expect(page.locator("#status")).to_contain_text("Black wins by 3.5")


def test_resigning_counts_and_can_be_taken_back(page, tmp_path):
    start(page, "othello", (0, 1))
    click(page, "f5")
    expect(page.locator("#status")).to_contain_text("Your move after")
    resign(page)
    expect(page.locator("#status")).to_have_text("White wins (resignation)")
    (record,) = read_records(save(page, tmp_path / "a.jsonl"))
    assert (record.result[:2], len(record.moves)) == ((1, "resignation"), 2)
    page.click("#undo")
    expect(page.locator("#status")).to_contain_text("Your move after")


def test_the_level_comes_back_after_a_matchbox(page):
    page.keyboard.press("n")
    page.check("[name=game][value=bachet]")
    page.locator("[name=kind]").last.select_option("engine")
    level = page.locator("[name=level]").last
    level.fill("3")
    page.click("#setup summary")
    page.locator("[name=evaluator]").last.select_option("matchbox-easy")
    expect(level).to_have_value("10")
    page.check("[name=game][value=chess]")
    expect(level).to_have_value("3")


def test_the_variants_are_offered(page):
    start(page, "othello", size=6)
    expect(page.locator(".cell")).to_have_count(36)
    start(page, "draughts", fen="W:WK46:B4")
    start(page, "draughts", variant="russian")  # the position is not carried over
    click(page, "c3 d4")
    expect(moves(page)).to_have_text(["c3-d4"])
    page.keyboard.press("n")
    page.get_by_label("Checkers").check()
    expect(page.locator("#players legend")).to_have_text(["Black", "White"])
    page.click("#setup .cancel")
    start(page, "chess", variant="960", fen="1k6/8/8/8/8/8/8/5KR1 w G - 0 1")
    click(page, "f1 g1")
    expect(moves(page)).to_have_text(["O-O"])


def test_connect_four_takes_a_click_anywhere_in_a_column(visit, tmp_path):
    game = ROOT / "examples" / "connect_four.py"
    with BoardServer(tmp_path, "--game", game, "--side", "both") as server:
        page = visit(server.address)
        for count, name in enumerate(["a6", "b6", "a1", "b4", "a5", "b1", "a6"], 1):
            click(page, name)
            expect(moves(page)).to_have_count(count)
        expect(page.locator("#status")).to_have_text("Red wins (four in a row)")


@pytest.mark.parametrize("game, parameters", [("go", {"size": 19}), ("draughts", {})])
def test_the_board_and_the_buttons_fit_every_window(page, game, parameters):
    start(page, game, **parameters)
    assert_fits_every_window(page)
