// What is drawn on a board besides its pieces.

import { html, once, present, svg } from "./dom.js";
import { coloursOf } from "./pieces.js";

const SGF_MARKS = { TR: "△", SQ: "□", CR: "○", MA: "×" };

/**
 * One cell of a heat map.
 * @param {number} hundredths @param {number} maxValue
 */
export function heatCell(hundredths, maxValue) {
  const value = hundredths / 100;
  let digits = 0;
  if (maxValue < 200) digits = 2;
  else if (maxValue < 1000) digits = 1;
  const text = value.toFixed(digits);
  const node = html("span", { class: "heat-value" }, Number(text) === 0 ? "0" : text);
  const share = 100 * Math.sqrt(Math.abs(hundredths) / maxValue);
  node.style.background = `color-mix(in srgb, var(${value < 0 ? "--cold" : "--warm"}) ${share}%, #f4f2ec)`;
  return node;
}

/**
 * The lines and star points of a board that is played on the crossings.
 * @param {number} rows @param {number} columns
 */
export function gridLines(rows, columns) {
  /** @param {number} count */
  const range = (count) => Array.from({ length: count }, (_, index) => index + 0.5);
  const lines = [
    ...range(rows).map((y) => `M.5 ${y}H${columns - 0.5}`),
    ...range(columns).map((x) => `M${x} .5V${rows - 0.5}`),
  ];
  const stars = [];
  if (rows === columns && rows >= 9 && rows % 2) {
    const edge = rows > 11 ? 3.5 : 2.5;
    const middle = rows / 2;
    for (const cx of [edge, middle, rows - edge]) {
      for (const cy of [edge, middle, rows - edge]) {
        const isOnSide = (cx === middle) !== (cy === middle);
        if (rows > 13 || !isOnSide) stars.push(svg("circle", { cx, cy, r: 0.08, stroke: "none" }));
      }
    }
  }
  return [svg("path", { d: lines.join("") }), ...stars];
}

/**
 * The outlines of cells that are laid like bricks, so that each touches six others.
 * @param {Cell[]} cells
 */
export function hexagons(cells) {
  const tip = 1 / 3;
  const edge = 2 / 3;
  /** @param {Cell} cell */
  const outline = ({ x, row }) =>
    `M${x} ${row + tip / 2}l.5 ${-tip}l.5 ${tip}v${edge}l-.5 ${tip}l-.5 ${-tip}z`;
  return [svg("path", { d: cells.map(outline).join("") })];
}

/**
 * The lines between the cells of a layout.
 * @param {Layout} layout @param {Cell[]} cells
 */
export function segments({ lines }, cells) {
  /** @param {number} index */
  const centre = (index) => `${cells[index].x + 0.5} ${cells[index].row + 0.5}`;
  const d = lines.map(([from, to]) => `M${centre(from)}L${centre(to)}`).join("");
  return svg("path", { class: "segments", d });
}

/**
 * A band in a side's colour along each edge that it owns, as in Hex.
 * @param {Rules} game @param {Cell[]} cells
 * @param {{rows: number, width: number, slant: number}} board @param {boolean} flipped
 */
export function edges(game, cells, { rows, width, slant }, flipped) {
  const clockwise = ["top", "right", "bottom", "left"];
  const columns = width - slant * (rows - 1);
  /** @param {number} across @param {number} down */
  const corner = (across, down) => ({ across, down });
  // For each edge, the corners of a cell that lie on it.
  const corners = slant
    ? [
        [corner(0, 1 / 6), corner(0.5, -1 / 6), corner(1, 1 / 6)],
        [corner(0.5, -1 / 6), corner(1, 1 / 6), corner(1, 5 / 6)],
        [corner(1, 5 / 6), corner(0.5, 7 / 6), corner(0, 5 / 6)],
        [corner(0.5, 7 / 6), corner(0, 5 / 6), corner(0, 1 / 6)],
      ]
    : [
        [corner(0, 0), corner(1, 0)],
        [corner(1, 0), corner(1, 1)],
        [corner(1, 1), corner(0, 1)],
        [corner(0, 1), corner(0, 0)],
      ];
  return present(game.board).edge_owners.map(([name, side]) => {
    const edge = (clockwise.indexOf(name) + (flipped ? 2 : 0)) % 4;
    const outer = cells.filter(({ row, column }) => {
      return [row, columns - 1 - column, rows - 1 - row, column][edge] < 0.01;
    });
    const strokes = outer.map(({ x, row }) => {
      const points = corners[edge].map(({ across, down }) => `${x + across} ${row + down}`);
      return `M${points.join("L")}`;
    });
    const band = svg("path", { class: "edge", d: strokes.join("") });
    band.style.stroke = coloursOf(game, side)[0];
    return band;
  });
}

/**
 * SGF's labels and marks, which a comment may refer to.
 * @param {Record<string, string[]>} properties
 */
export function markupOf(properties = {}) {
  /** @param {string} letters as SGF writes a point */
  const point = (letters) => ({
    column: letters.charCodeAt(0) - "a".charCodeAt(0),
    row: letters.charCodeAt(1) - "a".charCodeAt(0),
  });
  const found = (properties.LB ?? []).map((text) => ({ ...point(text), text: text.slice(3, 6) }));
  for (const [name, mark] of Object.entries(SGF_MARKS)) {
    for (const text of properties[name]?.filter((it) => /^[a-s]{2}(:[a-s]{2})?$/.test(it)) ?? []) {
      // The corners of a rectangle, or one point twice.
      const first = point(text);
      const last = point(text.slice(-2));
      for (let row = first.row; row <= last.row; row++)
        for (let column = first.column; column <= last.column; column++)
          found.push({ row, column, text: mark });
    }
  }
  return found;
}

/**
 * Buttons on a cell, for moves that end there and differ in another way, as promotions do.
 * @param {Move[]} moves
 * @param {(move: Move) => Child} drawMove
 * @param {Cell} cell
 * @param {{rows: number, width: number}} board
 * @param {OnText} onMove
 */
export function picker(moves, drawMove, { row, x: column }, { rows, width: columns }, onMove) {
  const ordered = moves.toSorted((one, other) => (other.value ?? 0) - (one.value ?? 0));
  const buttons = ordered.map((move) => {
    const onclick = once(() => onMove(move.text));
    return html("button", { "aria-label": move.label, title: move.label, onclick }, drawMove(move));
  });
  const attributes = { class: "picker", role: "group", "aria-label": "Choose the move" };
  const node = html("div", attributes, ...buttons);
  // It opens towards the middle of the board, so that it stays within it.
  const isLow = row >= rows / 2;
  const isRight = column >= columns / 2;
  const y = (isLow ? rows - 1 - row : row) / rows;
  const x = (isRight ? columns - 1 - column : column) / columns;
  Object.assign(node.style, {
    [isLow ? "bottom" : "top"]: `${100 * y}%`,
    [isRight ? "right" : "left"]: `${100 * x}%`,
    maxHeight: `${100 - 100 * y}%`,
    maxWidth: `${100 - 100 * x}%`,
    flexDirection: isLow ? "column-reverse" : "column",
  });
  return node;
}
