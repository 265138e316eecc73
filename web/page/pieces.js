// How a game's pieces look, from the names of its sides and the figures of its pieces.

import { svg } from "./dom.js";

const SHAPES = {
  "♟": "pawn",
  "♞": "knight",
  "♝": "bishop",
  "♜": "rook",
  "♛": "queen",
  "♚": "king",
  "⛃": "crowned",
};
const MARKS = { x: "cross", o: "nought" };
const DARK_INK = "#16181b";
const LIGHT_INK = "#e9e6df";
const COLOURS = {
  black: ["#24262b", LIGHT_INK],
  white: ["#faf7f0", DARK_INK],
  red: ["#dd4a3c", LIGHT_INK],
  yellow: ["#f3c12f", DARK_INK],
  blue: ["#2f74d0", LIGHT_INK],
  green: ["#2f9e62", LIGHT_INK],
};
const DEFAULT_COLOURS = [
  ["#e2663c", LIGHT_INK],
  ["#2586b3", LIGHT_INK],
];

/** The colour of a side's pieces, and of the lines on them. */
export function coloursOf(game, side) {
  const name = game.sides[side].toLowerCase();
  if (Object.hasOwn(COLOURS, name)) return COLOURS[name];
  return CSS.supports("color", name) ? [name, DARK_INK] : DEFAULT_COLOURS[side];
}

export const shape = (name, ...more) =>
  svg(
    "svg",
    { viewBox: "0 0 100 100", class: "piece", "aria-hidden": "true" },
    svg("use", { href: `#${name}` }),
    ...more,
  );

export function drawPiece(game, side, kind = 0) {
  const pieces = game.board?.pieces ?? [];
  const figure = pieces[kind]?.figure ?? "";
  const mark = pieces.length === 1 && MARKS[game.sides[side].toLowerCase()];
  const known = SHAPES[figure] || mark;
  const letter = figure || (kind > 0 && pieces[kind].symbols[side]);
  const node = known
    ? shape(known)
    : shape(
        game.board?.look === "chequered" ? "man" : "disc",
        letter && svg("text", { x: 50, y: 51 }, letter),
      );
  const [body, ink] = coloursOf(game, side);
  node.style.setProperty("--body", body);
  node.style.setProperty("--ink", ink);
  return node;
}
