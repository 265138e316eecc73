// The best moves of the position that is shown, and then a score for every other position.

import { byId, capital, html, svg } from "./dom.js";
import { Engine } from "./engine.js";

const CLOSE_LOOK = "movetime 1500";
const QUICK_LOOK = "movetime 100";
const LINE_COUNT = 3;

export function scoreText({ unit, value }, digits = 2) {
  const sign = value > 0 ? "+" : value < 0 ? "−" : "";
  return sign + (unit === "mate" ? `#${Math.abs(value)}` : Math.abs(value / 100).toFixed(digits));
}

export class Analyst {
  #isWorking = false;
  #current; // the report that is being made

  constructor(table, onChange, onProblem) {
    Object.assign(this, { table, onChange, onProblem });
    this.engine = new Engine(onProblem);
  }

  /** The lines of the position that is shown, if they are wanted. */
  get lines() {
    const { line, ply, view } = this.table;
    const isWanted = this.isOn || this.hinted === view;
    return (isWanted && line.reports[ply]?.lines) || [];
  }

  hint() {
    this.hinted = this.table.view;
  }

  /** Call it after each change. A search that is no longer the most wanted one gives way. */
  async update() {
    if (this.#isWorking) {
      const { line, ply, view } = this.table;
      const shown = line.reports[ply];
      const isWanted = (this.isOn || this.hinted === view) && !view.result;
      const yields = this.#current?.isClose && (this.#current !== shown || !isWanted);
      if (yields && !this.#current.isCut) {
        this.#current.isCut = true;
        this.engine.stop();
      }
      return;
    }
    this.#isWorking = true;
    try {
      for (let job; (job = this.#nextJob());) await this.#search(job);
    } catch (error) {
      this.onProblem(error.message);
    }
    this.#isWorking = false;
  }

  #nextJob() {
    const { line, ply, view, isWatched, isPaused } = this.table;
    const shown = line.reports[ply];
    const isRunning = isWatched && !isPaused && ply === line.length;
    const isWanted = (this.isOn && !isRunning) || this.hinted === view;
    if (isWanted && !view.result && (!shown?.isClose || shown.isCut))
      return { line, ply, isClose: true };
    if (!this.isOn) return null;
    for (let at = line.length; at >= 0; at--) {
      if (!line.reports[at] && !line.views[at]?.result) return { line, ply: at, isClose: false };
    }
    return null;
  }

  async #search({ line, ply, isClose }) {
    const report = { isClose, lines: line.reports[ply]?.lines ?? [] };
    line.reports[ply] = this.#current = report;
    await this.engine.configure({ Game: line.game.spec, Level: 10, UCI_ShowWDL: true });
    await this.engine.send([`setoption name MultiPV value ${isClose ? LINE_COUNT : 1}`]);
    if (report.isCut) return;
    await this.engine.search(line.position(ply), isClose ? CLOSE_LOOK : QUICK_LOOK, (lines) => {
      if (report.isCut && report.lines.length) return;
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
    svg("text", { x: 10, y: 15 }, `${capital(line.game.sides[0])} leads`),
    svg("text", { x: 10, y: 93 }, `${capital(line.game.sides[1])} leads`),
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
