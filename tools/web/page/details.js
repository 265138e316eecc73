// The dialog that edits a game's names, event, date and result.

import { all, byId, capitalise, html, present } from "./dom.js";
import { resultOf } from "./game.js";

const TAGS = ["first", "second", "event", "date"];
const RESULT_FIELDS = ["winner", "margin", "reason"];
const NO_REASON = "as recorded";
const DRAW = "draw";

export class DetailsDialog {
  dialog = byId("details");
  form = byId("details-form");
  /** Each field's value when the dialog was opened. @type {Record<string, string>} */
  #before = {};
  /** @type {Game | undefined} */
  #game;

  /** @param {GameController} controller */
  constructor(controller) {
    this.controller = controller;
    this.form.addEventListener("submit", () => this.#apply());
    all(this.dialog, ".cancel")[0].addEventListener("click", () => this.dialog.close());
    this.#field("winner").addEventListener("change", () => {
      for (const name of ["margin", "reason"]) this.#field(name).value = "";
    });
  }

  /** @param {string} name */
  #field(name) {
    return /** @type {HTMLInputElement} */ (this.form.elements.namedItem(name));
  }

  open() {
    const { game } = this.controller;
    const { result, tags, end } = game;
    const sides = game.rules.sides.map(capitalise);
    this.#game = game;
    all(this.dialog, ".side").forEach((label, side) => {
      label.textContent = sides[side];
    });
    this.#field("winner").replaceChildren(
      html("option", { value: "" }, "None yet"),
      ...sides.map((name, value) => html("option", { value }, `${name} wins`)),
      html("option", { value: DRAW }, "A draw"),
    );
    const values = {
      ...Object.fromEntries(TAGS.map((name) => [name, tags[name] ?? ""])),
      winner: result ? `${result.winner ?? DRAW}` : "",
      margin: `${result?.margin || ""}`,
      reason: result?.reason.replace(NO_REASON, "") ?? "",
    };
    for (const [name, value] of Object.entries(values)) {
      this.#field(name).value = value;
      this.#before[name] = this.#field(name).value;
    }
    // The players may dispute a count, but not a mate.
    const isByRules = Boolean(end.view?.result && !end.view.count && !end.fields.result);
    for (const name of RESULT_FIELDS) this.#field(name).disabled = isByRules;
    byId("by-rules").hidden = !isByRules;
    this.dialog.showModal();
  }

  /** Only what was changed, since the game may have gone on meanwhile. */
  #apply() {
    const game = present(this.#game);
    /** @param {string} name */
    const isChanged = (name) => this.#field(name).value !== this.#before[name];
    for (const name of TAGS.filter(isChanged)) {
      game.tags[name] = this.#field(name).value.trim();
      if (!game.tags[name]) delete game.tags[name];
      game.touch();
    }
    if (RESULT_FIELDS.some(isChanged)) this.controller.setResult(this.#result(game), game);
    this.controller.storage.keep(game); // a series may show another game by now
    this.controller.onChange();
  }

  /** @param {Game} game */
  #result({ rules }) {
    const [winner, margin, reason] = RESULT_FIELDS.map((name) => this.#field(name).value.trim());
    if (!winner) return undefined;
    if (winner === DRAW) return resultOf(rules, null, reason || NO_REASON);
    return resultOf(rules, Number(winner), reason || NO_REASON, Number(margin));
  }
}
