// The dialog that saves one game, a series, or a whole file with its changes.

import {
  all,
  byId,
  capitalise,
  counted,
  html,
  messageOf,
  setEnabled,
  setShown,
  setText,
} from "./dom.js";
import { recordOf } from "./game.js";

const REPORT_SUFFIX = ".html";
const REPORT_NOTE = "The review as one page, to send or print";

/**
 * What can be saved. A number among `games` stands for that game of `file`, as it was read.
 * @typedef {{title: string, name: string, games: (StoredGame | number)[], file?: StoredFile}} Scope
 */

/** @param {Scope} scope */
const hasReview = ({ games }) =>
  games.some((game) => typeof game !== "number" && game.tree.some(({ review }) => review));

/** @param {string} name */
const stemOf = (name) => name.replace(/\.\w+$/, "");

/** After its file, or else its players, or else what game it is. @param {Game} game */
function fileNameOf({ source, tags, rules }) {
  if (source) return stemOf(source.name) + (source.count > 1 ? `-${source.index + 1}` : "");
  const name =
    tags.first && tags.second ? `${tags.first} v ${tags.second}` : rules.title.split(",")[0];
  return name.replace(/[^\p{L}\p{M}\p{N}]+/gu, "-").slice(0, 80);
}

/** @param {string} name @param {Blob} content */
function download(name, content) {
  const href = URL.createObjectURL(content);
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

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
      // Any of a file's other games may hold a review.
      const hasReport = hasReview(scope) || Boolean(scope.file);
      setEnabled({ "save-report": hasReport });
      byId("report-note").textContent = hasReport ? REPORT_NOTE : "Review the game to get this";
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
    byId("formats").replaceChildren(...rows, byId("report"));
    byId("save-report").onclick = () => this.#save(game, chosen, REPORT_SUFFIX);
    setText(this.problem, "");
    this.dialog.showModal();
  }

  /** @param {Game} game */
  async #scopes(game) {
    const { series, source, rules } = game;
    const shown = structuredClone(game.toJSON());
    /** @type {Scope[]} */
    const scopes = [{ title: "This game", name: fileNameOf(game), games: [shown] }];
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
        name: stemOf(file.name),
        games: Array.from({ length: file.count }, (_, index) => edited.get(index) ?? index + 1),
        file,
      });
    }
    return scopes;
  }

  /** @param {Game} game @param {Scope} scope @param {string} suffix */
  async #save(game, { name, games, file }, suffix) {
    const isDeclined = !byId("with-review").checked && !byId("review-choice").hidden;
    const withReview = !isDeclined || suffix === REPORT_SUFFIX;
    byId("formats").inert = true;
    byId("saving-title").textContent = "Saving…";
    try {
      const records = games.map((it) => (typeof it === "number" ? it : recordOf(it, withReview)));
      download(name + suffix, await this.files.write(suffix, records, game.rules.spec, file));
      this.dialog.close();
    } catch (error) {
      setText(this.problem, capitalise(messageOf(error)));
    }
    byId("formats").inert = false;
    byId("saving-title").textContent = "Save as";
  }
}
