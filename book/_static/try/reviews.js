// A review's sentences and tokens: the twin of sumbook.text.review_tokens.

import { sentenceSplitter } from "./punkt.js";
import { compile, endOf, strippers } from "./text.js";

/** Returns read(text), which gives each sentence's text and tokens. */
export function reviewReader(rules) {
  const p = compile(rules.patterns);
  const { lstrip, rstrip } = strippers(p.SPACE);
  const split = sentenceSplitter(rules, p, rstrip);

  function sentences(paragraph) {
    const spans = [];
    for (const [start, end] of split(paragraph)) {
      const wordless = !/[\p{L}\p{N}]/u.test(paragraph.slice(start, end));
      if (spans.length && wordless) spans.at(-1)[1] = end;
      else spans.push([start, end]);
    }
    return spans.map((span) => paragraph.slice(...span));
  }

  function token({ groups }) {
    if (!groups.word) return groups.number ? rules.number : rules.symbol;
    return groups.word.normalize("NFKC").replaceAll("’", "'").toLowerCase();
  }

  const tokens = (sentence) =>
    p.TOKEN.all(sentence)
      .filter((m) => !m.groups.tag)
      .map(token);

  return (text) => {
    const breaks = p.BREAK.all(text);
    const starts = [0, ...breaks.map(endOf)];
    return starts
      .flatMap((start, i) => sentences(lstrip(text.slice(start, breaks[i]?.index))))
      .map((sentence) => ({ text: sentence, tokens: tokens(sentence) }));
  };
}
