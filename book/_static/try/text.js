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
      match: (text, at = 0) => Object.assign(here, { lastIndex: at }).exec(text),
      fullmatch: (text) => whole.exec(text),
      sub: (text, replacement) => text.replace(everywhere, replacement),
    };
    return [name, methods];
  });
  return Object.fromEntries(compiled);
}

/** What is done to a reader's text. `requireKnown` refuses one with almost no known word. */
export function inputChecks({ patterns, least, refusal }, ids) {
  const { SEQUENCE, WORD } = compile(patterns);
  return {
    withoutControls: (text) => SEQUENCE.sub(text, ""),
    requireKnown(tokens) {
      const words = tokens.filter((token) => WORD.match(token));
      const known = words.filter((word) => ids.has(word)).length;
      if (!known || known < least * words.length) throw new InputError(refusal);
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
