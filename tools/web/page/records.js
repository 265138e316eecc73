// Opens and saves files of games. The browser handles a file; the engine only ever sees its bytes.

import { awaited, Engine, settings } from "./engine.js";

const MAX_MEGABYTES = 50;
const COMPANION = /^wthor\.(jou|trn)$/i; // the names of players and tournaments, for .wtb files

/** @param {string} name */
const suffixOf = (name) => name.match(/\.\w+$/)?.[0] ?? ".";

/** @param {number} size */
function checkSize(size) {
  if (size > MAX_MEGABYTES * 2 ** 20)
    throw new Error(`it is larger than ${MAX_MEGABYTES} MB, the most that the board opens`);
}

/** @param {Blob} blob @returns {Promise<string>} */
const base64 = (blob) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(`${reader.result}`.split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });

/** @param {ArrayBuffer} bytes */
async function digest(bytes) {
  const hash = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  return Array.from(hash.slice(0, 12), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export class RecordFiles {
  /**
   * The file last used, with the commands that load it.
   * @type {{id: string, setup: string[], rows?: string[][]} | undefined}
   */
  #loaded;

  /** @param {GameStore} storage @param {OnText} onError */
  constructor(storage, onError) {
    this.storage = storage;
    this.engine = new Engine(onError);
  }

  /**
   * Keeps a copy of a chosen file, if it holds games, and returns it. One that does not name its
   * game is taken for `spec`. A companion is kept for the files that it goes with.
   * @param {File} chosen @param {string} spec
   */
  async add(chosen, spec) {
    const { name, size } = chosen;
    checkSize(size);
    const bytes = await chosen.arrayBuffer();
    const isCompanion = COMPANION.test(name);
    const id = isCompanion ? name.toUpperCase() : await digest(bytes);
    const file = {
      id,
      name,
      spec,
      isCompanion,
      data: new Blob([bytes]),
      count: 0,
      time: Date.now(),
    };
    this.#loaded = undefined;
    if (!isCompanion) file.count = (await this.list(file)).length;
    await this.storage.keepFile(file);
    return file;
  }

  /** @param {string} id */
  async find(id) {
    const file = (await this.storage.files()).find((it) => it.id === id);
    if (!file) throw new Error("this game's file is no longer kept here; open it again");
    return file;
  }

  /** @param {StoredFile} file */
  async #load(file) {
    if (this.#loaded?.id === file.id) return this.#loaded;
    const words = ["load", suffixOf(file.name), await base64(file.data)];
    for (const { id, data } of await this.storage.files(true))
      if (data.size && file.data.size) words.push(id, await base64(data));
    const setup = [...settings({ Game: file.spec }), words.join(" ")];
    this.#loaded = { id: file.id, setup };
    return this.#loaded;
  }

  /**
   * A row for each game: the two players, the event, the date and the result.
   * @param {StoredFile} file
   */
  async list(file) {
    const loaded = await this.#load(file);
    loaded.rows ??= await awaited(this.engine.ask(loaded.setup, "list"));
    return loaded.rows;
  }

  /**
   * The game's `record`, or the `error` that says why it cannot be read.
   * @param {StoredFile} file @param {number} index
   */
  async read(file, index) {
    const { setup } = await this.#load(file);
    return awaited(this.engine.ask(setup, "record", { words: `${index + 1}` }));
  }

  /**
   * What a text holds: one game's `record`, or a `file` of several. Moves that fit no game's start
   * may go on from the shown node.
   * @param {string} text @param {GameController} controller
   */
  async readPasted(text, { game, node }) {
    if (!text.trim()) throw new Error("paste a position, moves or a whole game into the box");
    checkSize(text.length);
    const question = { position: node.position, words: JSON.stringify(text) };
    return awaited(this.engine.ask(settings({ Game: game.rules.spec }), "paste", question));
  }

  /**
   * Each of `games` is a record, or the number of a game of `file`.
   * @param {string} suffix @param {unknown[]} games @param {string} spec @param {StoredFile} [file]
   */
  async write(suffix, games, spec, file) {
    const setup = file ? (await this.#load(file)).setup : settings({ Game: spec });
    const words = `${suffix} ${JSON.stringify(games)}`;
    const letters = atob(await this.engine.ask(setup, "export", { words }));
    return new Blob([new Uint8Array(letters.length).map((_, index) => letters.charCodeAt(index))]);
  }
}
