// Draws the whole page from the controller's state.

import { drawGraph, drawLines, scoreText } from "./analysis.js";
import { makeBoard } from "./boards.js";
import { byId, setEnabled, setOptions, setShown, setText } from "./dom.js";
import { detailOf, drawLookups, drawPlayerBar, drawTally, statusOf } from "./panels.js";

export class Screen {
  isFlipped = false;
  #isTurned = false;
  #spec = "";
  #frame = 0;
  /** @type {ReturnType<typeof makeBoard> | undefined} */
  #board;
  /** @type {{node: TreeNode, name: string, spec: string, values: Answers["heat"]} | undefined} */
  #heat;

  /**
   * @param {{controller: GameController, analyser: Analyser, reviewer: Reviewer,
   *   practice: Practice, moveList: MoveList}} parts
   * @param {Actions} actions @param {OnText} onError
   */
  constructor({ controller, analyser, reviewer, practice, moveList }, actions, onError) {
    this.controller = controller;
    this.analyser = analyser;
    this.reviewer = reviewer;
    this.practice = practice;
    this.moveList = moveList;
    this.actions = actions;
    this.onError = onError;
  }

  draw() {
    const { controller } = this;
    const { game } = controller;
    if (this.#spec !== game.rules.spec) this.#changeGame(game.rules);
    const own = game.isEngineSide(0) && !game.isEngineMatch ? 1 : 0;
    const near = this.isFlipped ? 1 - own : own;
    const bottom = game.rules.board?.bottom_side ?? null;
    this.#isTurned = bottom === null ? this.isFlipped : near !== bottom;
    drawPlayerBar(byId("near"), controller, near);
    drawPlayerBar(byId("far"), controller, 1 - near);
    drawTally(game);
    const status = this.practice.status ?? statusOf(controller);
    // A screen reader reads it aloud each time that it is set.
    if (byId("status").textContent !== status) byId("status").textContent = status;
    setText(byId("detail"), detailOf(controller));
    setText(byId("variables"), controller.view.variables.join(" · "));
    this.#drawButtons();
    this.#drawBoard();
    for (const part of [this.moveList, this.reviewer, this.practice]) part.draw();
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
    byId("flip").hidden = !rules.board || rules.board.has_gravity;
    setOptions(byId("heat"), ["off", ...rules.heat_maps], "off");
    byId("heat-choice").hidden = !rules.heat_maps.length;
    if (byId("flip").hidden) this.isFlipped = false;
  }

  #drawButtons() {
    const { game, node, view, isLive, isPaused } = this.controller;
    const { head, result, isEngineMatch } = game;
    const isFinished = Boolean(head && result) && !game.hasNextRound;
    const isWatched = isEngineMatch && node === head;
    const isAside = Boolean(head) && node !== head;
    setShown({
      playing: !this.practice.mistake,
      rematch: isFinished && !isAside,
      pause: isEngineMatch && !isFinished,
      "pace-control": isEngineMatch && !isFinished,
      hint: !isWatched && view.moves.length,
      typing: !isWatched && view.moves.length,
      undo: !isEngineMatch && !isAside,
      resign: isLive && !isEngineMatch,
      "to-game": isAside,
      "play-here": isAside && !isEngineMatch && view.moves.length && !node.fields.unplayed,
      "put-back": game.deleted.length,
    });
    byId("pause").textContent = isPaused ? "Resume" : "Pause";
    setEnabled({
      undo: node.parent || (head && game.declared),
      back: node.parent,
      "to-start": node.parent,
      delete: node.parent,
      forward: node.children.length,
      "to-end": node.children.length,
      promote: !node.isMainLine,
    });
  }

  /** The board, and all that changes as the analysis goes on. */
  #drawBoard() {
    const { controller, analyser, practice } = this;
    const { game, node, view } = controller;
    const { report } = analyser;
    const showsLines = analyser.isOn && !analyser.isHeld;
    const best = report.lines.slice(0, showsLines ? undefined : 1).map((found) => ({
      move: found.move,
      label: scoreText(found, Math.abs(found.value) < 995 ? 1 : 0),
    }));
    const isHeated = byId("heat").value !== "off" && this.#heat?.spec === game.rules.spec;
    this.#board?.show({
      view,
      best,
      count: node.fields.recount?.count ?? view.count,
      properties: node.fields.properties,
      mistake: node === practice.mistake?.parent ? practice.mistake?.fields.move : undefined,
      mayMove: controller.mayMove,
      flipped: this.#isTurned,
      animated: !game.isEngineMatch || controller.delay >= 150,
      heat: isHeated ? this.#heat?.values : undefined,
    });
    const owner = `Worth to ${game.rules.sides[view.side]}, in ${game.rules.unit}`;
    byId("heat-legend").hidden = !isHeated;
    byId("heat-owner").textContent = owner;
    byId("analyse").checked = analyser.isOn;
    byId("analysis").hidden = !showsLines;
    byId("chart").hidden = !analyser.isOn && !this.reviewer.reviewed.length;
    if (!byId("chart").hidden) drawGraph(controller);
    if (showsLines) drawLines(report, controller, this.actions.onMove);
    drawLookups(practice.isAsking ? undefined : view.lookups, this.actions.onMove);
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
