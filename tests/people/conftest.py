import pytest
from board_support import BoardServer, chromium

from support import PATIENCE

# A plug-in that says as little as it can: no board, no names, and moves that are numbers.
RACE = """
from anyply import LOSS, Game

class RaceToFive(Game):
    def start(self):
        return 0, 0

    def moves(self, pos, out):
        out[0], out[1] = 1, 2
        return 2 if pos[0] < 5 else 0

    def play(self, pos, move):
        return pos[0] + move, 1 - pos[1]

    def outcome(self, pos):
        return LOSS
"""


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("board")


@pytest.fixture(scope="session")
def address(folder):
    """Of a running `anyply board`, which works in `folder`."""
    (folder / "race.py").write_text(RACE)
    with BoardServer(
        folder, "--game", "race.py", "--side", "both", "--movetime", "60000"
    ) as server:
        yield server.address


@pytest.fixture(scope="module")
def browser():
    """Not for the session: while Playwright runs, no other test could use asyncio."""
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Opens an address in a new tab. A test's tabs share their storage, which is empty at first."""
    faults = []
    context = browser.new_context(
        reduced_motion="reduce", viewport={"width": 1000, "height": 700}, has_touch=True
    )
    context.set_default_timeout(1000 * PATIENCE)
    # The pauses that let a person follow the game would only slow the tests.
    context.add_init_script(
        "{ const wait = setTimeout; setTimeout = (run, ms) => wait(run, ms < 2000 ? 0 : ms) }"
    )
    context.on("weberror", lambda error: faults.append(str(error.error)))
    context.on("console", lambda message: faults.append(message.text))

    def visit(address):
        page = context.new_page()
        page.goto(address)
        page.wait_for_selector("#board .frame", state="attached")
        return page

    yield visit
    context.close()
    assert [fault for fault in faults if "WebSocket" not in fault] == []


@pytest.fixture
def page(visit, address):
    return visit(address)
