// Keeps games and opened files in the browser's database, and each tab's place in them.

const VERSION = 1;
const PLACE = `anyply place ${VERSION}`;
const MAX_FILES = 10; // these are copies. A game that was changed is kept apart, with no limit

const done = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

export class Storage {
  #database;
  #kept = new WeakMap(); // for each game, its revision when it was last written
  #keys = new Map(); // for each game's id, the key under which it was read or written

  static async open(onError) {
    const request = indexedDB.open("anyply", VERSION);
    request.onupgradeneeded = ({ target: { result } }) => {
      result.createObjectStore("games");
      result.createObjectStore("summaries", { keyPath: "key" }).createIndex("id", "id");
      result.createObjectStore("files", { keyPath: "id" });
    };
    return new Storage(await done(request), onError);
  }

  constructor(database, onError) {
    this.#database = database;
    database.onabort = ({ target }) =>
      onError(`this browser could not keep your work (${target.error?.name}); use Save`);
  }

  #store(name) {
    return this.#database.transaction(name).objectStore(name);
  }

  /** One transaction. It is committed at once, so that it outlives a page that is being closed. */
  #write(names, change) {
    const transaction = this.#database.transaction(names, "readwrite");
    change(...names.map((name) => transaction.objectStore(name)));
    transaction.commit();
  }

  /**
   * Writes the game if it has changed, and returns its key. Each version has a key of its own, so a
   * tab can replace only the version that it read, and never another tab's later one.
   */
  keep(game) {
    const [old, key] = [this.#keys.get(game.id), `${game.id} ${crypto.randomUUID()}`];
    if (!this.#kept.has(game) && old && !game.revision) this.#kept.set(game, 0);
    if (this.#kept.get(game) === game.revision) return old;
    this.#write(["games", "summaries"], (games, summaries) => {
      if (old) for (const store of [games, summaries]) store.delete(old);
      games.put(game.toJSON(), key);
      summaries.put({ ...game.summary, key, time: Date.now() });
    });
    this.#kept.set(game, game.revision);
    this.#keys.set(game.id, key);
    return key;
  }

  /** Call it for a game that is no longer shown. Only one that was changed stays. */
  release(game) {
    if (game.isChanged) this.keep(game);
    else if (this.#keys.has(game.id)) this.forget(this.#keys.get(game.id), game.id);
  }

  forget(key, id) {
    this.#write(["games", "summaries"], (...stores) => stores.forEach((it) => it.delete(key)));
    if (this.#keys.get(id) === key) this.#keys.delete(id);
  }

  read(key) {
    return done(this.#store("games").get(key));
  }

  /** The game under `key`, or else its latest copy, to go on with. */
  async resume(id, key) {
    const copies = await done(this.#store("summaries").index("id").getAll(id));
    const found = copies.find((it) => it.key === key) ?? copies.sort(latestFirst)[0];
    if (!found) return undefined;
    this.#keys.set(id, found.key);
    return this.read(found.key);
  }

  /** Of the games that were played or changed here, the latest first. */
  async summaries() {
    const all = await done(this.#store("summaries").getAll());
    return all.filter(({ isChanged }) => isChanged).sort(latestFirst);
  }

  async keepFile(file) {
    const older = (await this.files()).filter(({ id }) => id !== file.id).slice(MAX_FILES - 1);
    this.#write(["files"], (files) => {
      files.put({ ...file, time: Date.now() });
      if (!file.isCompanion) for (const { id } of older) files.delete(id);
    });
  }

  /** The files of games, the latest first; or those that come with one, such as lists of names. */
  async files(areCompanions = false) {
    const all = await done(this.#store("files").getAll());
    return all.filter((file) => Boolean(file.isCompanion) === areCompanions).sort(latestFirst);
  }
}

const latestFirst = (one, other) => other.time - one.time;

/** A tab has its own place. A new tab takes that of the last one, and is told so. */
export function readPlace() {
  const own = JSON.parse(sessionStorage.getItem(PLACE));
  const last = JSON.parse(localStorage.getItem(PLACE));
  return own ?? (last && { ...last, isBorrowed: true });
}

export function writePlace(place) {
  for (const storage of [sessionStorage, localStorage])
    storage.setItem(PLACE, JSON.stringify(place));
}
