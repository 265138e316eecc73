// How a game's pieces look, from the names of its sides and the figures of its pieces.

import { svg } from "./dom.js";

/** @type {Record<string, string>} */
const SHAPES = {
  "♟": "pawn",
  "♞": "knight",
  "♝": "bishop",
  "♜": "rook",
  "♛": "queen",
  "♚": "king",
  "⛃": "crowned",
};
/** @type {Record<string, string>} */
const MARKS = { x: "cross", o: "nought" };
const DARK_INK = "#16181b";
const LIGHT_INK = "#e9e6df";
/** @type {Record<string, string[]>} */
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

const MAX_SEEDS = 48; // that are drawn in one pit
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const NEUTRAL_COLOURS = ["#d8d2c4", DARK_INK];

/**
 * The colour of a side's pieces, and of the lines on them. A neutral piece's side is null.
 * @param {Rules} game @param {number | null} side
 */
export function coloursOf(game, side) {
  if (side === null) return NEUTRAL_COLOURS;
  const name = game.sides[side].toLowerCase();
  if (Object.hasOwn(COLOURS, name)) return COLOURS[name];
  return CSS.supports("color", name) ? [name, DARK_INK] : DEFAULT_COLOURS[side];
}

/** @param {string} name @param {Child[]} more */
export const shape = (name, ...more) =>
  svg(
    "svg",
    { viewBox: "0 0 100 100", class: "piece", "aria-hidden": "true" },
    svg("use", { href: `#${name}` }),
    ...more,
  );

/** The seeds in a pit, spread as in a sunflower, with their number. @param {number} count */
function seeds(count) {
  const shown = Math.max(0, Math.min(count, MAX_SEEDS));
  const spacing = Math.min(9.5, 26 / Math.sqrt(shown));
  const dots = Array.from({ length: shown }, (_, index) => {
    const radius = spacing * Math.sqrt(index + 0.5);
    const angle = index * GOLDEN_ANGLE;
    const [cx, cy] = [50 + radius * Math.cos(angle), 42 + radius * Math.sin(angle)];
    return svg("circle", { cx, cy, r: 0.72 * spacing });
  });
  const attributes = { viewBox: "0 0 100 100", class: "piece seeds", "aria-hidden": "true" };
  return svg("svg", attributes, ...dots, svg("text", { x: 50, y: 80 }, `${count}`));
}

/** @param {Rules} game @param {number | null} side @param {PieceKind | null} [piece] */
export function drawPiece(game, side, piece) {
  if (game.board?.look === "pits" && side === null) return seeds(Number(piece?.text));
  const figure = piece?.figure ?? "";
  const isSoleKind = side !== null && !piece?.text && !figure;
  const known = SHAPES[figure] || (isSoleKind && MARKS[game.sides[side].toLowerCase()]);
  const letters = piece?.text ?? "";
  const text = letters && svg("text", { x: 50, y: 51 }, letters);
  if (text && letters.length > 2) text.style.fontSize = `${100 / letters.length}px`;
  const node = known
    ? shape(known)
    : shape(game.board?.look === "chequered" ? "man" : "disc", text);
  const [body, ink] = coloursOf(game, side);
  node.style.setProperty("--body", body);
  node.style.setProperty("--ink", ink);
  return node;
}

/** @param {Rules} game @param {number | null} side @param {PieceKind} kind */
export const pieceName = (game, side, { name }) =>
  side === null ? name : `${game.sides[side]} ${name}`;
