// Builds elements. Text always goes in as text nodes, so nothing from a record becomes markup.

/**
 * A value that cannot be missing here, though its type allows that.
 * @template T @param {T | null | undefined} value
 */
export function present(value) {
  if (value === undefined || value === null) throw new TypeError("a value is missing");
  return value;
}

/** @template {string} Id @param {Id} id */
export function byId(id) {
  const element = present(document.getElementById(id));
  return /** @type {Id extends keyof Elements ? Elements[Id] : HTMLElement} */ (element);
}

/** @param {ParentNode} parent @param {string} selector @returns {HTMLElement[]} */
export const all = (parent, selector) => Array.from(parent.querySelectorAll(selector));

/** @param {Event} event */
export const targetOf = (event) => /** @type {HTMLElement} */ (event.target);

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : `${error}`);

/**
 * @template {Element} E
 * @param {E} node @param {Attributes} attributes @param {Child[]} children
 */
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function")
      node.addEventListener(name.slice("on".length), /** @type {EventListener} */ (value));
    else if (value !== false && value !== null && value !== undefined)
      node.setAttribute(name, `${value}`);
  }
  for (const child of children) {
    if (typeof child === "number") node.append(`${child}`);
    else if (child) node.append(child);
  }
  return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} attributes @param {Child[]} children
 */
export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {string} text */
export const capitalise = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {number} count @param {string} noun */
export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/**
 * Wraps a click's handler, so that a double click makes one move and not two.
 * @param {Listener} handler @returns {Listener}
 */
export const once = (handler) => (event) => (event.detail > 1 ? undefined : handler(event));

/** @param {number} milliseconds */
export const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));

/** @param {HTMLSelectElement} select @param {string[]} values */
export function setOptions(select, values, chosen = "") {
  select.replaceChildren(...values.map((value) => html("option", { value }, value)));
  select.value = values.includes(chosen) ? chosen : values[0];
}

/** @param {HTMLElement} node @param {string} [text] */
export function setText(node, text) {
  node.textContent = text ?? "";
  node.hidden = !text;
}

/** @param {Record<string, unknown>} states by id */
export function setShown(states) {
  for (const [id, isShown] of Object.entries(states)) byId(id).hidden = !isShown;
}

/** @param {Record<string, unknown>} states by id */
export function setEnabled(states) {
  for (const [id, isOn] of Object.entries(states)) byId(id).toggleAttribute("disabled", !isOn);
}

/** On a small screen, the board and the status may have been scrolled away. */
export function scrollToBoard() {
  for (const scrolled of [window, ...all(document, "aside")]) scrolled.scrollTo(0, 0);
}
