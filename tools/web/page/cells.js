// A board of cells, played by clicks, by dragging or by keys.

import { all, html, once, present, svg, targetOf } from "./dom.js";
import { enableDragging, MoveChooser } from "./gestures.js";
import { edges, gridLines, heatCell, hexagons, markupOf, picker, segments } from "./overlays.js";
import { coloursOf, drawPiece, pieceName } from "./pieces.js";

/** @type {Record<string, [down: number, across: number]>} */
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
  /** By name. @type {Map<string, Cell>} */
  #cells = new Map();
  #chooser = new MoveChooser([], false);
  /** @type {Scene | undefined} */
  #shown;
  /** @type {HTMLElement | undefined} */
  #picker;
  /** @type {HTMLElement | undefined} */
  #tabStop;
  #wasDropped = false; // a dragged piece is at its goal already, so it needs no animation
  // `#build` makes these anew.
  frame = html("div");
  grid = html("div");
  arrows = svg("svg");

  /**
   * @param {Rules} game @param {HTMLElement} root
   * @param {import("./boards.js").MoveButtons} buttons @param {Actions} actions
   */
  constructor(game, root, buttons, actions) {
    this.game = game;
    this.board = present(game.board);
    this.root = root;
    this.buttons = buttons;
    this.actions = actions;
    const { rows, columns, look, layout } = this.board;
    // Each row of hexagons lies half a cell to the right of the last, and closer to it.
    this.slant = look === "hex" && !layout ? 0.5 : 0;
    const rowHeight = this.slant ? Math.sqrt(3) / 2 : 1;
    this.rows = layout ? 1 + Math.max(...layout.points.map(([, y]) => y)) : rows;
    this.width = layout
      ? 1 + Math.max(...layout.points.map(([x]) => x))
      : columns + this.slant * (rows - 1);
    this.shape = (this.width + 0.8) / (this.rows * rowHeight + 0.8);
  }

  get #scene() {
    return present(this.#shown);
  }

  /** @param {string} name */
  #cell(name) {
    return present(this.#cells.get(name));
  }

  /** @param {Scene} scene */
  show(scene) {
    const before = this.#shown;
    this.#shown = scene;
    const { view, mayMove, flipped } = scene;
    if (flipped !== before?.flipped) this.#build(flipped);
    const isNew = view !== before?.view || flipped !== before.flipped;
    if (isNew || mayMove !== before.mayMove) {
      this.#chooser = new MoveChooser(mayMove ? view.moves : [], view.may_skip);
      this.#showPicker();
    }
    if (isNew) {
      this.#placePieces();
      const isNext = before && view.plies === before.view.plies + 1 && !this.#wasDropped;
      if (isNext && scene.animated && MOTION.matches) this.#animate(before.view, view);
      this.#wasDropped = false;
    }
    this.#mark();
  }

  /** @param {boolean} flipped */
  #build(flipped) {
    const { rows, columns, cells, look, layout, row_labels, column_labels } = this.board;
    /** @param {number} index @param {number} count */
    const turned = (index, count) => (flipped ? count - 1 - index : index);
    const isBare = !row_labels.length && !column_labels.length;
    const hadFocus = this.root.contains(document.activeElement);
    const stop = this.#tabStop?.dataset.cell;
    this.#cells.clear();
    for (const [index, cell] of cells.entries()) {
      const [x, y] = layout?.points[index] ?? [cell.column, cell.row];
      const row = turned(y, this.rows);
      const column = turned(x, layout ? this.width : columns);
      const node = this.#makeCell(cell.name, isBare);
      this.#cells.set(cell.name, { node, row, column, x: column + this.slant * row });
    }
    const squares = layout ? this.#placeFreely(layout) : this.#placeInRows();
    const box = { viewBox: `0 0 ${this.width} ${this.rows}`, preserveAspectRatio: "none" };
    this.arrows = svg("svg", { class: "arrows", ...box });
    const drawn = [...this.#cells.values()];
    const drawing = edges(this.game, drawn, this, flipped);
    if (layout) drawing.push(segments(layout, drawn));
    else if (this.slant) drawing.unshift(...hexagons(drawn));
    else if (look === "lines") drawing.unshift(...gridLines(rows, columns));
    const lines = drawing.length > 0 && svg("svg", { class: "grid", ...box }, ...drawing);
    /** @param {string} kind @param {string[]} texts */
    const labels = (kind, texts) => {
      const spans = texts.map((_, index) => html("span", {}, texts[turned(index, texts.length)]));
      for (const [index, span] of spans.entries()) span.style.setProperty("--place", `${index}`);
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
    this.frame.classList.toggle("laid-out", Boolean(layout));
    this.frame.style.setProperty("--columns", `${this.width}`);
    this.frame.style.setProperty("--rows", `${this.rows}`);
    this.frame.addEventListener("keydown", (event) => this.#press(event));
    enableDragging(this.frame, this);
    this.root.replaceChildren(this.frame);
    new ResizeObserver(([{ target, contentRect }]) => {
      target.classList.toggle("small", contentRect.width / this.width < 32);
      target.classList.toggle("tiny", contentRect.width / this.width < 22);
    }).observe(this.grid);
    this.#setTabStop(this.#cell(stop ?? cells[0].name).node);
    if (hadFocus) this.#tabStop?.focus({ preventScroll: true });
  }

  /** The cells row by row, with a gap wherever the grid has none. */
  #placeInRows() {
    const { rows, columns } = this.board;
    /** @type {(HTMLElement | null)[]} */
    const places = Array(rows * columns).fill(null);
    for (const { node, row, column } of this.#cells.values()) places[row * columns + column] = node;
    return places.map((place, index) => {
      const node = place ?? html("div", { class: "gap" });
      const row = Math.floor(index / columns);
      const column = index % columns;
      node.classList.toggle("light", (row + column) % 2 === 0);
      if (this.slant) node.style.gridColumn = `${2 * column + row + 1} / span 2`;
      return node;
    });
  }

  /** @param {Layout} layout */
  #placeFreely({ stores }) {
    const nodes = [...this.#cells.values()].map(({ node, row, x }) => {
      node.style.left = `${(100 * x) / this.width}%`;
      node.style.top = `${(100 * row) / this.rows}%`;
      return node;
    });
    for (const [index, side] of stores) {
      nodes[index].classList.add("store");
      nodes[index].style.setProperty("--owner", coloursOf(this.game, side)[0]);
      nodes[index].append(html("span", { class: "owner" }, this.game.sides[side]));
    }
    return nodes;
  }

  /** @param {string} name @param {boolean} showsName */
  #makeCell(name, showsName) {
    return html(
      "button",
      {
        class: "cell",
        tabindex: -1,
        "data-cell": name,
        onclick: once(() => this.#click(name)),
        onfocus: () => this.#setTabStop(this.#cell(name).node),
        // The mouse leaves the focus alone, so that the arrow keys still step through the game.
        onmousedown: (event) => event.preventDefault(),
        onpointerenter: () => this.#cell(this.#aimedAt(name)).node.classList.add("aimed"),
        onpointerleave: () => this.grid.querySelector(".aimed")?.classList.remove("aimed"),
      },
      showsName && html("span", { class: "name" }, name),
    );
  }

  /** Roving tabindex: the whole board is one stop for the Tab key. @param {HTMLElement} node */
  #setTabStop(node) {
    if (this.#tabStop) this.#tabStop.tabIndex = -1;
    this.#tabStop = node;
    node.tabIndex = 0;
  }

  /** @param {View} view @param {Piece} piece */
  #drawPiece(view, [side, kind]) {
    return drawPiece(this.game, side, view.kinds[kind]);
  }

  #placePieces() {
    const { view } = this.#scene;
    for (const [name, cell] of this.#cells) {
      cell.piece?.remove();
      cell.piece = view.pieces[name] && this.#drawPiece(view, view.pieces[name]);
      if (!cell.piece) continue;
      cell.node.append(cell.piece);
      cell.node.style.setProperty("--ink", coloursOf(this.game, view.pieces[name][0])[1]);
    }
    this.frame.style.setProperty("--mover", coloursOf(this.game, view.side)[0]);
  }

  /** @param {View} before @param {View} view */
  #animate(before, view) {
    const path = (view.last?.path ?? []).map((name) => this.#cell(name));
    const end = path.at(-1);
    const duration = path.length > 1 ? 190 * (path.length - 1) : 200;
    if (path.length > 1 && end?.piece) {
      /** @param {Cell} cell */
      const offset = (cell) => `${100 * (cell.x - end.x)}% ${100 * (cell.row - end.row)}%`;
      end.piece.animate(
        path.map((cell) => ({ translate: offset(cell), zIndex: 5 })),
        duration,
      );
    }
    for (const [name, cell] of this.#cells) {
      if (!before.pieces[name]) continue;
      const [side, kind] = before.pieces[name];
      if (view.pieces[name]) {
        const [newSide, newKind] = view.pieces[name];
        const isChanged = side !== newSide || before.kinds[kind].name !== view.kinds[newKind].name;
        const turning = { transform: ["scaleX(0)", "none"] };
        if (isChanged && cell !== end)
          cell.piece?.animate(turning, { duration: 280, easing: "ease-out" });
      } else if (side !== before.side) {
        const taken = cell.node.appendChild(this.#drawPiece(before, [side, kind]));
        taken.animate({ opacity: [1, 1, 0] }, duration + 150).onfinish = () => taken.remove();
      }
    }
  }

  #mark() {
    const { view, count, mayMove, best, heat } = this.#scene;
    const { chosen, target } = this.#chooser.marks;
    /** @type {Record<string, string[] | undefined>} */
    const marks = {
      ...this.#chooser.marks,
      ...view.marks,
      last: view.last?.path,
      dead: count?.dead,
      taken: Object.keys(view.pieces),
      countable: count && Object.keys(view.pieces),
    };
    const sets = Object.entries(MARKS).map(([mark, words]) => ({
      mark,
      words,
      names: new Set(marks[mark]),
    }));
    this.frame.classList.toggle("open", !chosen.length && target.length > MAX_DOTS);
    const owners = new Map(
      count?.territory.flatMap((names, side) => names.map((name) => [name, side])),
    );
    const maxValue = Math.max(1, ...Object.values(heat ?? {}).map(Math.abs));
    for (const overlay of this.grid.querySelectorAll(".heat-value, .badge, .markup"))
      overlay.remove();
    for (const [name, { node }] of this.#cells) {
      for (const { mark, names } of sets) node.classList.toggle(mark, names.has(name));
      const piece = view.pieces[name];
      const owner = owners.get(name);
      node.classList.toggle("owned", owners.has(name));
      if (owner !== undefined) node.style.setProperty("--owner", coloursOf(this.game, owner)[0]);
      const words = [
        name,
        piece && pieceName(this.game, piece[0], view.kinds[piece[1]]),
        ...sets.map(({ words, names }) => names.has(name) && words),
        owner !== undefined && `${this.game.sides[owner]} territory`,
      ];
      node.ariaLabel = words.filter(Boolean).join(", ");
      if (heat) node.prepend(heatCell(heat[name], maxValue));
    }
    this.#drawMarkup();
    this.#drawMoves();
    this.buttons.show(mayMove ? view.moves.filter(({ paths }) => !paths.length) : [], best);
  }

  #drawMarkup() {
    for (const { row, column, text } of markupOf(this.#scene.properties)) {
      const cell = this.board.cells.find((it) => it.row === row && it.column === column);
      if (cell) this.#cell(cell.name).node.append(html("span", { class: "markup" }, text));
    }
  }

  /** The best moves, and the mistake that a person is asked to improve on. */
  #drawMoves() {
    const { view, best, mistake } = this.#scene;
    const shown = best.map(({ move, label }, index) => {
      return { move, label, rank: `${index + 1}`, kind: index === 0 ? "first" : "other" };
    });
    if (mistake) shown.push({ move: mistake, label: "?", rank: "?", kind: "wrong" });
    this.arrows.replaceChildren();
    for (const { move, label, rank, kind } of shown) {
      const path = view.moves.find(({ text }) => text === move)?.paths[0] ?? [];
      const cells = path.map((name) => this.#cell(name));
      if (cells.length === 1) {
        // A small cell has room only for the rank.
        const texts = [html("span", {}, label), html("b", {}, rank)];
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
      /** @param {Move} move */
      const draw = ({ piece, label }) =>
        differ && piece ? this.#drawPiece(this.#scene.view, piece) : label;
      const cell = this.#cell(ambiguousAt);
      this.#picker = picker(ambiguous, draw, cell, this, this.actions.onMove);
      this.#picker.addEventListener("mousedown", (event) => event.preventDefault());
      this.grid.append(this.#picker);
    }
    if (hadFocus)
      (this.#picker?.querySelector("button") ?? this.#tabStop)?.focus({ preventScroll: true });
  }

  /**
   * Where pieces fall down a column, any cell of the column stands for the one where they land.
   * @param {string} name
   */
  #aimedAt(name) {
    if (!this.board.has_gravity) return name;
    const { column } = this.#cell(name);
    return this.#chooser.marks.target.find((it) => this.#cell(it).column === column) ?? name;
  }

  /** @param {string} name */
  #click(name) {
    const { view, count, mayMove, onCell } = this.#scene;
    if (onCell) return onCell(name);
    if (count) return view.pieces[name] && this.actions.onToggleDead(name);
    if (mayMove && view.barred[name]) return this.actions.onRefusal(view.barred[name]);
    const move = this.#chooser.click(this.#aimedAt(name));
    const isStuck = !move && view.pieces[name]?.[0] === view.side && !this.#chooser.chosen.length;
    if (mayMove && view.remark && isStuck && !this.#chooser.isSource(name))
      this.actions.onRefusal(`the piece on ${name} cannot move: ${view.remark}`);
    if (move) this.#chooser.reset();
    this.#showPicker();
    this.#mark();
    if (move) this.actions.onMove(move.text);
    return move;
  }

  /** @param {string} name */
  pieceToDrag(name) {
    return this.#chooser.isSource(name) && this.#cell(name).piece;
  }

  /** @param {string} name */
  dragFrom(name) {
    this.#chooser.reset(name);
    this.#showPicker();
    this.#mark();
  }

  /** @param {string} name */
  dropOn(name) {
    const { chosen, matching } = this.#chooser;
    const leadsOn = matching.some(({ path }) => path[1] === name || path.at(-1) === name);
    if (chosen.length && leadsOn) this.#wasDropped = Boolean(this.#click(name));
    else this.#cancel();
  }

  #cancel() {
    this.#chooser.reset();
    this.#showPicker();
    this.#mark();
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (event.key === "Escape") return this.#cancel();
    if (!STEPS[event.key]) return;
    event.preventDefault();
    event.stopPropagation();
    const [down, across] = STEPS[event.key];
    const target = targetOf(event);
    if (this.#picker?.contains(target)) {
      const isReversed = this.#picker.style.flexDirection === "column-reverse";
      const step = across + (isReversed ? -down : down);
      const choices = all(this.#picker, "button");
      return choices[choices.indexOf(target) + step]?.focus();
    }
    const here = this.#cell(present(target.dataset.cell));
    /** @param {Cell} cell */
    const distance = ({ row, column }) => {
      const ahead = (row - here.row) * down + (column - here.column) * across;
      const aside = Math.abs((row - here.row) * across + (column - here.column) * down);
      return ahead > 0 ? ahead + 3 * aside : Infinity;
    };
    const nearest = [...this.#cells.values()].reduce((a, b) => (distance(b) < distance(a) ? b : a));
    if (distance(nearest) < Infinity) nearest.node.focus();
  }
}
