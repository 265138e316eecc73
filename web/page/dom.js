// Builds elements. Text always goes in as text nodes, so nothing from a record becomes markup.

export const byId = (id) => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  node.append(...children.filter((child) => child != null && child !== false));
  return node;
}

export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const capitalise = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** Wraps a click's handler, so that a double click makes one move and not two. */
export const once = (handler) => (event) => event.detail > 1 || handler(event);

export const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));

export function setOptions(select, values, chosen) {
  select.replaceChildren(...values.map((value) => html("option", { value }, value)));
  select.value = values.includes(chosen) ? chosen : values[0];
}

export function setText(node, text) {
  node.textContent = text ?? "";
  node.hidden = !text;
}
