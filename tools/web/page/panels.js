// The panels around the board: the players, the status, the tally, and the book and tables.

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
import { drawPiece } from "./pieces.js";

/** @param {HTMLElement} bar @param {GameController} controller @param {number} side */
export function drawPlayerBar(bar, controller, side) {
  const { view, game, node } = controller;
  const { board, sides } = game.rules;
  const isToMove = !game.resultAt(node) && view.side === side;
  const name = game.playerName(side);
  const count = Object.values(view.pieces).filter(([owner]) => owner === side).length;
  const timed = node.path().findLast((it) => it.fields.side === side && it.command("clk"));
  bar.classList.toggle("to-move", isToMove);
  bar.classList.toggle("thinking", isToMove && Boolean(controller.searchingEngine));
  bar.replaceChildren(
    drawPiece(game.rules, side, board?.king),
    html("b", {}, name),
    html("span", { class: "side" }, name === capitalise(sides[side]) ? "" : sides[side]),
    html("span", { class: "turn" }),
    html("span", { class: "count" }, board?.is_counted ? count : timed?.command("clk")),
  );
}

/** @param {GameController} controller */
export function statusOf(controller) {
  const { view, game, node, isLive } = controller;
  const mover = capitalise(game.rules.sides[view.side]);
  const result = view.count ? (node.fields.recount ?? view).result : game.resultAt(node);
  const remark = view.remark ? `. ${capitalise(view.remark)}` : "";
  if (node.fields.unplayed) return "This variation has an illegal move";
  if (result) return capitalise(result.text);
  if (!isLive) return `${mover} to move${remark}`;
  if (controller.isPaused) return "Paused";
  if (controller.isCompiling) return "Compiling this game's search, which is needed only once…";
  if (view.must_pass) return `${mover} has no move, and passes`;
  if (game.isEngineSide(view.side)) return `${mover} is thinking…`;
  if (node.fields.side === view.side)
    return game.hasEngine ? "You move again" : `${mover} moves again`;
  const after = node.fields.move ? ` after ${node.fields.label}` : "";
  return (game.hasEngine ? `Your move${after}` : `${mover} to move`) + remark;
}

/** The line below the status. @param {GameController} controller */
export function detailOf({ view, game, node }) {
  if (!view.count) return game.rules.goal;
  const recorded = node.fields.result && `The record says: ${node.fields.result.text}. `;
  return `${recorded ?? ""}Click a stone to mark it dead or alive.`;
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
