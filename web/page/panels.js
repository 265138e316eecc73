// The panels around the board: the players, the status, the tally and the list of moves.

import { byId, capitalise, html, setText } from "./dom.js";
import { drawPiece } from "./pieces.js";
import { isEngine, nameOf } from "./game.js";

export function playerName(controller, side) {
  const player = controller.playerOf(side);
  const isShared = !controller.setup.players.some(isEngine) && !player.name;
  return isShared
    ? capitalise(controller.line.game.sides[side])
    : nameOf(player, controller.setup.players);
}

export function drawPlayerBar(node, controller, side) {
  const { view, line } = controller;
  const { board, sides } = line.game;
  const isToMove = !view.result && view.side === side;
  const name = playerName(controller, side);
  const count = Object.values(view.pieces ?? {}).filter(([owner]) => owner === side).length;
  const isCounted =
    board?.look === "felt" || (board?.look === "chequered" && !board.pieces[0].figure);
  const iconKind = board?.pieces[0].figure ? board.pieces.length - 1 : 0;
  node.classList.toggle("to-move", isToMove);
  node.classList.toggle("thinking", isToMove && Boolean(controller.searchingEngine));
  node.replaceChildren(
    drawPiece(line.game, side, iconKind),
    html("b", {}, name),
    html("span", {}, name === capitalise(sides[side]) ? "" : sides[side]),
    html("span", { class: "turn" }),
    html("span", { class: "count" }, isCounted && count),
  );
}

export function statusOf(controller) {
  const { view, line, ply, setup } = controller;
  const mover = capitalise(line.game.sides[view.side]);
  if (view.result) return capitalise(view.result.text);
  if (ply === line.length && line.record.result_text) return capitalise(line.record.result_text);
  if (ply < line.length || setup.isReview) return `${mover} to move`;
  if (controller.isPaused) return "Paused";
  if (controller.isCompiling) return "Compiling this game's search, which is needed only once…";
  if (view.must_pass) return `${mover} has no move, and passes`;
  if (isEngine(controller.playerOf(view.side))) return `${mover} is thinking…`;
  const after = view.last ? ` after ${view.last.text}` : "";
  return setup.players.some(isEngine) ? `Your move${after}` : `${mover} to move`;
}

export function drawTally(controller) {
  const { tally, setup, round, isEngineMatch } = controller;
  const [wins, draws, losses] = tally;
  byId("tally").hidden = !(isEngineMatch || (round > 0 && setup.players.some(isEngine)));
  byId("tally-a").textContent = nameOf(setup.players[0], setup.players);
  byId("tally-b").textContent = nameOf(setup.players[1], setup.players);
  byId("tally-score").textContent = `${wins} – ${losses}`;
  const game = isEngineMatch ? `Game ${round + 1} of ${setup.count}` : `Game ${round + 1}`;
  byId("tally-note").textContent = `${game} · ${draws} ${draws === 1 ? "draw" : "draws"}`;
  tally.forEach((count, index) => (byId("tally-bar").children[index].style.flexGrow = count));
}

export function drawMoves({ line, ply }, onChoose) {
  const list = byId("moves");
  const hadFocus = list.contains(document.activeElement);
  const entries = line.record.moves.map((text, index) => {
    const isShown = index + 1 === ply;
    const attributes = { tabindex: isShown ? 0 : -1, "aria-current": isShown && "step" };
    return html("button", { ...attributes, onclick: () => onChoose(index + 1) }, text);
  });
  const current = entries[ply - 1];
  if (entries.length && line.views[0].side) entries.unshift(html("span", { class: "quiet" }, "…"));
  const rows = [];
  for (let index = 0; index < entries.length; index += 2) {
    const number = html("span", { class: "quiet" }, index / 2 + 1);
    rows.push(html("li", {}, number, entries[index], entries[index + 1]));
  }
  list.replaceChildren(...rows);
  // Not scrollIntoView, which on a phone would pull the page away from the board.
  const top = current?.offsetTop ?? 0;
  const lowest = top + (current?.offsetHeight ?? 0) - list.clientHeight;
  list.scrollTop = Math.max(Math.min(list.scrollTop, top), lowest);
  if (hadFocus) current?.focus({ preventScroll: true });
  setText(byId("comment"), line.record.comments?.[ply]);
}
