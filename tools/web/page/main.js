// The entry point: makes the parts, binds the controls, and goes on where the last visit ended.

import { Analyser } from "./analysis.js";
import { GameController } from "./controller.js";
import { CopyDialog } from "./copying.js";
import { DetailsDialog } from "./details.js";
import { byId, capitalise, messageOf, once, present, setText } from "./dom.js";
import { Editor } from "./editor.js";
import { GameList } from "./game_list.js";
import { nodeAt, Sketcher } from "./graph.js";
import { bindKeys } from "./keys.js";
import { Lines } from "./lines.js";
import { MoveList } from "./move_list.js";
import { OpenDialog } from "./opening.js";
import { drawClocks, drawSource } from "./panels.js";
import { Practice } from "./practice.js";
import { RecordFiles } from "./records.js";
import { Reviewer } from "./review.js";
import { SaveDialog } from "./saving.js";
import { Screen } from "./screen.js";
import { SetupDialog } from "./setup.js";
import { GameStore, readPlace, writePlace } from "./storage.js";

/** @param {string} message */
const showError = (message) => setText(byId("problem"), capitalise(message));

/**
 * Wraps a user's action: clears the last error, and shows any new one.
 * @template {unknown[]} Arguments @param {(...args: Arguments) => unknown} action
 * @returns {(...args: Arguments) => Promise<void>}
 */
const guarded =
  (action) =>
  async (...args) => {
    showError("");
    try {
      await action(...args);
    } catch (error) {
      showError(messageOf(error));
      if (error instanceof TypeError) reportError(error); // a fault of the page's own
    }
  };

/** The page cannot start without the browser's database and the server. @param {unknown} error */
function fail(error) {
  showError(messageOf(error));
  return Promise.reject(error);
}

const storage = await GameStore.open().catch(fail);
const controller = new GameController(storage, render, () => drawClocks(controller), showError);
const catalogue = await controller.referee.ask([], "catalogue").catch(fail);
const analyser = new Analyser(controller, () => screen.drawSoon(), showError);
const sketcher = new Sketcher(analyser);
const lines = new Lines(
  analyser,
  guarded((/** @type {string[]} */ ...moves) => controller.play(...moves)),
);
const editor = new Editor(controller, render);
const reviewer = new Reviewer(controller, render, showError);
const practice = new Practice(controller, reviewer, render);
const show = guarded((/** @type {TreeNode} */ node) => controller.show(node));
const moveList = new MoveList(controller, show, (game) => {
  storage.keep(game); // a series may have gone on to another game during the comment
  render();
});
/** @type {Actions} */
const actions = {
  onMove: guarded((text) => practice.play(text)),
  onToggleDead: guarded((cell) => controller.toggleDead(cell)),
  onRefusal: showError,
};
const screen = new Screen(
  { controller, analyser, reviewer, practice, moveList, lines, editor },
  actions,
  showError,
);
const files = new RecordFiles(storage, showError);
const gameList = new GameList(storage, files, guarded(chooseGame));
const saveDialog = new SaveDialog(storage, files);
const copyDialog = new CopyDialog(files);
const detailsDialog = new DetailsDialog(controller);
const openDialog = new OpenDialog(guarded(openFiles), openText, showError);
const setupDialog = new SetupDialog(catalogue, controller.referee, async (setup, signal) => {
  await controller.begin(setup, { signal });
  showError("");
  leaveUnreadable();
});
/** @type {Game | undefined} */
let shownGame;
let lastSetup = catalogue.setup; // what the dialog for a new game offers
/** A file's game that is chosen but cannot be read. @type {Place["unreadable"]} */
let unreadable;

/** Called after each change. It keeps the game first, so that what is seen is safe. */
function render() {
  const { game, node, isPaused } = controller;
  if (game !== shownGame) {
    if (shownGame && shownGame.key !== game.key) storage.release(shownGame);
    if (shownGame && shownGame.rules.spec !== game.rules.spec) screen.isFlipped = false;
    if (reviewer.progress) reviewer.cancel();
    editor.close();
    shownGame = game;
    lastSetup = game.setup ?? lastSetup;
  }
  practice.update();
  const nodes = game.root.walk();
  writePlace({
    launch: catalogue.launch,
    id: game.id,
    key: storage.keep(game),
    place: nodes.indexOf(node.isInTree ? node : present(node.parent)),
    mistake: practice.mistake ? nodes.indexOf(practice.mistake) : -1,
    isFlipped: screen.isFlipped,
    isAnalysing: analyser.isOn,
    pace: byId("pace").value,
    isPaused,
    lastSetup,
    unreadable,
  });
  analyser.isHeld = Boolean(reviewer.progress || unreadable || editor.view) || practice.isAsking;
  screen.draw();
  drawSource(shownSource(), game.isChanged && !unreadable);
  document.body.classList.toggle("unreadable", Boolean(unreadable));
  byId("unreadable-cause").textContent = capitalise(unreadable?.error ?? "");
  analyser.update();
  sketcher.update();
}

/**
 * Whether the game is still kept, and now shown.
 * @param {{id: string, key?: string, place?: number, isPaused?: boolean}} wanted
 */
async function openStored(wanted) {
  const key = await storage.findKey(wanted);
  if (key) await controller.restore(await storage.read(key), { ...wanted, key });
  return Boolean(key);
}

/**
 * A game that was edited here opens with its edits, and is marked so.
 * @param {StoredFile} file @param {number} index
 */
async function openFromFile(file, index) {
  const id = `${file.id}/${index}`;
  const source = { file: file.id, name: file.name, index, count: file.count };
  const edited = (await storage.summaries()).find((summary) => summary.id === id);
  const { record, error } = edited ? {} : await files.read(file, index);
  if (edited) await controller.restore({ ...(await storage.read(edited.key)), source }, edited);
  else if (record) await controller.restore({ ...record, id, source });
  else await controller.pause(controller.game.canPause);
  unreadable = error ? { source, error } : undefined;
  render();
}

/**
 * Shows the game as its file has it. Each edited copy becomes a game of its own, so none is lost.
 */
async function revert() {
  const { game } = controller;
  const source = present(game.source);
  const file = await files.find(source.file);
  for (const { key } of (await storage.summaries()).filter(({ id }) => id === game.id)) {
    const copy = { ...(await storage.read(key)), id: crypto.randomUUID(), source: undefined };
    await controller.restore(copy, { key });
    controller.game.touch();
    render();
  }
  await openFromFile(file, source.index);
}

/** A file that cannot be opened does not hold up the others. @param {File[]} chosen */
async function openFiles(chosen) {
  const added = [];
  const problems = [];
  document.body.ariaBusy = "true";
  for (const file of chosen) {
    try {
      added.push(await files.add(file, controller.game.rules.spec));
    } catch (error) {
      problems.push(`Cannot open ${file.name}: ${messageOf(error)}`);
    }
  }
  document.body.ariaBusy = "false";
  showError(problems.join("\n"));
  if (!added.length) return;
  const first = added.find(({ isCompanion }) => !isCompanion);
  if (first) await openFromFile(first, 0);
  else if (shownSource()) await stepInFile(0); // again, now with the companions' names
  if (!first || first.count > 1) await listGames();
}

/** @param {string} text */
async function openText(text) {
  const { record, file } = await files.readPasted(text, controller);
  if (file) await openFiles([new File([file.text], `pasted${file.suffix}`)]);
  else await openForAnalysis(present(record));
}

/** A game in which no engine moves. It has no file, so it is kept. @param {ReadGame} record */
async function openForAnalysis(record) {
  await controller.restore({ ...record, id: crypto.randomUUID(), isChanged: true });
  leaveUnreadable();
}

/** Offers a new game that starts here. @param {string} fen */
function offerGameFrom(fen) {
  setupDialog.open({ ...lastSetup, game: controller.game.rules.spec, fen });
}

async function openEditor() {
  openDialog.dialog.close();
  await practice.leave();
  leaveUnreadable();
  const { game } = controller;
  if (game.canPause && !game.result) await controller.pause(true);
  editor.open();
}

/** Once the server has accepted it. @param {(fen: string) => unknown} use */
async function useEditedPosition(use) {
  const fen = await editor.position;
  if (fen) await use(fen);
}

function askToResign() {
  const { game, resigner } = controller;
  byId("resigning-title").textContent = `Resign as ${game.rules.sides[resigner]}?`;
  byId("resigning").showModal();
}

const shownSource = () => unreadable?.source ?? controller.game.source;

function listGames() {
  return gameList.open(shownSource()?.file, controller.game);
}

/** @param {ListedGame} item */
async function chooseGame({ file, number, id, key }) {
  if (file) return openFromFile(file, number - 1);
  if (!(await openStored({ id, key }))) throw new Error("this game was deleted in another tab");
  leaveUnreadable();
}

/** @param {number} step */
async function stepInFile(step) {
  const { file, index } = present(shownSource());
  await openFromFile(await files.find(file), index + step);
}

function leaveUnreadable() {
  unreadable = undefined;
  render();
}

/** @param {Event} event */
async function playTypedMove(event) {
  event.preventDefault();
  const move = byId("typed").value.replace(/\s/g, "");
  if (move && (await practice.play(move))) byId("typed").value = "";
}

/** Whether the shown move has variations to choose from. @param {number} step */
function changeVariation(step) {
  const { node } = controller;
  if (node.siblings.length === 1 || practice.isAsking || editor.view) return false;
  const other = node.siblings[node.siblings.indexOf(node) + step];
  if (other) show(other);
  return true;
}

/** Where the game stands if that is ahead, or else the end of the line. @param {TreeNode} node */
function endFrom(node) {
  const { head } = controller.game;
  return head && node.line().includes(head, 1) ? head : node.lineEnd;
}

/** The action, and then a new drawing. @param {() => void} action */
const redrawing = (action) => () => {
  action();
  render();
};

function flip() {
  screen.isFlipped = !screen.isFlipped;
  render();
}

function bindControls() {
  /** @type {Record<string, Listener>} */
  const clicks = {
    new: () => setupDialog.open(lastSetup),
    open: () => openDialog.open(),
    copy: () => copyDialog.open(controller),
    "edit-details": () => detailsDialog.open(),
    "set-up": openEditor,
    "open-editor": openEditor,
    "editor-flip": flip,
    "editor-cancel": redrawing(() => editor.close()),
    "editor-play": () => useEditedPosition(offerGameFrom),
    "editor-analyse": once(() =>
      useEditedPosition((fen) =>
        openForAnalysis({ spec: controller.game.rules.spec, tags: {}, tree: [{ fen }] }),
      ),
    ),
    list: listGames,
    "record-name": listGames,
    "earlier-record": () => stepInFile(-1),
    "later-record": () => stepInFile(1),
    revert: once(revert),
    "leave-unreadable": leaveUnreadable,
    save: () => saveDialog.open(controller.game),
    rematch: once(() => controller.rematch()),
    resign: askToResign,
    "confirm-resign": () => controller.resign(),
    pause: () => controller.pause(!controller.isPaused),
    hint: redrawing(() => analyser.hint()),
    undo: () => controller.undo(),
    flip,
    "to-game": once(() => controller.show(controller.game.end)),
    "play-here": once(() => controller.playFromHere()),
    "play-anew": () => offerGameFrom(controller.view.fen),
    halt: redrawing(() => analyser.stopOrGoOn()),
    analyse: redrawing(() => {
      analyser.isOn = byId("analyse").checked;
    }),
    graph: (event) => controller.show(nodeAt(event, controller.node)),
    "to-start": () => controller.show(controller.game.root),
    back: () => controller.step(({ parent }) => parent),
    forward: () => controller.step(({ children }) => children[0]),
    "to-end": () => controller.step(endFrom),
    promote: () => controller.promote(),
    delete: once(() => controller.deleteLine()),
    "put-back": once(() => controller.putBack()),
    review: once(() => reviewer.run(Number(byId("review-time").value))),
    "cancel-review": once(redrawing(() => reviewer.cancel())),
    "first-mistake": () => practice.ask(practice.mistakes[0]),
    "previous-mistake": () => practice.ask(practice.find(-1)),
    "next-mistake": () => practice.ask(practice.find(1)),
    "go-on": () => practice.ask(practice.find(1)),
    "try-again": () => practice.ask(practice.mistake),
    reveal: once(() => practice.reveal()),
    "end-practice": () => practice.leave(),
  };
  for (const [id, action] of Object.entries(clicks))
    byId(id).addEventListener("click", guarded(action));
  for (const id of ["heat", "whose"]) byId(id).addEventListener("change", guarded(render));
  byId("pace").addEventListener("input", redrawing(setPace));
  byId("typing").addEventListener("submit", guarded(playTypedMove));
  bindKeys(changeVariation);
  // So that a reload does not give the mover's time back.
  addEventListener(
    "pagehide",
    redrawing(() => controller.clock.settle()),
  );
}

function setPace(value = byId("pace").value) {
  byId("pace").value = value;
  controller.delay = 20 * (10 - Number(value)) ** 2;
}

/**
 * Whether the last visit's game is back. If the command line asks for another, that comes first.
 * @param {Place} last
 */
async function resume(last) {
  if (last.launch !== catalogue.launch && !catalogue.asks_first) return false;
  screen.isFlipped = last.isFlipped;
  analyser.isOn = last.isAnalysing;
  lastSetup = last.lastSetup ?? lastSetup;
  unreadable = last.unreadable;
  setPace(last.pace);
  // A series may still be running in the tab that this place is from.
  const isPaused = last.isPaused || Boolean(last.isBorrowed);
  try {
    if (!(await openStored({ ...last, isPaused }))) return false;
  } catch (error) {
    showError(`your last game cannot go on here, and is kept under Games: ${messageOf(error)}`);
    return false;
  }
  const mistake = controller.game.root.walk()[last.mistake];
  if (mistake?.fields.review && mistake.parent === controller.node) await practice.ask(mistake);
  return true;
}

async function start() {
  setPace();
  const last = readPlace();
  const isResumed = last && (await resume(last));
  if (!isResumed) {
    unreadable = undefined;
    await controller.begin(catalogue.setup);
  }
  bindControls();
  const isUnderWay = isResumed && (!last.isBorrowed || controller.game.isChanged);
  if (catalogue.asks_first && !isUnderWay) setupDialog.open(lastSetup);
}

guarded(start)();
