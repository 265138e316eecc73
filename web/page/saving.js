// The dialog that saves one game, a series, or a whole file with its changes.

import { byId, capitalise, counted, html, setText } from "./dom.js";
import { recordOf } from "./game.js";

export class SaveDialog {
  constructor(storage, files) {
    Object.assign(this, { storage, files, dialog: byId("saving") });
    this.problem = this.dialog.querySelector(".problem");
  }

  async open(game) {
    const scopes = await this.#scopes(game);
    const choice = ({ title }, value) => {
      const radio = html("input", { type: "radio", name: "scope", value, checked: !value });
      return html("label", { class: "choice" }, radio, title);
    };
    byId("scopes").replaceChildren(...(scopes.length > 1 ? scopes.map(choice) : []));
    const isReviewed = game.root.line().some(({ fields }) => fields.review);
    byId("with-review").parentElement.hidden = !isReviewed;
    const button = (suffix) => {
      const chosen = () => scopes[this.dialog.querySelector("[name=scope]:checked")?.value ?? 0];
      const onclick = () => this.#save(game, chosen(), suffix);
      return html("button", { type: "button", class: "primary", onclick }, suffix);
    };
    byId("formats").replaceChildren(...game.rules.formats.map(button));
    setText(this.problem, "");
    this.dialog.showModal();
  }

  /** What can be saved. Each of a scope's `games` is a stored game's key, or a number in `file`. */
  async #scopes(game) {
    const { series, source, rules } = game;
    const key = this.storage.keep(game);
    const scopes = [{ title: "This game", name: rules.name, games: [key] }];
    // Two tabs may each have a copy of a game. This tab's counts, or else the latest.
    const all = (await this.storage.summaries()).reverse();
    const copies = new Map(all.map((summary) => [summary.id, summary]));
    copies.set(game.id, { ...game.summary, key });
    const rounds = [...copies.values()].filter((it) => series && it.series === series.id);
    if (rounds.length > 1) {
      scopes.push({
        title: `All ${counted(rounds.length, "game")} of the series`,
        name: `${rules.name}-series`,
        games: rounds.sort((one, other) => one.round - other.round).map((it) => it.key),
      });
    }
    const file = (await this.storage.files()).find(({ id }) => id === source?.file);
    if (file?.count > 1) {
      const gameAt = (_, index) => {
        const copy = copies.get(`${file.id}/${index}`);
        return copy?.isChanged ? copy.key : index + 1;
      };
      scopes.push({
        title: `All ${counted(file.count, "game")} of ${file.name}, with your changes`,
        name: file.name.replace(/\.\w+$/, ""),
        games: Array.from({ length: file.count }, gameAt),
        file,
      });
    }
    return scopes;
  }

  async #save(game, { name, games, file }, suffix) {
    const read = async (item) => {
      if (typeof item === "number") return item;
      const stored = item.startsWith(`${game.id} `) ? game.toJSON() : await this.storage.read(item);
      return { ...recordOf(stored), with_review: byId("with-review").checked };
    };
    byId("formats").inert = true;
    byId("saving-title").textContent = "Saving…";
    try {
      const records = await Promise.all(games.map(read));
      await this.files.download(name + suffix, records, game.rules.spec, file);
      this.dialog.close();
    } catch (error) {
      setText(this.problem, capitalise(error.message));
    }
    byId("formats").inert = false;
    byId("saving-title").textContent = "Save as";
  }
}
