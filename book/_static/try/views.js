// How answers are shown. The reader's text only ever becomes text nodes.

import { heading, html, percent, shaded, spaced } from "../figures/base.js";

export const note = (...text) => html("p", { class: "sb-note" }, text);
export const count = (n) => n.toLocaleString("en");
const code = (text) => html("code", {}, text);
const unknown = ({ known }) => (known ? {} : { class: "try-unknown", title: "An unknown word" });
const tokens = (words) => spaced(words.map((word) => html("span", unknown(word), word.token)));

export function headline({ words, remark }) {
  const parts = words.map(({ text, space, copied }) => {
    const invented = !copied && /[\p{L}\p{N}]/u.test(text);
    return [space && " ", invented ? html("mark", { title: "Not in your text" }, text) : text];
  });
  return [html("p", { class: "try-answer" }, parts), remark ? note(remark) : []];
}

export function extent({ read, size }) {
  if (read === size) return `The model reads all ${count(size)} words.`;
  return `The model reads the first ${count(read)} words, of ${count(size)}.`;
}

export function toArticles() {
  const href = new URL("../../book/index.html#summarize-a-whole-article", import.meta.url);
  return ["For a whole article, use ", html("a", { href }, "the model for articles"), "."];
}

export function headlineLegend() {
  return note("A ", html("mark", {}, "marked"), " word is not in the text.");
}

export function lengthLegend() {
  return note("A length counts tokens, such as a comma or ’s, so a headline may have fewer words.");
}

export function tokenLine(title, words) {
  return [heading(title), html("p", { class: "try-tokens" }, tokens(words))];
}

export function label({ label, probability }) {
  const share = probability > 0.999 ? "over 99.9%" : percent(probability, 1);
  return html("p", { class: "try-answer" }, label, " ", html("small", {}, `probability ${share}`));
}

/** The m most salient sentences. Of two equal scores the earlier wins. */
const best = (sentences, m) => [...sentences].sort((a, b) => b.score - a.score).slice(0, m);

export function extract({ sentences }, m) {
  const kept = best(sentences, m);
  const text = sentences.filter((sentence) => kept.includes(sentence)).map(({ text }) => text);
  const against = kept.filter((sentence) => !sentence.supports).length;
  const which = kept.length === 1 ? "This sentence" : `${against} of these sentences`;
  return [
    html("p", { class: "try-extract" }, text.join(" ")),
    against ? note(`${which} ${against === 1 ? "argues" : "argue"} against the label.`) : [],
  ];
}

export function saliency({ sentences }, m) {
  const kept = best(sentences, m);
  const strongest = Math.max(...sentences.flatMap(({ words }) => words.map(({ score }) => score)));
  const rows = sentences.map((sentence) => {
    const words = sentence.words.map((w) => shaded(w.token, w.score / strongest || 0, unknown(w)));
    return html(
      "li",
      { class: kept.includes(sentence) && "try-kept" },
      html("span", { class: "try-score" }, sentence.score.toFixed(2)),
      html("span", { class: "try-side" }, sentence.supports ? "for" : "against"),
      html("span", { class: "try-tokens" }, spaced(words)),
    );
  });
  const title = "Each sentence's saliency, whether it argues for the label, and its tokens";
  return [heading(title), html("ol", {}, rows)];
}

const wavy = () => html("span", { class: "try-unknown" }, "wavy line");

export function newsLegend(models) {
  const masked = models.some((model) => model.preprocessing === "rush") && [
    ["As in the training data, each digit becomes ", code("#"), ", and round brackets become "],
    [code("-lrb-"), " and ", code("-rrb-"), ". The headline gets them back from the text. "],
  ];
  return note(
    models[0].mark_source_end && [code("</s>"), " marks the end of the text. "],
    masked,
    ["A ", wavy(), " marks a word outside the vocabulary. It is read as ", code("<unk>")],
    ", and only a model with a pointer can copy it.",
  );
}

export function reviewLegend() {
  return note(
    "The stronger a token's blue, the greater its saliency. A bar marks the extract's sentences. ",
    ["A ", wavy(), " marks a word outside the vocabulary, which is read as ", code("<unk>")],
    [". All numbers share the token ", code("<number>"), ", and all symbols but . ? ! share "],
    [code("<symbol>"), "."],
  );
}
