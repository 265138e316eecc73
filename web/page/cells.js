// A board of cells, played by clicks, by dragging or by keys.

import { MoveChooser } from "./clicks.js";
import { html, once, svg } from "./dom.js";
import { enableDragging } from "./drag.js";
import { gridLines, heatCell, hexagons, markupOf, picker } from "./overlays.js";
import { coloursOf, drawPiece } from "./pieces.js";

const STEPS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };
const MOTION = matchMedia("(prefers-reduced-motion: no-preference)");
const MAX_DOTS = 40; // with more legal cells, dots would only clutter the board
// Each mark that a cell can have, and what a screen reader says for it.
const MARKS = {
  dead: "dead",
  check: "in check",
  ko: "ko",
  source: "can move",
  target: "legal move",
  chosen: "chosen",
  goal: "",
  must: "",
  last: "",
  taken: "",
  countable: "",
};

export class CellBoard {
  #cells = new Map(); // by name: the button, its row and column as drawn, and its left edge `x`
  #chooser;
  #scene = {};
  #picker;
  #wasDropped = false; // a dragged piece is at its goal already, so it needs no animation

  constructor(game, root, buttons, actions) {
    Object.assign(this, { game, root, buttons, ...actions });
    const { rows, columns, look } = game.board;
    // Each row of hexagons lies half a cell to the right of the last, and closer to it.
    const [slant, height] = look === "hex" ? [0.5, Math.sqrt(3) / 2] : [0, 1];
    Object.assign(this, { rows, slant, width: columns + slant * (rows - 1) });
    this.shape = (this.width + 0.8) / (rows * height + 0.8);
  }

  show(scene) {
    const before = this.#scene;
    const { view, mayMove, flipped } = (this.#scene = scene);
    if (flipped !== before.flipped) this.#build(flipped);
    if (view !== before.view || mayMove !== before.mayMove || flipped !== before.flipped) {
      this.#chooser = new MoveChooser(mayMove ? view.moves : [], view.may_skip);
      this.#showPicker();
    }
    if (view !== before.view || flipped !== before.flipped) {
      this.#placePieces();
      const isNext = view.plies === before.view?.plies + 1 && !this.#wasDropped;
      if (isNext && scene.animated && MOTION.matches) this.#animate(before.view, view);
      this.#wasDropped = false;
    }
    this.#mark();
  }

  #build(flipped) {
    const { rows, columns, cells, look, row_labels, column_labels } = this.game.board;
    const turned = (index, count) => (flipped ? count - 1 - index : index);
    const places = Array(rows * columns).fill(null);
    const isBare = !row_labels.length && !column_labels.length;
    const [hadFocus, stop] = [
      this.root.contains(document.activeElement),
      this.tabStop?.dataset.cell,
    ];
    this.#cells.clear();
    for (const cell of cells) {
      const [row, column] = [turned(cell.row, rows), turned(cell.column, columns)];
      const node = this.#makeCell(cell.name, isBare);
      this.#cells.set(cell.name, { node, row, column, x: column + this.slant * row });
      places[row * columns + column] = node;
    }
    const squares = places.map((node, index) => {
      node ??= html("div", { class: "gap" });
      const [row, column] = [Math.floor(index / columns), index % columns];
      node.classList.toggle("light", (row + column) % 2 === 0);
      if (this.slant) node.style.gridColumn = `${2 * column + row + 1} / span 2`;
      return node;
    });
    const box = { viewBox: `0 0 ${this.width} ${rows}`, preserveAspectRatio: "none" };
    this.arrows = svg("svg", { class: "arrows", ...box });
    const drawing = this.slant
      ? hexagons([...this.#cells.values()])
      : look === "lines" && gridLines(rows, columns);
    const lines = drawing && svg("svg", { class: "grid", ...box }, ...drawing);
    const labels = (kind, texts) => {
      const spans = texts.map((_, index) => html("span", {}, texts[turned(index, texts.length)]));
      spans.forEach((span, index) => span.style.setProperty("--place", index));
      return html("div", { class: `labels ${kind}`, "aria-hidden": "true" }, ...spans);
    };
    this.grid = html("div", { class: "cells" }, lines, ...squares, this.arrows);
    this.frame = html(
      "div",
      { class: `frame ${look}`, role: "group", "aria-label": "Cells: arrows move, Enter chooses" },
      this.grid,
      labels("rows", row_labels),
      labels("columns", column_labels),
    );
    this.frame.classList.toggle("sparse", cells.length < rows * columns);
    this.frame.classList.toggle("bare", isBare);
    this.frame.style.setProperty("--columns", this.width);
    this.frame.style.setProperty("--rows", rows);
    this.frame.addEventListener("keydown", (event) => this.#press(event));
    enableDragging(this.frame, this);
    this.root.replaceChildren(this.frame);
    new ResizeObserver(([{ target, contentRect }]) => {
      target.classList.toggle("small", contentRect.width / this.width < 32);
      target.classList.toggle("tiny", contentRect.width / this.width < 22);
    }).observe(this.grid);
    this.#setTabStop(this.#cells.get(stop ?? cells[0].name).node);
    if (hadFocus) this.tabStop.focus({ preventScroll: true });
  }

  #makeCell(name, showsName) {
    const aim = (isOver) =>
      this.#cells.get(this.#aimedAt(name)).node.classList.toggle("aimed", isOver);
    return html(
      "button",
      {
        class: "cell",
        tabindex: -1,
        "data-cell": name,
        onclick: once(() => this.#click(name)),
        onfocus: (event) => this.#setTabStop(event.target),
        // The mouse leaves the focus alone, so that the arrow keys still step through the game.
        onmousedown: (event) => event.preventDefault(),
        onpointerenter: () => aim(true),
        onpointerleave: () => this.grid.querySelector(".aimed")?.classList.remove("aimed"),
      },
      showsName && html("span", { class: "name" }, name),
    );
  }

  /** Roving tabindex: the whole board is one stop for the Tab key. */
  #setTabStop(node) {
    if (this.tabStop) this.tabStop.tabIndex = -1;
    (this.tabStop = node).tabIndex = 0;
  }

  #drawPiece(view, [side, kind]) {
    return drawPiece(this.game, side, view.kinds[kind]);
  }

  #placePieces() {
    const { view } = this.#scene;
    for (const [name, cell] of this.#cells) {
      cell.piece?.remove();
      cell.piece = view.pieces[name] && this.#drawPiece(view, view.pieces[name]);
      if (cell.piece) cell.node.append(cell.piece);
    }
    this.frame.style.setProperty("--mover", coloursOf(this.game, view.side)[0]);
  }

  #animate(before, view) {
    const path = view.last.path.map((name) => this.#cells.get(name));
    const end = path.at(-1);
    const duration = path.length > 1 ? 190 * (path.length - 1) : 200;
    if (path.length > 1 && end.piece) {
      const offset = (cell) => `${100 * (cell.x - end.x)}% ${100 * (cell.row - end.row)}%`;
      end.piece.animate(
        path.map((cell) => ({ translate: offset(cell), zIndex: 5 })),
        duration,
      );
    }
    for (const [name, cell] of this.#cells) {
      const [was, is] = [before.pieces[name], view.pieces[name]];
      const isOther = was && is && before.kinds[was[1]].name !== view.kinds[is[1]].name;
      if (was && is && (was[0] !== is[0] || isOther) && cell !== end) {
        cell.piece.animate(
          { transform: ["scaleX(0)", "none"] },
          { duration: 280, easing: "ease-out" },
        );
      } else if (was && !is && was[0] !== before.side) {
        const taken = cell.node.appendChild(this.#drawPiece(before, was));
        taken.animate({ opacity: [1, 1, 0] }, duration + 150).onfinish = () => taken.remove();
      }
    }
  }

  #mark() {
    const { view, count, mayMove, best, heat } = this.#scene;
    const marks = {
      ...this.#chooser.marks,
      ...view.marks,
      last: view.last?.path,
      dead: count?.dead,
      taken: Object.keys(view.pieces),
      countable: count && Object.keys(view.pieces),
    };
    const sets = Object.keys(MARKS).map((mark) => [mark, new Set(marks[mark])]);
    this.frame.classList.toggle("open", !marks.chosen.length && marks.target.length > MAX_DOTS);
    const owners = new Map(
      count?.territory.flatMap((names, side) => names.map((name) => [name, side])),
    );
    const maxValue = Math.max(1, ...Object.values(heat ?? {}).map(Math.abs));
    for (const overlay of this.grid.querySelectorAll(".heat-value, .badge, .markup"))
      overlay.remove();
    for (const [name, { node }] of this.#cells) {
      for (const [mark, names] of sets) node.classList.toggle(mark, names.has(name));
      const [side, kind] = view.pieces[name] ?? [];
      const owner = owners.get(name);
      node.classList.toggle("owned", owners.has(name));
      if (owners.has(name)) node.style.setProperty("--owner", coloursOf(this.game, owner)[0]);
      const words = [
        name,
        [this.game.sides[side], view.kinds[kind]?.name].filter(Boolean).join(" "),
        ...sets.map(([mark, names]) => names.has(name) && MARKS[mark]),
        owners.has(name) && `${this.game.sides[owner]} territory`,
      ];
      node.ariaLabel = words.filter(Boolean).join(", ");
      if (heat) node.prepend(heatCell(heat[name], maxValue));
    }
    this.#drawMarkup();
    this.#drawMoves();
    this.buttons.show(mayMove ? view.moves.filter(({ paths }) => !paths.length) : [], best);
  }

  #drawMarkup() {
    for (const [row, column, text] of markupOf(this.#scene.properties)) {
      const cell = this.game.board.cells.find((it) => it.row === row && it.column === column);
      this.#cells.get(cell?.name)?.node.append(html("span", { class: "markup" }, text));
    }
  }

  /** The best moves, and the mistake that a person is asked to improve on. */
  #drawMoves() {
    const { view, best, mistake } = this.#scene;
    const shown = best.map((line, rank) => ({ ...line, rank, kind: rank ? "other" : "first" }));
    if (mistake) shown.push({ move: mistake, label: "?", kind: "wrong" });
    this.arrows.replaceChildren();
    for (const { move, label, rank, kind } of shown) {
      const path = view.moves.find(({ text }) => text === move)?.paths[0] ?? [];
      const cells = path.map((name) => this.#cells.get(name));
      if (cells.length === 1) {
        // A small cell has room only for the rank.
        const texts = [html("span", {}, label), html("b", {}, rank + 1 || label)];
        cells[0].node.append(html("span", { class: `badge ${kind}` }, ...texts));
      } else if (cells.length) {
        const points = cells.map(({ row, x }) => `${x + 0.5},${row + 0.5}`).join(" ");
        this.arrows.append(svg("polyline", { points, class: kind }));
      }
    }
  }

  #showPicker() {
    const { ambiguous, ambiguousAt } = this.#chooser;
    const hadFocus = this.frame.contains(document.activeElement);
    this.#picker?.remove();
    this.#picker = undefined;
    if (ambiguous.length) {
      const pieces = new Set(ambiguous.map(({ piece }) => `${piece}`));
      const differ = pieces.size === ambiguous.length && ambiguous.every(({ piece }) => piece);
      const draw = ({ piece, label }) =>
        differ ? this.#drawPiece(this.#scene.view, piece) : label;
      const cell = this.#cells.get(ambiguousAt);
      this.#picker = picker(ambiguous, draw, cell, this, this.onMove);
      this.#picker.addEventListener("mousedown", (event) => event.preventDefault());
      this.grid.append(this.#picker);
    }
    if (hadFocus) (this.#picker?.firstChild ?? this.tabStop).focus({ preventScroll: true });
  }

  /** Where pieces fall down a column, any cell of the column stands for the one where they land. */
  #aimedAt(name) {
    if (!this.game.board.has_gravity) return name;
    const { column } = this.#cells.get(name);
    return this.#chooser.marks.target.find((it) => this.#cells.get(it).column === column) ?? name;
  }

  #click(name) {
    const { view, count, mayMove } = this.#scene;
    if (count) return view.pieces[name] && this.onToggleDead(name);
    if (mayMove && view.barred[name]) return this.onRefusal(view.barred[name]);
    const move = this.#chooser.click(this.#aimedAt(name));
    if (move) this.#chooser.reset();
    this.#showPicker();
    this.#mark();
    if (move) this.onMove(move.text);
    return move;
  }

  pieceToDrag(name) {
    return this.#chooser.isSource(name) && this.#cells.get(name).piece;
  }

  dragFrom(name) {
    this.#chooser.reset(name);
    this.#showPicker();
    this.#mark();
  }

  dropOn(name) {
    const leadsOn = ({ path }) => path[1] === name || path.at(-1) === name;
    const { chosen, matching } = this.#chooser;
    if (chosen.length && matching.some(leadsOn)) this.#wasDropped = Boolean(this.#click(name));
    else this.#cancel();
  }

  #cancel() {
    this.#chooser.reset();
    this.#showPicker();
    this.#mark();
  }

  #press(event) {
    if (event.key === "Escape") return this.#cancel();
    if (!STEPS[event.key]) return;
    event.preventDefault();
    event.stopPropagation();
    const [down, across] = STEPS[event.key];
    if (this.#picker?.contains(event.target)) {
      const isReversed = this.#picker.style.flexDirection === "column-reverse";
      const isNext = across + (isReversed ? -down : down) > 0;
      return event.target[isNext ? "nextSibling" : "previousSibling"]?.focus();
    }
    const here = this.#cells.get(event.target.dataset.cell);
    const distance = ({ row, column }) => {
      const ahead = (row - here.row) * down + (column - here.column) * across;
      const aside = Math.abs((row - here.row) * across + (column - here.column) * down);
      return ahead > 0 ? ahead + 3 * aside : Infinity;
    };
    const nearest = [...this.#cells.values()].reduce((a, b) => (distance(b) < distance(a) ? b : a));
    if (distance(nearest) < Infinity) nearest.node.focus();
  }
}
