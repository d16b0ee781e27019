// A row for each model, with our score, its interval and the published figure.
import { controls, html, menu, mount, show, status } from "./base.js";

function plot({ label, rows, baseline }) {
  const values = rows.flatMap((row) => [row.low, row.high, row.published ?? row.score]);
  if (baseline) values.push(baseline.score);
  const step = Math.max(...values) - Math.min(...values) > 16 ? 5 : 2;
  const low = step * Math.floor(Math.min(...values) / step - 0.1);
  const high = step * Math.ceil(Math.max(...values) / step + 0.1);
  const ticks = Array.from({ length: (high - low) / step + 1 }, (_, i) => low + i * step);
  const place = (value) => `${(100 * (value - low)) / (high - low)}%`;
  const mark = (kind, from, to = from, ...text) => {
    const style = { left: place(from), "--to": place(to), "--from": place(from) };
    return html("span", { class: `sb-${kind}`, style }, text);
  };
  const line = (name, marks, style = {}) =>
    html("div", { class: "sb-line", style }, html("div", {}, name), html("div", { class: "sb-track" }, marks));

  const model = ({ name, paper, colour, score, published, ...interval }) =>
    line(
      [html("b", {}, name), " ", html("small", {}, paper)],
      [
        ticks.map((tick) => mark("grid", tick)),
        baseline && mark("baseline", baseline.score),
        published && mark("gap", Math.min(score, published), Math.max(score, published)),
        mark("interval", interval.low, interval.high),
        published && mark("theirs", published, published, html("span", {}, published.toFixed(1))),
        mark("ours", score, score, html("span", {}, score.toFixed(1))),
      ],
      { "--colour": colour },
    );
  const key = (kind, text) => html("span", {}, html("span", { class: `sb-${kind}` }), text);
  return [
    html(
      "div",
      { class: "sb-key" },
      key("ours", "ours, with its 95% interval"),
      key("theirs", "published"),
      baseline && key("baseline", `${baseline.name}, ${baseline.score.toFixed(1)}`),
    ),
    rows.map(model),
    line("", [ticks.map((tick) => mark("tick", tick, tick, tick)), html("span", { class: "sb-axis" }, label)]),
  ];
}

mount((views) => {
  const [words, picture] = [status(), html("div")];
  const draw = (i) => {
    words.textContent = views[i].words;
    show(picture, plot(views[i]));
  };
  draw(0);
  const labels = views.map((view) => view.label);
  return [words, controls(menu("Score", labels, draw)), picture];
});
