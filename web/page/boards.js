// The three kinds of board: cells, piles of counters, and a game's own text. None knows
// any rule: a view lists the legal moves, and the cells that each one visits.
//
// `show` takes a scene: the view, whether a person may move, and the overlays.

import { html, once } from "./dom.js";
import { CellBoard } from "./cells.js";
import { shape } from "./pieces.js";

/** `actions` has `onMove(text)`, `onToggleDead(cell)` and `onRefusal(reason)`. */
export function makeBoard(game, root, buttons, actions) {
  const kind = game.board ? CellBoard : game.has_piles ? PileBoard : TextBoard;
  return new kind(game, root, new MoveButtons(buttons, actions.onMove), actions);
}

/** Buttons for the moves that have no cell to click. */
class MoveButtons {
  #listed;

  constructor(node, onMove) {
    Object.assign(this, { node, onMove });
  }

  show(moves, best, label = (move) => (move.text === "pass" ? "Pass" : move.label)) {
    const listed = JSON.stringify(moves);
    if (listed !== this.#listed) {
      this.#listed = listed;
      this.wantsFocus ||= this.node.contains(document.activeElement);
      const button = (move) =>
        html("button", { onclick: once(() => this.onMove(move.text)) }, label(move));
      this.node.replaceChildren(...moves.map(button));
      if (moves.length && this.wantsFocus) {
        if (document.activeElement === document.body)
          this.node.firstChild.focus({ preventScroll: true });
        this.wantsFocus = false;
      }
    }
    moves.forEach((move, index) => {
      this.node.children[index].classList.toggle("best", move.text === best[0]?.move);
    });
  }
}

class TextBoard {
  shape = 1.5;

  constructor(game, root, buttons) {
    this.buttons = buttons;
    this.text = html("pre");
    root.replaceChildren(html("div", { class: "frame text" }, this.text));
  }

  show({ view, mayMove, best }) {
    this.text.textContent = view.text;
    const width = Math.max(...view.text.split("\n").map((line) => line.length));
    this.text.style.setProperty("--columns", width);
    this.buttons.show(mayMove ? view.moves : [], best);
  }
}

class PileBoard {
  shape = 1.5;
  #piles = [];

  constructor(game, root, buttons, { onMove }) {
    Object.assign(this, { buttons, onMove });
    this.frame = html("div", { class: "frame piles" });
    root.replaceChildren(this.frame);
  }

  show({ view, mayMove, best }) {
    const moves = mayMove ? view.moves : [];
    view.piles.forEach((size, index) => {
      const takesOnlyHere = ({ piles }) =>
        piles.every((left, other) => (other === index ? left < size : left === view.piles[other]));
      const byStone = moves.filter(takesOnlyHere).map(({ piles, text }) => [piles[index], text]);
      this.#piles[index] ??= new Pile(this.frame, this.onMove);
      this.#piles[index].show(size, view.last?.piles[index] ?? 0, new Map(byStone));
    });
    const [size, ...others] = view.piles;
    const label = ({ label, piles }) => (piles[0] < size ? `Take ${size - piles[0]}` : label);
    this.buttons.show(moves, best, others.length ? undefined : label);
  }
}

/** A click on a stone takes it and all after it. */
class Pile {
  constructor(parent, onMove) {
    this.onMove = onMove;
    this.stones = html("div", { class: "stones", onpointerleave: () => this.#lift(Infinity) });
    this.caption = html("p");
    parent.append(this.stones, this.caption);
  }

  /** `moves` maps the index of a stone to the move that a click on it makes. */
  show(size, sizeBefore, moves) {
    Object.assign(this, { size, moves });
    while (this.stones.children.length < Math.max(size, sizeBefore)) this.#addStone();
    const count = this.stones.children.length;
    this.stones.style.setProperty("--columns", Math.max(6, Math.ceil(Math.sqrt(2.2 * count))));
    [...this.stones.children].forEach((stone, index) => {
      const taken = index < size ? "" : index < sizeBefore ? "last" : "gone";
      stone.className = moves.has(index) ? "target" : taken;
    });
    this.caption.textContent = `${size} ${size === 1 ? "stone" : "stones"} left`;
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

  #lift(first) {
    [...this.stones.children].forEach((stone, index) => {
      stone.classList.toggle("leaving", index >= first && index < this.size);
    });
  }
}
