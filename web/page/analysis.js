// Analysis: a long MultiPV search of the shown position, then a short search of each other one.

import { byId, capitalise, html, svg } from "./dom.js";
import { Engine } from "./engine.js";

const LONG_LIMIT = "movetime 1500";
const SHORT_LIMIT = "movetime 100";
const LINE_COUNT = 3;

export function scoreText({ unit, value }, digits = 2) {
  const sign = value > 0 ? "+" : value < 0 ? "−" : "";
  return sign + (unit === "mate" ? `#${Math.abs(value)}` : Math.abs(value / 100).toFixed(digits));
}

export class Analyser {
  #isWorking = false;
  #current; // the report of the running search

  constructor(controller, onChange, onError) {
    Object.assign(this, { controller, onChange, onError });
    this.engine = new Engine(onError);
  }

  /** The lines of the position that is shown, if they are wanted. */
  get lines() {
    const { line, ply, view } = this.controller;
    const isWanted = this.isOn || this.hintedView === view;
    return (isWanted && line.reports[ply]?.lines) || [];
  }

  hint() {
    this.hintedView = this.controller.view;
  }

  /** Call it after each change. It stops a long search whose position is no longer shown. */
  async update() {
    if (this.#isWorking) {
      const { line, ply, view } = this.controller;
      const shown = line.reports[ply];
      const isWanted = (this.isOn || this.hintedView === view) && !view.result;
      const isStale = this.#current?.isLong && (this.#current !== shown || !isWanted);
      if (isStale && !this.#current.isStopped) {
        this.#current.isStopped = true;
        this.engine.stop();
      }
      return;
    }
    this.#isWorking = true;
    try {
      for (let job; (job = this.#nextJob());) await this.#search(job);
    } catch (error) {
      this.onError(error.message);
    }
    this.#isWorking = false;
  }

  #nextJob() {
    const { line, ply, view, isEngineMatch, isPaused } = this.controller;
    const shown = line.reports[ply];
    const isRunning = isEngineMatch && !isPaused && ply === line.length;
    const isWanted = (this.isOn && !isRunning) || this.hintedView === view;
    if (isWanted && !view.result && (!shown?.isLong || shown.isStopped))
      return { line, ply, isLong: true };
    if (!this.isOn) return null;
    for (let at = line.length; at >= 0; at--) {
      // A long search may have been stopped before it had a line.
      const report = line.reports[at];
      const isMissing = !report || (report.isStopped && !report.lines.length);
      if (isMissing && !line.views[at]?.result) return { line, ply: at, isLong: false };
    }
    return null;
  }

  async #search({ line, ply, isLong }) {
    const report = { isLong, lines: line.reports[ply]?.lines ?? [] };
    line.reports[ply] = this.#current = report;
    await this.engine.configure({ Game: line.game.spec, Level: 10, UCI_ShowWDL: true });
    await this.engine.send([`setoption name MultiPV value ${isLong ? LINE_COUNT : 1}`]);
    if (report.isStopped) return;
    await this.engine.search(line.position(ply), isLong ? LONG_LIMIT : SHORT_LIMIT, (lines) => {
      if (report.isStopped && report.lines.length) return;
      report.lines = lines;
      this.onChange();
    });
  }
}

/** The first player's chance to win less that to lose, by the engine's `wdl`, once it is known. */
function lead(line, ply) {
  const result = line.views[ply]?.result;
  if (result) return result.winner === null ? 0 : 1 - 2 * result.winner;
  const best = line.reports[ply]?.lines[0];
  if (!best) return undefined;
  return (line.views[0].side + ply) % 2 ? -best.lead : best.lead;
}

const graphLength = (line) => Math.max(line.length, 10);

export function plyAt(event, line) {
  const { left, width } = byId("graph").getBoundingClientRect();
  return Math.round(((((event.clientX - left) / width) * 400 - 6) / 388) * graphLength(line));
}

export function drawGraph({ line, ply }) {
  const x = (at) => 6 + (388 * at) / graphLength(line);
  const y = (at) => 50 - 44 * lead(line, at);
  const known = [...Array(line.length + 1).keys()].filter((at) => lead(line, at) !== undefined);
  const points = known.map((at) => `${x(at)},${y(at)}`).join(" ");
  const parts = [
    svg("line", { x1: 0, x2: 400, y1: 50, y2: 50 }),
    svg("line", { x1: x(ply), x2: x(ply), y1: 0, y2: 100 }),
    known.length &&
      svg("polygon", {
        class: "area",
        points: `${x(known[0])},50 ${points} ${x(known.at(-1))},50`,
      }),
    svg("polyline", { class: "curve", points }),
    svg("text", { x: 10, y: 15 }, `${capitalise(line.game.sides[0])} leads`),
    svg("text", { x: 10, y: 93 }, `${capitalise(line.game.sides[1])} leads`),
    known.includes(ply) && svg("circle", { cx: x(ply), cy: y(ply), r: 5 }),
  ];
  byId("graph").replaceChildren(...parts.filter(Boolean));
}

export function drawLines(lines, { view, line }, onMove) {
  const list = byId("lines");
  while (list.children.length > lines.length) list.lastChild.remove();
  lines.forEach((found, rank) => {
    // The buttons stay, so that a click or the focus survives the next report.
    const item = list.children[rank] ?? list.appendChild(html("li", {}, html("button")));
    item.firstChild.onclick = () => onMove(found.moves[0]);
    item.firstChild.replaceChildren(
      html("span", { class: "score" }, scoreText(found)),
      html("b", {}, found.moves[0]),
      html("span", { class: "quiet" }, found.moves.slice(1, 12).join(" ")),
    );
  });
  const nodes = new Intl.NumberFormat("en", { notation: "compact" }).format(lines[0]?.nodes);
  const effort = `Scores for ${line.game.sides[view.side]} · depth ${lines[0]?.depth} · ${nodes} nodes`;
  byId("effort").textContent = lines.length
    ? effort
    : view.result
      ? "The game is over."
      : "Searching…";
}
