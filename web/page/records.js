// Opens and saves files of games. The browser handles a file; the engine only ever sees its bytes.

import { html } from "./dom.js";
import { Engine, awaited, settings } from "./engine.js";

const MAX_MEGABYTES = 50;
const COMPANION = /^wthor\.(jou|trn)$/i; // the names of players and tournaments, for .wtb files

const suffixOf = (name) => name.match(/\.\w+$/)?.[0] ?? ".";

const base64 = (blob) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });

async function digest(bytes) {
  const hash = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  return Array.from(hash.slice(0, 12), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export class RecordFiles {
  #loaded; // the file last used: its id, the commands that load it, and its list

  constructor(storage, onError) {
    this.storage = storage;
    this.engine = new Engine(onError);
  }

  /**
   * Keeps a copy of a chosen file, if it holds games, and returns it. One that does not name its
   * game is taken for `spec`. A companion is kept for the files that it goes with.
   */
  async add(chosen, spec) {
    const { name, size } = chosen;
    if (size > MAX_MEGABYTES * 2 ** 20)
      throw new Error(`${name} is larger than ${MAX_MEGABYTES} MB, the most that the board opens`);
    const bytes = await chosen.arrayBuffer();
    const isCompanion = COMPANION.test(name);
    const id = isCompanion ? name.toUpperCase() : await digest(bytes);
    const file = { id, name, spec, isCompanion, data: new Blob([bytes]) };
    this.#loaded = undefined;
    if (!isCompanion) file.count = (await this.list(file)).length;
    await this.storage.keepFile(file);
    return file;
  }

  async find(id) {
    const file = (await this.storage.files()).find((it) => it.id === id);
    if (!file) throw new Error("this game's file is no longer kept here; open it again");
    return file;
  }

  async #load(file) {
    if (this.#loaded?.id === file.id) return this.#loaded;
    const words = ["load", suffixOf(file.name), await base64(file.data)];
    for (const { id, data } of await this.storage.files(true))
      if (data.size && file.data.size) words.push(id, await base64(data));
    const setup = [...settings({ Game: file.spec }), words.join(" ")];
    return (this.#loaded = { id: file.id, setup });
  }

  /** A row for each game: the two players, the event, the date and the result. */
  async list(file) {
    const loaded = await this.#load(file);
    return (loaded.rows ??= await awaited(this.engine.ask(loaded.setup, ["list"])));
  }

  /** The game's `record`, or the `error` that says why it cannot be read. */
  async read(file, index) {
    return awaited(this.engine.ask((await this.#load(file)).setup, [`record ${index + 1}`]));
  }

  /** Each of `games` is a record, or the number of a game of `file`. */
  async download(name, games, spec, file) {
    const setup = file ? (await this.#load(file)).setup : settings({ Game: spec });
    const text = await this.engine.ask(setup, [
      `export ${suffixOf(name)} ${JSON.stringify(games)}`,
    ]);
    const letters = atob(text);
    const bytes = new Uint8Array(letters.length).map((_, index) => letters.charCodeAt(index));
    const href = URL.createObjectURL(new Blob([bytes]));
    html("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
}
