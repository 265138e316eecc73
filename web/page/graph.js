// The graph of the line that is shown: the first player's chance to win less that to lose.

import { byId, capitalise, svg } from "./dom.js";
import { resultAt } from "./game.js";

const [WIDTH, HEIGHT, MARGIN] = [400, 100, 6];

function lead(node) {
  const result = node.view?.result && resultAt(node);
  if (result) return result.winner === null ? 0 : 1 - 2 * result.winner;
  const { review, side } = node.fields;
  return review ? (2 * review.chance - 1) * (1 - 2 * side) : node.report?.lead;
}

const spacing = (line) => (WIDTH - 2 * MARGIN) / Math.max(line.length - 1, 10);

export function nodeAt(event, shown) {
  const { left, width } = byId("graph").getBoundingClientRect();
  const line = shown.wholeLine();
  const index = Math.round((((event.clientX - left) / width) * WIDTH - MARGIN) / spacing(line));
  return line[Math.min(Math.max(index, 0), line.length - 1)];
}

export function drawGraph({ game, node: shown }) {
  const line = shown.wholeLine();
  const middle = HEIGHT / 2;
  const place = (index) => MARGIN + index * spacing(line);
  const known = line
    .map((node, index) => ({ node, cx: place(index), cy: middle - (middle - MARGIN) * lead(node) }))
    .filter(({ cy }) => !Number.isNaN(cy));
  const points = known.map(({ cx, cy }) => `${cx},${cy}`).join(" ");
  const here = place(line.indexOf(shown));
  const dot = ({ node, cx, cy }) => {
    const mark = node.fields.review?.mark;
    return (mark || node === shown) && svg("circle", { cx, cy, r: 5, class: mark });
  };
  const parts = [
    svg("line", { x1: 0, x2: WIDTH, y1: middle, y2: middle }),
    svg("line", { x1: here, x2: here, y1: 0, y2: HEIGHT }),
    known.length &&
      svg("polygon", {
        class: "area",
        points: `${known[0].cx},${middle} ${points} ${known.at(-1).cx},${middle}`,
      }),
    svg("polyline", { class: "curve", points }),
    svg("text", { x: 10, y: 16 }, `${capitalise(game.rules.sides[0])} leads`),
    svg("text", { x: 10, y: HEIGHT - 7 }, `${capitalise(game.rules.sides[1])} leads`),
    ...known.map(dot),
  ];
  byId("graph").replaceChildren(...parts.filter(Boolean));
}
