// How many of the reference headlines' words a batch's vocabulary holds, as its size changes.
import { atEachWidth, controls, html, menu, mount, percent, show, slider, status, svg } from "./base.js";

const [HEIGHT, LEFT, BOTTOM, TOP] = [250, 42, 40, 10];
const count = (n) => Math.round(n).toLocaleString("en-GB");

function coverageChart(width, { sizes, frequent, known }, listed, chosen, pointed) {
  const x = (size) => LEFT + ((width - LEFT - 10) * Math.log(size / sizes[0])) / Math.log(sizes.at(-1) / sizes[0]);
  const y = (share) => TOP + (HEIGHT - BOTTOM - TOP) * (1 - share);
  const level = (share, kind) => svg("path", { class: kind, d: `M${LEFT} ${y(share)}H${width - 10}` });
  const curve = (shares, kind) => [
    svg("polyline", { class: kind, points: sizes.map((size, i) => `${x(size)},${y(shares[i])}`).join(" ") }),
    svg("circle", { class: kind, cx: x(sizes[chosen]), cy: y(shares[chosen]), r: 4 }),
  ];
  const text = (words, at, down, anchor) => svg("text", { x: at, y: down, "text-anchor": anchor }, words);
  function onpointermove({ clientX, currentTarget }) {
    const away = sizes.map((size) => Math.abs(x(size) + currentTarget.getBoundingClientRect().left - clientX));
    pointed(away.indexOf(Math.min(...away)));
  }
  return svg(
    "svg",
    { width, height: HEIGHT, "aria-hidden": "true", onpointermove },
    [0, 0.25, 0.5, 0.75, 1].map((share) => [level(share, "sb-grid"), text(percent(share), LEFT - 6, y(share) + 4, "end")]),
    [100, 1000, 10000].filter((size) => size <= sizes.at(-1)).map((size) => text(count(size), x(size), y(0) + 16, "middle")),
    text("Size of the batch's vocabulary (log scale)", (width + LEFT) / 2, HEIGHT - 4, "middle"),
    svg("path", { class: "sb-grid sb-cursor", d: `M${x(sizes[chosen])} ${TOP}V${y(0)}` }),
    level(known, "sb-known"),
    curve(frequent, "sb-frequent"),
    curve(listed, "sb-listed"),
  );
}

mount((data) => {
  const { sizes, batches, frequent, known } = data;
  const [chart, keys, said] = [html("div"), html("div", { class: "sb-keys" }), status()];
  let [batch, width] = [batches[data.batch], 0];
  const size = slider("Size", sizes.map(count), draw, data.size);
  const key = (kind, name, share) =>
    html("div", {}, svg("svg", { width: 26, height: 8 }, svg("path", { class: kind, d: "M0 4H26" })), html("b", {}, percent(share, 1)), name);

  function draw(i = size.input.valueAsNumber) {
    size.set(i);
    if (width) show(chart, coverageChart(width, data, batch.listed, i, (j) => j !== i && draw(j)));
    show(
      keys,
      key("sb-known", "the decoder's whole vocabulary", known),
      key("sb-listed", "the batch's source words, then frequent words", batch.listed[i]),
      key("sb-frequent", "frequent words alone", frequent[i]),
    );
    const over = batch.words[i] > sizes[i] ? " That is over the size: a batch keeps all its source words." : "";
    const share = percent(batch.words[i] / data.vocabulary, 1);
    show(said, `The softmax covers ${count(batch.words[i])} words on average, ${share} of the vocabulary.${over}`);
  }
  draw();
  atEachWidth(chart, (now) => {
    width = now;
    draw();
  });

  function rebatch(index) {
    batch = batches[index];
    draw();
  }
  const rows = menu("Stories in a batch", batches.map(({ rows }) => count(rows)), rebatch, data.batch);
  return [controls(rows, size), keys, chart, said];
});
