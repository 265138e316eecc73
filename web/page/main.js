// Joins the table, the board and the panels, and listens to the controls.

import { Analyst, drawGraph, drawLines, plyAt, scoreText } from "./analysis.js";
import { makeBoard } from "./boards.js";
import { byId, capital, offer, say } from "./dom.js";
import { drawMoves, drawSeat, drawTally, playerName, statusOf } from "./panels.js";
import { Shelf } from "./records.js";
import { SetupDialog } from "./setup.js";
import { Table, isEngine } from "./game.js";

const KEYS = {
  ArrowLeft: "back",
  PageUp: "back",
  ArrowRight: "forward",
  PageDown: "forward",
  Home: "to-start",
  End: "to-end",
  a: "analyse",
  f: "flip",
  h: "hint",
  n: "new",
  o: "open",
  p: "pause",
  s: "save",
  u: "undo",
};

const complain = (message) => say(byId("problem"), message && capital(message));
const table = new Table(render, complain);
const analyst = new Analyst(table, renderSoon, complain);
const shelf = new Shelf(table.referee);
let catalogue, dialog, board, heat, frame;
let isFlipped = false;

/** An action of the user's: it clears the last problem, and shows its own. */
const guarded =
  (action) =>
  async (...given) => {
    complain("");
    try {
      await action(...given);
    } catch (error) {
      complain(error.message);
    }
  };
const play = guarded((move) => table.play(move));
const show = guarded((ply) => table.show(ply));

function render() {
  const { line, view, ply, setup, isWatched } = table;
  if (board?.spec !== line.game.spec) changeGame(line.game);
  const engineIsFirst = isEngine(table.playerOf(0)) && !isWatched;
  const near = +(engineIsFirst !== isFlipped);
  board.isFlipped = line.game.board?.has_ends ? near === 1 : isFlipped;
  drawSeat(byId("near"), table, near);
  drawSeat(byId("far"), table, 1 - near);
  drawMoves(table, show);
  drawTally(table);
  const status = statusOf(table);
  if (byId("status").textContent !== status) byId("status").textContent = status; // it is read aloud

  const isOver = Boolean(line.views[line.length].result);
  const isFinished = isOver && (!isWatched || table.round + 1 >= setup.count);
  byId("rematch").hidden = !isFinished || Boolean(setup.isReview);
  byId("pause").hidden = byId("pacing").hidden = !isWatched || isFinished;
  byId("pause").textContent = table.isPaused ? "Resume" : "Pause";
  byId("hint").hidden = byId("typing").hidden = isWatched || Boolean(view.result);
  byId("undo").hidden = isWatched;
  byId("undo").disabled = byId("back").disabled = byId("to-start").disabled = ply === 0;
  byId("forward").disabled = byId("to-end").disabled = ply === line.length;
  renderFindings();
  analyst.update();
  fetchHeat().catch((error) => complain(error.message));
  const { round, tally } = table;
  sessionStorage.setItem(
    catalogue.launch,
    JSON.stringify({ setup, record: line.record, round, tally }),
  );
}

function changeGame(game) {
  board = Object.assign(makeBoard(game, byId("board"), byId("choices"), play), { spec: game.spec });
  document.body.style.setProperty("--shape", board.shape);
  byId("game-name").textContent = game.title;
  document.title = `${game.title} · anyply`;
  byId("flip").hidden = !game.board;
  offer(byId("heat"), ["off", ...game.heat_maps], "off");
  byId("heating").hidden = !game.heat_maps.length;
  isFlipped = false;
}

/** The board, with all that the analyst and the heat map lay over it. */
function renderFindings() {
  const { view, line } = table;
  const lines = analyst.lines;
  const best = lines.slice(0, analyst.isOn ? undefined : 1).map((found) => ({
    move: found.moves[0],
    label: scoreText(found, Math.abs(found.value) < 995 ? 1 : 0),
  }));
  const isHeated = byId("heat").value !== "off";
  board.show({
    view,
    best,
    mayMove: table.mayMove,
    flipped: board.isFlipped,
    animated: !table.isWatched || table.delay >= 150,
    heat: isHeated && heat?.game === line.game.spec ? heat.values : undefined,
  });
  byId("heat-legend").hidden = !isHeated;
  byId("heat-owner").textContent = `good for ${line.game.sides[view.side]}`;
  byId("analysis").hidden = !analyst.isOn;
  if (analyst.isOn) {
    drawGraph(table);
    drawLines(lines, table, play);
  }
}

function renderSoon() {
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(renderFindings);
}

async function fetchHeat() {
  const [{ view, line, ply }, name] = [table, byId("heat").value];
  if (name === "off" || (heat?.view === view && heat.name === name)) return;
  await table.referee.configure({ Game: line.game.spec });
  const values = await table.referee.ask(line.position(ply), `heat ${name}`);
  heat = { view, name, values, game: line.game.spec };
  renderFindings();
}

function setAnalysis(isOn) {
  analyst.isOn = byId("analyse").checked = isOn;
  render();
}

async function review(index) {
  let record;
  try {
    record = await shelf.take(index);
  } finally {
    byId("shelf").hidden = shelf.index === 0 && !shelf.hasMore;
    byId("record-name").textContent = `Game ${shelf.index + 1} of ${shelf.name}`;
    byId("earlier-record").disabled = shelf.index === 0;
    byId("later-record").disabled = !shelf.hasMore;
  }
  const players = [record.tags?.first, record.tags?.second].map((name, side) => ({
    ...table.setup.players[side],
    kind: "person",
    name: name || undefined,
  }));
  await table.begin(
    { ...table.setup, game: record.game, fen: undefined, players, isReview: true },
    record,
  );
  setAnalysis(true);
}

function save() {
  const { line, setup } = table;
  const names = setup.isReview ? {} : { first: playerName(table, 0), second: playerName(table, 1) };
  shelf.save(line.game, { ...line.record, tags: { ...line.record.tags, ...names } }, guarded);
}

function listen() {
  const clicks = {
    new: () => dialog.open(table.setup),
    open: () => byId("file").click(),
    save,
    rematch: () => table.rematch(),
    pause: () => table.pause(!table.isPaused),
    hint: () => (analyst.hint(), render()),
    undo: () => table.undo(),
    flip: () => ((isFlipped = !isFlipped), render()),
    analyse: () => setAnalysis(byId("analyse").checked),
    graph: (event) => table.show(plyAt(event, table.line)),
    "to-start": () => table.show(0),
    back: () => table.step(-1),
    forward: () => table.step(1),
    "to-end": () => table.show(Infinity),
    "earlier-record": () => review(shelf.index - 1),
    "later-record": () => review(shelf.index + 1),
  };
  for (const [id, action] of Object.entries(clicks))
    byId(id).addEventListener("click", guarded(action));
  byId("heat").addEventListener("change", guarded(render));
  byId("pace").addEventListener("input", setPace);
  byId("file").addEventListener(
    "change",
    guarded(async ({ target }) => {
      const [file] = target.files;
      target.value = ""; // or the same file could not be opened twice
      await shelf.load(file);
      await review(0);
    }),
  );
  byId("typing").addEventListener(
    "submit",
    guarded(async (event) => {
      event.preventDefault();
      const move = byId("typed").value.replace(/\s/g, "");
      if (!move || !table.mayMove) return;
      await table.play(move);
      byId("typed").value = "";
    }),
  );
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && event.target === byId("typed")) return event.target.blur();
    const isTyping = event.target.matches("select, input:not([type=checkbox]), dialog, dialog *");
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    const control = byId(event.key === "/" ? "typed" : KEYS[event.key]);
    if (!control?.checkVisibility()) return;
    event.preventDefault();
    if (event.key === "/") control.focus();
    else control.click();
  });
}

function setPace() {
  table.delay = 20 * (10 - byId("pace").value) ** 2;
}

async function start() {
  catalogue = await table.referee.ask("catalogue");
  dialog = new SetupDialog(catalogue, async (setup) => {
    await table.begin(setup);
    byId("shelf").hidden = true;
    complain("");
  });
  setPace();
  const kept = JSON.parse(sessionStorage.getItem(catalogue.launch));
  if (kept) await table.begin(kept.setup, kept.record, kept);
  else await table.begin(catalogue.setup);
  listen();
  if (!kept && catalogue.asks_first) dialog.open(table.setup);
}

guarded(start)();
