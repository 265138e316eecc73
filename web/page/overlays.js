// What is drawn under a board's pieces.

import { html, svg } from "./dom.js";

/** One cell of a heat map. */
export function heatCell(hundredths, maxValue) {
  const value = hundredths / 100;
  const text = value.toFixed(maxValue < 200 ? 2 : maxValue < 1000 ? 1 : 0);
  const node = html("span", { class: "heat-value" }, +text ? text : "0");
  const share = 100 * Math.sqrt(Math.abs(hundredths) / maxValue);
  node.style.background = `color-mix(in srgb, var(${value < 0 ? "--cold" : "--warm"}) ${share}%, #f4f2ec)`;
  return node;
}

/** The lines and star points of a board that is played on the crossings. */
export function gridLines(rows, columns) {
  const range = (count) => Array.from({ length: count }, (_, index) => index + 0.5);
  const lines = [
    ...range(rows).map((y) => `M.5 ${y}H${columns - 0.5}`),
    ...range(columns).map((x) => `M${x} .5V${rows - 0.5}`),
  ];
  const stars = [];
  if (rows === columns && rows >= 9 && rows % 2) {
    const [edge, middle] = [rows > 11 ? 3.5 : 2.5, rows / 2];
    for (const cx of [edge, middle, rows - edge]) {
      for (const cy of [edge, middle, rows - edge]) {
        const isOnSide = (cx === middle) !== (cy === middle);
        if (rows > 13 || !isOnSide) stars.push(svg("circle", { cx, cy, r: 0.08, stroke: "none" }));
      }
    }
  }
  return [svg("path", { d: lines.join("") }), ...stars];
}
