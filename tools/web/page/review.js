// Reviews each move of the main line, and sums up for each player.

import { byId, capitalise, html, setEnabled, setShown } from "./dom.js";
import { Engine, settings } from "./engine.js";

export class Reviewer {
  /** In moves, while a review runs. @type {{done: number, of: number} | undefined} */
  progress;
  #summed = ""; // the rows that the summary is of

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
    const moves = game.root.line().filter(({ fields }) => fields.move);
    const left = moves.filter(({ fields }) => (fields.review?.movetime ?? 0) < movetime);
    const progress = { done: moves.length - left.length, of: moves.length };
    this.progress = progress;
    try {
      for (const node of left) {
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

  cancel() {
    this.progress = undefined;
    this.engine.stop();
  }

  /** The reviewed moves of the main line. */
  get reviewed() {
    return this.controller.game.root.line().filter(({ fields }) => fields.review);
  }

  draw() {
    const { progress, reviewed } = this;
    const moves = this.controller.game.root.line().filter(({ fields }) => fields.move);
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
    const text = JSON.stringify(this.reviewed.map(({ fields }) => fields.review));
    if (text === this.#summed) return;
    this.#summed = text;
    const summaries = await this.controller.ask(this.controller.game.rules.spec, "summary", {
      words: text,
    });
    const rows = summaries.map(({ side, loss, mistakes, blunders }) => {
      const cells = [loss, mistakes, blunders].map((value) => html("td", {}, value));
      return html("tr", {}, html("th", { scope: "row" }, capitalise(side)), ...cells);
    });
    byId("summary").replaceChildren(...rows);
  }
}
