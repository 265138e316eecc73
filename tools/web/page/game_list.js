// The dialog that lists and searches the games of a file, or those played or changed here.

import { all, byId, capitalise, counted, html, messageOf, setText, targetOf } from "./dom.js";

const PAGE_SIZE = 100; // more rows are added as the list is scrolled
const OWN = "own";
const EDITED = "edited";

// The letters that Unicode does not take apart into a plain one and an accent.
/** @type {Record<string, string>} */
const PLAIN_LETTERS = {
  ł: "l",
  ø: "o",
  đ: "d",
  ð: "d",
  ħ: "h",
  ı: "i",
  ß: "ss",
  æ: "ae",
  œ: "oe",
  þ: "th",
};

/** @param {string} text */
function plain(text) {
  const bare = text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  return bare.replace(/[^ -~]/g, (letter) => PLAIN_LETTERS[letter] ?? letter);
}

export class GameList {
  dialog = byId("game-list");
  /** Each with the text that a search looks in. @type {(ListedGame & {text: string})[]} */
  #items = [];
  /** @type {ListedGame[]} */
  #found = [];
  /** @type {StoredFile[]} */
  #files = [];
  /** @type {Game | undefined} */
  #shown;

  /**
   * @param {GameStore} storage @param {RecordFiles} files
   * @param {(item: ListedGame) => void} onChoose
   */
  constructor(storage, files, onChoose) {
    this.storage = storage;
    this.files = files;
    this.onChoose = onChoose;
    byId("list-address").textContent = location.host;
    byId("list-source").addEventListener("change", () => {
      byId("search").value = "";
      this.#load();
    });
    byId("search").addEventListener("input", () => this.#search());
    byId("search").addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      if (this.#found.length) this.#choose(this.#found[0]);
    });
    const rows = byId("list-rows");
    rows.addEventListener("scroll", () => {
      if (rows.scrollTop + 2 * rows.clientHeight > rows.scrollHeight) this.#addRows();
    });
    this.dialog.addEventListener("keydown", (event) => this.#moveFocus(event));
  }

  /**
   * With the list of the file that has this id, or else of the games kept here.
   * @param {string | undefined} fileId @param {Game} shown
   */
  async open(fileId, shown) {
    const select = byId("list-source");
    const before = select.value;
    this.#files = await this.storage.files();
    this.#shown = shown;
    select.replaceChildren(
      html("option", { value: OWN }, "Played or changed here"),
      ...this.#files.map(({ id, name }) => html("option", { value: id }, name)),
    );
    select.value = this.#files.find(({ id }) => id === fileId)?.id ?? OWN;
    if (select.value !== before) byId("search").value = "";
    this.dialog.showModal();
    byId("search").select();
    await this.#load();
  }

  async #load() {
    const { value } = byId("list-source");
    this.#items = [];
    this.#found = [];
    byId("list-rows").replaceChildren();
    setText(byId("list-count"), "Reading…");
    try {
      const games = await this.#games(this.#files.find(({ id }) => id === value));
      if (value !== byId("list-source").value) return;
      this.#items = games.map((game) => {
        const words = game.isEdited ? [...game.row, EDITED] : game.row;
        return { ...game, text: plain(words.join(" ")) };
      });
      this.#search();
    } catch (error) {
      setText(byId("list-count"), capitalise(messageOf(error)));
    }
  }

  /** @param {StoredFile} [file] @returns {Promise<ListedGame[]>} */
  async #games(file) {
    const kept = await this.storage.summaries();
    if (!file) {
      return kept.map(({ id, key, row, file }, index) => {
        return { id, key, row, number: kept.length - index, isEdited: Boolean(file) };
      });
    }
    const edited = new Set(kept.map(({ id }) => id));
    return (await this.files.list(file)).map((row, index) => {
      const id = `${file.id}/${index}`;
      return { id, file, row, number: index + 1, isEdited: edited.has(id) };
    });
  }

  /** Each word must occur somewhere in a row. A number alone also finds the game that has it. */
  #search() {
    const query = plain(byId("search").value).trim();
    const words = query.split(/[\s,]+/);
    const numbered = this.#items.filter(({ number }) => `${number}` === query.replace(/^#/, ""));
    const fitting = this.#items.filter(({ text }) => words.every((word) => text.includes(word)));
    this.#found = [...new Set([...numbered, ...fitting])];
    const total = counted(this.#items.length, "game");
    setText(
      byId("list-count"),
      query ? `${this.#found.length.toLocaleString("en")} of ${total}` : total,
    );
    byId("list-rows").replaceChildren();
    byId("list-rows").scrollTop = 0;
    this.#addRows();
  }

  #addRows() {
    const shown = byId("list-rows").children.length;
    const rows = this.#found.slice(shown, shown + PAGE_SIZE).map((item) => this.#row(item));
    byId("list-rows").append(...rows);
  }

  /** @param {ListedGame} item */
  #row(item) {
    const { key, number } = item;
    const isShown = key ? key === this.#shown?.key : item.id === this.#shown?.id;
    const cells = [number, ...item.row].map((text) => html("span", {}, text));
    if (item.isEdited) cells[1].prepend(html("small", { class: "edited" }, EDITED));
    const choice = { type: "button", "aria-current": isShown, onclick: () => this.#choose(item) };
    const row = html("li", {}, html("button", choice, ...cells));
    if (key) {
      const onclick = () => {
        if (!confirm(`Delete game ${number} for good?`)) return;
        this.storage.forget(key);
        this.#load();
      };
      const remove = { type: "button", class: "remove", "aria-label": `Delete game ${number}` };
      row.append(html("button", { ...remove, disabled: isShown, onclick }, "×"));
    }
    return row;
  }

  /** @param {ListedGame} item */
  #choose(item) {
    this.dialog.close();
    this.onChoose(item);
  }

  /** @param {KeyboardEvent} event */
  #moveFocus(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || targetOf(event).matches("select")) return;
    event.preventDefault();
    const stops = [byId("search"), ...all(byId("list-rows"), "button:first-child")];
    stops[stops.indexOf(targetOf(event)) + step]?.focus();
  }
}
