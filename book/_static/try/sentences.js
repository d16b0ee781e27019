// An article's sentences, and those that a summary drew on: the twin of sumbook.usertext.sentences.

import { startsLower } from "./text.js";

export function* split(rules, p, text) {
  function missingQuote(sentence) {
    const opened = p.OPENS_QUOTE.all(sentence);
    return opened.length > p.CLOSES_QUOTE.all(sentence).length ? rules.closing[opened[0][0]] : "";
  }

  function goesOn(sentence, part) {
    const inQuote = missingQuote(sentence) && sentence.length < rules.longest_quote;
    const lower = (part[0] === "(" || startsLower(part)) && sentence !== sentence.toLowerCase();
    const abbreviated = p.ABBREVIATED.search(sentence.slice(-9));
    return sentence.length <= rules.longest && (inQuote || lower || abbreviated);
  }

  for (const paragraph of text.split("\n")) {
    let sentence = "";
    for (const [part] of p.UP_TO_A_STOP.all(paragraph)) {
      if (sentence && !goesOn(sentence, part)) {
        const closing = missingQuote(sentence);
        yield sentence + closing;
        sentence = (rules.reopening[closing] ?? "") + part;
      } else sentence = sentence ? `${sentence} ${part}` : part;
    }
    if (sentence) yield sentence + missingQuote(sentence);
  }
}

export function quotable(rules, p, sentences) {
  const short = sentences.filter(({ text }) => text.length <= rules.longest);
  const finished = short.filter(({ text }) => p.FINISHED.search(text));
  return finished.length ? finished : short;
}

const bigrams = (tokens) => new Set(tokens.slice(1).map((token, t) => `${tokens[t]} ${token}`));

export function drawnOn(p, written, article) {
  const [theirs, chosen] = [article.map(({ tokens }) => bigrams(tokens)), new Set([0])];
  for (const tokens of written) {
    const ours = [...bigrams(tokens)];
    const shared = theirs.map((each) => ours.filter((pair) => each.has(pair)).length);
    const best = shared.indexOf(Math.max(...shared));
    chosen.add(best);
    if (p.LEANS_BACK.match(article[best].text)) chosen.add(best - 1);
  }
  return article.filter((_, index) => chosen.has(index)).map(({ text }) => text);
}
