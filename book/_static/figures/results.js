// Our scores, ranked, for one scale, one corpus and one metric, of one chapter or of all.
import { html, show, controls, menu, status, mount } from "./base.js";

const ALL = "All";

function ranking(rows, colours) {
  const least = Math.min(...rows.map((row) => row.interval[1]));
  const span = Math.max(...rows.map((row) => row.interval[2])) - least || 1;
  const place = (value) => `${(100 * (value - least)) / span}%`;
  const line = ({ name, kind, seeds, interval: [score, low, high] }) => {
    const style = { "--colour": colours[kind], "--low": place(low), "--high": place(high), "--at": place(score) };
    const range = `${low.toFixed(2)}–${high.toFixed(2)}`;
    return html(
      "li",
      {},
      html("span", {}, name, seeds > 1 && html("small", {}, ` (${seeds} seeds)`)),
      html("span", { class: "sb-track", style, "aria-hidden": "true" }),
      html("span", { class: "sb-score" }, score.toFixed(2), " ", html("small", {}, range)),
    );
  };
  const sorted = [...rows].sort((a, b) => b.interval[0] - a.interval[0]);
  return html("ol", { class: "sb-ranking" }, sorted.map(line));
}

function key(rows, colours) {
  const kinds = Object.keys(colours).filter((kind) => rows.some((row) => row.kind === kind));
  const entry = (kind) => html("span", { style: { "--colour": colours[kind] } }, kind);
  return html("p", { class: "sb-key" }, kinds.map(entry));
}

mount(({ scales, corpora, colours }) => {
  if (!corpora.length) return [html("p", {}, "No results are published yet.")];
  // On the site, the page's address holds the view. In a notebook, the address is Jupyter's.
  const section = document.currentScript.closest(".bd-article section");
  const chosen = Object.fromEntries(new URLSearchParams(section ? location.search : ""));
  const [slots, said, list] = [{}, status(), html("div")];

  /** Draws a menu, and gives its choice: the one that was asked for, or else the first. */
  function offer(name, label, options) {
    if (!options.includes(chosen[name])) chosen[name] = options[0];
    slots[name] ??= html("span", { class: "sb-slot" });
    if (slots[name].dataset.options !== options.join()) {
      slots[name].dataset.options = options.join();
      show(slots[name], menu(label, options, (i) => choose(name, options[i]), options.indexOf(chosen[name])));
    }
    return options.indexOf(chosen[name]);
  }

  function choose(name, value) {
    chosen[name] = value;
    draw();
    if (section) history.replaceState(history.state, "", address());
  }

  function address() {
    const view = Object.keys(slots).map((name) => [name, chosen[name]]);
    return `?${new URLSearchParams(view)}#${section.id}`;
  }

  function draw() {
    const scale = scales[offer("scale", "Scale", scales)];
    const corpus = corpora[offer("corpus", "Corpus", corpora.map(({ name }) => name))];
    const metric = corpus.metrics[offer("metric", "Metric", corpus.metrics.map(({ name }) => name))];
    offer("chapter", "Chapter", [ALL, ...new Set(metric.rows.map((row) => row.chapter).sort())]);
    const rows = metric.rows.filter(
      (row) => row.scales.includes(scale) && [ALL, row.chapter].includes(chosen.chapter),
    );
    const what = `${metric.name} for ${corpus.name}, at scale ${scale}`;
    const also = [...new Set(rows.flatMap((row) => row.also))].join(" ");
    said.textContent = rows.length
      ? `${what}. Trained on ${corpus.trained}, with one seed unless marked. ${also}`
      : `${what}: not run. The command is “sumbook campaign --scale ${scale}”.`;
    const link = section && html("p", { class: "sb-note" }, html("a", { href: address() }, "A link to this view"));
    show(list, link, rows.length > 0 && [key(rows, colours), ranking(rows, colours)]);
  }

  draw();
  return [controls(Object.values(slots)), said, list];
});
