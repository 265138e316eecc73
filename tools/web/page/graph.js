// The graph of the line that is shown: the first player's chance to win less that to lose.

import { byId, capitalise, messageOf, svg } from "./dom.js";
import { Engine, settings } from "./engine.js";
import { ownResult } from "./game.js";

const SHORT_SEARCH = "1 movetime 100";
const WIDTH = 400;
const HEIGHT = 100;
const MARGIN = 6;

/** Gives a short search to each position of the shown line that has no score. */
export class Sketcher {
  #isWorking = false;

  /** @param {Analyser} analyser */
  constructor(analyser) {
    this.analyser = analyser;
    this.engine = new Engine(analyser.onError);
  }

  /** Call it after each change. */
  async update() {
    if (this.#isWorking) return;
    this.#isWorking = true;
    try {
      for (let node = this.#next(); node; node = this.#next()) {
        const setup = settings({ Game: this.analyser.controller.game.rules.spec, Level: 10 });
        const question = { position: node.position, words: SHORT_SEARCH };
        node.sketch = { lines: [] }; // so that one which fails is not tried again
        node.sketch = (await this.engine.ask(setup, "lines", question)) || node.sketch;
        this.analyser.onChange();
      }
    } catch (error) {
      this.analyser.onError(messageOf(error));
    }
    this.#isWorking = false;
  }

  #next() {
    const { isOn, isHeld, controller } = this.analyser;
    if (!isOn || isHeld) return undefined;
    return controller.node.wholeLine().findLast((it) => !it.sketch && leadAt(it) === undefined);
  }
}

/** @param {TreeNode} node */
export function leadAt(node) {
  const result = node.view?.result && ownResult(node);
  if (result) return result.winner === null ? 0 : signOf(result.winner);
  const { review, side = 0 } = node.fields;
  return review ? (2 * review.chance - 1) * signOf(side) : (node.report?.lead ?? node.sketch?.lead);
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
