// Attention over words and over sentences.
import { argmax, controls, heading, html, mount, percent, show, slider, status, toggle } from "./base.js";
import { barRow, relative, storyMenu, wordLine } from "./words.js";

mount(({ stories }) => {
  const [body, said] = [html("div"), status()];
  let story, headline, sentences;
  let rescaled = true;
  const word = slider("Word", [""], choose);

  function choose(t) {
    word.set(t, story.summary);
    headline.shade([], t);
    const weights = (rescaled ? story.attention : story.by_word)[t];
    const totals = sentences.map(({ places, bar, line }, n) => {
      const share = story.by_sentence[t][n];
      show(bar, barRow(`Sentence ${n + 1}`, share, percent(share), true));
      line.shade(relative(weights).filter((_, j) => places.includes(j)));
      return percent(places.reduce((sum, j) => sum + weights[j], 0));
    });
    const j = argmax(weights);
    const what = rescaled ? "Rescaled attention" : "Word attention alone";
    show(
      said,
      html("b", {}, `For “${story.summary[t]}”. `),
      `${what} puts most, ${percent(weights[j])}, on “${story.source[j]}”. `,
      `Summed over each sentence's words, it is ${totals.join(" and ")}.`,
    );
  }

  function open(index) {
    story = stories[index];
    headline = wordLine(story.summary, choose);
    sentences = story.by_sentence[0].map((_, n) => {
      const places = story.sentence.flatMap((of, j) => (of === n ? [j] : []));
      const unknown = story.unknown.map((j) => j - places[0]);
      return { places, bar: html("div"), line: wordLine(places.map((j) => story.source[j]), null, unknown) };
    });
    const panels = sentences.map(({ bar, line }) => html("div", { class: "sb-panel" }, bar, line));
    show(body, heading("Headline"), headline, html("div", { class: "sb-panels" }, panels));
    choose(0);
  }
  open(0);

  const rescale = toggle("Rescale by sentence attention", true, (on) => {
    rescaled = on;
    choose(word.input.valueAsNumber);
  });
  return [controls(storyMenu(stories, open), rescale, word), body, said];
});
