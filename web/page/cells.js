// A board of cells. A move is chosen by clicking along its path, or on its two ends.

import { html, svg } from "./dom.js";
import { gridLines, heatCell } from "./overlays.js";
import { drawPiece, coloursOf } from "./pieces.js";

const STEPS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };
const MOTION = matchMedia("(prefers-reduced-motion: no-preference)");

export class CellBoard {
  #cells = new Map(); // by name: the button, and its row and column as drawn
  #chosen = []; // the cells clicked so far
  #ambiguous = []; // moves that those clicks cannot tell apart
  #scene = {};
  #pressed;

  constructor(game, root, buttons, onMove) {
    Object.assign(this, { game, root, buttons, onMove });
    this.shape = (game.board.columns + 0.8) / (game.board.rows + 0.8);
  }

  show(scene) {
    const before = this.#scene;
    this.#scene = scene;
    if (scene.flipped !== before.flipped) this.#build(scene.flipped);
    if (scene.view !== before.view || !scene.mayMove) [this.#chosen, this.#ambiguous] = [[], []];
    if (scene.view !== before.view || scene.flipped !== before.flipped) {
      this.#placePieces();
      const isNext = scene.view.plies === before.view?.plies + 1;
      if (isNext && scene.animated && MOTION.matches) this.#animate(before.view, scene.view);
    }
    this.#mark();
  }

  #build(flipped) {
    const { rows, columns, cells, look, row_labels, column_labels } = this.game.board;
    const turned = (index, count) => (flipped ? count - 1 - index : index);
    const places = Array(rows * columns).fill(null);
    this.#cells.clear();
    for (const cell of cells) {
      const [row, column] = [turned(cell.row, rows), turned(cell.column, columns)];
      const node = this.#makeCell(cell.name, !row_labels.length && !column_labels.length);
      this.#cells.set(cell.name, { node, row, column });
      places[row * columns + column] = node;
    }
    const squares = places.map((node, index) => {
      node ??= html("div", { class: "gap" });
      node.classList.toggle("light", (Math.floor(index / columns) + (index % columns)) % 2 === 0);
      return node;
    });
    const viewBox = `0 0 ${columns} ${rows}`;
    this.arrows = svg("svg", { class: "arrows", viewBox });
    const grid =
      look === "lines" && svg("svg", { class: "grid", viewBox }, ...gridLines(rows, columns));
    const labels = (kind, texts) => {
      const spans = texts.map((_, index) => html("span", {}, texts[turned(index, texts.length)]));
      return html("div", { class: `labels ${kind}`, "aria-hidden": "true" }, ...spans);
    };
    this.frame = html(
      "div",
      { class: `frame ${look}`, role: "group", "aria-label": "Cells: arrows move, Enter chooses" },
      html("div", { class: "cells" }, grid, ...squares, this.arrows),
      labels("rows", row_labels),
      labels("columns", column_labels),
    );
    this.frame.classList.toggle("sparse", cells.length < rows * columns);
    this.frame.classList.toggle("bare", !row_labels.length && !column_labels.length);
    this.frame.style.setProperty("--columns", columns);
    this.root.replaceChildren(this.frame);
    this.#setTabStop([...this.#cells.values()][0].node);
  }

  #makeCell(name, showsName) {
    return html(
      "button",
      {
        class: "cell",
        tabindex: -1,
        "data-cell": name,
        onclick: () => this.#click(name),
        onkeydown: (event) => this.#press(name, event),
        onfocus: (event) => this.#setTabStop(event.target),
        // The mouse leaves the focus alone, so that the arrow keys still step through the game.
        onmousedown: (event) => event.preventDefault(),
        onpointerdown: () => (this.#pressed = name),
        onpointerup: () => this.#drop(name),
      },
      showsName && html("span", { class: "name" }, name),
    );
  }

  /** Roving tabindex: the whole board is one stop for the Tab key. */
  #setTabStop(node) {
    if (this.tabStop) this.tabStop.tabIndex = -1;
    (this.tabStop = node).tabIndex = 0;
  }

  #placePieces() {
    const { view } = this.#scene;
    for (const [name, cell] of this.#cells) {
      cell.piece?.remove();
      cell.piece = view.pieces[name] && drawPiece(this.game, ...view.pieces[name]);
      if (cell.piece) cell.node.append(cell.piece);
    }
    this.frame.style.setProperty("--mover", coloursOf(this.game, view.side)[0]);
  }

  #animate(before, view) {
    const path = view.last.path.map((name) => this.#cells.get(name));
    const end = path.at(-1);
    const duration = path.length > 1 ? 190 * (path.length - 1) : 200;
    if (path.length > 1 && end.piece) {
      const offset = (cell) =>
        `${100 * (cell.column - end.column)}% ${100 * (cell.row - end.row)}%`;
      end.piece.animate(
        path.map((cell) => ({ translate: offset(cell), zIndex: 5 })),
        duration,
      );
    }
    for (const [name, cell] of this.#cells) {
      const [was, is] = [before.pieces[name], view.pieces[name]];
      if (was && is && was[0] !== is[0] && cell !== end) {
        cell.piece.animate(
          { transform: ["scaleX(0)", "none"] },
          { duration: 280, easing: "ease-out" },
        );
      } else if (was && !is && was[0] === view.side) {
        const taken = cell.node.appendChild(drawPiece(this.game, ...was));
        taken.animate({ opacity: [1, 1, 0] }, duration + 150).onfinish = () => taken.remove();
      }
    }
  }

  /** The moves that begin with the chosen cells. */
  #matching() {
    const moves = this.#scene.mayMove ? this.#scene.view.moves : [];
    return moves.filter(
      ({ path }) => path.length && this.#chosen.every((name, at) => path[at] === name),
    );
  }

  #mark() {
    const { view, mayMove, best, heat } = this.#scene;
    const step = this.#chosen.length;
    const marks = new Map([...this.#cells.keys()].map((name) => [name, new Set()]));
    const matching = this.#matching();
    // Mark the movable pieces when there are few, so that a forced capture is obvious.
    const hasFew = new Set(matching.map(({ path }) => path[0])).size <= 2;
    for (const { path } of matching) {
      const isSource = step === 0 && path.length > 1;
      marks.get(path[step])?.add(isSource ? "source" : "target");
      if (isSource && hasFew) marks.get(path[0]).add("must");
      if (step > 0 && path.length > step + 1) marks.get(path.at(-1)).add("goal");
    }
    for (const name of view.last?.path ?? []) marks.get(name).add("last");
    for (const name of this.#chosen) marks.get(name).add("chosen");
    for (const name of view.count?.dead ?? []) marks.get(name).add("dead");
    const owners = new Map(
      view.count?.territory.flatMap((names, side) => names.map((name) => [name, side])),
    );

    const maxValue = Math.max(1, ...Object.values(heat ?? {}).map(Math.abs));
    for (const [name, { node }] of this.#cells) {
      const [has, piece] = [marks.get(name), view.pieces[name]];
      if (piece) has.add("taken");
      if (has.has("target")) has.delete("goal");
      for (const mark of ["source", "target", "goal", "must", "last", "chosen", "taken", "dead"]) {
        node.classList.toggle(mark, has.has(mark));
      }
      const owner = owners.get(name);
      const territory = owners.has(name) && `${this.game.sides[owner]} territory`;
      node.classList.toggle("owned", owners.has(name));
      if (territory) node.style.setProperty("--owner", coloursOf(this.game, owner)[0]);
      const occupant =
        piece && `${this.game.sides[piece[0]]} ${this.game.board.pieces[piece[1]].name}`;
      const action = has.has("source") ? "can move" : has.has("target") && "legal move";
      node.ariaLabel = [
        name,
        occupant,
        has.has("dead") && "dead",
        territory,
        action,
        has.has("chosen") && "chosen",
      ]
        .filter(Boolean)
        .join(", ");
      for (const overlay of node.querySelectorAll(".heat-value, .badge")) overlay.remove();
      if (heat) node.prepend(heatCell(heat[name], maxValue));
    }
    this.#drawBestMoves(best);
    const pathless = mayMove ? view.moves.filter(({ path }) => !path.length) : [];
    const withPiece = ({ text, piece }) =>
      html("span", {}, piece && drawPiece(this.game, ...piece), text);
    if (this.#ambiguous.length) this.buttons.show(this.#ambiguous, best, withPiece);
    else this.buttons.show(pathless, best);
  }

  #drawBestMoves(best) {
    this.arrows.replaceChildren();
    best.forEach(({ move, label }, rank) => {
      const path = this.#scene.view.moves.find(({ text }) => text === move)?.path ?? [];
      const cells = path.map((name) => this.#cells.get(name));
      if (cells.length === 1) {
        cells[0].node.append(html("span", { class: rank ? "badge" : "badge first" }, label));
      } else if (cells.length) {
        const points = cells.map(({ row, column }) => `${column + 0.5},${row + 0.5}`).join(" ");
        const line = { points, "marker-end": "url(#head)", opacity: rank ? 0.4 : 0.9 };
        this.arrows.append(svg("polyline", line));
      }
    });
  }

  #click(name) {
    const step = this.#chosen.length;
    const matching = this.#matching();
    const onward = matching.filter(({ path }) => path[step] === name);
    const skipsToEnd = step > 0 && !onward.length && name !== this.#chosen.at(-1);
    const ending = skipsToEnd
      ? matching.filter(({ path }) => path.at(-1) === name)
      : onward.filter(({ path }) => path.length === step + 1);
    this.#ambiguous = [];
    if (ending.length === 1 && onward.length <= 1) return this.onMove(ending[0].text);
    if (onward.length) this.#chosen.push(name);
    else if (step > 0 && !ending.length) {
      const isAgain = name === this.#chosen[0];
      this.#chosen = [];
      if (!isAgain && this.#matching().some(({ path }) => path.length > 1 && path[0] === name)) {
        this.#chosen = [name];
      }
    }
    this.#ambiguous = ending;
    this.#mark();
    if (ending.length) this.buttons.focus();
  }

  /** A drag from a piece to a cell is two clicks. */
  #drop(name) {
    const from = this.#pressed;
    this.#pressed = undefined;
    if (from === undefined || from === name) return;
    this.#chosen = [];
    if (!this.#matching().some(({ path }) => path.length > 1 && path[0] === from))
      return this.#mark();
    this.#click(from);
    this.#click(name);
  }

  #press(name, event) {
    if (event.key === "Escape") {
      [this.#chosen, this.#ambiguous] = [[], []];
      return this.#mark();
    }
    if (!STEPS[event.key]) return;
    event.preventDefault();
    event.stopPropagation();
    const [down, across] = STEPS[event.key];
    const here = this.#cells.get(name);
    const distance = ({ row, column }) => {
      const ahead = (row - here.row) * down + (column - here.column) * across;
      const aside = Math.abs((row - here.row) * across + (column - here.column) * down);
      return ahead > 0 ? ahead + 3 * aside : Infinity;
    };
    const nearest = [...this.#cells.values()].reduce((a, b) => (distance(b) < distance(a) ? b : a));
    if (distance(nearest) < Infinity) nearest.node.focus();
  }
}
