// Keeps games and opened files in the browser's database, and each tab's place in them.

import { byId, setShown, setText } from "./dom.js";

const VERSION = 1;
const PLACE = `anyply place ${VERSION}`;
const WAS_TOLD = "anyply knows that storage may be cleared";
const MAX_FILES = 10; // besides those that have a changed game

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
const done = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** @param {{time: number}} one @param {{time: number}} other */
const latestFirst = (one, other) => other.time - one.time;

function openDatabase() {
  const request = indexedDB.open("anyply", VERSION);
  request.onupgradeneeded = () => {
    request.result.createObjectStore("games");
    request.result.createObjectStore("summaries", { keyPath: "key" }).createIndex("id", "id");
    request.result.createObjectStore("files", { keyPath: "id" });
  };
  return done(request);
}

/** Unless a browser grants this, it may clear a site's data when the disk fills. */
async function askToPersist() {
  const isGranted = await navigator.storage.persist().catch(() => false);
  setShown({ "at-risk": !isGranted && !localStorage.getItem(WAS_TOLD), "list-risk": !isGranted });
  byId("accept-risk").onclick = () => {
    localStorage.setItem(WAS_TOLD, "yes");
    setShown({ "at-risk": false });
  };
}

export class GameStore {
  #database;
  /**
   * What the database has not yet confirmed, by key; null for a deletion. It is read from here, and
   * written again with each later change, so a full disk loses nothing while the page is open.
   * @type {Map<string, {game: StoredGame, summary: Summary} | null>}
   */
  #unconfirmed = new Map();
  #hasFailed = false;
  #hasAsked = false;
  #isReopening = false;
  /** @type {Game | undefined} */
  #lastKept;

  static async open() {
    return new GameStore(await openDatabase());
  }

  /** @param {IDBDatabase} database */
  constructor(database) {
    this.#database = database;
    database.onclose = () => this.#reopen();
    addEventListener("beforeunload", (event) => {
      if (this.#hasFailed) event.preventDefault();
    });
  }

  /** The site's data was cleared under the open page, which still has the shown game. */
  async #reopen() {
    if (this.#isReopening) return;
    this.#isReopening = true;
    const database = await openDatabase().catch((error) => this.#report(error.name));
    this.#isReopening = false;
    if (!database) return; // the next write tries again
    this.#database = database;
    database.onclose = () => this.#reopen();
    if (this.#lastKept) this.#put(this.#lastKept);
  }

  /** @param {"games" | "summaries" | "files"} name */
  #store(name) {
    return this.#database.transaction(name).objectStore(name);
  }

  /** One transaction. It is committed at once, so that it outlives a page that is being closed. */
  #write() {
    const changes = [...this.#unconfirmed];
    try {
      const transaction = this.#database.transaction(["games", "summaries"], "readwrite");
      const games = transaction.objectStore("games");
      const summaries = transaction.objectStore("summaries");
      for (const [key, entry] of changes) {
        if (entry) {
          games.put(entry.game, key);
          summaries.put(entry.summary);
        } else {
          games.delete(key);
          summaries.delete(key);
        }
      }
      transaction.onabort = () => this.#report(transaction.error?.name ?? "AbortError");
      transaction.oncomplete = () => {
        for (const [key, entry] of changes)
          if (this.#unconfirmed.get(key) === entry) this.#unconfirmed.delete(key);
        this.#report("");
      };
      transaction.commit();
    } catch (error) {
      if (!(error instanceof DOMException)) throw error;
      this.#report(error.name);
      if (error.name === "InvalidStateError") this.#reopen();
    }
  }

  /** @param {string} failure */
  #report(failure) {
    this.#hasFailed = Boolean(failure);
    const remedy = "Use Save before you close this page.";
    setText(
      byId("unkept"),
      failure && `This browser cannot keep your work (${failure}). ${remedy}`,
    );
  }

  /**
   * Each version has a key of its own, so a tab can replace only the version that it read, and
   * never another tab's later one.
   * @param {Game} game
   */
  #put(game) {
    const key = `${game.id} ${crypto.randomUUID()}`;
    if (game.key) this.#unconfirmed.set(game.key, null);
    const summary = { ...game.summary, key, time: Date.now() };
    this.#unconfirmed.set(key, { game: game.toJSON(), summary });
    game.key = key;
    game.keptRevision = game.revision;
    this.#write();
  }

  /** Writes the game if it has changed, and returns its key. @param {Game} game */
  keep(game) {
    this.#lastKept = game;
    if (!game.key || game.keptRevision !== game.revision) this.#put(game);
    if (game.isChanged && !this.#hasAsked) {
      this.#hasAsked = true;
      askToPersist();
    }
    return game.key;
  }

  /** Call it for a game that is no longer shown. Only a changed one stays. @param {Game} game */
  release(game) {
    if (game.isChanged) this.keep(game);
    else if (game.key) {
      this.forget(game.key);
      game.key = "";
    }
  }

  /** @param {string} key */
  forget(key) {
    this.#unconfirmed.set(key, null);
    this.#write();
  }

  /** @param {string} key @returns {Promise<StoredGame>} */
  async read(key) {
    const game = this.#unconfirmed.get(key)?.game ?? (await done(this.#store("games").get(key)));
    if (!game) throw new Error("another tab has just changed this game; try again");
    return game;
  }

  /** The latest first. */
  async #allSummaries() {
    const unconfirmed = new Map(this.#unconfirmed);
    /** @type {Summary[]} */
    const stored = await done(this.#store("summaries").getAll());
    const newer = [...unconfirmed.values()].flatMap((entry) => entry?.summary ?? []);
    return [...newer, ...stored.filter(({ key }) => !unconfirmed.has(key))].sort(latestFirst);
  }

  /** Of the games that were played or changed here, the latest first. */
  async summaries() {
    return (await this.#allSummaries()).filter(({ isChanged }) => isChanged);
  }

  /**
   * `key` if that is still kept, or else the game's latest.
   * @param {{id: string, key?: string}} game
   */
  async findKey({ id, key }) {
    const copies = (await this.#allSummaries()).filter((it) => it.id === id);
    return (copies.find((it) => it.key === key) ?? copies[0])?.key;
  }

  /** Whether a later game of its series was played. @param {Game} game */
  async hasSequel({ series }) {
    if (!series) return false;
    const summaries = await this.summaries();
    return summaries.some((it) => it.series === series.id && (it.round ?? 0) > series.round);
  }

  /** @param {StoredFile} file */
  async keepFile(file) {
    const edited = new Set((await this.summaries()).map((summary) => summary.file));
    const others = (await this.files()).filter(({ id }) => id !== file.id && !edited.has(id));
    const transaction = this.#database.transaction("files", "readwrite");
    const files = transaction.objectStore("files");
    files.put(file);
    if (!file.isCompanion) for (const { id } of others.slice(MAX_FILES - 1)) files.delete(id);
    await new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(new Error("this browser has no room for a copy of it"));
    });
  }

  /** The files of games, the latest first; or those that come with one, such as lists of names. */
  async files(areCompanions = false) {
    /** @type {StoredFile[]} */
    const files = await done(this.#store("files").getAll());
    return files.filter((file) => file.isCompanion === areCompanions).sort(latestFirst);
  }
}

/**
 * A tab has its own place. A new tab takes that of the last one, and is told so.
 * @returns {Place | undefined}
 */
export function readPlace() {
  const own = sessionStorage.getItem(PLACE);
  if (own) return JSON.parse(own);
  const last = localStorage.getItem(PLACE);
  return last ? { ...JSON.parse(last), isBorrowed: true } : undefined;
}

/** @param {Place} place */
export function writePlace(place) {
  for (const storage of [sessionStorage, localStorage])
    storage.setItem(PLACE, JSON.stringify(place));
}
