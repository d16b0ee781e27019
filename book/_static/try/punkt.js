// Where sentences end, as NLTK's Punkt decides it when all it has is a list of abbreviations.

import { endOf } from "./text.js";

const ASCII_SPACE = /[ \t-\r](?=[^ \t-\r]*$)/; // the last one

/** Returns split(paragraph), which gives each sentence's [start, end]. */
export function sentenceSplitter(rules, p, rstrip) {
  const abbreviations = new Set(rules.abbreviations);

  function ends(token, next) {
    if (rules.stops.includes(token)) return true;
    if (!token.endsWith(".") || token.endsWith("..")) return false;
    const stem = token.slice(0, -1).toLowerCase();
    if (abbreviations.has(stem) || abbreviations.has(stem.split("-").at(-1))) return false;
    const goesOn = rules.punctuation.includes(next) || /^\p{Lowercase}/u.test(next);
    if (p.INITIAL.match(token)) return !goesOn && !/^\p{Uppercase}/u.test(next);
    return !(goesOn && p.NUMERIC.match(token));
  }

  function holdsEnd(context) {
    const tokens = context.split("\n").flatMap((line) => p.PUNKT_WORD.all(line).map((m) => m[0]));
    return tokens.slice(1).some((next, i) => ends(tokens[i], next));
  }

  /** Each stop, with the start of its word. Of several in one word, only the last counts. */
  function possibleEnds(text) {
    const found = [];
    for (const match of p.POSSIBLE_END.all(text)) {
      const before = found.at(-1);
      const from = before?.match.index ?? 0;
      const space = text.slice(from, match.index).search(ASCII_SPACE);
      const word = space > 0 ? from + space + 1 : (before?.word ?? 0);
      if (before && word < from) found.pop();
      found.push({ match, word });
    }
    return found;
  }

  return (text) => {
    const rough = [];
    let start = 0;
    for (const { match, word } of possibleEnds(text)) {
      const { after_tok: after, next_tok: next } = match.groups;
      if (!holdsEnd(text.slice(word, endOf(match)) + after)) continue;
      rough.push([start, endOf(match)]);
      start = endOf(match) + (next ? after.length - next.length : 0);
    }
    rough.push([start, rstrip(text).length]);

    // A closing quote or bracket belongs to the sentence before it.
    const spans = [];
    let taken = 0;
    rough.forEach(([left, right], i) => {
      const following = rough[i + 1];
      const closing = following && p.CLOSING.match(text.slice(...following))?.[0];
      if (closing) spans.push([left + taken, following[0] + rstrip(closing).length]);
      else if (left + taken < right) spans.push([left + taken, right]);
      taken = closing?.length ?? 0;
    });
    return spans;
  };
}
