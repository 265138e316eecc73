// The engine's best lines. Pointing at a move previews its position, and a click plays up to it.

import { scoreText } from "./analysis.js";
import {
  all,
  byId,
  html,
  messageOf,
  once,
  present,
  scrollToBoard,
  setEnabled,
  setShown,
} from "./dom.js";

/**
 * The first `count` of `moves` from `node`. A pinned preview stays when the pointer leaves.
 * @typedef {{node: TreeNode, moves: NodeFields[], count: number, isPinned: boolean, view?: View}}
 *   Preview
 */

/** @param {Preview} preview */
const textsOf = ({ moves, count }) => moves.slice(0, count).map(({ move }) => present(move));

/**
 * The elements that stay are not made anew, so that a click or the focus survives the next report.
 * @param {HTMLElement} parent @param {number} count @param {() => HTMLElement} make
 */
function resize(parent, count, make) {
  while (parent.children.length > count) parent.lastChild?.remove();
  while (parent.children.length < count) parent.append(make());
}

export class Lines {
  /** @type {Preview | undefined} */
  #preview;

  /** @param {Analyser} analyser @param {(...moves: string[]) => void} onPlay */
  constructor(analyser, onPlay) {
    this.analyser = analyser;
    this.controller = analyser.controller;
    this.onPlay = onPlay;
    byId("lines").addEventListener("pointerleave", () => this.#preview?.isPinned || this.close());
    byId("preview-back").addEventListener("click", () => this.#step(-1));
    byId("preview-on").addEventListener("click", () => this.#step(1));
    byId("preview-play").addEventListener("click", () => this.#play());
    byId("preview-close").addEventListener("click", () => this.close());
  }

  /** What the board shows in place of the game's position. */
  get view() {
    return this.#preview?.view;
  }

  close() {
    this.#preview = undefined;
    this.analyser.onChange();
  }

  /** @param {Preview} wanted */
  async #show(wanted) {
    const preview = { ...wanted, view: this.view };
    this.#preview = preview;
    const position = `${preview.node.position} ${textsOf(preview).join(" ")}`;
    try {
      preview.view = await this.controller.ask(this.controller.game.rules.spec, "view", {
        position,
      });
    } catch (error) {
      this.analyser.onError(messageOf(error));
    }
    this.analyser.onChange();
  }

  /** @param {number} step */
  #step(step) {
    const preview = this.#preview;
    if (preview?.moves[preview.count + step - 1])
      this.#show({ ...preview, count: preview.count + step });
  }

  #play() {
    if (this.#preview?.node === this.controller.node) this.onPlay(...textsOf(this.#preview));
    this.close();
  }

  /** @param {Preview} preview */
  #isShown({ moves, count }) {
    return this.#preview?.moves === moves && this.#preview.count === count;
  }

  /** A finger or a key cannot point, so its first press previews. @param {Preview} wanted */
  #press(wanted) {
    if (this.#isShown(wanted)) return this.#play();
    this.#show({ ...wanted, isPinned: true });
    scrollToBoard();
  }

  draw() {
    const { node, mayMove } = this.controller;
    if (this.#preview?.node !== node || !this.analyser.isShown) this.#preview = undefined;
    const preview = this.#preview;
    setShown({ preview: this.view, far: !this.view, "preview-buttons": preview?.isPinned });
    if (!preview) return this.#drawList(node); // or the moves would change under the pointer
    const { moves, count } = preview;
    const labels = moves.slice(0, count).map(({ label }) => label);
    byId("preview-text").textContent = `Preview: ${labels.join(" ")}`;
    setEnabled({
      "preview-back": count > 1,
      "preview-on": count < moves.length,
      "preview-play": mayMove,
    });
  }

  /** @param {TreeNode} node */
  #drawList(node) {
    const { lines } = this.analyser.report;
    const list = byId("lines");
    resize(list, lines.length, () => html("li", {}, html("span", { class: "score" }), html("div")));
    lines.forEach((found, rank) => {
      const [score, row] = all(list.children[rank], "span, div");
      const { moves } = found;
      score.textContent = scoreText(found);
      resize(row, moves.length, () => html("button"));
      all(row, "button").forEach((button, index) => {
        const preview = { node, moves, count: index + 1, isPinned: false };
        button.textContent = present(moves[index].label);
        button.onpointermove = ({ pointerType }) => {
          if (pointerType === "mouse" && !this.#isShown(preview)) this.#show(preview);
        };
        button.onclick = once(() => this.#press(preview));
      });
    });
  }
}
