// Steps from mistake to mistake, and lets a person look for the better move before it is shown.

import { byId, capitalise, html, present, scrollToBoard, setEnabled, setShown } from "./dom.js";
import { moveName } from "./move_list.js";

const CLOSE_ENOUGH = 0.03; // a move that gives up less of the chance to win is as good as the best
const USUAL_MOVETIME = 1000; // for judging a move, where a saved review does not tell its own

/** @typedef {{verdict: string, isSolved?: boolean}} Verdict */

export class Practice {
  /** The move that was played. @type {TreeNode | undefined} */
  mistake;
  /**
   * The move that was tried or shown.
   * @type {(Verdict & {node: TreeNode}) | undefined}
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
    const line = game.mainLine;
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
    scrollToBoard();
  }

  async leave() {
    const { node } = this.controller;
    if (!node.isInTree) await this.controller.show(present(node.parent));
    this.#end();
    this.onChange();
  }

  #end() {
    this.mistake = undefined;
    this.#attempt = undefined;
  }

  /**
   * A move from the position in question is judged. Only a right one becomes a variation.
   * @param {string} text
   */
  async play(text) {
    const { controller, mistake } = this;
    if (!mistake || controller.node !== mistake.parent) return controller.play(text);
    const node = await controller.tryMove(text);
    if (!node) return undefined;
    const attempt = { node, verdict: `Checking ${node.fields.label}…` };
    this.#attempt = attempt;
    this.onChange();
    const { verdict, isSolved } = await this.#judge(node, mistake);
    if (this.#attempt !== attempt) return node;
    attempt.verdict = verdict;
    if (isSolved) await this.#solve([node.fields], verdict);
    else this.onChange();
    return node;
  }

  /** @param {TreeNode} tried @param {TreeNode} mistake @returns {Promise<Verdict>} */
  async #judge(tried, mistake) {
    const { move, label = "" } = tried.fields;
    const played = present(mistake.fields.review);
    if (move === mistake.fields.move)
      return { verdict: "That is the move that was played. Try another." };
    if (move === played.best) return { verdict: `Yes: ${label} is the best move.`, isSolved: true };
    const row = await this.#search(tried, played);
    return row ? verdictOn(label, row, played) : { verdict: "Try again." };
  }

  /** @param {TreeNode} node @param {Review} played */
  #search(node, played) {
    return this.reviewer.reviewMove(this.controller.game, node, played.movetime ?? USUAL_MOVETIME);
  }

  /** @param {NodeFields[]} line @param {string} verdict */
  async #solve(line, verdict) {
    await this.controller.addLine(present(this.mistake?.parent), line);
    this.#attempt = { node: this.controller.node, verdict, isSolved: true };
    this.onChange();
  }

  /** A saved review may have no better move, and then the engine looks for one. */
  async reveal() {
    const mistake = present(this.mistake);
    const played = present(mistake.fields.review);
    const { line } = played.line.length
      ? played
      : ((await this.#search(mistake, played)) ?? played);
    if (this.mistake !== mistake) return;
    if (!line.length) throw new Error("the engine finds no better move here");
    const more = line.length > 1 ? " Step on to see its line." : "";
    await this.#solve(line, `${line[0].label} was better.${more}`);
  }

  /** Call it after each change. Practice ends when the person goes elsewhere in the game. */
  update() {
    const { mistake, controller } = this;
    if (!mistake) return;
    const { node, game } = controller;
    const path = node.path();
    const isNear = path.includes(present(mistake.parent)) && !path.slice(0, -1).includes(mistake);
    if (!isNear || !game.mainLine.includes(mistake)) this.#end();
    else if (this.#attempt && !path.includes(this.#attempt.node)) this.#attempt = undefined;
  }

  get status() {
    const { mistake, controller } = this;
    if (!mistake) return undefined;
    const { side = 0, review } = mistake.fields;
    const mover = capitalise(controller.game.rules.sides[side]);
    const move = moveName(mistake, controller.game.rules);
    const played = `${mover} played ${move}, a ${review?.mark}.`;
    const isThere = controller.node === mistake.parent;
    return this.#attempt?.verdict ?? `${played}${isThere ? " Find a better move." : ""}`;
  }

  draw() {
    const { game, node } = this.controller;
    if (this.#drawnFor !== game) {
      this.#drawnFor = game;
      const options = game.rules.sides.map((name, value) => html("option", { value }, name));
      byId("whose").replaceChildren(html("option", { value: "" }, "both"), ...options);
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

/**
 * @param {string} label @param {Review} row @param {Review} played
 * @returns {Verdict}
 */
function verdictOn(label, row, played) {
  if (!row.mark && row.chance_lost < CLOSE_ENOUGH)
    return { verdict: `Yes: ${label} is a good move.`, isSolved: true };
  const isBetter = row.chance_lost < played.chance_lost && !row.mark;
  const loss = `${label} ${isBetter ? "is better, but it still " : ""}loses ${row.loss_text}`;
  return { verdict: `${loss}. Try again.` };
}
