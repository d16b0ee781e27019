// A search, step by step. A step lists its best extensions in order: each has a `word`, a `score`,
// a `fate`, and its `parent`, a place in the previous step's list.
import { controls, heading, html, menu, mount, show, slider, status, svg, toggle } from "./base.js";
import { storyMenu, wordLine } from "./words.js";

const [COLUMN, NODE, ROW] = [112, 84, 25];

/** The places that lead to `place` at step `t`, from the first step on. */
const pathTo = (steps, t, place) => (t < 0 ? [] : [...pathTo(steps, t - 1, steps[t][place].parent), place]);
const wordsTo = (steps, t, place) => pathTo(steps, t, place).map((at, i) => steps[i][at].word);

function lattice(steps, now) {
  const open = steps[now].flatMap((entry, place) => (entry.fate === "kept" ? [pathTo(steps, now, place)] : []));
  const edges = [];
  const nodes = steps.slice(0, now + 1).map((step, t) =>
    step.map(({ word, fate, parent }, place) => {
      const [x, y] = [t * COLUMN + 2, place * ROW + 2];
      const alive = t === now || open.some((path) => path[t] === place);
      const kind = `sb-${fate} ${alive ? "" : "sb-past"} ${open[0]?.[t] === place ? "sb-best" : ""}`;
      if (t) {
        const [x0, y0, middle] = [x - COLUMN + NODE, parent * ROW + 12, x - (COLUMN - NODE) / 2];
        const d = `M${x0} ${y0}C${middle} ${y0} ${middle} ${y + 10} ${x} ${y + 10}`;
        edges.push(svg("path", { d, class: kind }));
      }
      const squeezed = word.length > 11 && { textLength: NODE - 8, lengthAdjust: "spacingAndGlyphs" };
      return svg(
        "g",
        { class: kind },
        svg("rect", { x, y, width: NODE, height: 20, rx: fate === "recombined" ? 10 : 3 }),
        svg("text", { x: x + NODE / 2, y: y + 14, "text-anchor": "middle", ...squeezed }, word),
      );
    }),
  );
  const height = ROW * Math.max(...steps.map((step) => step.length)) + 2;
  return svg("svg", { width: now * COLUMN + NODE + 4, height, "aria-hidden": "true" }, edges, nodes);
}

function ranking(steps, t) {
  const rows = steps[t].map(({ word, score, fate, twin }, place) =>
    html(
      "li",
      { class: `sb-${fate}` },
      html("span", {}, place + 1),
      html("span", {}, wordsTo(steps, t, place).slice(0, -1).join(" "), " ", html("b", {}, word)),
      html("span", {}, score.toFixed(2)),
      html("span", {}, fate === "recombined" ? `recombined with ${twin + 1}` : fate),
    ),
  );
  return html("ol", { class: "sb-ranking" }, rows);
}

mount(({ stories, beams, window, first }) => {
  const state = { ...first, recombine: true };
  const [source, list, said] = [html("div"), html("div"), status()];
  const map = html("div", { class: "sb-scroll sb-lattice", role: "group", "aria-label": "Paths so far" });
  const set = (name) => (value) => {
    state[name] = value;
    draw();
  };
  const step = slider("Step", [""], set("step"));
  const back = html("button", { type: "button", onclick: () => move(-1) }, "← Back");
  const next = html("button", { type: "button", onclick: () => move(1) }, "Next →");
  const search = () => stories[state.story].searches[state.beam][Number(state.recombine)];
  const toLatest = () => map.scrollTo(map.scrollWidth, 0);

  function move(by) {
    const { length } = search().steps;
    set("step")((state.step + by + length) % length);
  }

  function draw() {
    const [story, { steps, summary }] = [stories[state.story], search()];
    const t = Math.min(state.step, steps.length - 1);
    state.step = t;
    step.set(t, steps.map((_, i) => `${i + 1} of ${steps.length}`));
    show(source, wordLine(story.source, null, story.unknown));
    show(map, lattice(steps, t));
    toLatest();
    show(list, ranking(steps, t));
    const merges = steps.flatMap((found, i) => (found.some((e) => e.fate === "recombined") ? [i + 1] : []));
    const where = merges.length ? `Paths recombine at step ${merges.join(", ")}.` : "No paths recombine.";
    show(said, "This search ends with ", html("b", {}, summary), ". ", state.recombine ? where : "Recombination is off.");
  }
  draw();
  new ResizeObserver(toLatest).observe(map);

  return [
    controls(
      storyMenu(stories, set("story"), state.story),
      menu("Beam", beams.map(String), set("beam"), state.beam),
      toggle(`Recombine on the last ${window} words`, true, set("recombine")),
    ),
    source,
    controls(back, next, step),
    map,
    heading("This step's best extensions, with their log-probabilities"),
    list,
    said,
  ];
});
