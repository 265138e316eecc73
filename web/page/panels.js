// What stands around the board: the players, the status, the tally and the list of moves.

import { byId, capital, html, say } from "./dom.js";
import { drawPiece } from "./pieces.js";
import { isEngine, nameOf } from "./game.js";

export function playerName(table, side) {
  const player = table.playerOf(side);
  const isShared = !table.setup.players.some(isEngine) && !player.name;
  return isShared ? capital(table.line.game.sides[side]) : nameOf(player, table.setup.players);
}

export function drawSeat(node, table, side) {
  const { view, line } = table;
  const { board, sides } = line.game;
  const isToMove = !view.result && view.side === side;
  const name = playerName(table, side);
  const count = Object.values(view.pieces ?? {}).filter(([owner]) => owner === side).length;
  const isCounted =
    board?.look === "felt" || (board?.look === "chequered" && !board.pieces[0].figure);
  const emblem = board?.pieces[0].figure ? board.pieces.length - 1 : 0;
  node.classList.toggle("to-move", isToMove);
  node.classList.toggle("thinking", isToMove && Boolean(table.thinker));
  node.replaceChildren(
    drawPiece(line.game, side, emblem),
    html("b", {}, name),
    html("span", {}, name === capital(sides[side]) ? "" : sides[side]),
    html("span", { class: "turn" }),
    html("span", { class: "count" }, isCounted && count),
  );
}

export function statusOf(table) {
  const { view, line, ply, setup } = table;
  const mover = capital(line.game.sides[view.side]);
  if (view.result) return capital(view.result.text);
  if (ply === line.length && line.record.verdict) return capital(line.record.verdict);
  if (ply < line.length || setup.isReview) return `${mover} to move`;
  if (table.isPaused) return "Paused";
  if (table.isCompiling) return "Compiling this game's search, which is needed only once…";
  if (view.must_pass) return `${mover} has no move, and passes`;
  if (isEngine(table.playerOf(view.side))) return `${mover} is thinking…`;
  const after = view.last ? ` after ${view.last.text}` : "";
  return setup.players.some(isEngine) ? `Your move${after}` : `${mover} to move`;
}

export function drawTally(table) {
  const { tally, setup, round, isWatched } = table;
  const [wins, draws, losses] = tally;
  byId("tally").hidden = !(isWatched || (round > 0 && setup.players.some(isEngine)));
  byId("tally-a").textContent = nameOf(setup.players[0], setup.players);
  byId("tally-b").textContent = nameOf(setup.players[1], setup.players);
  byId("tally-score").textContent = `${wins} – ${losses}`;
  const game = isWatched ? `Game ${round + 1} of ${setup.count}` : `Game ${round + 1}`;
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
  say(byId("comment"), line.record.comments?.[ply]);
}
