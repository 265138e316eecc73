// Steps from mistake to mistake, and lets a person look for the better move before it is shown.

import { byId, capitalise, html, present, setEnabled, setShown } from "./dom.js";
import { moveName } from "./move_list.js";

const CLOSE_ENOUGH = 0.03; // a move that gives up less of the chance to win is as good as the best

export class Practice {
  /** The move that was played. @type {TreeNode | undefined} */
  mistake;
  /**
   * The move that was tried or shown.
   * @type {{node: TreeNode, verdict: string, isSolved?: boolean} | undefined}
   */
  #attempt;
  /** @type {Game | undefined} */
  #drawnFor;

  /** @param {GameController} controller @param {Reviewer} reviewer @param {() => void} onChange */
  constructor(controller, reviewer, onChange) {
    this.controller = controller;
    this.reviewer = reviewer;
    this.onChange = onChange;
  }

  /** Whether the better move must stay hidden. */
  get isAsking() {
    return Boolean(this.mistake) && !this.#attempt?.isSolved;
  }

  /** Those of the chosen players, in the main line. */
  get mistakes() {
    const side = byId("whose").value;
    const marked = this.reviewer.reviewed.filter(({ fields }) => fields.review?.mark);
    return side ? marked.filter(({ fields }) => fields.side === Number(side)) : marked;
  }

  /** The next mistake after the shown position, or the last before it. @param {1 | -1} direction */
  find(direction) {
    const { game, node } = this.controller;
    const line = game.root.line();
    const branch = this.mistake ?? node.path().findLast((it) => line.includes(it));
    const here = line.indexOf(branch ?? game.root);
    if (direction > 0) return this.mistakes.find((it) => line.indexOf(it) > here);
    const last = this.mistake ? here - 1 : here;
    return this.mistakes.findLast((it) => line.indexOf(it) <= last);
  }

  /** @param {TreeNode} [mistake] */
  async ask(mistake) {
    if (!mistake) return;
    await this.controller.show(present(mistake.parent));
    this.mistake = mistake;
    this.#attempt = undefined;
    this.onChange();
  }

  end() {
    this.mistake = undefined;
    this.#attempt = undefined;
  }

  /**
   * A move from the position in question is judged. It stays in the game as a variation.
   * @param {string} text
   */
  async play(text) {
    const { controller, mistake } = this;
    if (!mistake || controller.node !== mistake.parent) return controller.play(text);
    const node = await controller.play(text);
    if (!node || this.mistake !== mistake) return node;
    const review = present(mistake.fields.review);
    const { label = "" } = node.fields;
    const attempt = { node, verdict: `Checking ${label}…`, isSolved: false };
    this.#attempt = attempt;
    if (node === mistake) attempt.verdict = "That is the move that was played. Try another.";
    else if (node.fields.move === review.best)
      Object.assign(attempt, { verdict: `Yes: ${label} is the best move.`, isSolved: true });
    else {
      this.onChange();
      const row = await this.reviewer.reviewMove(controller.game, node, review.movetime);
      if (row) Object.assign(attempt, verdictOn(label, row, review));
    }
    this.onChange();
    return node;
  }

  async reveal() {
    const { fields, parent } = present(this.mistake);
    const { line } = present(fields.review);
    await this.controller.addLine(present(parent), line);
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
    const isNear = path.includes(present(mistake.parent)) && !path.slice(0, -1).includes(mistake);
    if (!isNear || !game.root.line().includes(mistake)) this.end();
    else if (this.#attempt && !path.includes(this.#attempt.node)) this.#attempt = undefined;
  }

  get status() {
    const { mistake, controller } = this;
    if (!mistake) return undefined;
    const { side = 0, review } = mistake.fields;
    const mover = capitalise(controller.game.rules.sides[side]);
    const played = `${mover} played ${moveName(mistake)}, a ${review?.mark}.`;
    const isThere = controller.node === mistake.parent;
    return this.#attempt?.verdict ?? `${played}${isThere ? " Find a better move." : ""}`;
  }

  draw() {
    const { game, node } = this.controller;
    if (this.#drawnFor !== game) {
      this.#drawnFor = game;
      const options = game.rules.sides.map((name, value) => html("option", { value }, name));
      byId("whose").replaceChildren(html("option", { value: "" }, "both sides"), ...options);
      const persons = [0, 1].filter((side) => !game.isEngineSide(side));
      byId("whose").value = persons.length === 1 ? `${persons[0]}` : "";
    }
    const next = this.find(1);
    setEnabled({
      "previous-mistake": this.find(-1),
      "next-mistake": next,
      "first-mistake": this.mistakes.length,
    });
    setShown({
      "go-on": next,
      practice: this.mistake,
      "try-again": this.isAsking && node !== this.mistake?.parent,
      reveal: this.isAsking,
    });
  }
}

/** @param {string} label @param {Review} row @param {Review} played */
function verdictOn(label, row, played) {
  if (!row.mark && row.chance_lost < CLOSE_ENOUGH)
    return { verdict: `Yes: ${label} is a good move.`, isSolved: true };
  const isBetter = row.chance_lost < played.chance_lost && !row.mark;
  const loss = `${label} ${isBetter ? "is better, but it still " : ""}loses ${row.loss_text}`;
  return { verdict: `${loss}. Try again.` };
}
