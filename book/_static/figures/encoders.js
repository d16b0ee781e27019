// What several models expect next, after the same beginning of a headline.
import { controls, heading, html, mount, percent, show, slider } from "./base.js";
import { barRow, relative, storyMenu, wordLine } from "./words.js";

function expectation(model, summary, t, most) {
  const likely = model.likely[t].map(([word, p]) => barRow(word, p / most, percent(p, 1), word === summary[t]));
  const p = model.right[t];
  const chance = p < 0.001 ? "under 0.1%" : percent(p, 1);
  return html(
    "div",
    { class: "sb-panel", style: { "border-top": `4px solid ${model.colour}` } },
    html("b", {}, model.name),
    html("p", { class: "sb-note" }, model.reads),
    likely,
    html("p", { class: "sb-note" }, `“${summary[t]}” gets ${chance}.`),
    heading("Left to itself, it writes"),
    html("div", {}, model.own),
  );
}

mount(({ stories }) => {
  const [texts, panels] = [html("div"), html("div", { class: "sb-panels sb-pairs" })];
  let story, source, headline;
  const word = slider("Next word", [""], choose);

  function choose(t) {
    word.set(t, story.summary);
    headline.shade([], t);
    source.shade(relative(story.attention[t]));
    const most = Math.max(...story.models.map((model) => model.likely[t][0][1]));
    show(panels, story.models.map((model) => expectation(model, story.summary, t, most)));
  }

  function open(index) {
    story = stories[index];
    source = wordLine(story.source, null, story.unknown);
    headline = wordLine(story.summary, choose);
    show(texts, heading("Source, shaded by attention"), source, heading("Reference headline"), headline);
    choose(0);
  }
  open(0);
  return [controls(storyMenu(stories, open), word), texts, panels];
});
