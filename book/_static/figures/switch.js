// Which words of a headline were generated and which were pointed at, and by how wide a margin.
import { controls, heading, html, mount, percent, show, slider, status } from "./base.js";
import { barRow, relative, storyMenu, wordLine } from "./words.js";

function gauge(step, onpointerenter) {
  const level = html("span", { style: { height: percent(step.switch, 1) } });
  return html(
    "span",
    { class: `sb-gauge ${step.pointed ? "sb-pointed" : ""}`, onpointerenter },
    html("span", { class: "sb-level" }, level),
    html("small", {}, percent(step.switch)),
    html("span", {}, step.word),
  );
}

function branch(name, share, options, orange) {
  const bars = options.map(([word, p]) => barRow(word, p, percent(p, 1), orange));
  return html("div", { class: "sb-panel" }, html("b", {}, `${name}: ${percent(share, 1)}`), bars);
}

// Why the search wrote a word that the panels do not rank first.
function overruled(step) {
  const [first] = [...step.generate, ...step.point].sort((a, b) => b[1] - a[1])[0];
  if (first === step.word) return "";
  return ` The model ranks “${first}” higher, but the search keeps the best whole headline that its rules allow.`;
}

mount(({ stories }) => {
  const [texts, panels, said] = [html("div"), html("div", { class: "sb-panels" }), status()];
  let story, source, gauges;
  const word = slider("Word", [""], choose);

  function choose(t) {
    const step = story.steps[t];
    word.set(t, story.steps.map((each) => each.word));
    for (const [i, node] of gauges.entries()) node.classList.toggle("sb-chosen", i === t);
    source.shade(relative(step.attention).map((weight) => (step.pointed ? -weight : weight)));
    show(
      panels,
      branch("Generate", 1 - step.switch, step.generate, false),
      branch("Point", step.switch, step.point, true),
    );
    const known = story.source.includes(step.word) ? "though the source has it too" : "and the source lacks it";
    show(said, html("b", {}, `“${step.word}”`), step.pointed ? " was copied by the pointer." : ` was generated, ${known}.`, overruled(step));
  }

  function open(index) {
    story = stories[index];
    source = wordLine(story.source, null, story.unknown);
    gauges = story.steps.map((step, t) => gauge(step, () => choose(t)));
    show(
      texts,
      heading("Source, shaded by attention"),
      source,
      heading("Headline, under the switch's probability of pointing, 1 − s. Copied words are orange."),
      html("div", { class: "sb-gauges" }, gauges),
    );
    choose(story.opening ?? 0);
  }
  open(0);
  return [controls(storyMenu(stories, open), word), texts, panels, said];
});
