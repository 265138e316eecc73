"""Clicks through the page in headless Chromium."""

import json
import re

import pytest

from anyply import State, load_game
from anyply.records.formats import read_records
from support import PASS, PATIENCE, outside_program

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=1000 * PATIENCE)

# Chromium stays off the network, and can look up no name.
FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture(scope="module")
def tab():
    program = outside_program("chromium")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program, args=FLAGS)
        tab = browser.new_page(reduced_motion="reduce")
        tab.set_default_timeout(1000 * PATIENCE)
        # The pauses that let a person follow the game would only slow the tests.
        tab.add_init_script(
            "{ const wait = setTimeout; window.setTimeout = (run, ms) =>"
            " wait(run, ms < 2000 ? 0 : ms) }"
        )
        yield tab
        browser.close()


@pytest.fixture
def page(tab, address):
    faults = []

    def note(what):
        faults.append(str(what))

    tab.on("pageerror", note)
    tab.on("console", note)
    tab.set_viewport_size({"width": 1000, "height": 700})
    tab.goto(address)
    expect(tab.locator("#status")).to_contain_text("to move")
    yield tab
    tab.evaluate("sessionStorage.clear(); Storage.prototype.setItem = () => {}; 0")
    tab.remove_listener("pageerror", note)
    tab.remove_listener("console", note)
    assert not faults


def start(page, game, players=(0, 0), fen="", count=None):
    """A player is a level, or 0 for a person."""
    page.keyboard.press("n")
    page.check(f"[name=game][value={game}]")
    for side, level in enumerate(players):
        page.locator("[name=kind]").nth(side).select_option("engine" if level else "person")
        if level:
            page.locator("[name=level]").nth(side).fill(str(level))
    if count:
        page.fill("[name=count]", str(count))
    if fen:
        page.evaluate("document.querySelector('details').open = true")
        page.fill("[name=fen]", fen)
    page.click("#setup .primary")
    expect(page.locator("#setup")).to_be_hidden()


def cell(page, name):
    return page.locator(f"[data-cell='{name}']")


def click(page, names):
    for name in names.split():
        cell(page, name).click()


def moves(page):
    return page.locator("#moves button")


def marked(page, mark):
    return set(page.eval_on_selector_all(f".cell.{mark}", "all => all.map(it => it.dataset.cell)"))


def open_record(page, name, text):
    page.set_input_files("#file", {"name": name, "mimeType": "", "buffer": text.encode()})


def test_a_whole_game_of_othello_is_played_and_saved(page, tmp_path):
    start(page, "othello", (0, 2))
    game = load_game("othello")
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
    assert page.locator(".cell .piece").count() == 64 - state.fen.count("-")

    page.click("#save")
    with page.expect_download() as download:
        page.click("#formats button:text-is('.ggf')")
    download.value.save_as(tmp_path / "game.ggf")
    (record,) = read_records(tmp_path / "game.ggf")
    assert (record.moves, record.tags["second"]) == (played, "anyply level 2")
    page.click("#rematch")
    expect(page.locator("#near")).to_contain_text("Youwhite")
    expect(page.locator("#tally-note")).to_contain_text("Game 2")


def test_a_multiple_capture_is_clicked_along_its_path(page):
    start(page, "draughts", fen="W:WK4:B13,20,32,37")
    click(page, "4")
    assert marked(page, "target") == {"27", "31"} and marked(page, "goal") == {"15"}
    click(page, "15")  # two captures end there
    expect(page.locator("#choices button")).to_have_count(2)
    click(page, "27 38 15")
    expect(moves(page)).to_have_count(1)
    assert marked(page, "taken") == {"15", "37"}
    page.click("#undo")
    expect(moves(page)).to_have_count(0)
    click(page, "4 31 42 15")
    expect(moves(page)).to_have_count(1)
    assert marked(page, "taken") == {"15", "32"}


def test_a_capture_may_end_where_it_began(page):
    start(page, "draughts", fen="W:W32:B17,18,27,28")
    click(page, "32")
    for _ in range(4):
        page.click(".cell.target")
    expect(page.locator("#status")).to_contain_text("White wins")


def test_a_pawn_is_dragged_and_promoted(page):
    start(page, "chess", fen="4k3/P6p/8/8/8/8/8/4K3 w - - 0 1")
    cell(page, "a7").drag_to(cell(page, "a8"))
    page.click("#choices button:has-text('a7a8n')")
    expect(cell(page, "a8")).to_have_attribute("aria-label", "a8, white knight")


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
    page.reload()
    expect(moves(page)).to_have_text(["b2", "a1"])


def test_a_record_is_reviewed_and_its_text_stays_text(page):
    markup = "<img src=x onerror=alert(1)>"
    record = {
        "game": "othello",
        "moves": PASS,
        "tags": {"first": markup},
        "comments": {"8": markup},
    }
    open_record(page, "games.jsonl", json.dumps(record) + '\n{"game": "bachet", "moves": "3"}')
    expect(page.locator("#comment")).to_have_text(markup)
    expect(page.locator("#near b")).to_have_text(markup)
    assert page.locator("main img").count() == 0
    moves(page).nth(3).click()
    expect(page.locator("#lines li")).to_have_count(3)
    expect(page.locator(".badge")).to_have_count(3)
    expect(page.locator("#graph .curve")).to_have_attribute("points", re.compile(r"^(\S+ ){8}\S+$"))
    page.uncheck("#analyse")
    page.select_option("#heat", "corners")
    expect(cell(page, "a1").locator(".heat-value")).to_have_text("30")
    expect(cell(page, "g7").locator(".heat-value")).to_have_text("-15")
    page.click("#later-record")
    expect(page.locator("#problem")).to_contain_text("move 1 (3) is illegal")
    open_record(page, "notes.doc", "no game")
    expect(page.locator("#problem")).to_contain_text("no game record")
    expect(moves(page)).to_have_count(8)


def test_a_series_is_tallied_by_player_and_not_by_side(page):
    start(page, "bachet", (10, 9), count=5)  # whoever starts wins
    expect(page.locator("#rematch")).to_be_visible()
    expect(page.locator("#tally-score")).to_have_text("3 \N{EN DASH} 2")
    expect(page.locator("#tally-note")).to_contain_text("Game 5 of 5")


def test_a_hint_and_a_click_on_a_pile(page):
    start(page, "bachet", (0, 10))
    page.keyboard.press("h")
    expect(page.locator("#choices .best")).to_have_text("Take 2")
    page.locator(".stones button").nth(10).click()
    expect(moves(page)).to_have_text(["1", "1"])
    expect(page.locator(".piles p")).to_have_text("9 stones left")


def test_the_graph_shows_the_engines_wdl(page):
    open_record(page, "a.jsonl", '{"game": "bachet", "moves": "1 2"}')  # two blunders
    expect(page.locator("#graph .curve")).to_have_attribute("points", "6,6 44.8,94 83.6,6")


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
    page.fill("[data-parameter=size]", "99")
    page.click("#setup .primary")
    expect(page.locator("#setup .problem")).to_contain_text("size must be from")
    page.click("#setup .cancel")
    page.click("#choices button:text-is('1')")
    expect(moves(page)).to_have_text(["2", "1"])


def test_a_finished_game_of_go_is_counted_without_its_dead_stones(page):
    open_record(page, "a.sgf", "(;SZ[9]KM[6.5]RU[Japanese]AB[ea:ei]AW[fa:fi][aa]PL[B];B[];W[])")
    expect(page.locator("#status")).to_contain_text("Black wins by 3.5")
    assert marked(page, "dead") == {"a9"} and len(marked(page, "owned")) == 36 + 27


def test_a_phone_shows_the_whole_board(page):
    page.set_viewport_size({"width": 360, "height": 640})
    start(page, "go")
    box = page.locator(".frame").bounding_box()
    assert box["width"] > 330 and box["y"] + box["height"] < 640
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    click(page, "e5")
    expect(moves(page)).to_have_count(1)
    page.click("#choices button:text-is('Pass')")
    expect(moves(page)).to_have_text(["e5", "pass"])
