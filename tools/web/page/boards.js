// The three kinds of board: cells, piles of counters, and a game's own text. None knows
// any rule: a view lists the legal moves, and the cells that each one visits.

import { CellBoard } from "./cells.js";
import { all, counted, html, once, present } from "./dom.js";
import { shape } from "./pieces.js";

/**
 * @param {Rules} game @param {HTMLElement} root @param {HTMLElement} choices
 * @param {Actions} actions
 */
export function makeBoard(game, root, choices, actions) {
  const buttons = new MoveButtons(choices, actions.onMove);
  if (game.board) return new CellBoard(game, root, buttons, actions);
  return game.has_piles ? new PileBoard(root, buttons) : new TextBoard(root, buttons);
}

/** Buttons for the moves that have no cell to click. */
export class MoveButtons {
  #listed = "";
  #wantsFocus = false;

  /** @param {HTMLElement} node @param {OnText} onMove */
  constructor(node, onMove) {
    this.node = node;
    this.onMove = onMove;
  }

  /** @param {Move[]} moves @param {Scene["best"]} best @param {(move: Move) => string} label */
  show(moves, best, label = (move) => (move.text === "pass" ? "Pass" : move.label)) {
    const listed = JSON.stringify(moves);
    if (listed !== this.#listed) {
      this.#listed = listed;
      this.#wantsFocus ||= this.node.contains(document.activeElement);
      const buttons = moves.map((move) =>
        html("button", { onclick: once(() => this.onMove(move.text)) }, label(move)),
      );
      this.node.replaceChildren(...buttons);
      if (moves.length && this.#wantsFocus) {
        if (document.activeElement === document.body) buttons[0].focus({ preventScroll: true });
        this.#wantsFocus = false;
      }
    }
    moves.forEach((move, index) => {
      this.node.children[index].classList.toggle("best", move.text === best[0]?.move);
    });
  }
}

class TextBoard {
  shape = 1.5;

  /** @param {HTMLElement} root @param {MoveButtons} buttons */
  constructor(root, buttons) {
    this.buttons = buttons;
    this.text = html("pre");
    root.replaceChildren(html("div", { class: "frame text" }, this.text));
  }

  /** @param {Scene} scene */
  show({ view, mayMove, best }) {
    this.text.textContent = view.text;
    const width = Math.max(...view.text.split("\n").map((line) => line.length));
    this.text.style.setProperty("--columns", `${width}`);
    this.buttons.show(mayMove ? view.moves : [], best);
  }
}

class PileBoard {
  shape = 1.5;
  frame = html("div", { class: "frame piles" });
  /** @type {Pile[]} */
  #piles = [];

  /** @param {HTMLElement} root @param {MoveButtons} buttons */
  constructor(root, buttons) {
    this.buttons = buttons;
    root.replaceChildren(this.frame);
  }

  /** @param {Scene} scene */
  show({ view, mayMove, best }) {
    const moves = mayMove ? view.moves : [];
    const sizes = present(view.piles);
    sizes.forEach((size, index) => {
      const byStone = new Map();
      for (const { piles = [], text } of moves) {
        const leavesOthers = piles.every((left, other) => other === index || left === sizes[other]);
        if (leavesOthers && piles[index] < size) byStone.set(piles[index], text);
      }
      this.#piles[index] ??= new Pile(this.frame, this.buttons.onMove);
      this.#piles[index].show(size, view.last?.piles?.[index] ?? 0, byStone);
    });
    /** @param {Move} move */
    const label = ({ label, piles = [] }) =>
      piles[0] < sizes[0] ? `Take ${sizes[0] - piles[0]}` : label;
    this.buttons.show(moves, best, sizes.length === 1 ? label : undefined);
  }
}

/** A click on a stone takes it and all after it. */
class Pile {
  size = 0;
  moves = new Map();
  stones = html("div", { class: "stones", onpointerleave: () => this.#lift(Infinity) });
  caption = html("p");

  /** @param {HTMLElement} parent @param {OnText} onMove */
  constructor(parent, onMove) {
    this.onMove = onMove;
    parent.append(this.stones, this.caption);
  }

  /**
   * `moves` maps the index of a stone to the move that a click on it makes.
   * @param {number} size @param {number} sizeBefore @param {Map<number, string>} moves
   */
  show(size, sizeBefore, moves) {
    this.size = size;
    this.moves = moves;
    while (this.stones.children.length < Math.max(size, sizeBefore)) this.#addStone();
    const count = this.stones.children.length;
    this.stones.style.setProperty("--columns", `${Math.max(6, Math.ceil(Math.sqrt(2.2 * count)))}`);
    all(this.stones, "button").forEach((stone, index) => {
      if (index < size) stone.className = moves.has(index) ? "target" : "";
      else stone.className = index < sizeBefore ? "last" : "gone";
    });
    this.caption.textContent = `${counted(size, "stone")} left`;
  }

  #addStone() {
    const index = this.stones.children.length;
    const attributes = {
      tabindex: -1,
      "aria-hidden": "true", // the move buttons offer the same moves
      onclick: once(() => this.moves.has(index) && this.onMove(this.moves.get(index))),
      onpointerenter: () => this.#lift(this.moves.has(index) ? index : Infinity),
    };
    this.stones.append(html("button", attributes, shape("disc")));
  }

  /** @param {number} first */
  #lift(first) {
    all(this.stones, "button").forEach((stone, index) => {
      stone.classList.toggle("leaving", index >= first && index < this.size);
    });
  }
}
