// Drags a piece with a mouse, a pen or a finger. The piece stays under the pointer.

const SLACK = 6; // pixels; a shorter drag is a click

/**
 * `board` has `pieceToDrag(name)`, and hears `dragFrom(name)` and `dropOn(name)`. A drop outside the
 * board has no name.
 */
export function enableDragging(frame, board) {
  let drag;
  let hasDropped = false;
  const nameAt = ({ clientX, clientY }) =>
    document.elementFromPoint(clientX, clientY)?.closest(".cell")?.dataset.cell;

  frame.addEventListener("pointerdown", (event) => {
    hasDropped = false;
    const name = event.target.closest(".cell")?.dataset.cell;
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
    const { left, top, width, height } = drag.piece.parentElement?.getBoundingClientRect() ?? {};
    const [x, y] = [event.clientX - left - width / 2, event.clientY - top - height / 2];
    drag.piece.style.translate = `${x}px ${y}px`;
  });

  // Chromium would take a quick drag for a fling, and swallow the next tap to stop it.
  frame.addEventListener("touchmove", (event) => drag && event.preventDefault(), { passive: false });

  function release(event) {
    if (!drag || !event.isPrimary) return;
    const { piece, isLifted, name } = drag;
    drag = undefined;
    if (!isLifted) return;
    piece.classList.remove("dragged");
    piece.style.translate = "";
    hasDropped = true;
    const target = event.type === "pointerup" ? nameAt(event) : undefined;
    if (target !== name) board.dropOn(target);
  }
  frame.addEventListener("pointerup", release);
  frame.addEventListener("pointercancel", release);

  // The click that ends a drag is no click on a cell.
  const swallow = (event) => hasDropped && event.detail && event.stopPropagation();
  frame.addEventListener("click", swallow, { capture: true });
}
