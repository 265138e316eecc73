// The search of the shown position: an endless one for the analysis, or a short one for a hint.

import { byId, capitalise, messageOf, setShown } from "./dom.js";
import { Engine, settings } from "./engine.js";
import { leadAt } from "./graph.js";
import { coloursOf } from "./pieces.js";

const ENDLESS_SEARCH = "3 infinite";
const HINT_SEARCH = "3 movetime 1500";

/** @param {{unit: string, value: number}} score */
export function scoreText({ unit, value }, digits = 2) {
  const size = unit === "mate" ? `#${Math.abs(value)}` : Math.abs(value / 100).toFixed(digits);
  if (value === 0) return size;
  return (value > 0 ? "+" : "−") + size;
}

/**
 * A search that comes back to a position begins shallow again.
 * @param {Findings} found @param {Findings} [known]
 */
function isShallower({ depth = 0, nodes = 0, is_exact }, known) {
  return !is_exact && depth <= (known?.depth ?? 0) && nodes < (known?.nodes ?? 0);
}

export class Analyser {
  isOn = false;
  isHeld = false; // while a review needs the processor, or a person looks for the move
  /** @type {{node: TreeNode, isDone: boolean} | undefined} */
  #hint;
  /**
   * Where the analysis was stopped. It goes on in any other position.
   * @type {TreeNode | undefined}
   */
  #stoppedAt;
  /** @type {{node: TreeNode, words: string} | undefined} */
  #running;

  /** @param {GameController} controller @param {() => void} onChange @param {OnText} onError */
  constructor(controller, onChange, onError) {
    this.controller = controller;
    this.onChange = onChange;
    this.onError = onError;
    this.engine = new Engine(onError);
  }

  get isShown() {
    return this.isOn && !this.isHeld;
  }

  /** The report on the position that is shown, if it is wanted. */
  get report() {
    const { node } = this.controller;
    return ((this.isShown || this.#hint?.node === node) && node.report) || { lines: [] };
  }

  hint() {
    this.#hint = { node: this.controller.node, isDone: false };
  }

  stopOrGoOn() {
    this.#stoppedAt = this.#stoppedAt ? undefined : this.controller.node;
  }

  /** The search that the shown position should have now. */
  get #wanted() {
    const { game, node, view, isLive, isPaused } = this.controller;
    const isWatched = game.isEngineMatch && !isPaused && isLive;
    if (isWatched || !view.moves.length) return undefined;
    if (this.isShown) return this.#stoppedAt ? undefined : ENDLESS_SEARCH;
    return this.#hint?.node === node && !this.#hint.isDone ? HINT_SEARCH : undefined;
  }

  /** Call it after each change. */
  async update() {
    const { node, game } = this.controller;
    if (this.#hint?.node !== node) this.#hint = undefined;
    if (this.#stoppedAt !== node || !this.isOn) this.#stoppedAt = undefined;
    const words = this.#wanted;
    if (this.#running) {
      if (this.#running.node !== node || this.#running.words !== words) this.engine.stop();
      return;
    }
    if (!words) return;
    const hint = this.#hint;
    const setup = settings({ Game: game.rules.spec, Level: 10 });
    /** @param {Findings} [found] */
    const onValue = (found) => {
      if (!found || isShallower(found, node.report)) return;
      node.report = found;
      this.onChange();
    };
    this.#running = { node, words };
    try {
      await this.engine.ask(setup, "lines", { position: node.position, words, onValue });
    } catch (error) {
      this.#stoppedAt = node;
      this.onError(messageOf(error));
    }
    if (hint) hint.isDone = true;
    this.#running = undefined;
    this.onChange();
    this.update();
  }

  /** The panel, apart from its lines, and the bar beside the board. @param {number} near a side */
  draw(near) {
    const { game, node, view } = this.controller;
    const { lines, depth, nodes = 0, is_exact } = this.report;
    const first = game.rules.sides[0];
    byId("analyse").checked = this.isOn;
    setShown({ analysis: this.isShown, chances: this.isShown, halt: view.moves.length });
    byId("halt").textContent = this.#stoppedAt ? "Go on" : "Stop";
    const count = new Intl.NumberFormat("en", { notation: "compact" }).format(nodes);
    const effort = is_exact ? "solved" : `depth ${depth} · ${count} nodes`;
    const idle = view.moves.length ? "Searching…" : "The game is over.";
    byId("effort").textContent = lines.length ? `Scores for ${first} · ${effort}` : idle;

    const lead = this.report.lead ?? leadAt(node);
    if (lead === undefined) return; // the bar stays where it was
    const percent = Math.round(50 * (1 + lead));
    const bar = byId("chances");
    bar.ariaValueNow = `${percent}`;
    bar.title = `${capitalise(first)}'s chances: ${percent}%`;
    byId("chance-text").textContent = bar.title;
    bar.classList.toggle("turned", near !== 0);
    bar.style.setProperty("--share", `${percent}%`);
    bar.style.setProperty("--first", coloursOf(game.rules, 0)[0]);
    bar.style.setProperty("--second", coloursOf(game.rules, 1)[0]);
  }
}
