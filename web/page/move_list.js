// The list of moves, with its variations and comments, and the field for a comment.

import { byId, html } from "./dom.js";
import { withoutCommands } from "./tree.js";

// PGN's numeric annotation glyphs.
const GLYPHS = { 1: "!", 2: "?", 3: "!!", 4: "??", 5: "!?", 6: "?!", 7: "□", 10: "=", 13: "∞" };
Object.assign(GLYPHS, { 14: "⩲", 15: "⩱", 16: "±", 17: "∓", 18: "+−", 19: "−+" });
const REVIEW_NAGS = { mistake: 2, blunder: 4 };
const MAX_UNFOLDED = 1500; // in a larger tree, a variation is folded until it is entered

function marksOf({ nags = [], review }) {
  const isJudged = nags.some((nag) => nag <= 6);
  const all = isJudged ? nags : [REVIEW_NAGS[review?.mark], ...nags];
  return all.map((nag) => (nag > 6 && GLYPHS[nag] ? ` ${GLYPHS[nag]}` : GLYPHS[nag])).join("");
}

const numberOf = ({ number, side }) => `${number}${side ? "…" : "."}`;

/** A move with its number, as in "12… Nf6". */
export const moveName = ({ fields }) => `${numberOf(fields)} ${fields.label}`;

export class MoveList {
  #buttons = new Map(); // by node
  #drawn = [];
  #commented; // the game and node that the comment field belongs to

  constructor(controller, onChoose, onComment) {
    Object.assign(this, { controller, onChoose, list: byId("moves"), field: byId("comment") });
    this.field.addEventListener("input", () => {
      const { game, node } = this.#commented;
      node.text = this.field.value;
      game.touch();
      onComment(game);
    });
    this.field.addEventListener("blur", () => this.#fillField());
  }

  draw() {
    const { game, node } = this.controller;
    const hadFocus = this.list.contains(document.activeElement);
    const wanted = [game, game.revision, this.isFolded && node];
    if (wanted.some((part, index) => part !== this.#drawn[index])) {
      this.#build();
      this.#drawn = [game, game.revision, this.isFolded && node];
    }
    const before = this.list.querySelector("[aria-current]");
    const current = this.#buttons.get(node);
    if (before !== current) {
      before?.removeAttribute("aria-current");
      before?.setAttribute("tabindex", -1);
      current?.setAttribute("aria-current", "step");
      current?.setAttribute("tabindex", 0);
      this.#scrollTo(current);
    }
    if (hadFocus) current?.focus({ preventScroll: true });
    // While a comment is being typed, it stays with its move, even if an engine replies.
    if (document.activeElement !== this.field) this.#fillField();
  }

  #fillField() {
    const { game, node } = this.controller;
    this.#commented = { game, node };
    this.field.value = node.text;
    this.field.placeholder = node.fields.move ? `Comment on ${moveName(node)}` : "Comment";
  }

  /** Not scrollIntoView, which on a phone would pull the page away from the board. */
  #scrollTo(button) {
    const { list } = this;
    const top = button?.offsetTop ?? 0;
    const lowest = top + (button?.offsetHeight ?? 0) - list.clientHeight;
    list.scrollTop = Math.max(Math.min(list.scrollTop, top), lowest);
  }

  #build() {
    const { game, node: shown } = this.controller;
    const { scrollTop } = this.list;
    this.isFolded = game.root.walk().length > MAX_UNFOLDED;
    this.entered = new Set(shown.path());
    this.undone = new Set(game.head?.line().slice(1));
    this.#buttons.clear();
    this.items = [];
    this.#addComment(game.root.text);
    let row;
    for (const node of game.root.line().slice(1)) {
      const { number, side = 0, comment_before } = node.fields;
      if (this.#addComment(withoutCommands(comment_before))) row = undefined;
      // After an extra turn, a side has several moves under one number.
      if (!row || row.number !== number) row = this.#addRow(number, side);
      row.cells[side].append(this.#button(node));
      if (this.#addComment(node.text) || node.siblings.length > 1) row = undefined;
      for (const other of node.siblings.slice(1)) this.#addVariation(other, 1);
    }
    this.list.replaceChildren();
    for (const item of this.items) this.list.append(item);
    this.list.scrollTop = scrollTop;
  }

  #addRow(number, side) {
    const cells = [
      html("div", {}, side ? html("span", { class: "quiet" }, "…") : null),
      html("div"),
    ];
    const label = html("span", { class: "quiet" }, number);
    this.items.push(html("li", { class: "main" }, label, ...cells));
    return { number, cells };
  }

  #addComment(text) {
    if (text) this.items.push(html("li", { class: "note" }, text));
    return Boolean(text);
  }

  /** A paragraph for each run of moves. They are indented, not nested, so any depth will do. */
  #addVariation(first, depth) {
    const isFolded = this.isFolded && !this.entered.has(first);
    let paragraph, needsNumber;
    for (const node of isFolded ? [first] : first.line()) {
      if (!paragraph) {
        paragraph = html("li", { class: node === first ? "variation first" : "variation" });
        paragraph.style.setProperty("--depth", Math.min(depth, 6));
        this.items.push(paragraph);
        needsNumber = true;
      }
      const { fields, parent, text } = node;
      const note = (words) => words && paragraph.append(html("i", { class: "note" }, words), " ");
      note(withoutCommands(fields.comment_before));
      const isNumbered = fields.move && (needsNumber || fields.number !== parent.fields.number);
      const number = isNumbered && html("span", { class: "quiet" }, numberOf(fields));
      paragraph.append(html("span", { class: "move" }, number, this.#button(node)), " ");
      note(isFolded ? node.children.length && "…" : text);
      needsNumber = Boolean(text);
      if (node === first || node.siblings.length === 1) continue;
      for (const other of node.siblings.slice(1)) this.#addVariation(other, depth + 1);
      paragraph = undefined;
    }
  }

  #button(node) {
    const { label, unplayed, fen, review } = node.fields;
    const kinds = [review?.mark, unplayed && "unplayed", this.undone.has(node) && "undone"];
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
