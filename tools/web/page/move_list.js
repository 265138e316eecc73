// The list of moves, with its variations and comments, and the field for a comment.

import { byId, html, present } from "./dom.js";
import { withoutCommands } from "./tree.js";

// PGN's numeric annotation glyphs: those that judge a move, and those that describe the position.
/** @type {Record<number, string>} */
const MOVE_GLYPHS = { 1: "!", 2: "?", 3: "!!", 4: "??", 5: "!?", 6: "?!" };
/** @type {Record<number, string>} */
const OTHER_GLYPHS = {
  7: "□",
  10: "=",
  13: "∞",
  14: "⩲",
  15: "⩱",
  16: "±",
  17: "∓",
  18: "+−",
  19: "−+",
};
const REVIEW_GLYPHS = { mistake: "?", blunder: "??" };
const MAX_UNFOLDED = 1500; // in a larger tree, a variation is folded until it is entered

/** @param {NodeFields} fields */
function marksOf({ nags = [], review }) {
  const own = nags.map((nag) => MOVE_GLYPHS[nag] ?? "").join("");
  const found = review?.mark ? REVIEW_GLYPHS[review.mark] : "";
  return [own || found, ...nags.flatMap((nag) => OTHER_GLYPHS[nag] ?? [])].join(" ");
}

/** @param {TreeNode} node @param {Rules} rules */
function numberOf({ fields, plies }, rules) {
  if (rules.numbers_each_move) return `${plies}.`;
  return `${fields.number}${fields.side ? "…" : "."}`;
}

/** A move with its number, as in "12… Nf6". @param {TreeNode} node @param {Rules} rules */
export const moveName = (node, rules) => `${numberOf(node, rules)} ${node.fields.label}`;

/** @param {HTMLElement} paragraph @param {string} text */
function addNote(paragraph, text) {
  if (text) paragraph.append(html("i", { class: "note" }, text), " ");
}

export class MoveList {
  list = byId("moves");
  field = byId("comment");
  /** @type {Map<TreeNode, HTMLElement>} */
  #buttons = new Map();
  /** @type {HTMLElement[]} */
  #items = [];
  /**
   * What the list was built from.
   * @type {{game: Game, revision: number, node: TreeNode, isBare: boolean} | undefined}
   */
  #built;
  /**
   * What the comment field belongs to.
   * @type {{game: Game, node: TreeNode, commands: string[]} | undefined}
   */
  #commented;
  #isFolded = false;
  #entered = new Set(); // the nodes on the way to the shown one
  #undone = new Set();

  /**
   * @param {GameController} controller
   * @param {(node: TreeNode) => void} onChoose @param {(game: Game) => void} onComment
   */
  constructor(controller, onChoose, onComment) {
    this.controller = controller;
    this.onChoose = onChoose;
    this.field.addEventListener("input", () => {
      const { game, node, commands } = present(this.#commented);
      node.fields.comment = [...commands, this.field.value.trim()].join(" ").trim();
      game.touch();
      onComment(game);
    });
    this.field.addEventListener("blur", () => this.#fillField());
  }

  /** @param {boolean} isBare without the comments and variations, which would give answers away */
  draw(isBare) {
    const { game, node } = this.controller;
    const hadFocus = this.list.contains(document.activeElement);
    const built = this.#built;
    const isSameTree = built?.game === game && built.revision === game.revision;
    if (!isSameTree || built.isBare !== isBare || (this.#isFolded && built.node !== node)) {
      this.#build(isBare);
      this.#built = { game, revision: game.revision, node, isBare };
    }
    byId("editing").hidden = isBare;
    const before = this.list.querySelector("[aria-current]");
    const current = this.#buttons.get(node);
    if (before !== current) {
      before?.removeAttribute("aria-current");
      before?.setAttribute("tabindex", "-1");
      current?.setAttribute("aria-current", "step");
      current?.setAttribute("tabindex", "0");
      this.#scrollTo(current);
    }
    if (hadFocus) current?.focus({ preventScroll: true });
    // While a comment is being typed, it stays with its move, even if an engine replies.
    if (document.activeElement !== this.field) this.#fillField();
  }

  #fillField() {
    const { game, node } = this.controller;
    this.#commented = { game, node, commands: node.commands };
    this.field.value = node.text;
    const about = node.fields.move ? ` on ${moveName(node, game.rules)}` : "";
    this.field.placeholder = `Comment${about}`;
  }

  /**
   * Not scrollIntoView, which on a phone would pull the page away from the board.
   * @param {HTMLElement} [button]
   */
  #scrollTo(button) {
    const { list } = this;
    const top = button?.offsetTop ?? 0;
    const lowest = top + (button?.offsetHeight ?? 0) - list.clientHeight;
    list.scrollTop = Math.max(Math.min(list.scrollTop, top), lowest);
  }

  /** @param {boolean} isBare */
  #build(isBare) {
    const { game, node: shown } = this.controller;
    const { scrollTop } = this.list;
    this.#isFolded = game.root.walk().length > MAX_UNFOLDED;
    this.#entered = new Set(shown.path());
    this.#undone = new Set(game.result ? [] : game.head?.line().slice(1));
    this.#buttons.clear();
    this.#items = [];
    if (!isBare) this.#addComment(game.root.text);
    /** @type {{number?: number, cells: HTMLElement[]} | undefined} */
    let row;
    const line = game.mainLine;
    for (const node of line.slice(1)) {
      const { number, side = 0, comment_before } = node.fields;
      if (!isBare && this.#addComment(withoutCommands(comment_before))) row = undefined;
      // After an extra turn, a side has several moves under one number.
      if (!row || row.number !== number) row = this.#addRow(number, side);
      if (game.rules.numbers_each_move && node.fields.move)
        row.cells[side].append(html("span", { class: "quiet" }, node.plies));
      row.cells[side].append(this.#button(node));
      if (isBare) continue;
      if (this.#addComment(node.text) || node.siblings.length > 1) row = undefined;
      for (const other of node.siblings.slice(1)) this.#addVariation(other, 1);
    }
    if (!isBare) for (const later of line[line.length - 1].children) this.#addVariation(later, 1);
    this.list.classList.toggle("each-numbered", game.rules.numbers_each_move);
    this.list.replaceChildren();
    for (const item of this.#items) this.list.append(item);
    this.list.scrollTop = scrollTop;
  }

  /** @param {number | undefined} number @param {number} side */
  #addRow(number, side) {
    const inPairs = !this.controller.game.rules.numbers_each_move;
    const gap = inPairs && side === 1 && html("span", { class: "quiet" }, "…");
    const cells = [html("div", {}, gap), html("div")];
    const label = inPairs && html("span", { class: "quiet" }, number);
    this.#items.push(html("li", { class: "main" }, label, ...cells));
    return { number, cells };
  }

  /** @param {string} text */
  #addComment(text) {
    if (text) this.#items.push(html("li", { class: "note" }, text));
    return Boolean(text);
  }

  /**
   * A paragraph for each run of moves. They are indented, not nested, so any depth will do.
   * @param {TreeNode} first @param {number} depth
   */
  #addVariation(first, depth) {
    const { rules } = this.controller.game;
    const isFolded = this.#isFolded && !this.#entered.has(first);
    /** @type {HTMLElement | undefined} */
    let paragraph;
    let needsNumber = true;
    for (const node of isFolded ? [first] : first.line()) {
      if (!paragraph) {
        paragraph = html("li", { class: node === first ? "variation first" : "variation" });
        paragraph.style.setProperty("--depth", `${Math.min(depth, 6)}`);
        this.#items.push(paragraph);
        needsNumber = true;
      }
      const { fields, parent, text } = node;
      addNote(paragraph, withoutCommands(fields.comment_before));
      const isNewNumber = rules.numbers_each_move || fields.number !== parent?.fields.number;
      const isNumbered = fields.move && (needsNumber || isNewNumber);
      const number = isNumbered && html("span", { class: "quiet" }, numberOf(node, rules));
      paragraph.append(html("span", { class: "move" }, number, this.#button(node)), " ");
      if (!isFolded) addNote(paragraph, text);
      else if (node.children.length) addNote(paragraph, "…");
      needsNumber = Boolean(text);
      if (node === first || node.siblings.length === 1) continue;
      for (const other of node.siblings.slice(1)) this.#addVariation(other, depth + 1);
      paragraph = undefined;
    }
  }

  /** @param {TreeNode} node */
  #button(node) {
    const { label, unplayed, fen, review } = node.fields;
    const kinds = [review?.mark, unplayed && "unplayed", this.#undone.has(node) && "undone"];
    const attributes = {
      tabindex: -1,
      class: kinds.filter(Boolean).join(" "),
      onclick: () => this.onChoose(node),
    };
    const text = label ?? unplayed ?? (fen ? "set-up" : "note");
    const button = html("button", attributes, text + marksOf(node.fields));
    this.#buttons.set(node, button);
    return button;
  }
}
