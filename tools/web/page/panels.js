// The panels around the board: the players, their clocks, the tally, and the book and tables.

import { faceText, recordedTime } from "./clock.js";
import {
  all,
  byId,
  capitalise,
  counted,
  html,
  once,
  setEnabled,
  setShown,
  setText,
} from "./dom.js";
import { nameOf } from "./game.js";
import { drawPiece, pieceName } from "./pieces.js";

const LITTLE_TIME = 10; // seconds

/**
 * @param {HTMLElement} bar @param {GameController} controller @param {number} side
 * @param {View} view the one on the board
 */
export function drawPlayerBar(bar, controller, side, view) {
  const { game, node } = controller;
  const { board, sides } = game.rules;
  const result = game.resultAt(node);
  const isToMove = !result && view.side === side;
  const name = game.playerName(side);
  const count = Object.values(view.pieces).filter(([owner]) => owner === side).length;
  const hasPassed = view.last?.is_pass && view.side !== side && !result;
  bar.classList.toggle("to-move", isToMove);
  bar.classList.toggle("thinking", isToMove && Boolean(controller.searchingEngine));
  bar.replaceChildren(
    drawPiece(game.rules, side, board?.king),
    html("b", { title: name }, name),
    html("span", { class: "side" }, name === capitalise(sides[side]) ? "" : sides[side]),
    html("span", { class: "turn" }),
    html("span", { class: "tag" }, hasPassed && "passed", result?.winner === side && "won"),
    html("span", { class: "captured" }, ...capturedBy(side, view, game.rules)),
    html("span", { class: "count" }, board?.is_counted && count),
    html("span", { class: "clock", "data-side": side }),
  );
}

/** @param {number} side @param {View} view @param {Rules} rules */
function capturedBy(side, { captured, kinds }, rules) {
  return captured
    .filter(({ piece }) => piece[0] !== side)
    .map(({ piece: [owner, kind], count }) => {
      const name = `Captured: ${count} × ${pieceName(rules, owner, kinds[kind])}`;
      const attributes = { role: "img", "aria-label": name, title: name };
      const isCounted = count > 1 || !kinds[kind].figure;
      return html("span", attributes, drawPiece(rules, owner, kinds[kind]), isCounted && count);
    });
}

/**
 * The clocks of a game under way, wherever one looks in it; or else those at the shown move.
 * @param {GameController} controller
 */
export function drawClocks({ game, node, clock }) {
  const isAtHead = game.setup?.clock && (!game.result || node === game.head);
  for (const face of all(document, ".clock")) {
    const side = Number(face.dataset.side);
    const left = isAtHead
      ? clock.left(game, side)
      : (recordedTime(node, side) ?? game.setup?.clock?.seconds);
    setText(face, left === undefined ? "" : faceText(left));
    face.classList.toggle("running", clock.isRunning && game.head?.view?.side === side);
    face.classList.toggle("low", left !== undefined && left < LITTLE_TIME);
  }
}

/** @param {Game} game */
export function drawTally(game) {
  const { setup, isEngineMatch, hasEngine } = game;
  byId("tally").hidden = !(isEngineMatch || (hasEngine && game.round > 0));
  if (!setup || byId("tally").hidden) return;
  const [wins, draws, losses] = game.tally;
  byId("tally-a").textContent = nameOf(setup.players[0], setup.players);
  byId("tally-b").textContent = nameOf(setup.players[1], setup.players);
  byId("tally-score").textContent = `${wins} – ${losses}`;
  const round = `Game ${game.round + 1}${isEngineMatch ? ` of ${setup.count}` : ""}`;
  byId("tally-note").textContent = `${round} · ${counted(draws, "draw")}`;
  all(byId("tally-bar"), "i").forEach((part, index) => {
    part.style.flexGrow = `${game.tally[index]}`;
  });
}

/**
 * Which game of which file is shown.
 * @param {Source | undefined} source @param {boolean} isEdited
 */
export function drawSource(source, isEdited) {
  setShown({ "record-file": source, edited: source && isEdited });
  if (!source) return;
  const { index, count, name } = source;
  const place = `Game ${index + 1} of ${count.toLocaleString("en")} · `;
  byId("record-name").textContent = (count > 1 ? place : "") + name;
  setShown({ "earlier-record": count > 1, "later-record": count > 1 });
  setEnabled({ "earlier-record": index > 0, "later-record": index + 1 < count });
}

/** @type {View["lookups"] | undefined} */
let drawnLookups;

/**
 * What the opening book and the endgame tables have on the position, if anything.
 * @param {View["lookups"] | undefined} lookups @param {OnText} onMove
 */
export function drawLookups(lookups, onMove) {
  if (lookups === drawnLookups) return;
  drawnLookups = lookups;
  /** @param {Lookup["moves"][number]} entry */
  const entry = ({ move, label, note }) => {
    const parts = [html("b", {}, label), html("span", { class: "quiet" }, note)];
    return html("li", {}, html("button", { onclick: once(() => onMove(move)) }, ...parts));
  };
  for (const [name, found] of Object.entries({ book: lookups?.book, table: lookups?.table })) {
    setText(byId(`${name}-title`), found?.title);
    byId(`${name}-moves`).replaceChildren(...(found?.moves.map(entry) ?? []));
    byId(name).hidden = !found;
  }
}
