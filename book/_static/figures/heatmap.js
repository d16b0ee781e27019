import { atEachWidth, html, show, svg } from "./base.js";

/** A grid of `values` from -1 to 1. It calls `pointed(row, column)`, and `mark` outlines either. */
export function heatMap({ rows, columns, values, height = 17, pointed }) {
  const node = html("div", { "aria-hidden": "true" });
  const outline = { fill: "none", stroke: "currentColor", "stroke-width": 1.5 };
  const marker = svg("rect", { ...outline, "pointer-events": "none" });
  const left = 12 + 6.6 * Math.min(Math.max(...rows.map((row) => row.length)), 13);
  let cell = 0;
  let marked = {};

  function mark(where) {
    marked = where;
    const { row, column } = where;
    const box =
      column === undefined
        ? [left, (row ?? 0) * height, cell * columns.length, height]
        : [left + column * cell, 0, cell, height * rows.length];
    for (const [i, name] of ["x", "y", "width", "height"].entries()) marker.setAttribute(name, box[i]);
  }

  function square(value, row, column) {
    return svg("rect", {
      x: left + column * cell,
      y: row * height,
      width: cell - 0.5,
      height: height - 0.5,
      fill: `rgb(var(--sb-${value < 0 ? "orange" : "blue"}) / ${0.04 + 0.96 * Math.abs(value)})`,
      onpointerenter: () => pointed(row, column),
    });
  }

  atEachWidth(node, (width) => {
    cell = Math.min((width - left - 2) / columns.length, 26);
    const bottom = rows.length * height;
    const labelled = cell >= 12; // in less room, the line of text beside the grid names the columns
    const below = labelled ? 16 + 5.6 * Math.max(...columns.map((word) => word.length)) : 20;
    const label = (text, x, y, angle = 0) =>
      svg("text", { "text-anchor": "end", transform: `translate(${x} ${y}) rotate(${angle})` }, text);
    show(
      node,
      svg(
        "svg",
        { width, height: bottom + below },
        rows.map((text, i) => label(text, left - 6, (i + 0.5) * height + 4)),
        labelled
          ? columns.map((text, j) => label(text, left + (j + 0.7) * cell, bottom + 9, -55))
          : label("source words, in order →", width - 2, bottom + 15),
        values.map((line, i) => line.map((value, j) => square(value, i, j))),
        marker,
      ),
    );
    mark(marked);
  });
  return Object.assign(node, { mark });
}
