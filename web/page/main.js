// The entry point: makes the parts, binds the controls, and goes on where the last visit ended.

import { Analyser } from "./analysis.js";
import { GameController } from "./controller.js";
import { byId, capitalise, once, setText } from "./dom.js";
import { GameList } from "./game_list.js";
import { nodeAt } from "./graph.js";
import { bindKeys } from "./keys.js";
import { MoveList } from "./move_list.js";
import { drawSource } from "./panels.js";
import { Practice } from "./practice.js";
import { RecordFiles } from "./records.js";
import { Reviewer } from "./review.js";
import { SaveDialog } from "./saving.js";
import { Screen } from "./screen.js";
import { SetupDialog } from "./setup.js";
import { Storage, readPlace, writePlace } from "./storage.js";

const showError = (message) => setText(byId("problem"), message && capitalise(message));

/** Wraps a user's action: clears the last error, and shows any new one. */
const guarded =
  (action) =>
  async (...args) => {
    showError("");
    try {
      await action(...args);
    } catch (error) {
      showError(error.message);
      if (error instanceof TypeError) reportError(error); // a fault of the page's own
    }
  };

const controller = new GameController(render, showError);
const analyser = new Analyser(controller, () => screen.drawSoon(), showError);
const reviewer = new Reviewer(controller, render, showError);
const practice = new Practice(controller, reviewer, render);
const show = guarded((node) => controller.show(node));
const moveList = new MoveList(controller, show, (game) => (storage.keep(game), render()));
const actions = {
  onMove: guarded((text) => practice.play(text)),
  onToggleDead: guarded((cell) => controller.toggleDead(cell)),
  onRefusal: showError,
};
const screen = new Screen(
  { controller, analyser, reviewer, practice, moveList },
  actions,
  showError,
);
let catalogue, storage, files, gameList, setupDialog;
let shownGame;
let lastSetup; // what the dialog for a new game offers
let unreadable; // a file's game that is chosen but cannot be read: its `source`, and the `error`

/** Called after each change. It keeps the game first, so that what is seen is safe. */
function render() {
  const { game, node, isPaused } = controller;
  if (game !== shownGame) {
    if (shownGame && shownGame.id !== game.id) storage.release(shownGame);
    if (shownGame && shownGame.rules.spec !== game.rules.spec) screen.isFlipped = false;
    if (reviewer.progress) reviewer.cancel();
    [shownGame, lastSetup] = [game, game.setup ?? lastSetup];
  }
  practice.update();
  const nodes = game.root.walk();
  writePlace({
    launch: catalogue.launch,
    id: game.id,
    key: storage.keep(game),
    place: nodes.indexOf(node),
    mistake: nodes.indexOf(practice.mistake),
    isFlipped: screen.isFlipped,
    isAnalysing: analyser.isOn,
    pace: byId("pace").value,
    isPaused,
    lastSetup,
    unreadable,
  });
  analyser.isHeld = Boolean(reviewer.progress || unreadable) || practice.isAsking;
  screen.draw();
  drawSource(unreadable?.source ?? game.source);
  document.body.classList.toggle("unreadable", Boolean(unreadable));
  byId("unreadable-cause").textContent = capitalise(unreadable?.error ?? "");
  analyser.update();
}

async function openStored(id, key, options) {
  const stored = await storage.resume(id, key);
  if (!stored) return false;
  await controller.restore(stored, options);
  return true;
}

/** A game that was changed here opens with its changes. */
async function openFromFile(file, index) {
  const id = `${file.id}/${index}`;
  const source = { file: file.id, name: file.name, index, count: file.count };
  const isChanged = (await storage.summaries()).some((summary) => summary.id === id);
  const { record, error } = isChanged ? {} : await files.read(file, index);
  if (error) controller.pause(controller.game.isEngineMatch);
  else if (record) await controller.restore({ ...record, id, spec: record.game, source });
  else await openStored(id);
  unreadable = error && { source, error };
  render();
}

async function openFiles(chosen) {
  let first;
  document.body.ariaBusy = true;
  try {
    for (const file of chosen) {
      const added = await files.add(file, controller.game.rules.spec);
      if (!added.isCompanion) first ??= added;
    }
  } finally {
    document.body.ariaBusy = false;
  }
  const { source } = unreadable ?? controller.game;
  if (first) await openFromFile(first, 0);
  else if (source) await openFromFile(await files.find(source.file), source.index); // with names
  if (!first || first.count > 1) await listGames();
}

function listGames() {
  const { source, id } = unreadable ?? controller.game;
  return gameList.open(source?.file, id);
}

async function chooseGame({ file, number, id, key }) {
  if (file) return openFromFile(file, number - 1);
  await openStored(id, key);
  leaveUnreadable();
}

async function stepInFile(step) {
  const { source } = unreadable ?? controller.game;
  await openFromFile(await files.find(source.file), source.index + step);
}

function leaveUnreadable() {
  unreadable = undefined;
  render();
}

async function playTypedMove(event) {
  event.preventDefault();
  const move = byId("typed").value.replace(/\s/g, "");
  if (move && (await practice.play(move))) byId("typed").value = "";
}

function changeVariation(step) {
  const { node } = controller;
  const other = node.siblings[node.siblings.indexOf(node) + step];
  if (other) show(other);
  return node.siblings.length > 1;
}

function bindControls() {
  const saveDialog = new SaveDialog(storage, files);
  const end = (node) =>
    node.line().includes(controller.game.head, 1) ? controller.game.head : node.line().at(-1);
  const clicks = {
    new: () => setupDialog.open(lastSetup),
    open: () => byId("file").click(),
    list: listGames,
    "record-name": listGames,
    "earlier-record": () => stepInFile(-1),
    "later-record": () => stepInFile(1),
    "leave-unreadable": leaveUnreadable,
    save: () => saveDialog.open(controller.game),
    rematch: once(() => controller.rematch()),
    resign: once(() => controller.resign()),
    pause: () => controller.pause(!controller.isPaused),
    hint: () => (analyser.hint(), render()),
    undo: () => controller.undo(),
    flip: () => ((screen.isFlipped = !screen.isFlipped), render()),
    "to-game": once(() => controller.show(controller.game.head)),
    "play-here": once(() => controller.playFromHere()),
    analyse: () => ((analyser.isOn = byId("analyse").checked), render()),
    graph: (event) => controller.show(nodeAt(event, controller.node)),
    "to-start": () => controller.show(controller.game.root),
    back: () => controller.step(({ parent }) => parent),
    forward: () => controller.step(({ children }) => children[0]),
    "to-end": () => controller.step(end),
    promote: () => controller.promote(),
    delete: once(() => controller.deleteLine()),
    "put-back": () => controller.putBack(),
    review: once(() => reviewer.run(+byId("review-time").value)),
    "cancel-review": once(() => (reviewer.cancel(), render())),
    "first-mistake": () => practice.ask(practice.mistakes[0]),
    "previous-mistake": () => practice.ask(practice.find(-1)),
    "next-mistake": () => practice.ask(practice.find(1)),
    "go-on": () => practice.ask(practice.find(1)),
    "try-again": () => practice.ask(practice.mistake),
    reveal: once(() => practice.reveal()),
    "end-practice": () => (practice.end(), render()),
  };
  for (const [id, action] of Object.entries(clicks))
    byId(id).addEventListener("click", guarded(action));
  for (const id of ["heat", "whose"]) byId(id).addEventListener("change", guarded(render));
  byId("pace").addEventListener("input", () => (setPace(), render()));
  byId("typing").addEventListener("submit", guarded(playTypedMove));
  byId("file").addEventListener("change", ({ target }) => {
    const chosen = [...target.files];
    target.value = ""; // or the same file could not be opened twice
    if (chosen.length) guarded(openFiles)(chosen);
  });
  // Left to the browser, a dropped file would take the place of the page.
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    guarded(openFiles)([...event.dataTransfer.files]);
  });
  bindKeys(changeVariation);
}

function setPace(value = byId("pace").value) {
  byId("pace").value = value;
  controller.delay = 20 * (10 - value) ** 2;
}

/** Whether the last visit's game is back. If the command line asks for another, that comes first. */
async function resume(last) {
  if (!last || (last.launch !== catalogue.launch && !catalogue.asks_first)) return false;
  [screen.isFlipped, analyser.isOn] = [last.isFlipped, last.isAnalysing];
  ({ lastSetup, unreadable } = last);
  setPace(last.pace);
  // A series may still be running in the tab that this place is from.
  const options = { place: last.place, isPaused: last.isPaused || Boolean(last.isBorrowed) };
  try {
    if (!(await openStored(last.id, last.key, options))) return false;
  } catch (error) {
    showError(`your last game cannot go on here, and is kept under Games: ${error.message}`);
    return false;
  }
  const mistake = controller.game.root.walk()[last.mistake];
  if (mistake?.fields.review && mistake.parent === controller.node) await practice.ask(mistake);
  return true;
}

async function start() {
  storage = await Storage.open(showError);
  files = new RecordFiles(storage, showError);
  gameList = new GameList(storage, files, guarded(chooseGame));
  catalogue = await controller.referee.ask([], ["catalogue"]);
  setupDialog = new SetupDialog(catalogue, controller.referee, async (setup, signal) => {
    await controller.begin(setup, { signal });
    showError("");
    leaveUnreadable();
  });
  setPace();
  const last = readPlace();
  const isResumed = await resume(last);
  if (!isResumed) {
    unreadable = undefined;
    await controller.begin(catalogue.setup);
  }
  bindControls();
  const isUnderWay = isResumed && (!last.isBorrowed || controller.game.isChanged);
  if (catalogue.asks_first && !isUnderWay) setupDialog.open(lastSetup);
}

guarded(start)();
