// The three kinds of board: cells, a heap, and a game's own text. None knows any rule: a view
// lists the legal moves, and the cells that each one visits.
//
// `show` takes a scene: the view, whether a person may move, and what to lay over it.

import { html } from "./dom.js";
import { CellBoard } from "./cells.js";
import { shape } from "./pieces.js";

export function makeBoard(game, root, tray, onMove) {
  const kind = !game.board ? TextBoard : game.board.look === "heap" ? HeapBoard : CellBoard;
  return new kind(game, root, new Tray(tray, onMove), onMove);
}

/** Buttons for the moves that cannot be told apart on the board. */
class Tray {
  #listed;

  constructor(node, onMove) {
    Object.assign(this, { node, onMove });
  }

  show(moves, best, label = ({ text }) => (text === "pass" ? "Pass" : text)) {
    const listed = JSON.stringify(moves);
    if (listed !== this.#listed) {
      this.#listed = listed;
      this.wantsFocus ||= this.node.contains(document.activeElement);
      const button = (move) =>
        html("button", { onclick: () => this.onMove(move.text) }, label(move));
      this.node.replaceChildren(...moves.map(button));
      if (moves.length && this.wantsFocus) {
        if (document.activeElement === document.body) this.focus();
        this.wantsFocus = false;
      }
    }
    moves.forEach((move, index) => {
      this.node.children[index].classList.toggle("best", move.text === best[0]?.move);
    });
  }

  focus() {
    this.node.firstChild?.focus({ preventScroll: true });
  }
}

class TextBoard {
  shape = 1.5;

  constructor(game, root, tray) {
    this.tray = tray;
    this.text = html("pre");
    root.replaceChildren(html("div", { class: "frame text" }, this.text));
  }

  show({ view, mayMove, best }) {
    this.text.textContent = view.text;
    const width = Math.max(...view.text.split("\n").map((line) => line.length));
    this.text.style.setProperty("--columns", width);
    this.tray.show(mayMove ? view.moves : [], best);
  }
}

class HeapBoard {
  shape = 1.5;

  constructor(game, root, tray, onMove) {
    Object.assign(this, { tray, onMove });
    this.stones = html("div", { class: "stones", onpointerleave: () => this.#lift(Infinity) });
    this.caption = html("p");
    root.replaceChildren(html("div", { class: "frame heap" }, this.stones, this.caption));
  }

  show({ view, mayMove, best }) {
    const most = Math.max(view.heap, view.last?.heap ?? 0);
    while (this.stones.children.length < most) this.#addStone();
    const count = this.stones.children.length;
    this.stones.style.setProperty("--columns", Math.max(6, Math.ceil(Math.sqrt(2.2 * count))));
    // A click on a stone takes it and all after it.
    this.moves = new Map(mayMove ? view.moves.map((move) => [move.heap, move]) : []);
    this.size = view.heap;
    [...this.stones.children].forEach((stone, index) => {
      const left = index < view.heap ? "" : index < most ? "last" : "gone";
      stone.className = this.moves.has(index) ? "target" : left;
    });
    this.caption.textContent = `${view.heap} ${view.heap === 1 ? "stone" : "stones"} left`;
    this.tray.show([...this.moves.values()], best, (move) => `Take ${view.heap - move.heap}`);
  }

  #addStone() {
    const index = this.stones.children.length;
    const stone = html(
      "button",
      {
        tabindex: -1,
        "aria-hidden": "true", // the tray has the same moves
        onclick: () => this.moves.has(index) && this.onMove(this.moves.get(index).text),
        onpointerenter: () => this.#lift(this.moves.has(index) ? index : Infinity),
      },
      shape("disc"),
    );
    this.stones.append(stone);
  }

  #lift(first) {
    [...this.stones.children].forEach((stone, index) => {
      stone.classList.toggle("leaving", index >= first && index < this.size);
    });
  }
}
