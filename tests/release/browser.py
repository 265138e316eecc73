"""The games that the browser board keeps: how they were made, and how they are put back."""

import contextlib
import json

from board_support import BoardServer, chromium, open_record, save, type_moves

from support import PATIENCE

STUDY = (
    '[White "Zoë"]\n[Result "1-0"]\n\n'
    "{a} 1. e4! ({or} 1. d4 $14 (1. c4 --) d5 {[%clk 0:01:00]}) e5 2. f4 (2. Ke3 d5) 1-0"
)
_DONE = "const done = (it) => new Promise((resolve) => (it.onsuccess = () => resolve(it.result)));"
# JSON has no Blob, so an opened file's bytes become {blob: [...]}.
_DUMP = """async () => { DONE
  const database = await done(indexedDB.open("anyply")), stores = {};
  for (const name of database.objectStoreNames) {
    const store = database.transaction(name).objectStore(name);
    const indices = [...store.indexNames].map((it) => [it, store.index(it).keyPath]);
    const [keys, values] = await Promise.all([store.getAllKeys(), store.getAll()].map(done));
    for (const value of values)
      for (const [key, it] of Object.entries(value))
        if (it instanceof Blob)
          value[key] = { blob: [...new Uint8Array(await it.arrayBuffer())], name: it.name };
    stores[name] = { keyPath: store.keyPath, indices, keys, values };
  }
  return JSON.stringify({ version: database.version, stores, local: { ...localStorage } });
}""".replace("DONE", _DONE)
_RESTORE = """async ({ version, stores, local }) => { DONE
  Object.assign(localStorage, local);
  const request = indexedDB.open("anyply", version);
  request.onupgradeneeded = () => {
    for (const [name, { keyPath, indices, keys, values }] of Object.entries(stores)) {
      const store = request.result.createObjectStore(name, { keyPath });
      for (const index of indices) store.createIndex(...index);
      values.forEach((value, number) => {
        for (const [key, it] of Object.entries(value))
          if (it?.blob) value[key] = new File([new Uint8Array(it.blob)], it.name);
        store.put(value, keyPath ? undefined : keys[number]);
      });
    }
  };
  (await done(request)).close();
}""".replace("DONE", _DONE)


@contextlib.contextmanager
def board(folder, kept=None):
    """The page, in a browser that has stored nothing but `kept`."""
    with BoardServer(folder, "--game=tictactoe", "--side=both") as server, chromium() as browser:
        page = browser.new_page(reduced_motion="reduce")
        page.set_default_timeout(1000 * PATIENCE)
        if kept:
            page.goto(f"{server.address}/storage.js")  # any file of the page's origin
            page.evaluate(_RESTORE, kept)
        page.goto(server.address)
        page.wait_for_selector("#board .frame", state="attached")
        yield page


def saved_games(page, folder):
    """As Save writes them: the game that is shown, and then the one that was played before it."""
    games = [json.loads(save(page, folder / "shown.jsonl").read_text())]
    page.click("#list")
    page.select_option("#list-source", index=0)
    page.locator("#list-rows button", has_text="Tic Tac Toe").first.click()
    page.wait_for_function("() => document.getElementById('game-name').textContent != 'Chess'")
    return [*games, json.loads(save(page, folder / "listed.jsonl").read_text())]


def kept_games(folder):
    """A game that was played, and one from a file that was given a variation."""
    with board(folder) as page:
        type_moves(page, "b2 a1 c3")
        open_record(page, "study.pgn", STUDY)
        page.wait_for_selector("#moves .variation button")
        page.locator("#moves .main button").first.click()
        type_moves(page, "c5 Nf3")
        kept = json.loads(page.evaluate(_DUMP))
        return kept | {"answers": saved_games(page, folder)}
