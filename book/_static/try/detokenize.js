// From a model's tokens back to readable text: the twin of sumbook.usertext.detokenize.

import { withWholeNumbers } from "./numbers.js";

const isLower = (text) => /^\p{Ll}[^\p{Uppercase}\p{Lt}]*$/u.test(text);

function inCapitals(source) {
  const cased = source.filter(({ text }) => text.toLowerCase() !== text.toUpperCase());
  const upper = cased.filter(({ text }) => text === text.toUpperCase()).length;
  return upper > 3 * (cased.length - upper) + 1;
}

export const stem = (p, token = "") => (p.CONTENT.match(token) ? p.ENDING.sub(token, "") : "");

/** Where the source has token t: the place with the same neighbours, then the most attention. */
export function placeOf(p, t, summary, source, attention) {
  const same = (a, b) => stem(p, a) !== "" && stem(p, a) === stem(p, b);
  const fit = (j) => same(summary[t - 1], source[j - 1]) + same(summary[t + 1], source[j + 1]);
  const choices = [...source.keys()].filter((j) => source[j] === summary[t]);
  const better = (a, b) => ((fit(b) - fit(a) || attention[b] - attention[a]) > 0 ? b : a);
  return choices.reduce(better, choices[0]);
}

/** `p` holds the compiled patterns of the `rules`. */
export function detokenizer(rules, p) {
  const { CLINGS, SET_CLOSE, TAKES_NOT } = p;
  const [capitals, unescaped, pairs] = [rules.capitals, rules.unescaped, rules.pairs].map(
    (table) => new Map(Object.entries(table)),
  );
  const closers = new Set(pairs.values());

  function withoutStrayMarks(summary) {
    const [all, opened] = [[], []];
    for (const placed of summary) {
      const { token } = placed;
      const possessive = token === "'" && all.at(-1)?.token.endsWith("s");
      if (pairs.has(token)) opened.push(placed);
      else if (token === pairs.get(opened.at(-1)?.token)) opened.pop();
      else if (closers.has(token) && !possessive) continue;
      all.push(placed);
    }
    return all.filter((placed) => !opened.includes(placed));
  }

  function withoutLooseEnds(summary, source) {
    function dangles({ token, place }) {
      if (place === undefined) return rules.dangling.includes(token);
      const after = source[place + 1]?.text ?? ".";
      const endsClause = rules.stops.includes(after) || rules.joins.includes(after);
      return rules.dangling.includes(source[place].text) && !endsClause;
    }
    const kept = [...summary];
    const joins = ({ token }) => rules.joins.includes(token);
    while (kept.length && (joins(kept[0]) || CLINGS.fullmatch(kept[0].token))) kept.shift();
    while (kept.length > 1 && (joins(kept.at(-1)) || dangles(kept.at(-1)))) kept.pop();
    return kept;
  }

  function spelling({ token, place }, source, opensSentence) {
    let text = place === undefined ? (capitals.get(token) ?? token) : source[place].text;
    const opened = place === 0 || rules.before_sentence.includes(source[place - 1]?.text);
    if (opened && rules.openers.includes(token) && text.slice(1) === token.slice(1)) text = token;
    text = (unescaped.get(token) ?? text).replaceAll("\\/", "/").replaceAll("&amp;", "&");
    return opensSentence && isLower(text) ? text.replace(/^./u, (c) => c.toUpperCase()) : text;
  }

  /** Each of `summary` is a token, with its `place` in the source if it has one. */
  return (written, pieces) => {
    let [before, opensSentence] = [{ token: "" }, true];
    const [summary, source] = withWholeNumbers(rules, p, written, pieces);
    const upper = inCapitals(pieces);
    return withoutLooseEnds(withoutStrayMarks(summary), source).map((each, i) => {
      const stray = each.token === "n't" && !TAKES_NOT.fullmatch(before.token);
      const placed = stray ? { token: "not" } : each;
      const { token, place } = placed;
      const text = spelling(placed, source, opensSentence);
      const touches = place - 1 === before.place && source[place].touching;
      const clings = CLINGS.fullmatch(token) || pairs.has(before.token);
      const unspaced = SET_CLOSE.match(before.token) && SET_CLOSE.match(token);
      opensSentence = rules.stops.includes(token) || (opensSentence && pairs.has(token));
      before = placed;
      return {
        text: upper ? text.toUpperCase() : text,
        space: i > 0 && !(touches || clings || unspaced),
        copied: place !== undefined,
      };
    });
  };
}
