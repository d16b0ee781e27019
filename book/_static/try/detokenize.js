// From a model's tokens back to readable text: the twin of sumbook.usertext.detokenize.

import { compile } from "./text.js";

const isLower = (text) => /^\p{Ll}[^\p{Uppercase}\p{Lt}]*$/u.test(text);

export function detokenizer(rules) {
  const { NUMBER, RAISED, CURRENCY, CLINGS, SET_CLOSE } = compile(rules.patterns);
  const [capitals, unescaped, pairs] = [rules.capitals, rules.unescaped, rules.pairs].map(
    (table) => new Map(Object.entries(table)),
  );
  const closers = new Set(pairs.values());

  function withOwnCurrencies(summary, source) {
    return summary.flatMap((placed, i) => {
      if (!CURRENCY.fullmatch(placed.token)) return [placed];
      const place = (summary[i + 1]?.place ?? 0) - 1;
      const token = source[place]?.text.toLowerCase() ?? "";
      return CURRENCY.fullmatch(token) ? [{ token, place }] : [];
    });
  }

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
  function detokenize(summary, source) {
    let [before, opensSentence] = [{ token: "" }, true];
    const paired = withoutStrayMarks(withOwnCurrencies(summary, source));
    return withoutLooseEnds(paired, source).map((placed, i) => {
      const { token, place } = placed;
      const text = spelling(placed, source, opensSentence);
      const touches = place - 1 === before.place && source[place].touching;
      const clings =
        CLINGS.fullmatch(token) || pairs.has(before.token) || CURRENCY.fullmatch(before.token);
      const unspaced = SET_CLOSE.match(before.token) && SET_CLOSE.match(token);
      opensSentence = rules.stops.includes(token) || (opensSentence && pairs.has(token));
      before = placed;
      return {
        text,
        space: i > 0 && !(touches || clings || unspaced),
        copied: place !== undefined,
      };
    });
  }

  return {
    detokenize,
    isNumber: (token) => NUMBER.all(token).length > 0,
    withRaisedApart: (text) => RAISED.sub(text, " "),
  };
}
