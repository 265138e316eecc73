// Reviews each move of the main line, and sums up for each player.

import { byId, capitalise, html } from "./dom.js";
import { Engine, settings } from "./engine.js";

export class Reviewer {
  progress; // while a review runs: its game, and how many moves are done of how many
  #summary = {};

  constructor(controller, onChange, onError) {
    Object.assign(this, { controller, onChange, onError });
    this.engine = new Engine(onError);
  }

  /** What the move of this node loses. Nothing, if the search was stopped. */
  async reviewMove(game, node, movetime) {
    const setup = settings({ Game: game.rules.spec, Level: 10 });
    const row = await this.engine.ask(setup, [node.position, `review movetime ${movetime}`]);
    return row && { ...row, movetime };
  }

  /** Moves that had as much time already are left out, so a cancelled review goes on. */
  async run(movetime) {
    const { game } = this.controller;
    const moves = game.root.line().filter(({ fields }) => fields.move);
    const left = moves.filter(({ fields }) => !(fields.review?.movetime >= movetime));
    const progress = (this.progress = { game, done: moves.length - left.length, of: moves.length });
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
    byId("review").hidden = byId("review-time").hidden = Boolean(progress);
    byId("review").disabled = !moves.length;
    byId("reviewing").hidden = !progress;
    if (progress) {
      Object.assign(byId("progress"), { max: progress.of, value: progress.done });
      byId("progress-text").textContent = `${progress.done} of ${progress.of}`;
    }
    byId("findings").hidden = !reviewed.length || Boolean(progress);
    if (byId("findings").hidden) return;
    const part = `${reviewed.length} of ${moves.length} moves`;
    byId("summary-scope").textContent = reviewed.length < moves.length ? part : "";
    this.#drawSummary(reviewed.map(({ fields }) => fields.review)).catch((error) =>
      this.onError(error.message),
    );
  }

  async #drawSummary(rows) {
    const text = JSON.stringify(rows);
    if (text === this.#summary) return;
    this.#summary = text;
    const summaries = await this.controller.ask(this.controller.game.rules.spec, `summary ${text}`);
    const row = ({ side, loss, mistakes, blunders }) => {
      const cells = [loss, mistakes, blunders].map((value) => html("td", {}, value));
      return html("tr", {}, html("th", { scope: "row" }, capitalise(side)), ...cells);
    };
    byId("summary").replaceChildren(...summaries.map(row));
  }
}
