// Keyboard shortcuts. Most press a button, so they work just when that button does.

import { byId } from "./dom.js";

const BUTTONS = {
  arrowleft: "back",
  pageup: "back",
  arrowright: "forward",
  pagedown: "forward",
  home: "to-start",
  end: "to-end",
  "[": "previous-mistake",
  "]": "next-mistake",
  a: "analyse",
  f: "flip",
  g: "list",
  h: "hint",
  n: "new",
  o: "open",
  p: "pause",
  r: "review",
  s: "save",
  u: "undo",
};
const FIELDS = { "/": "typed", c: "comment" };
const VARIATIONS = { arrowup: -1, arrowdown: 1 };

/** `onVariation(step)` says whether there was a variation to change to. */
export function bindKeys(onVariation) {
  document.addEventListener("keydown", (event) => {
    const { target } = event;
    const key = event.key?.toLowerCase();
    if (key === "escape" && Object.values(FIELDS).includes(target.id)) return target.blur();
    const isTyping = target.matches("select, textarea, input:not([type=checkbox])");
    if (isTyping || document.querySelector("dialog[open]")) return;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (VARIATIONS[key] && onVariation(VARIATIONS[key])) return event.preventDefault();
    const control = byId(FIELDS[key] ?? BUTTONS[key]);
    if (!control?.checkVisibility()) return;
    event.preventDefault();
    if (FIELDS[key]) control.focus();
    else control.click();
  });
}
