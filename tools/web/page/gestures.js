// Turns clicks and drags on cells into a move: along any of its paths, or by its two ends.

import { targetOf } from "./dom.js";

const SLACK = 6; // pixels; a shorter drag is a click

/** @typedef {{move: Move, path: string[]}} Route */

/** @param {Route[]} routes */
const movesOf = (routes) => [...new Set(routes.map(({ move }) => move))];

export class MoveChooser {
  /** The cells clicked so far. @type {string[]} */
  chosen = [];
  /** The moves that those clicks cannot tell apart. @type {Move[]} */
  ambiguous = [];
  ambiguousAt = ""; // the cell where they end

  /**
   * Without `maySkip`, each cell of a path must be clicked.
   * @param {Move[]} moves @param {boolean} maySkip
   */
  constructor(moves, maySkip) {
    this.maySkip = maySkip;
    this.routes = moves.flatMap((move) => move.paths.map((path) => ({ move, path })));
  }

  /** The routes that begin with the chosen cells. */
  get matching() {
    return this.routes.filter(({ path }) => this.chosen.every((name, at) => path[at] === name));
  }

  /** @param {string} name */
  isSource(name) {
    return this.routes.some(({ path }) => path.length > 1 && path[0] === name);
  }

  /** @param {string[]} chosen */
  reset(...chosen) {
    this.chosen = chosen;
    this.ambiguous = [];
  }

  /** Returns the move, once the clicks leave no doubt. @param {string} name */
  click(name) {
    const { chosen, matching } = this;
    const step = chosen.length;
    const onward = matching.filter(({ path }) => path[step] === name);
    const longer = onward.filter(({ path }) => path.length > step + 1);
    const skipsToEnd = this.maySkip && step > 0 && !onward.length && name !== chosen.at(-1);
    const ending = movesOf(
      skipsToEnd
        ? matching.filter(({ path }) => path.at(-1) === name)
        : onward.filter((route) => !longer.includes(route)),
    );
    if (ending.length === 1 && longer.every(({ move }) => move === ending[0])) return ending[0];
    if (longer.length) chosen.push(name);
    else if (!ending.length) {
      const switches = name !== chosen[0] && this.isSource(name);
      this.reset(...(switches ? [name] : []));
    }
    this.ambiguous = ending;
    this.ambiguousAt = name;
    return undefined;
  }

  /** For each mark, the cells that get it. */
  get marks() {
    const { chosen, matching } = this;
    const step = chosen.length;
    /** @param {Route[]} routes @param {number} at */
    const cells = (routes, at) => [...new Set(routes.flatMap(({ path }) => path.at(at) ?? []))];
    const onward = matching.filter(({ path }) => path.length > step);
    const longer = onward.filter(({ path }) => path.length > step + 1);
    const source = step ? [] : cells(longer, 0);
    const target = cells(step ? onward : onward.filter(({ path }) => path.length === 1), step);
    const goals = step && this.maySkip ? cells(longer, -1) : [];
    return {
      chosen,
      source,
      target,
      goal: goals.filter((name) => !target.includes(name)),
      // The movable pieces are marked when there are few, so that a forced capture is obvious.
      must: cells(matching, 0).length <= 2 ? source : [],
    };
  }
}

/** @param {Element | null} element */
const cellName = (element) => element?.closest(".cell")?.getAttribute("data-cell") ?? "";

/**
 * With a mouse, a pen or a finger. The piece stays under the pointer. A drop outside the board has
 * an empty name.
 * @param {HTMLElement} frame @param {import("./cells.js").CellBoard} board
 */
export function enableDragging(frame, board) {
  /**
   * @type {{name: string, piece: SVGElement, x: number, y: number, isLifted?: boolean} | undefined}
   */
  let drag;
  let hasDropped = false;

  frame.addEventListener("pointerdown", (event) => {
    hasDropped = false;
    const name = cellName(targetOf(event));
    const piece = event.isPrimary && !event.button && board.pieceToDrag(name);
    if (piece) drag = { name, piece, x: event.clientX, y: event.clientY };
  });

  frame.addEventListener("pointermove", (event) => {
    if (!drag || !event.isPrimary) return;
    if (!event.buttons) return release(event);
    if (!drag.isLifted) {
      if (Math.hypot(event.clientX - drag.x, event.clientY - drag.y) < SLACK) return;
      drag.isLifted = true;
      frame.setPointerCapture(event.pointerId);
      drag.piece.classList.add("dragged");
      board.dragFrom(drag.name);
    }
    const box = drag.piece.parentElement?.getBoundingClientRect();
    if (!box) return; // the position has changed
    const x = event.clientX - box.left - box.width / 2;
    const y = event.clientY - box.top - box.height / 2;
    drag.piece.style.translate = `${x}px ${y}px`;
  });

  // Chromium would take a quick drag for a fling, and swallow the next tap to stop it.
  frame.addEventListener("touchmove", (event) => drag && event.preventDefault(), {
    passive: false,
  });

  /** @param {PointerEvent} event */
  function release(event) {
    if (!drag || !event.isPrimary) return;
    const { piece, isLifted, name } = drag;
    drag = undefined;
    if (!isLifted) return;
    piece.classList.remove("dragged");
    piece.style.translate = "";
    hasDropped = true;
    const under = document.elementFromPoint(event.clientX, event.clientY);
    const target = event.type === "pointerup" ? cellName(under) : "";
    if (target !== name) board.dropOn(target);
  }
  frame.addEventListener("pointerup", release);
  frame.addEventListener("pointercancel", release);

  // The click that ends a drag is no click on a cell.
  /** @param {MouseEvent} event */
  const swallow = (event) => hasDropped && event.detail && event.stopPropagation();
  frame.addEventListener("click", swallow, { capture: true });
}
