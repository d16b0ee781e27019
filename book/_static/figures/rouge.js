// One summary against its references, under each way of running ROUGE.
import { controls, heading, html, menu, mount, shaded, show, toggle } from "./base.js";

function markedText(pieces) {
  const piece = ([text, kind]) => (kind === "hit" ? shaded(text, 0.6) : kind === "cut" ? html("s", {}, text) : text);
  return html("span", { class: "sb-text" }, pieces.map(piece));
}

function scorePanel(name, value, right) {
  const gap = (value - right).toFixed(1);
  const change = Number(gap) ? `${gap > 0 ? "+" : "−"}${Math.abs(gap).toFixed(1)}` : "no change";
  return html(
    "div",
    { class: "sb-panel" },
    html("small", {}, name),
    html("b", {}, value.toFixed(1)),
    html("span", { class: "sb-meter" }, html("span", { style: { width: `${value}%` } })),
    html("small", {}, change),
  );
}

mount(({ examples, rules, statistics, limit }) => {
  const usual = { stem: true, cut: true, rule: 0, statistic: 0 };
  const state = { ...usual, example: 0 };
  const [scores, texts] = [html("div", { class: "sb-scores", "aria-live": "polite" }), html("div")];
  const set = (name) => (value) => {
    state[name] = value;
    draw();
  };
  const under = (way) =>
    examples[state.example].ways.find((found) => Object.keys(usual).every((name) => found[name] === way[name]));

  function draw() {
    const [now, right] = [under(state), under(usual)];
    show(scores, Object.entries(now.scores).map(([name, value]) => scorePanel(name, value, right.scores[name])));
    const references = now.references.map(({ pieces, used }) =>
      html("li", { class: used ? "" : "sb-unused" }, markedText(pieces), !used && " (not used)"),
    );
    show(texts, heading("Summary"), markedText(now.summary), heading("References"), html("ol", {}, references));
  }
  draw();
  return [
    controls(
      menu("Summary", examples.map((example) => example.name), set("example")),
      toggle("Stem", true, set("stem")),
      toggle(`Cut at ${limit} bytes`, true, set("cut")),
      menu("References", rules, set("rule")),
      menu("Statistic", statistics, set("statistic")),
    ),
    scores,
    texts,
  ];
});
