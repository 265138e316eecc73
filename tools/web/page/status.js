// What the page says about the shown position: the status, the line below it, and the notice.

import { byId, capitalise, setText } from "./dom.js";
import { moveName } from "./move_list.js";

const NOTICE_TIME = 2500; // milliseconds

/** @param {GameController} controller */
function shownResult({ view, game, node }) {
  return view.count ? (node.fields.recount ?? view).result : game.resultAt(node);
}

/** @param {GameController} controller */
function passText({ view, game, node }) {
  if (!view.last?.is_pass) return "";
  return `${capitalise(game.rules.sides[node.fields.side ?? 0])} passed`;
}

/**
 * How the shown line stands to the game, if it is no part of it.
 * @param {GameController} controller
 */
function asideText({ game, node }) {
  const line = game.mainLine;
  if (!line.includes(node)) return "Variation";
  return game.head && line.indexOf(node) > line.indexOf(game.head) ? "Taken back" : "";
}

/** The loss of a marked move, and the better one. @param {GameController} controller */
function markText({ game, node }) {
  const { mark, loss_text, line } = node.fields.review ?? {};
  if (!mark) return "";
  const loss = loss_text ? `: it loses ${loss_text}` : "";
  const better = line?.length ? ` ${line[0].label} was better.` : "";
  return `${moveName(node, game.rules)} is a ${mark}${loss}.${better}`;
}

/** @param {GameController} controller */
function statusOf(controller) {
  const { view, game, node, isLive } = controller;
  const mover = game.rules.sides[view.side];
  const result = shownResult(controller);
  if (node.fields.unplayed) return "This variation has an illegal move";
  if (isLive) return liveStatus(controller);
  if (!result && markText(controller)) return markText(controller);
  const state = result?.text ?? sentences(passText(controller), `${mover} to move`, view.remark);
  const aside = asideText(controller);
  return aside ? `${aside}: ${capitalise(state)}` : capitalise(state);
}

/** @param {string[]} parts */
const sentences = (...parts) => parts.filter(Boolean).map(capitalise).join(". ");

/** @param {GameController} controller */
function liveStatus(controller) {
  const { view, game, node } = controller;
  const mover = capitalise(game.rules.sides[view.side]);
  const pass = passText(controller);
  if (controller.isPaused) return "Paused";
  if (controller.isCompiling) return "Compiling this game's search, which is needed only once…";
  if (view.must_pass) return `${mover} has no move, and passes`;
  if (game.isEngineSide(view.side)) return `${mover} is thinking…`;
  if (node.fields.side === view.side)
    return sentences(game.hasEngine ? "You move again" : `${mover} moves again`, view.remark);
  const after = node.fields.move && !pass ? ` after ${node.fields.label}` : "";
  return sentences(pass, game.hasEngine ? `Your move${after}` : `${mover} to move`, view.remark);
}

/** @param {GameController} controller */
function detailOf(controller) {
  const { view, game, node, isLive } = controller;
  const result = shownResult(controller);
  if (view.count) {
    const recorded = node.fields.result && `The record says: ${node.fields.result.text}. `;
    return `${recorded ?? ""}Click a stone to mark it dead or alive.`;
  }
  if (result || isLive) {
    const winner = result && node === game.end ? winnerText(game, result) : "";
    return [winner, markText(controller)].join(" ").trim() || (result ? "" : game.rules.goal);
  }
  if (!game.head) return game.rules.goal;
  if (asideText(controller) !== "Variation")
    return "You are looking back. A move here begins a variation.";
  return "You move both sides here, and no engine replies.";
}

/** By name, if the winner has one. @param {Game} game @param {Result} result */
function winnerText(game, { winner }) {
  const name = winner !== null && game.tags[winner ? "second" : "first"];
  return name ? `${name} won.` : "";
}

export class Status {
  /** @type {{node: TreeNode, text: string, timer: number} | undefined} */
  #notice;

  /**
   * @param {GameController} controller
   * @param {string} [own] practice's status, which goes first
   */
  draw(controller, own) {
    const { game, node } = controller;
    const status = own ?? statusOf(controller);
    // A screen reader reads it aloud each time that it is set.
    if (byId("status").textContent !== status) byId("status").textContent = status;
    setText(byId("detail"), own ? "" : detailOf(controller));
    const result = !own && node === game.end ? shownResult(controller) : undefined;
    byId("headline").classList.toggle("over", Boolean(result));
    this.#announce(node, result ? capitalise(result.text) : passText(controller));
  }

  /** On the board for a moment, where the eyes are. @param {TreeNode} node @param {string} text */
  #announce(node, text) {
    if (this.#notice?.node === node && this.#notice.text === text) return;
    clearTimeout(this.#notice?.timer);
    setText(byId("notice"), text);
    this.#notice = { node, text, timer: setTimeout(() => setText(byId("notice")), NOTICE_TIME) };
  }
}
