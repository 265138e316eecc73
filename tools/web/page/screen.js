// Draws the whole page from the controller's state.

import { scoreText } from "./analysis.js";
import { makeBoard } from "./boards.js";
import { byId, setEnabled, setOptions, setShown, setText } from "./dom.js";
import { drawGraph } from "./graph.js";
import { drawClocks, drawLookups, drawPlayerBar, drawTally } from "./panels.js";
import { Status } from "./status.js";

export class Screen {
  isFlipped = false;
  #status = new Status();
  #spec = "";
  #frame = 0;
  /** @type {ReturnType<typeof makeBoard> | undefined} */
  #board;
  /** @type {{node: TreeNode, name: string, spec: string, values: Answers["heat"]} | undefined} */
  #heat;

  /**
   * @param {{controller: GameController, analyser: Analyser, reviewer: Reviewer,
   *   practice: Practice, moveList: MoveList, lines: Lines, editor: Editor}} parts
   * @param {Actions} actions @param {OnText} onError
   */
  constructor(
    { controller, analyser, reviewer, practice, moveList, lines, editor },
    actions,
    onError,
  ) {
    this.controller = controller;
    this.analyser = analyser;
    this.reviewer = reviewer;
    this.practice = practice;
    this.moveList = moveList;
    this.lines = lines;
    this.editor = editor;
    this.actions = actions;
    this.onError = onError;
  }

  draw() {
    const { controller } = this;
    const { game } = controller;
    if (this.#spec !== game.rules.spec) this.#changeGame(game.rules);
    document.body.classList.toggle("editing", Boolean(this.editor.view));
    drawTally(game);
    this.#status.draw(controller, this.practice.status);
    setText(byId("variables"), controller.view.variables.join(" · "));
    this.#drawButtons();
    this.#drawBoard();
    this.reviewer.draw();
    this.practice.draw();
    this.moveList.draw(this.practice.isAsking); // last: it scrolls within the room that is left
    this.#fetchHeat().catch((error) => this.onError(error.message));
  }

  /** For the stream of an analysis: draws at most once a frame. */
  drawSoon() {
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.#drawBoard());
  }

  /** @param {Rules} rules */
  #changeGame(rules) {
    this.#spec = rules.spec;
    this.#board = makeBoard(rules, byId("board"), byId("choices"), this.actions);
    document.body.style.setProperty("--shape", `${this.#board.shape}`);
    byId("game-name").textContent = rules.title;
    document.title = `${rules.title} · anyply`;
    const canFlip = rules.board && !rules.board.has_gravity;
    setShown({ flip: canFlip, "editor-flip": canFlip });
    setOptions(byId("heat"), ["off", ...rules.heat_maps], "off");
    byId("heat-choice").hidden = !rules.heat_maps.length;
    if (!canFlip) this.isFlipped = false;
  }

  #drawButtons() {
    const { game, node, view, isLive, isPaused } = this.controller;
    const { head, result, isEngineMatch, canPause } = game;
    const isFinished = Boolean(head && result) && !game.hasNextRound;
    const isWatched = isEngineMatch && node === head;
    const isAside = Boolean(head) && node !== head;
    const isPlayable = view.moves.length && !node.fields.unplayed;
    setShown({
      playing: !this.practice.mistake,
      rematch: isFinished && !isAside,
      pause: canPause && !isFinished,
      "pace-control": isEngineMatch && !isFinished,
      hint: !isWatched && view.moves.length && !(isFinished && !isAside),
      typing: !isWatched && view.moves.length,
      undo: !isEngineMatch && !isAside,
      resign: isLive && !isEngineMatch,
      "to-game": isAside,
      "play-here": isAside && !isEngineMatch && isPlayable,
      "play-anew": !head && isPlayable,
      "put-back": game.deleted.length,
    });
    byId("pause").textContent = isPaused ? "Resume" : "Pause";
    setEnabled({
      undo: head ? game.canUndo : node.parent,
      back: node.parent,
      "to-start": node.parent,
      delete: node.parent,
      forward: node.children.length,
      "to-end": node.children.length,
      promote: !node.isMainLine,
    });
  }

  /** The side that sits at the bottom. */
  get #near() {
    const { game } = this.controller;
    const own = game.isEngineSide(0) && !game.isEngineMatch ? 1 : 0;
    return this.isFlipped ? 1 - own : own;
  }

  /** The board, and all that changes as the analysis goes on. */
  #drawBoard() {
    const { controller, analyser, practice } = this;
    const { game, view } = controller;
    this.lines.draw();
    const scene = this.#scene();
    this.#board?.show(scene);
    drawPlayerBar(byId("near"), controller, this.#near, scene.view);
    drawPlayerBar(byId("far"), controller, 1 - this.#near, scene.view);
    drawClocks(controller);
    const owner = `Worth to ${game.rules.sides[view.side]}, in ${game.rules.unit}`;
    byId("heat-legend").hidden = byId("heat").value === "off";
    byId("heat-owner").textContent = owner;
    analyser.draw(this.#near);
    byId("chart").hidden = !analyser.isOn && !this.reviewer.reviewed.length;
    if (!byId("chart").hidden) drawGraph(controller);
    drawLookups(practice.isAsking ? undefined : view.lookups, this.actions.onMove);
  }

  /** @returns {Scene} */
  #scene() {
    const { controller, analyser, practice, editor, lines } = this;
    const { game, node, view } = controller;
    const bottom = game.rules.board?.bottom_side ?? null;
    const flipped = bottom === null ? this.isFlipped : this.#near !== bottom;
    const still = { best: [], mayMove: false, animated: false, flipped };
    if (editor.view) return { ...still, view: editor.view, onCell: (name) => editor.click(name) };
    if (lines.view) return { ...still, view: lines.view, onCell: () => lines.close() };
    const best = analyser.report.lines.slice(0, analyser.isShown ? undefined : 1).map((found) => ({
      move: found.moves[0].move,
      label: scoreText(found, Math.abs(found.value) < 995 ? 1 : 0),
    }));
    const isHeated = byId("heat").value !== "off" && this.#heat?.spec === game.rules.spec;
    return {
      view,
      best,
      count: node.fields.recount?.count ?? view.count,
      properties: practice.isAsking ? undefined : node.fields.properties,
      mistake: node === practice.mistake?.parent ? practice.mistake?.fields.move : undefined,
      mayMove: controller.mayMove,
      flipped,
      animated: !game.isEngineMatch || controller.delay >= 150,
      heat: isHeated && !practice.isAsking ? this.#heat?.values : undefined,
    };
  }

  async #fetchHeat() {
    const { node, game } = this.controller;
    const name = byId("heat").value;
    if (name === "off" || (this.#heat?.node === node && this.#heat.name === name)) return;
    const { spec } = game.rules;
    const values = await this.controller.ask(spec, "heat", {
      position: node.position,
      words: name,
    });
    this.#heat = { node, name, values, spec };
    this.#drawBoard();
  }
}
