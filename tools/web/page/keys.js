// The keyboard's shortcuts.

import { targetOf } from "./dom.js";

// Most shortcuts press a button, so they work just when that button does.
/** @type {Record<string, string>} */
const BUTTONS = {
  arrowleft: "back",
  pageup: "back",
  arrowright: "forward",
  pagedown: "forward",
  home: "to-start",
  end: "to-end",
  "[": "previous-mistake",
  "]": "next-mistake",
  escape: "preview-close",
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
/** @type {Record<string, string>} */
const FIELDS = { "/": "typed", c: "comment" };
/** @type {Record<string, number>} */
const VARIATION_STEPS = { arrowup: -1, arrowdown: 1 };

/** @param {(step: number) => boolean} changeVariation */
export function bindKeys(changeVariation) {
  document.addEventListener("keydown", (event) => {
    const target = targetOf(event);
    const key = event.key?.toLowerCase();
    if (key === "escape" && Object.values(FIELDS).includes(target.id)) return target.blur();
    const isTyping = target.matches("select, textarea, input:not([type=checkbox])");
    if (isTyping || document.querySelector("dialog[open]")) return;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (VARIATION_STEPS[key] && changeVariation(VARIATION_STEPS[key]))
      return event.preventDefault();
    const control = document.getElementById(FIELDS[key] ?? BUTTONS[key]);
    if (!control?.checkVisibility()) return;
    event.preventDefault();
    if (FIELDS[key]) control.focus();
    else control.click();
  });
}
