// Analysis: a long search of the shown position, then a short search of each other one in its line.

import { all, byId, capitalise, html, messageOf, once, svg } from "./dom.js";
import { Engine, settings } from "./engine.js";
import { ownResult } from "./game.js";

const LONG_SEARCH = "3 movetime 1500";
const SHORT_SEARCH = "1 movetime 100";

/** @param {{unit: string, value: number}} score */
export function scoreText({ unit, value }, digits = 2) {
  const size = unit === "mate" ? `#${Math.abs(value)}` : Math.abs(value / 100).toFixed(digits);
  if (value === 0) return size;
  return (value > 0 ? "+" : "−") + size;
}

export class Analyser {
  isOn = false;
  isHeld = false; // while a review needs the processor, or a person looks for the move
  /** @type {TreeNode | undefined} */
  #hinted;
  #isWorking = false;
  /** The report of the running search. @type {Analysis} */
  #current = { lines: [] };

  /** @param {GameController} controller @param {() => void} onChange @param {OnText} onError */
  constructor(controller, onChange, onError) {
    this.controller = controller;
    this.onChange = onChange;
    this.onError = onError;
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
      if (current.isLong && isStale && !current.isStopped) {
        current.isStopped = true;
        this.engine.stop();
      }
      return;
    }
    this.#isWorking = true;
    try {
      for (let job = this.#nextJob(); job; job = this.#nextJob()) await this.#search(job);
    } catch (error) {
      this.#current.isStopped = true;
      this.onError(messageOf(error));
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
    const missing = node.wholeLine().findLast(({ report, fields }) => {
      return !fields.review && (!report || (report.isStopped && !report.lines.length));
    });
    return missing && { node: missing, isLong: false };
  }

  /** @param {{node: TreeNode, isLong: boolean}} job */
  async #search({ node, isLong }) {
    const report = { lines: [], ...node.report, isLong, isStopped: false };
    node.report = report;
    this.#current = report;
    const setup = settings({ Game: this.controller.game.rules.spec, Level: 10 });
    const words = isLong ? LONG_SEARCH : SHORT_SEARCH;
    /** @param {Findings} [found] */
    const onValue = (found) => {
      if (report.isStopped && report.lines.length) return;
      Object.assign(report, found);
      this.onChange();
    };
    await this.engine.ask(setup, "lines", { position: node.position, words, onValue });
  }
}

/** @param {Findings} report @param {GameController} controller @param {OnText} onMove */
export function drawLines({ lines, depth, nodes = 0 }, { view, game }, onMove) {
  const list = byId("lines");
  // The buttons stay, so that a click or the focus survives the next report.
  while (list.children.length > lines.length) list.lastChild?.remove();
  while (list.children.length < lines.length) list.append(html("li", {}, html("button")));
  all(list, "button").forEach((button, rank) => {
    const found = lines[rank];
    button.onclick = once(() => onMove(found.move));
    button.replaceChildren(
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

// The graph of the line that is shown: the first player's chance to win less that to lose.

const WIDTH = 400;
const HEIGHT = 100;
const MARGIN = 6;

/** @param {TreeNode} node */
function leadAt(node) {
  const result = node.view?.result && ownResult(node);
  if (result) return result.winner === null ? 0 : signOf(result.winner);
  const { review, side = 0 } = node.fields;
  return review ? (2 * review.chance - 1) * signOf(side) : node.report?.lead;
}

/** @param {number} side */
const signOf = (side) => (side === 0 ? 1 : -1);

/** @param {TreeNode[]} line */
const spacing = (line) => (WIDTH - 2 * MARGIN) / Math.max(line.length - 1, 10);

/** @param {MouseEvent} event @param {TreeNode} shown */
export function nodeAt(event, shown) {
  const { left, width } = byId("graph").getBoundingClientRect();
  const line = shown.wholeLine();
  const index = Math.round((((event.clientX - left) / width) * WIDTH - MARGIN) / spacing(line));
  return line[Math.min(Math.max(index, 0), line.length - 1)];
}

/** @param {GameController} controller */
export function drawGraph({ game, node: shown }) {
  const line = shown.wholeLine();
  const middle = HEIGHT / 2;
  /** @param {number} index */
  const place = (index) => MARGIN + index * spacing(line);
  const known = line.flatMap((node, index) => {
    const lead = leadAt(node);
    return lead === undefined
      ? []
      : { node, cx: place(index), cy: middle - (middle - MARGIN) * lead };
  });
  const points = known.map(({ cx, cy }) => `${cx},${cy}`).join(" ");
  const here = place(line.indexOf(shown));
  const dots = known
    .filter(({ node }) => node.fields.review?.mark || node === shown)
    .map(({ node, cx, cy }) => svg("circle", { cx, cy, r: 5, class: node.fields.review?.mark }));
  const area = known.length
    ? `${known[0].cx},${middle} ${points} ${known.at(-1)?.cx},${middle}`
    : "";
  byId("graph").replaceChildren(
    svg("line", { x1: 0, x2: WIDTH, y1: middle, y2: middle }),
    svg("line", { x1: here, x2: here, y1: 0, y2: HEIGHT }),
    svg("polygon", { class: "area", points: area }),
    svg("polyline", { class: "curve", points }),
    svg("text", { x: 10, y: 16 }, `${capitalise(game.rules.sides[0])} leads`),
    svg("text", { x: 10, y: HEIGHT - 7 }, `${capitalise(game.rules.sides[1])} leads`),
    ...dots,
  );
}
