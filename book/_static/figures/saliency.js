// A review, shaded by sentence and by word, and its extract of m sentences.
import { controls, heading, html, menu, mount, percent, shaded, show, slider, status, toggle } from "./base.js";

const verdict = ({ label, probability }) => [html("b", {}, label), ` (${percent(probability, 1)})`];

mount(({ reviews }) => {
  const state = { review: 0, m: 1, sentences: true, words: true };
  const [body, said] = [html("div"), status()];
  const set = (name) => (value) => {
    state[name] = value;
    draw();
  };
  const size = slider("m", [""], set("m"));

  function draw() {
    const review = reviews[state.review];
    const m = Math.min(state.m, review.extracts.length - 1);
    size.set(m, review.extracts.map((_, i) => `${i + 1} of ${review.extracts.length}`));
    const most = Math.max(...review.sentences.map((sentence) => sentence.score)) || 1;
    const rows = review.sentences.map(({ score, pieces }, i) => {
      const kept = review.extracts[m].kept[i];
      return html(
        "div",
        { class: `sb-sentence ${kept ? "sb-in" : ""}`, style: { "--sb-share": state.sentences ? score / most : 0 } },
        html("span", {}, score.toFixed(2), html("small", {}, kept ? "kept" : "left out")),
        html("span", {}, pieces.map(([text, weight]) => (weight && state.words ? shaded(text, weight) : text))),
      );
    });
    show(body, rows);
    show(said, "The network finds the whole review ", verdict(review), ", and the extract alone ", verdict(review.extracts[m]), ".");
  }
  draw();
  return [
    controls(menu("Review", reviews.map((review) => review.name), set("review")), size),
    controls(toggle("Shade sentences", true, set("sentences")), toggle("Shade words", true, set("words"))),
    heading("Each sentence, after its saliency"),
    body,
    said,
  ];
});
