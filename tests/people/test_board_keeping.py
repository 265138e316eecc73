"""That the page neither loses nor hides a person's work."""

import json
import socket

import pytest
from board_support import (
    BoardServer,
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

expect = pytest.importorskip("playwright.sync_api").expect

CLUB = '[White "Ann"]\n\n1. e4 e5 2. Nf3 1-0\n\n[White "Bob"]\n\n1. d4 d5 0-1\n\n'
# A multiple of four stones is lost for the mover, so the first two moves are blunders.
BLUNDERS = json.dumps({"game": "bachet:stones=11,take=3", "moves": "1 1 1 3"}) + "\n"
# Stands for a full disk: while `isFull` is set, the browser aborts each write.
FULL_DISK = """() => {
  const commit = IDBTransaction.prototype.commit;
  IDBTransaction.prototype.commit = function () {
    window.isFull ? this.abort() : commit.call(this);
  };
  window.isFull = true;
}"""


def rows(page):
    return page.locator("#list-rows button:first-child")


def open_list(page, name, content):
    open_record(page, name, content)
    expect(page.locator("#game-list")).to_be_visible()


def open_first(page, name, content):
    """The first game is behind the list. Clicking its row would reload it under the test."""
    open_list(page, name, content)
    page.keyboard.press("Escape")
    expect(page.locator("#game-list")).to_be_hidden()


def list_own_games(page):
    page.click("#list")
    page.select_option("#list-source", label="Played or changed here")


def saved(page, path, scope="This game"):
    return list(read_records(save(page, path, scope)))


def review(page):
    page.click("#review")
    expect(page.locator("#summary tr")).to_have_count(2)


def test_an_edited_game_is_marked_and_reverted(page, tmp_path):
    open_first(page, "club.pgn", CLUB)
    expect(page.locator("#edited")).to_be_hidden()
    main_line(page).nth(1).click()
    expect(page.locator("#comment")).to_have_attribute("placeholder", "Comment on 1… e5")
    page.click("#delete")
    expect(page.locator("#edited")).to_be_visible()

    open_list(page, "renamed.pgn", CLUB)
    expect(rows(page).locator("span:nth-child(2)")).to_have_text(["editedAnn", "Bob"])
    page.fill("#search", "edited")
    expect(page.locator("#list-count")).to_have_text("1 of 2 games")
    page.keyboard.press("Enter")
    expect(page.locator("#record-name")).to_contain_text("renamed.pgn")
    expect(moves(page)).to_have_text(["e4"])
    page.click("#revert")
    for _ in "at once", "after a reload":
        expect(moves(page)).to_have_text(["e4", "e5", "Nf3"])
        expect(page.locator("#edited")).to_be_hidden()
        reload(page)
    assert save(page, tmp_path / "all.pgn", "All 2 games").read_text().split() == CLUB.split()

    list_own_games(page)  # not even reverting loses the edit
    expect(rows(page)).to_have_count(1)
    rows(page).click()
    expect(moves(page)).to_have_text(["e4"])


def test_saving_a_file_takes_in_the_edits_of_another_tab(page, visit, address, tmp_path):
    open_first(page, "club.pgn", CLUB)
    other = visit(address)
    other.fill("#comment", "Mine")
    expect(other.locator("#edited")).to_be_visible()
    first, _ = saved(page, tmp_path / "all.pgn", "All 2 games of club.pgn (1 edited)")
    assert first.comments == {3: "Mine"}


def test_a_file_with_an_edited_game_outlasts_later_files(page, tmp_path):
    open_first(page, "club.pgn", CLUB)
    page.fill("#comment", "Mine")
    later = {f"{n}.pgn": f'[White "{n}"]\n\n1. c4 *' for n in range(12)}
    open_record(page, "notes.doc", "no game", **later)
    expect(moves(page)).to_have_text(["c4"])  # one bad file does not stop the others
    expect(page.locator("#problem")).to_contain_text("Cannot open notes.doc")
    list_own_games(page)
    expect(page.locator("#list-source option")).to_have_count(1 + 10 + 1)
    rows(page).filter(has_text="Ann").click()
    expect(page.locator("#comment")).to_have_value("Mine")
    first, second = saved(page, tmp_path / "all.pgn", "All 2 games")
    assert (first.comments, second.moves) == ({3: "Mine"}, ["d2d4", "d7d5"])


def test_reviews_are_left_out_only_by_a_box_that_is_seen(page, tmp_path):
    def marks(record):
        return [node.mark for node in record.root.walk() if node.mark]

    open_first(page, "two.jsonl", BLUNDERS * 2)
    review(page)
    page.click("#save")
    page.uncheck("#with-review")
    with page.expect_download() as download:
        page.click("#formats button")
    download.value.save_as(tmp_path / "bare.jsonl")
    assert [marks(it) for it in read_records(tmp_path / "bare.jsonl")] == [[]]

    page.click("#later-record")
    expect(page.locator("#record-name")).to_contain_text("Game 2")
    page.click("#save")
    expect(page.locator("#scopes label")).to_have_count(2)
    expect(page.locator("#with-review")).to_be_hidden()
    page.get_by_label("All 2 games").check()
    expect(page.locator("#with-review")).to_be_visible()
    page.keyboard.press("Escape")
    records = saved(page, tmp_path / "all.jsonl", "All 2 games")
    assert [marks(it) for it in records] == [["??", "??"], []]


def test_a_reviewed_line_keeps_its_review_as_a_variation(page, tmp_path):
    open_record(page, "a.jsonl", BLUNDERS)
    expect(moves(page)).to_have_count(4)
    review(page)
    page.click("#to-start")
    expect(page.locator("#back")).to_be_disabled()
    type_moves(page, "2")
    page.click("#promote")
    expect(main_line(page)).to_have_text(["2"])
    (record,) = saved(page, tmp_path / "b.jsonl")
    assert [node.mark for node in record.root.children[1].line()] == ["??", "??", "", ""]


def test_saving_says_what_each_format_leaves_out(page):
    notes = {
        "othello": [".ggfLeaves out variations", ".txtLeaves out variations, comments and names"],
        "chess": [".epdLeaves out the moves and comments"],
    }
    for game, texts in notes.items():
        start(page, game)
        page.click("#save")
        page.wait_for_selector("#saving")
        expect(page.locator("#formats div", has_text="Leaves out")).to_have_text(texts)
        page.keyboard.press("Escape")


@pytest.mark.parametrize(
    "name, text, move, winner",
    [
        ("resigned.pgn", "1. e4 e5 2. Nf3 0-1", "Nc3", 1),
        ("mated.pgn", "1. f3 e5 2. g4 Qh4# 0-1", "Qg5", 1),
        ("agreed.pdn", '[GameType "20"]\n1. 32-28 19-23 1-1', "18-23", None),
        ("resigned.sgf", "(;SZ[9]RE[B+R];B[ee];W[cc])", "g7", 0),
    ],
)
def test_the_result_outlasts_a_new_last_move(page, tmp_path, name, text, move, winner):
    open_record(page, name, text)
    expect(page.locator("#record-name")).to_have_text(name)
    count = moves(page).count()
    page.click("#delete")
    expect(moves(page)).to_have_count(count - 1)
    type_moves(page, move)
    reload(page)
    expect(main_line(page).last).to_have_text(move)
    expect(page.locator("#status")).to_contain_text("draw" if winner is None else "wins")
    (record,) = saved(page, tmp_path / name)
    assert (record.result.winner, len(record.moves)) == (winner, count)
    assert "mate" not in record.result.reason


def test_the_rules_overrule_the_result_only_while_they_end_the_line(page, tmp_path):
    open_record(page, "a.pgn", "1. f3 e5 2. g4 d6 1-0")
    main_line(page).nth(2).click()
    expect(page.locator("#status")).to_have_text("Black to move")
    type_moves(page, "Qh4")
    page.click("#promote")
    expect(main_line(page).last).to_have_text("Qh4#")
    assert '[Result "0-1"]' in save(page, tmp_path / "b.pgn").read_text()
    page.click("#delete")
    expect(main_line(page).last).to_have_text("d6")
    assert '[Result "1-0"]' in save(page, tmp_path / "b.pgn").read_text()


def test_a_resignation_outlasts_edits_until_it_is_taken_back(page, tmp_path):
    def outcome():
        (record,) = saved(page, tmp_path / "a.jsonl")
        return record.moves, record.result and record.result[:2]

    start(page, "tictactoe")
    type_moves(page, "b2 a1")
    resign(page)
    page.click("#delete")
    expect(moves(page)).to_have_count(1)
    type_moves(page, "c3")
    assert outcome() == (["b2", "c3"], (1, "resignation"))
    page.click("#back")
    expect(page.locator("#to-game")).to_be_visible()
    type_moves(page, "a3")
    page.click("#promote")
    expect(page.locator("#status")).to_have_text("O wins (resignation)")
    assert outcome() == (["b2", "a3"], (1, "resignation"))
    page.click("#undo")
    assert outcome() == (["b2", "a3"], None)


def test_playing_on_leaves_a_way_back_to_the_resignation(page):
    start(page, "tictactoe")
    type_moves(page, "b2 a1")
    resign(page)
    page.click("#back")
    page.click("#play-here")
    type_moves(page, "c3")
    expect(page.locator("#status")).to_have_text("X to move")
    variations(page).click()
    page.click("#promote")
    expect(page.locator("#rematch")).to_be_visible()
    expect(page.locator("#status")).to_have_text("O wins (resignation)")


def test_every_deleted_line_can_be_put_back_after_a_reload(page):
    start(page, "tictactoe")
    type_moves(page, "b2 a1 c3")
    page.fill("#comment", "Mine")
    for count in 2, 1:
        page.click("#delete")
        expect(moves(page)).to_have_count(count)
    reload(page)
    for count in 2, 3:
        page.click("#put-back")
        expect(moves(page)).to_have_count(count)
    expect(page.locator("#comment")).to_have_value("Mine")
    expect(page.locator("#put-back")).to_be_hidden()

    page.click("#delete")
    expect(moves(page)).to_have_count(2)
    type_moves(page, "c1")
    page.click("#put-back")
    expect(variations(page)).to_have_text(["c3"])
    expect(main_line(page)).to_have_text(["b2", "a1", "c1"])


def test_an_earlier_game_of_a_series_does_not_play_the_later_ones_again(page):
    start(page, "bachet", (10, 9), count=4)
    expect(page.locator("#rematch")).to_be_visible()
    list_own_games(page)
    rows(page).nth(2).click()
    for _ in "at once", "after a reload":
        expect(page.locator("#tally-note")).to_contain_text("Game 2 of 4")
        expect(page.locator("#pause")).to_be_hidden()
        reload(page)
    page.click("#delete")  # now Resume finishes this game, and no other
    page.click("#pause")
    expect(page.locator("#rematch")).to_be_visible()
    expect(page.locator("#tally-note")).to_contain_text("Game 2 of 4")
    list_own_games(page)
    expect(page.locator("#list-count")).to_have_text("4 games")


def test_a_rematch_from_an_earlier_game_begins_a_new_tally(page):
    start(page, "bachet", (0, 10))
    resign(page)
    page.click("#rematch")
    expect(page.locator("#status")).to_contain_text("Your move after")
    list_own_games(page)
    expect(rows(page)).to_have_count(2)
    rows(page).last.click()
    page.click("#rematch")
    expect(page.locator("#status")).to_have_text("Your move")
    expect(page.locator("#tally")).to_be_hidden()


@pytest.mark.parametrize("is_granted", [True, False])
def test_the_browser_is_asked_to_keep_the_games_for_good(page, is_granted):
    page.context.add_init_script(
        "navigator.storage.persist = async () => {"
        f" window.wasAsked = true; return {json.dumps(is_granted)} }}"
    )
    reload(page)
    type_moves(page, "1")
    assert page.evaluate("window.wasAsked")
    expect(page.locator("#at-risk")).to_be_visible(visible=not is_granted)
    if not is_granted:
        page.click("#accept-risk")
        reload(page)
    page.click("#list")
    expect(page.locator("#list-count")).to_have_text("1 game")
    expect(page.locator("#list-risk")).to_be_visible(visible=not is_granted)
    expect(page.locator("#at-risk")).to_be_hidden()


def test_work_that_the_browser_refuses_is_held_until_it_takes_it(page):
    page.evaluate(FULL_DISK)
    type_moves(page, "1 2")
    start(page, "tictactoe")
    expect(page.locator("#unkept")).to_contain_text("Use Save")
    list_own_games(page)
    expect(rows(page)).to_have_count(1)
    page.keyboard.press("Escape")
    page.evaluate("window.isFull = false")
    type_moves(page, "b2")
    expect(page.locator("#unkept")).to_be_hidden()
    reload(page)
    list_own_games(page)
    expect(rows(page)).to_have_count(2)
    rows(page).last.click()
    expect(moves(page)).to_have_text(["1", "2"])


def test_the_shown_game_outlasts_clearing_the_sites_data(page, address):
    type_moves(page, "1")
    what = {"origin": address, "storageTypes": "indexeddb"}
    page.context.new_cdp_session(page).send("Storage.clearDataForOrigin", what)
    type_moves(page, "2")
    expect(page.locator("#unkept")).to_be_hidden()
    reload(page)
    expect(moves(page)).to_have_text(["1", "2"])


def test_a_command_that_is_typed_into_a_comment_is_kept_once(page, tmp_path):
    start(page, "tictactoe")
    type_moves(page, "b2")
    page.keyboard.type("c[%clk 0:01:00] quick")
    (record,) = saved(page, tmp_path / "a.jsonl")
    assert record.comments == {1: "[%clk 0:01:00] quick"}


def test_a_game_opens_though_its_evaluator_is_gone(visit, tmp_path):
    (tmp_path / "table").write_text("1 2 3\n4 5 6\n7 8 9\n")
    with BoardServer(tmp_path, "--game", "tictactoe", "--evaluator", "./table") as first:
        page = visit(first.address)
        type_moves(page, "b2")
        expect(moves(page)).to_have_count(2)
    with BoardServer(tmp_path, "--game", "bachet", port=first.port):
        reload(page)
        list_own_games(page)
        rows(page).click()
        expect(moves(page)).to_have_count(2)
        (record,) = saved(page, tmp_path / "a.jsonl")
        assert record.moves[0] == "b2"


def test_a_board_on_another_port_says_where_the_games_are(tmp_path):
    with socket.socket() as taken:
        try:
            taken.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            taken.bind(("127.0.0.1", 8642))
            taken.listen()
        except OSError:
            pytest.skip("another program has the usual port")
        with BoardServer(tmp_path, "--game", "bachet", port=None) as server:
            assert "games that you kept there" in server.process.stdout.readline()
