// Reviews each move of the main line, and sums up for each player.

import { byId, html, present, setEnabled, setShown } from "./dom.js";
import { Engine, settings } from "./engine.js";
import { writeTree } from "./tree.js";

export class Reviewer {
  /** In moves, while a review runs. @type {{done: number, of: number} | undefined} */
  progress;
  #summed = ""; // the rows and the names that the summary is of

  /** @param {GameController} controller @param {() => void} onChange @param {OnText} onError */
  constructor(controller, onChange, onError) {
    this.controller = controller;
    this.onChange = onChange;
    this.onError = onError;
    this.engine = new Engine(onError);
  }

  /**
   * What the move of this node loses. Nothing, if the search was stopped.
   * @param {Game} game @param {TreeNode} node @param {number} movetime
   */
  async reviewMove(game, node, movetime) {
    const setup = settings({ Game: game.rules.spec, Level: 10 });
    const question = { position: node.position, words: `movetime ${movetime}` };
    const row = await this.engine.ask(setup, "review", question);
    return row && { ...row, movetime };
  }

  /**
   * Moves that had as much time already are left out, so a cancelled review goes on.
   * @param {number} movetime
   */
  async run(movetime) {
    const { game } = this.controller;
    const moves = game.mainLine.filter(({ fields }) => fields.move);
    const left = moves.filter(({ fields }) => (fields.review?.movetime ?? 0) < movetime);
    const progress = { done: moves.length - left.length, of: moves.length };
    this.progress = progress;
    try {
      if (left.length) await this.#removeWritten(game);
      for (const node of left) {
        if (this.progress !== progress) break;
        this.onChange();
        const review = await this.reviewMove(game, node, movetime);
        if (this.progress !== progress || !review) break;
        node.fields.review = review;
        game.touch();
        progress.done++;
      }
    } finally {
      if (this.progress === progress) this.progress = undefined;
      this.onChange();
    }
  }

  /**
   * Takes out the marks, words and lines that an earlier review wrote into the game's record, since
   * they would contradict the new one. Its scores stay until they are replaced.
   * @param {Game} game
   */
  async #removeWritten(game) {
    const { controller } = this;
    const nodes = game.root.walk();
    const sent = writeTree(nodes);
    const words = JSON.stringify({ game: game.rules.spec, tags: game.tags, tree: sent });
    const changes = await controller.ask(game.rules.spec, "unreview", { words });
    for (const { number, notes } of changes) {
      const node = nodes[number];
      if (!node.isInTree || node.fields.comment !== sent[number].comment) continue; // just edited
      if (notes) Object.assign(node.fields, notes);
      else if (!game.end.path().includes(node)) {
        if (controller.node.path().includes(node)) await controller.show(present(node.parent));
        node.detach();
      }
      game.touch();
    }
  }

  cancel() {
    this.progress = undefined;
    this.engine.stop();
  }

  /** The reviewed moves of the main line. */
  get reviewed() {
    return this.controller.game.mainLine.filter(({ fields }) => fields.review);
  }

  draw() {
    const { progress, reviewed } = this;
    const moves = this.controller.game.mainLine.filter(({ fields }) => fields.move);
    const hasFindings = reviewed.length > 0 && !progress;
    setShown({
      review: !progress,
      "review-time": !progress,
      reviewing: progress,
      findings: hasFindings,
    });
    setEnabled({ review: moves.length });
    if (progress) {
      byId("progress").max = progress.of;
      byId("progress").value = progress.done;
      byId("progress-text").textContent = `${progress.done} of ${progress.of}`;
    }
    if (!hasFindings) return;
    const part = `${reviewed.length} of ${moves.length} moves`;
    byId("summary-scope").textContent = reviewed.length < moves.length ? part : "";
    this.#drawSummary().catch((error) => this.onError(error.message));
  }

  async #drawSummary() {
    const { game } = this.controller;
    const words = JSON.stringify(this.reviewed.map(({ fields }) => fields.review));
    const names = game.rules.sides.map((_, side) => game.playerName(side));
    if (words + names === this.#summed) return;
    this.#summed = words + names;
    const summaries = await this.controller.ask(game.rules.spec, "summary", { words });
    const rows = summaries.map(({ side, loss, mistakes, blunders }) => {
      const name = names[game.rules.sides.indexOf(side)];
      const cells = [loss, mistakes, blunders].map((value) => html("td", {}, value));
      return html("tr", {}, html("th", { scope: "row", title: name }, name), ...cells);
    });
    byId("summary").replaceChildren(...rows);
  }
}
