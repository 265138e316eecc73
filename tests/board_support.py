"""What the browser board's tests share: its server, and what a person does on the page."""

import contextlib
import os
import re
import shutil
import subprocess

import pytest

from support import ANYPLY, PATIENCE, outside_program

# Chromium stays off the network, and can look up no name.
FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
# Whether each part that play needs is within the window, and the size of the smallest text.
MEASURE = """() => {
  const parts = document.querySelectorAll(".frame, #status, #controls button, nav, header button");
  const outside = [...parts].filter((it) => {
    const { left, top, right, bottom } = it.getBoundingClientRect();
    return left < 0 || top < 0 || right > innerWidth + 0.5 || bottom > innerHeight + 0.5;
  });
  const sizes = [...document.querySelectorAll("main *")]
    .filter((it) => it.checkVisibility() && it.firstChild?.nodeType === Node.TEXT_NODE)
    .map((it) => parseFloat(getComputedStyle(it).fontSize));
  const scrolls = document.documentElement.scrollWidth > innerWidth;
  return [outside.map((it) => it.id || it.className), scrolls, Math.min(...sizes) >= 10];
}"""


@contextlib.contextmanager
def chromium():
    playwright = pytest.importorskip("playwright.sync_api")
    playwright.expect.set_options(timeout=1000 * PATIENCE)
    # The shell has no windows to build, so it opens a page several times sooner.
    program = shutil.which("chromium-headless-shell") or outside_program("chromium")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program, args=FLAGS)
        yield browser
        browser.close()


class BoardServer:
    """`anyply board`, working in `folder`. Use it in a `with`."""

    def __init__(self, folder, *arguments, port=0, compiles=False):
        pytest.importorskip("aiohttp")
        self._errors = folder / "stderr"
        ports = [] if port is None else ["--port", port]
        with self._errors.open("w") as stderr:
            self.process = subprocess.Popen(
                [*ANYPLY, "board", "--no-browser", *map(str, [*ports, *arguments])],
                stdout=subprocess.PIPE,
                stderr=stderr,
                text=True,
                cwd=folder,
                env=os.environ | ({} if compiles else {"ANYPLY_UNCOMPILED": "1"}),
            )

    def __enter__(self):
        try:
            found = re.search(r"http://127\.0\.0\.1:(\d+)", self.process.stdout.readline())
            assert found, self._errors.read_text()
        except BaseException:  # such as Ctrl-C, which must leave no server behind
            self.process.kill()
            raise
        self.address, self.port = found[0], found[1]
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()
        assert self._errors.read_text() == ""


def reload(page):
    page.reload()
    page.wait_for_selector("#board .frame", state="attached")


def start(page, game, players=(0, 0), fen="", count=None, clock=None, **parameters):
    """A player is a level, or 0 for a person."""
    page.keyboard.press("n")
    page.check(f"[name=game][value={game}]")
    page.evaluate("document.querySelector('details').open = true")
    for name, value in parameters.items():
        field = page.locator(f"[data-parameter={name}]")
        is_choice = field.evaluate("it => it.tagName") == "SELECT"
        (field.select_option if is_choice else field.fill)(str(value))
    for side, level in enumerate(players):
        page.locator("[name=kind]").nth(side).select_option("engine" if level else "person")
        if level:
            page.locator("[name=level]").nth(side).fill(str(level))
    if count:
        page.fill("[name=count]", str(count))
    if fen:
        page.fill("[name=fen]", fen)
    if clock:
        page.select_option("[name=clock]", clock)
    page.click("#setup .primary")
    page.wait_for_selector("#setup", state="hidden")


def resign(page):
    page.click("#resign")
    page.click("#confirm-resign")


def paste(page, text):
    """With the keys, from the browser's own clipboard."""
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("(text) => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("ControlOrMeta+v")


def cell(page, name):
    return page.locator(f"[data-cell='{name}']")


def centre(locator):
    box = locator.bounding_box()
    return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}


def assert_fits_every_window(page):
    for width, height in (1366, 650), (1280, 800), (360, 640), (390, 664), (640, 360), (844, 390):
        page.set_viewport_size({"width": width, "height": height})
        assert (found := page.evaluate(MEASURE)) == [[], False, True], (width, height, found)
        assert page.locator(".frame").bounding_box()["width"] > min(width, height) * 0.75


def click(page, names):
    for name in names.split():
        cell(page, name).click()


def moves(page):
    return page.locator("#moves button")


def marked(page, mark):
    return set(page.eval_on_selector_all(f".cell.{mark}", "all => all.map(it => it.dataset.cell)"))


def expect_marked(page, mark, names):
    """It waits, since the server has the last word on a position."""
    are_marked = """([mark, names]) => [...document.querySelectorAll(`.cell.${mark}`)]
        .map((it) => it.dataset.cell).sort().join() === names.sort().join()"""
    page.wait_for_function(are_marked, arg=[mark, names.split()])


def main_line(page):
    return page.locator("#moves .main button")


def variations(page):
    return page.locator("#moves .variation button")


def type_moves(page, texts):
    for text in texts.split():
        page.fill("#typed", text)
        page.press("#typed", "Enter")
        page.wait_for_function("() => !document.getElementById('typed').value")
    page.locator("#typed").blur()


def open_record(page, name, content, **others):
    """`others` are more files, chosen with it."""
    files = [
        {"name": it, "mimeType": "", "buffer": data.encode() if isinstance(data, str) else data}
        for it, data in ({name: content} | others).items()
    ]
    page.set_input_files("#file", files)


def save(page, path, scope="This game"):
    """Downloads to `path`, in the format of its suffix."""
    page.click("#save")
    page.wait_for_selector("#saving")
    if scope != "This game":
        page.get_by_label(scope).check()
    with page.expect_download() as download:
        page.click(f"#formats button:text-is('{path.suffix}')")
    download.value.save_as(path)
    page.wait_for_selector("#saving", state="hidden")
    return path
