// Analysis: a long search of the shown position, then a short search of each other one in its line.

import { byId, html, once } from "./dom.js";
import { Engine, settings } from "./engine.js";

const LONG_SEARCH = "lines 3 movetime 1500";
const SHORT_SEARCH = "lines 1 movetime 100";

export function scoreText({ unit, value }, digits = 2) {
  const sign = value > 0 ? "+" : value < 0 ? "−" : "";
  return sign + (unit === "mate" ? `#${Math.abs(value)}` : Math.abs(value / 100).toFixed(digits));
}

export class Analyser {
  isOn = false;
  isHeld = false; // while a review needs the processor, or a person looks for the move
  #hinted;
  #isWorking = false;
  #current; // the report of the running search

  constructor(controller, onChange, onError) {
    Object.assign(this, { controller, onChange, onError });
    this.engine = new Engine(onError);
  }

  get #isWanted() {
    return (this.isOn && !this.isHeld) || this.#hinted === this.controller.node;
  }

  /** The report on the position that is shown, if it is wanted. */
  get report() {
    return (this.#isWanted && this.controller.node.report) || { lines: [] };
  }

  hint() {
    this.#hinted = this.controller.node;
  }

  /** Call it after each change. It stops a long search whose position is no longer shown. */
  async update() {
    if (this.#hinted !== this.controller.node) this.#hinted = undefined;
    if (this.#isWorking) {
      const current = this.#current;
      const isStale = current !== this.controller.node.report || !this.#isWanted;
      if (current?.isLong && isStale && !current.isStopped) {
        current.isStopped = true;
        this.engine.stop();
      }
      return;
    }
    this.#isWorking = true;
    try {
      for (let job; (job = this.#nextJob());) await this.#search(job);
    } catch (error) {
      this.#current.isStopped = true;
      this.onError(error.message);
    }
    this.#isWorking = false;
  }

  #nextJob() {
    const { game, node, view, isLive, isPaused } = this.controller;
    const isRunning = game.isEngineMatch && !isPaused && isLive;
    const isDone = node.report?.isLong && !node.report.isStopped;
    if (this.#isWanted && !isRunning && view.moves.length && !isDone) return { node, isLong: true };
    if (!this.isOn || this.isHeld) return null;
    // A long search may have been stopped before it had a line.
    const lacksScore = ({ report, fields }) =>
      !fields.review && (!report || (report.isStopped && !report.lines.length));
    const missing = node.wholeLine().findLast(lacksScore);
    return missing && { node: missing, isLong: false };
  }

  async #search({ node, isLong }) {
    const report = { lines: [], ...node.report, isLong, isStopped: false };
    node.report = this.#current = report;
    const setup = settings({ Game: this.controller.game.rules.spec, Level: 10 });
    await this.engine.ask(setup, [node.position, isLong ? LONG_SEARCH : SHORT_SEARCH], (found) => {
      if (report.isStopped && report.lines.length) return;
      Object.assign(report, found);
      this.onChange();
    });
  }
}

export function drawLines({ lines, depth, nodes }, { view, game }, onMove) {
  const list = byId("lines");
  while (list.children.length > lines.length) list.lastChild.remove();
  lines.forEach((found, rank) => {
    // The buttons stay, so that a click or the focus survives the next report.
    const item = list.children[rank] ?? list.appendChild(html("li", {}, html("button")));
    item.firstChild.onclick = once(() => onMove(found.move));
    item.firstChild.replaceChildren(
      html("span", { class: "score" }, scoreText(found)),
      html("b", {}, found.labels[0]),
      html("span", { class: "quiet" }, found.labels.slice(1).join(" ")),
    );
  });
  const count = new Intl.NumberFormat("en", { notation: "compact" }).format(nodes);
  const effort = `Scores for ${game.rules.sides[view.side]} · depth ${depth} · ${count} nodes`;
  const idle = view.moves.length ? "Searching…" : "The game is over.";
  byId("effort").textContent = lines.length ? effort : idle;
}
