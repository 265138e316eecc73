// The dialog that lists and searches the games of a file, or those played or changed here.

import { byId, capitalise, counted, html, setText } from "./dom.js";

const PAGE_SIZE = 100; // more rows are added as the list is scrolled
const OWN = "own";

const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

export class GameList {
  #items = []; // each has a number, a row of texts, and either a `file` or a stored game's `key`
  #found = [];
  #files = [];

  /** `onChoose` gets an item. */
  constructor(storage, files, onChoose) {
    Object.assign(this, { storage, files, onChoose, dialog: byId("game-list") });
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
    byId("list-rows").addEventListener("scroll", ({ target }) => {
      if (target.scrollTop + 2 * target.clientHeight > target.scrollHeight) this.#addRows();
    });
    this.dialog.addEventListener("keydown", (event) => this.#moveFocus(event));
  }

  /** With the list of the file that has this id, or else of the games kept here. */
  async open(fileId, currentId) {
    const select = byId("list-source");
    const before = select.value;
    [this.#files, this.currentId] = [await this.storage.files(), currentId];
    select.replaceChildren(
      html("option", { value: OWN }, "Played or changed here"),
      ...this.#files.map(({ id, name }) => html("option", { value: id }, name)),
    );
    select.value = this.#files.some(({ id }) => id === fileId) ? fileId : OWN;
    if (select.value !== before) byId("search").value = "";
    this.dialog.showModal();
    byId("search").select();
    await this.#load();
  }

  async #load() {
    const { value } = byId("list-source");
    const file = this.#files.find(({ id }) => id === value);
    this.#items = this.#found = [];
    byId("list-rows").replaceChildren();
    setText(byId("list-count"), "Reading…");
    try {
      const games = file
        ? (await this.files.list(file)).map((row, at) => ({ row, file, id: `${file.id}/${at}` }))
        : await this.storage.summaries();
      if (value !== byId("list-source").value) return;
      this.#items = games.map(({ row, id, key }, index) => {
        const number = file ? index + 1 : games.length - index;
        return { row, id, key, file, number, text: plain(row.join(" ")) };
      });
      this.#search();
    } catch (error) {
      setText(byId("list-count"), capitalise(error.message));
    }
  }

  /** Each word must occur somewhere in a row. A number alone also finds the game that has it. */
  #search() {
    const query = plain(byId("search").value).trim();
    const words = query.split(/[\s,]+/);
    const numbered = this.#items.filter(({ number }) => `${number}` === query.replace(/^#/, ""));
    const fitting = this.#items.filter(({ text }) => words.every((word) => text.includes(word)));
    this.#found = [...new Set([...numbered, ...fitting])];
    const all = counted(this.#items.length, "game");
    setText(
      byId("list-count"),
      query ? `${this.#found.length.toLocaleString("en")} of ${all}` : all,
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

  #row(item) {
    const isCurrent = item.id === this.currentId;
    const button = html(
      "button",
      { type: "button", "aria-current": isCurrent, onclick: () => this.#choose(item) },
      ...[item.number, ...item.row].map((text) => html("span", {}, text)),
    );
    const remove = { type: "button", class: "remove", "aria-label": `Delete game ${item.number}` };
    const onclick = () => {
      if (!confirm(`Delete game ${item.number} for good?`)) return;
      this.storage.forget(item.key, item.id);
      this.#load();
    };
    const remover = html("button", { ...remove, disabled: isCurrent, onclick }, "×");
    return html("li", {}, button, item.key && remover);
  }

  #choose(item) {
    this.dialog.close();
    this.onChoose(item);
  }

  #moveFocus(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || event.target.matches("select")) return;
    event.preventDefault();
    const stops = [byId("search"), ...byId("list-rows").querySelectorAll("button:first-child")];
    stops[stops.indexOf(event.target) + step]?.focus();
  }
}
