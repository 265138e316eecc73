// What is drawn on a board besides its pieces.

import { html, once, svg } from "./dom.js";

const SGF_MARKS = { TR: "△", SQ: "□", CR: "○", MA: "×" };

/** One cell of a heat map. */
export function heatCell(hundredths, maxValue) {
  const value = hundredths / 100;
  const text = value.toFixed(maxValue < 200 ? 2 : maxValue < 1000 ? 1 : 0);
  const node = html("span", { class: "heat-value" }, +text ? text : "0");
  const share = 100 * Math.sqrt(Math.abs(hundredths) / maxValue);
  node.style.background = `color-mix(in srgb, var(${value < 0 ? "--cold" : "--warm"}) ${share}%, #f4f2ec)`;
  return node;
}

/** The lines and star points of a board that is played on the crossings. */
export function gridLines(rows, columns) {
  const range = (count) => Array.from({ length: count }, (_, index) => index + 0.5);
  const lines = [
    ...range(rows).map((y) => `M.5 ${y}H${columns - 0.5}`),
    ...range(columns).map((x) => `M${x} .5V${rows - 0.5}`),
  ];
  const stars = [];
  if (rows === columns && rows >= 9 && rows % 2) {
    const [edge, middle] = [rows > 11 ? 3.5 : 2.5, rows / 2];
    for (const cx of [edge, middle, rows - edge]) {
      for (const cy of [edge, middle, rows - edge]) {
        const isOnSide = (cx === middle) !== (cy === middle);
        if (rows > 13 || !isOnSide) stars.push(svg("circle", { cx, cy, r: 0.08, stroke: "none" }));
      }
    }
  }
  return [svg("path", { d: lines.join("") }), ...stars];
}

/** The outlines of cells that are laid like bricks, so that each touches six others. */
export function hexagons(cells) {
  const [tip, edge] = [1 / 3, 2 / 3];
  const outline = ({ x, row }) =>
    `M${x} ${row + tip / 2}l.5 ${-tip}l.5 ${tip}v${edge}l-.5 ${tip}l-.5 ${-tip}z`;
  return [svg("path", { d: cells.map(outline).join("") })];
}

/** SGF's labels and marks, which a comment may refer to: the row, the column and the text of each. */
export function markupOf(properties = {}) {
  const point = (text) => [1, 0].map((at) => text.charCodeAt(at) - "a".charCodeAt(0));
  const found = (properties.LB ?? []).map((text) => [...point(text), text.slice(3, 6)]);
  for (const [name, mark] of Object.entries(SGF_MARKS)) {
    for (const text of properties[name]?.filter((it) => /^[a-s]{2}(:[a-s]{2})?$/.test(it)) ?? []) {
      const [[top, left], [bottom, right]] = [point(text), point(text.slice(-2))]; // a rectangle
      for (let row = top; row <= bottom; row++)
        for (let column = left; column <= right; column++) found.push([row, column, mark]);
    }
  }
  return found;
}

/** Buttons on a cell, for moves that end there and differ in another way, as promotions do. */
export function picker(moves, drawMove, { row, x: column }, { rows, width: columns }, onMove) {
  const ordered = moves.toSorted((one, other) => other.value - one.value || 0);
  const button = (move) => {
    const attributes = { "aria-label": move.label, title: move.label };
    return html(
      "button",
      { ...attributes, onclick: once(() => onMove(move.text)) },
      drawMove(move),
    );
  };
  const attributes = { class: "picker", role: "group", "aria-label": "Choose the move" };
  const node = html("div", attributes, ...ordered.map(button));
  // It opens towards the middle of the board, so that it stays within it.
  const [isLow, isRight] = [row >= rows / 2, column >= columns / 2];
  const [y, x] = [
    (isLow ? rows - 1 - row : row) / rows,
    (isRight ? columns - 1 - column : column) / columns,
  ];
  Object.assign(node.style, {
    [isLow ? "bottom" : "top"]: `${100 * y}%`,
    [isRight ? "right" : "left"]: `${100 * x}%`,
    maxHeight: `${100 - 100 * y}%`,
    maxWidth: `${100 - 100 * x}%`,
    flexDirection: isLow ? "column-reverse" : "column",
  });
  return node;
}
