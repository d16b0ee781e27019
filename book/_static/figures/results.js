// Our scores, ranked, for one scale, one corpus and one metric.
import { html, show, controls, menu, status, mount } from "./base.js";

function ranking(rows) {
  const least = Math.min(...rows.map((row) => row.interval[1]));
  const span = Math.max(...rows.map((row) => row.interval[2])) - least || 1;
  const place = (value) => `${(100 * (value - least)) / span}%`;
  const line = ({ name, colour, seeds, interval: [score, low, high] }) => {
    const style = { "--colour": colour, "--low": place(low), "--high": place(high), "--at": place(score) };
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

mount(({ scales, corpora }) => {
  if (!corpora.length) return [html("p", {}, "No results are published yet.")];
  const chosen = { scale: 0, corpus: 0, metric: 0 };
  const [metricMenu, said, list] = [html("span"), status(), html("div")];

  function draw() {
    const [scale, corpus] = [scales[chosen.scale], corpora[chosen.corpus]];
    const metric = corpus.metrics[chosen.metric];
    const rows = metric.rows.filter((row) => row.scales.includes(scale));
    const what = `${metric.name} for ${corpus.name}, at scale ${scale}`;
    said.textContent = rows.length
      ? `${what}. Trained on ${corpus.trained}, with one seed unless marked.`
      : `${what}: not run. The command is “sumbook campaign --scale ${scale}”.`;
    show(list, rows.length > 0 && ranking(rows));
  }

  const choose = (key) => (index) => {
    chosen[key] = index;
    if (key === "corpus") offerMetrics();
    draw();
  };

  function offerMetrics() {
    const names = corpora[chosen.corpus].metrics.map((metric) => metric.name);
    if (chosen.metric >= names.length) chosen.metric = 0;
    show(metricMenu, menu("Metric", names, choose("metric"), chosen.metric));
  }

  offerMetrics();
  draw();
  metricMenu.className = "sb-slot";
  const corpusMenu = menu("Corpus", corpora.map((corpus) => corpus.name), choose("corpus"));
  return [controls(menu("Scale", scales, choose("scale")), corpusMenu, metricMenu), said, list];
});
