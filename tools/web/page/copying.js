// The dialog that gives the shown position, and its game, as text.

import { all, byId, capitalise, messageOf, present, setOptions, setText } from "./dom.js";
import { recordOf } from "./game.js";

export class CopyDialog {
  dialog = byId("copying");
  problem = all(this.dialog, ".problem")[0];
  /** @type {StoredGame | undefined} */
  #game;

  /** @param {RecordFiles} files */
  constructor(files) {
    this.files = files;
    byId("copy-format").addEventListener("change", () => this.#writeGame());
    byId("copy-position").addEventListener("click", () => this.#copy(byId("position-text")));
    byId("copy-game").addEventListener("click", () => this.#copy(byId("game-text")));
  }

  /** @param {GameController} controller */
  async open({ game, view }) {
    this.#game = structuredClone(game.toJSON());
    const suffixes = game.rules.formats.map(({ suffix }) => suffix);
    setOptions(byId("copy-format"), suffixes);
    byId("position-text").value = view.fen;
    await this.#writeGame();
    this.dialog.showModal();
  }

  async #writeGame() {
    const game = present(this.#game);
    const suffix = byId("copy-format").value;
    byId("game-text").value = "";
    setText(this.problem, "");
    setText(byId("copied"), "");
    try {
      const file = await this.files.write(suffix, [recordOf(game, true)], game.spec);
      byId("game-text").value = (await file.text()).trim();
    } catch (error) {
      setText(this.problem, capitalise(messageOf(error)));
    }
  }

  /** @param {HTMLTextAreaElement} field */
  async #copy(field) {
    field.select();
    try {
      await navigator.clipboard.writeText(field.value);
      setText(byId("copied"), `Copied the ${field.ariaLabel?.toLowerCase()}.`);
    } catch {
      setText(this.problem, "This browser keeps the clipboard to itself. Copy the selected text.");
    }
  }
}
