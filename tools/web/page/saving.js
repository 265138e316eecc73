// The dialog that saves one game, a series, or a whole file with its changes.

import { all, byId, capitalise, counted, html, messageOf, setShown, setText } from "./dom.js";
import { recordOf } from "./game.js";

/**
 * What can be saved. A number among `games` stands for that game of `file`, as it was read.
 * @typedef {{title: string, name: string, games: (StoredGame | number)[], file?: StoredFile}} Scope
 */

/** @param {Scope} scope */
const hasReview = ({ games }) =>
  games.some((game) => typeof game !== "number" && game.tree.some(({ review }) => review));

export class SaveDialog {
  dialog = byId("saving");
  problem = all(this.dialog, ".problem")[0];

  /** @param {GameStore} storage @param {RecordFiles} files */
  constructor(storage, files) {
    this.storage = storage;
    this.files = files;
  }

  /** @param {Game} game */
  async open(game) {
    const scopes = await this.#scopes(game);
    let chosen = scopes[0];
    /** @param {Scope} scope */
    const choose = (scope) => {
      chosen = scope;
      setShown({ "review-choice": hasReview(scope) });
    };
    const choices = scopes.map((scope) => {
      const onchange = () => choose(scope);
      const radio = { type: "radio", name: "scope", checked: scope === chosen, onchange };
      return html("label", { class: "choice" }, html("input", radio), scope.title);
    });
    byId("scopes").replaceChildren(...(scopes.length > 1 ? choices : []));
    byId("with-review").checked = true;
    choose(chosen);
    const rows = game.rules.formats.map(({ suffix, leaves_out }) => {
      const onclick = () => this.#save(game, chosen, suffix);
      const button = html("button", { type: "button", class: "primary", onclick }, suffix);
      const note = leaves_out ? `Leaves out ${leaves_out}` : "With variations and comments";
      return html("div", {}, button, html("span", { class: "quiet" }, note));
    });
    byId("formats").replaceChildren(...rows);
    setText(this.problem, "");
    this.dialog.showModal();
  }

  /** @param {Game} game */
  async #scopes(game) {
    const { series, source, rules } = game;
    const shown = structuredClone(game.toJSON());
    /** @type {Scope[]} */
    const scopes = [{ title: "This game", name: rules.name, games: [shown] }];
    const related = (await this.storage.summaries()).filter(
      (it) => (series && it.series === series.id) || (source && it.file === source.file),
    );
    // Two tabs may each have a copy of a game. This tab's edit counts, or else the latest.
    const keys = new Map(related.toReversed().map(({ id, key }) => [id, key]));
    if (game.isChanged) keys.delete(game.id);
    const others = await Promise.all([...keys.values()].map((key) => this.storage.read(key)));
    const games = keys.has(game.id) ? others : [shown, ...others];
    if (series && games.length > 1) {
      scopes.push({
        title: `All ${counted(games.length, "game")} of the series`,
        name: `${rules.name}-series`,
        games: games.toSorted(
          (one, other) => (one.series?.round ?? 0) - (other.series?.round ?? 0),
        ),
      });
    }
    const file = (await this.storage.files()).find(({ id }) => id === source?.file);
    if (file && file.count > 1) {
      const edited = new Map(
        games.filter((it) => it.isChanged).map((it) => [it.source?.index, it]),
      );
      const changes = edited.size ? ` (${edited.size} edited)` : "";
      scopes.push({
        title: `All ${counted(file.count, "game")} of ${file.name}${changes}`,
        name: file.name.replace(/\.\w+$/, ""),
        games: Array.from({ length: file.count }, (_, index) => edited.get(index) ?? index + 1),
        file,
      });
    }
    return scopes;
  }

  /** @param {Game} game @param {Scope} scope @param {string} suffix */
  async #save(game, { name, games, file }, suffix) {
    const withReview = byId("with-review").checked || byId("review-choice").hidden === true;
    byId("formats").inert = true;
    byId("saving-title").textContent = "Saving…";
    try {
      const records = games.map((it) => (typeof it === "number" ? it : recordOf(it, withReview)));
      await this.files.download(name + suffix, records, game.rules.spec, file);
      this.dialog.close();
    } catch (error) {
      setText(this.problem, capitalise(messageOf(error)));
    }
    byId("formats").inert = false;
    byId("saving-title").textContent = "Save as";
  }
}
