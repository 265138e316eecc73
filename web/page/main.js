// The entry point: connects the controller, the board and the panels, and binds the controls.

import { Analyser, drawGraph, drawLines, plyAt, scoreText } from "./analysis.js";
import { makeBoard } from "./boards.js";
import { byId, capitalise, setOptions, setText } from "./dom.js";
import { drawMoves, drawPlayerBar, drawTally, playerName, statusOf } from "./panels.js";
import { RecordFile } from "./records.js";
import { SetupDialog } from "./setup.js";
import { GameController, isEngine } from "./game.js";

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

const showError = (message) => setText(byId("problem"), message && capitalise(message));
const controller = new GameController(render, showError);
const analyser = new Analyser(controller, renderSoon, showError);
const recordFile = new RecordFile(controller.referee);
let catalogue, dialog, board, heat, frame;
let isFlipped = false;

/** Wraps a user's action: clears the last error, and shows any new one. */
const guarded =
  (action) =>
  async (...args) => {
    showError("");
    try {
      await action(...args);
    } catch (error) {
      showError(error.message);
    }
  };
const play = guarded((move) => controller.play(move));
const show = guarded((ply) => controller.show(ply));

function render() {
  const { line, view, ply, setup, isEngineMatch } = controller;
  if (board?.spec !== line.game.spec) changeGame(line.game);
  const engineIsFirst = isEngine(controller.playerOf(0)) && !isEngineMatch;
  const near = +(engineIsFirst !== isFlipped);
  board.isFlipped = line.game.board?.is_oriented ? near === 1 : isFlipped;
  drawPlayerBar(byId("near"), controller, near);
  drawPlayerBar(byId("far"), controller, 1 - near);
  drawMoves(controller, show);
  drawTally(controller);
  const status = statusOf(controller);
  if (byId("status").textContent !== status) byId("status").textContent = status; // it is read aloud

  const isOver = Boolean(line.views[line.length].result);
  const isFinished = isOver && (!isEngineMatch || controller.round + 1 >= setup.count);
  byId("rematch").hidden = !isFinished || Boolean(setup.isReview);
  byId("pause").hidden = byId("pace-control").hidden = !isEngineMatch || isFinished;
  byId("pause").textContent = controller.isPaused ? "Resume" : "Pause";
  byId("hint").hidden = byId("typing").hidden = isEngineMatch || Boolean(view.result);
  byId("undo").hidden = isEngineMatch;
  byId("undo").disabled = byId("back").disabled = byId("to-start").disabled = ply === 0;
  byId("forward").disabled = byId("to-end").disabled = ply === line.length;
  renderBoard();
  analyser.update();
  fetchHeat().catch((error) => showError(error.message));
  const { round, tally } = controller;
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
  setOptions(byId("heat"), ["off", ...game.heat_maps], "off");
  byId("heat-choice").hidden = !game.heat_maps.length;
  isFlipped = false;
}

/** The board, with the best moves and the heat map. */
function renderBoard() {
  const { view, line } = controller;
  const lines = analyser.lines;
  const best = lines.slice(0, analyser.isOn ? undefined : 1).map((found) => ({
    move: found.moves[0],
    label: scoreText(found, Math.abs(found.value) < 995 ? 1 : 0),
  }));
  const isHeated = byId("heat").value !== "off";
  board.show({
    view,
    best,
    mayMove: controller.mayMove,
    flipped: board.isFlipped,
    animated: !controller.isEngineMatch || controller.delay >= 150,
    heat: isHeated && heat?.game === line.game.spec ? heat.values : undefined,
  });
  byId("heat-legend").hidden = !isHeated;
  byId("heat-owner").textContent = `good for ${line.game.sides[view.side]}`;
  byId("analysis").hidden = !analyser.isOn;
  if (analyser.isOn) {
    drawGraph(controller);
    drawLines(lines, controller, play);
  }
}

function renderSoon() {
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(renderBoard);
}

async function fetchHeat() {
  const [{ view, line, ply }, name] = [controller, byId("heat").value];
  if (name === "off" || (heat?.view === view && heat.name === name)) return;
  await controller.referee.configure({ Game: line.game.spec });
  const values = await controller.referee.ask(line.position(ply), `heat ${name}`);
  heat = { view, name, values, game: line.game.spec };
  renderBoard();
}

function setAnalysis(isOn) {
  analyser.isOn = byId("analyse").checked = isOn;
  render();
}

async function review(index) {
  let record;
  try {
    record = await recordFile.read(index);
  } finally {
    byId("record-file").hidden = recordFile.index === 0 && !recordFile.hasMore;
    byId("record-name").textContent = `Game ${recordFile.index + 1} of ${recordFile.name}`;
    byId("earlier-record").disabled = recordFile.index === 0;
    byId("later-record").disabled = !recordFile.hasMore;
  }
  const players = [record.tags?.first, record.tags?.second].map((name, side) => ({
    ...controller.setup.players[side],
    kind: "person",
    name: name || undefined,
  }));
  await controller.begin(
    { ...controller.setup, game: record.game, fen: undefined, players, isReview: true },
    record,
  );
  setAnalysis(true);
}

function save() {
  const { line, setup } = controller;
  const names = setup.isReview
    ? {}
    : { first: playerName(controller, 0), second: playerName(controller, 1) };
  recordFile.save(line.game, { ...line.record, tags: { ...line.record.tags, ...names } }, guarded);
}

async function openFile({ target }) {
  const [file] = target.files;
  target.value = ""; // or the same file could not be opened twice
  await recordFile.load(file);
  await review(0);
}

async function playTypedMove(event) {
  event.preventDefault();
  const move = byId("typed").value.replace(/\s/g, "");
  if (!move || !controller.mayMove) return;
  await controller.play(move);
  byId("typed").value = "";
}

function bindControls() {
  const clicks = {
    new: () => dialog.open(controller.setup),
    open: () => byId("file").click(),
    save,
    rematch: () => controller.rematch(),
    pause: () => controller.pause(!controller.isPaused),
    hint: () => (analyser.hint(), render()),
    undo: () => controller.undo(),
    flip: () => ((isFlipped = !isFlipped), render()),
    analyse: () => setAnalysis(byId("analyse").checked),
    graph: (event) => controller.show(plyAt(event, controller.line)),
    "to-start": () => controller.show(0),
    back: () => controller.step(-1),
    forward: () => controller.step(1),
    "to-end": () => controller.show(Infinity),
    "earlier-record": () => review(recordFile.index - 1),
    "later-record": () => review(recordFile.index + 1),
  };
  for (const [id, action] of Object.entries(clicks))
    byId(id).addEventListener("click", guarded(action));
  byId("heat").addEventListener("change", guarded(render));
  byId("pace").addEventListener("input", setPace);
  byId("file").addEventListener("change", guarded(openFile));
  byId("typing").addEventListener("submit", guarded(playTypedMove));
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
  controller.delay = 20 * (10 - byId("pace").value) ** 2;
}

async function start() {
  catalogue = await controller.referee.ask("catalogue");
  dialog = new SetupDialog(catalogue, async (setup) => {
    await controller.begin(setup);
    byId("record-file").hidden = true;
    showError("");
  });
  setPace();
  const kept = JSON.parse(sessionStorage.getItem(catalogue.launch));
  if (kept) await controller.begin(kept.setup, kept.record, kept);
  else await controller.begin(catalogue.setup);
  bindControls();
  if (!kept && catalogue.asks_first) dialog.open(controller.setup);
}

guarded(start)();
