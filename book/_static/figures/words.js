// What the figures about text share. A story is {name, source, unknown}: its words as a model
// reads them, and the positions of those that the vocabulary lacks.
import { html, menu, shaded, spaced } from "./base.js";

export const storyMenu = (stories, changed, chosen = 0) =>
  menu("Story", stories.map((story) => story.name), changed, chosen);

/** Scaled so that the largest is 1. */
export function relative(weights) {
  const most = Math.max(...weights) || 1;
  return weights.map((weight) => weight / most);
}

/** A line of words that report the pointer. It is shaded in place, so nothing under it moves. */
export function wordLine(words, pointed, unknown = []) {
  const nodes = words.map((word, i) =>
    shaded(word, 0, {
      class: unknown.includes(i) ? "sb-unknown" : "",
      onpointerenter: () => pointed?.(i),
    }),
  );
  function shade(weights, chosen = -1) {
    nodes.forEach((node, i) => {
      const weight = weights[i] ?? 0;
      node.style.setProperty("--sb-hue", `var(--sb-${weight < 0 ? "orange" : "blue"})`);
      node.style.setProperty("--sb-weight", Math.min(Math.abs(weight), 1).toFixed(3));
      node.classList.toggle("sb-chosen", i === chosen);
    });
  }
  return Object.assign(html("div", { class: "sb-text" }, spaced(nodes)), { shade });
}

/** A row of a bar chart, for a share from 0 to 1. */
export function barRow(label, share, value, orange = false) {
  const style = { width: `${100 * share}%`, "--sb-hue": `var(--sb-${orange ? "orange" : "blue"})` };
  return html(
    "div",
    { class: "sb-bar" },
    html("span", {}, label),
    html("span", {}, html("span", { style })),
    html("span", {}, value),
  );
}
