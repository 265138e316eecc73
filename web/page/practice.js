// Steps from mistake to mistake, and lets a person look for the better move before it is shown.

import { byId, capitalise, html } from "./dom.js";
import { moveName } from "./move_list.js";

const CLOSE_ENOUGH = 0.03; // a move that gives up less of the chance to win is as good as the best

export class Practice {
  mistake; // the node of the move that was played
  #attempt; // the node of the move that was tried or shown, and the verdict on it

  constructor(controller, reviewer, onChange) {
    Object.assign(this, { controller, reviewer, onChange });
  }

  /** Whether the better move must stay hidden. */
  get isAsking() {
    return Boolean(this.mistake) && !this.#attempt?.isSolved;
  }

  /** Those of the chosen players, in the main line. */
  get mistakes() {
    const side = byId("whose").value;
    const isWanted = ({ fields }) => fields.review?.mark && ["", `${fields.side}`].includes(side);
    return this.controller.game.root.line().filter(isWanted);
  }

  /** The next mistake after the shown position, or the last before it. */
  find(direction) {
    const { game, node } = this.controller;
    const line = game.root.line();
    const branch = this.mistake ?? node.path().findLast((it) => line.includes(it));
    const here = line.indexOf(branch);
    if (direction > 0) return this.mistakes.find((it) => line.indexOf(it) > here);
    return this.mistakes.findLast((it) => line.indexOf(it) < here + !this.mistake);
  }

  async ask(mistake) {
    if (!mistake) return;
    await this.controller.show(mistake.parent);
    [this.mistake, this.#attempt] = [mistake, undefined];
    this.onChange();
  }

  end() {
    this.mistake = this.#attempt = undefined;
  }

  /** A move from the position in question is judged. It stays in the game as a variation. */
  async play(text) {
    const { controller, mistake } = this;
    if (controller.node !== mistake?.parent) return controller.play(text);
    const node = await controller.play(text);
    if (!node || this.mistake !== mistake) return node;
    const { review } = mistake.fields;
    const attempt = (this.#attempt = { node, verdict: `Checking ${node.fields.label}…` });
    if (node === mistake) attempt.verdict = "That is the move that was played. Try another.";
    else if (node.fields.move === review.best) Object.assign(attempt, verdictOn(node));
    else {
      this.onChange();
      const row = await this.reviewer.reviewMove(controller.game, node, review.movetime);
      if (row) Object.assign(attempt, verdictOn(node, row, review));
    }
    this.onChange();
    return node;
  }

  async reveal() {
    const { mistake } = this;
    const { line } = mistake.fields.review;
    await this.controller.addLine(mistake.parent, line);
    const verdict = `${line[0].label} was better. Step on to see its line.`;
    this.#attempt = { node: this.controller.node, verdict, isSolved: true };
    this.onChange();
  }

  /** Call it after each change. Practice ends when the person goes elsewhere in the game. */
  update() {
    const { mistake, controller } = this;
    if (!mistake) return;
    const { node, game } = controller;
    const path = node.path();
    const isNear = path.includes(mistake.parent) && !path.slice(0, -1).includes(mistake);
    if (!isNear || !game.root.line().includes(mistake)) this.end();
    else if (!path.includes(this.#attempt?.node)) this.#attempt = undefined;
  }

  get status() {
    const { mistake, controller } = this;
    if (!mistake) return undefined;
    const { side, review } = mistake.fields;
    const mover = capitalise(controller.game.rules.sides[side]);
    const played = `${mover} played ${moveName(mistake)}, a ${review.mark}.`;
    const isThere = controller.node === mistake.parent;
    return this.#attempt?.verdict ?? `${played}${isThere ? " Find a better move." : ""}`;
  }

  draw() {
    const { game, node } = this.controller;
    if (this.drawnFor !== game) {
      this.drawnFor = game;
      const options = game.rules.sides.map((name, value) => html("option", { value }, name));
      byId("whose").replaceChildren(html("option", { value: "" }, "both sides"), ...options);
      const persons = [0, 1].filter((side) => !game.isEngineSide(side));
      byId("whose").value = persons.length === 1 ? persons[0] : "";
    }
    byId("previous-mistake").disabled = !this.find(-1);
    byId("next-mistake").disabled = byId("go-on").hidden = !this.find(1);
    byId("first-mistake").disabled = !this.mistakes.length;
    byId("practice").hidden = !this.mistake;
    byId("try-again").hidden = !this.isAsking || node === this.mistake.parent;
    byId("reveal").hidden = !this.isAsking;
  }
}

function verdictOn({ fields: { label } }, row, played) {
  if (!row) return { verdict: `Yes: ${label} is the best move.`, isSolved: true };
  if (!row.mark && row.chance_lost < CLOSE_ENOUGH)
    return { verdict: `Yes: ${label} is a good move.`, isSolved: true };
  const isBetter = row.chance_lost < played.chance_lost && !row.mark;
  const loss = `${label} ${isBetter ? "is better, but it still " : ""}loses ${row.loss_text}`;
  return { verdict: `${loss}. Try again.` };
}
