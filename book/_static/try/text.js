// What both tokenizers stand on. Their patterns are Python's, rewritten when the book is built.

/** A fault in the reader's text. Its message is shown as it is. */
export class InputError extends Error {}

/** Each pattern, with the methods that Python's would have. */
export function compile(patterns) {
  const compiled = Object.entries(patterns).map(([name, source]) => {
    const everywhere = new RegExp(source, "gu");
    const here = new RegExp(source, "yu");
    const whole = new RegExp(`^(?:${source})$`, "u");
    const methods = {
      all: (text) => [...text.matchAll(everywhere)],
      search: (text) => text.search(everywhere) >= 0,
      match: (text, at = 0) => Object.assign(here, { lastIndex: at }).exec(text),
      fullmatch: (text) => whole.exec(text),
      sub: (text, replacement) => text.replace(everywhere, replacement),
    };
    return [name, methods];
  });
  return Object.fromEntries(compiled);
}

/** What is done to a reader's text. `requireKnown` refuses one in another language, as
 * sumbook.usertext.language does. */
export function inputChecks(rules, ids) {
  const { SEQUENCE, WORD, LETTERS } = compile(rules.patterns);
  const [leastKnown, leastEnglish, leastTelltales] = rules.least;
  const holds = (words, least, test) => words.filter(test).length >= least * words.length;

  function isEnglish(text) {
    const all = LETTERS.all(text).map(([word]) => word);
    const lower = all.filter((word) => word === word.toLowerCase());
    const words = lower.length ? lower : all.map((word) => word.toLowerCase());
    const [telltales, foreign] = [rules.telltales, rules.foreign].map(
      (list) => words.filter((word) => list.includes(word)).length,
    );
    const known = holds(words, leastEnglish, (w) => ids.has(w) && !rules.foreign.includes(w));
    const familiar = known || telltales >= leastTelltales * words.length;
    return familiar && foreign <= Math.max(telltales, 2);
  }

  return {
    withoutControls: (text) => SEQUENCE.sub(text, ""),
    requireKnown(text, tokens) {
      const words = tokens.filter((token) => WORD.match(token));
      const known = (word) => rules.borrowed || ids.has(word);
      const enough = words.some(known) && holds(words, leastKnown, known);
      if (!enough || (rules.english && !isEnglish(text))) throw new InputError(rules.refusal);
    },
  };
}

/** Python's lstrip and rstrip, whose white space is not that of trim. */
export function strippers(SPACE) {
  return {
    lstrip(text) {
      let start = 0;
      while (SPACE.match(text, start)) start++;
      return text.slice(start);
    },
    rstrip(text) {
      let end = text.length;
      while (end && SPACE.match(text, end - 1)) end--;
      return text.slice(0, end);
    },
  };
}

export const endOf = (match) => match.index + match[0].length;
export const startsLower = ([first]) => first !== first.toUpperCase();
export const range = (start, end) => Array.from({ length: end - start }, (_, i) => start + i);
