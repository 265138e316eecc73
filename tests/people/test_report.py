"""The review as one HTML file, as a browser shows it."""

import pytest

from anyply import InputError, State, analyse, read_records
from anyply.games.records.record import Record
from anyply.tools.analysis.report import review_html
from support import ROOT

ANN = 'Ann <img src="a.png"> &amp; </title>'
REMARK = "<script>document.title = 'run'</script>"


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report's text. It may ask for no other file."""
    path, page, asked = tmp_path / "shown.html", browser.new_page(), set()
    page.on("request", lambda request: asked.add(request.url))

    def show(text):
        path.write_text(text, encoding="utf-8")
        page.goto(path.as_uri())
        return page

    yield show
    page.close()
    assert asked == {path.as_uri()}


def cells(table):
    return [row.locator("th, td").all_inner_texts() for row in table.locator("tbody tr").all()]


def tictactoe(moves, first, second, comments=None):
    state = State.start("tictactoe").after(moves)
    return Record(state, tags={"first": first, "second": second}, comments=comments)


def test_the_players_their_mistakes_and_their_totals(show, tmp_path):
    games = [
        tictactoe("b2 b1 a1 c3 a2 a3 c2", ANN, "Bo", {2: REMARK}),
        tictactoe("b2 b1 a1 c3 a2 a3 c2", "Bo", ANN),
        tictactoe("b2 a1 c3 c1 b1 b3 a2 c2 a3", "?", "Bo"),
    ]
    rows = analyse(games, depth=9, out=tmp_path / "a.html")
    text = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert text == review_html(rows.records)
    page = show(text)
    assert cells(page.locator("table").first) == [
        ["Bo", "3", "+1 =1 \u22121", "11", "0", "1", "4.5%"],
        [ANN, "2", "+1 =0 \u22121", "7", "0", "1", "7.1%"],
    ]
    assert page.locator("h2").all_inner_texts() == [f"{ANN} v Bo", f"Bo v {ANN}", "X v Bo"]
    assert (page.title(), page.locator("img, script").count()) == ("A review of 3 games", 0)
    page.locator("#game-1 .graph a circle").click()
    figure = page.locator("figure:target")
    for words in "2. b1??", "Bo (O)", f"Better is {rows[1].best}", REMARK:
        assert words in figure.inner_text()
    played, better = (figure.locator(f"svg .{it}").last for it in ("played", "better"))
    assert played.bounding_box() != better.bounding_box()
    page.set_viewport_size({"width": 360, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize(
    "game",
    [
        *("chess", "draughts", "othello", "go", "bachet"),
        *(str(ROOT / "examples" / f"{name}.py") for name in ("kalah", "hex", "breakthrough")),
    ],
)
def test_every_game_has_a_diagram_for_a_mistake(show, game):
    state = State.start(game)
    played, better, *_ = (state.move_text(move) for move in state.legal_moves)
    comment = f"[%eval -9] [%review loss=900 chance=0.1 mark=blunder pv={better}]"
    page = show(review_html([Record(state.after([played]), comments={1: comment})]))
    assert "Better is" in page.locator(".diagrams figure").inner_text()
    assert page.locator(".diagrams svg").bounding_box()["height"] > 30
    assert page.locator("svg .better").count() == (0 if game == "bachet" else 2)


def test_positions_and_games_without_a_review(show, tmp_path):
    (tmp_path / "a.txt").write_text("XX-OO---- X; bm c1; id first\n")
    solved = analyse(read_records(tmp_path / "a.txt", "tictactoe"), depth=9).records
    text = show(review_html([tictactoe("b2", ANN, ""), *solved])).inner_text("main")
    for words in f"{ANN} v O", "This game has no review.", "first X to move", "Best is c1":
        assert words in text


def test_a_report_replaces_only_a_report(tmp_path):
    game, out = tictactoe("b2", "", ""), tmp_path / "a.html"
    for _ in range(2):
        analyse(game, depth=2, out=out)
    out.write_text("<!doctype html><p>My page")
    with pytest.raises(InputError, match="holds no review"):
        analyse(game, depth=2, out=out)
    assert out.read_text() == "<!doctype html><p>My page"
