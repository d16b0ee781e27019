// A summarizer's tokens: the twin of sumbook.text.tokenize and of read_source.

import { compile, endOf, strippers } from "./text.js";

const UNKNOWN = "<unk>";
const END_SYMBOL = "</s>";

/** Tokens, in sentences. */
export function splitAtStops({ stops, closers }, tokens) {
  const found = [];
  let ended = true;
  for (const token of tokens) {
    if (ended && !(found.length && closers.includes(token))) {
      found.push([]);
      ended = false;
    }
    found.at(-1).push(token);
    ended ||= stops.includes(token);
  }
  return found;
}

/** Returns read(text, settings), which gives the words, the `sentence` that holds each, and the
 * spellings of all the text's tokens. */
export function newsReader(rules) {
  const p = compile(rules.patterns);
  const { lstrip } = strippers(p.SPACE);
  const escapes = new Map(Object.entries(rules.escapes));
  const ptbSpellings = new Map(Object.entries(rules.ptb_spellings));

  function normalize(text) {
    const visible = p.PILED_MARKS.sub(p.INVISIBLE.sub(text, ""), "$1");
    const characters = [...visible.normalize("NFKC")];
    const plain = characters.map((c) => rules.typography[c] ?? c).join("");
    return p.OPENING.sub(plain, (_, double) => (double ? " `` " : " ` ")).replaceAll('"', " '' ");
  }

  function isAbbreviation(word, text, stop) {
    if (p.MAY_KEEP_STOP.fullmatch(word)) return p.MID_SENTENCE.match(text, stop);
    return p.KEEPS_STOP.fullmatch(word);
  }

  function escaped(token) {
    return (escapes.get(token) ?? token)
      .replace(/\p{Nd}/gu, "#")
      .replace(/(?<!\\)\//g, "\\/")
      .replace(/&(?!amp;)/g, "&amp;");
  }

  /** Each token's `text` as it is spelt, and whether it is `touching` the one before. */
  function pieces(raw) {
    const text = normalize(raw);
    const found = [];
    let end = 0;
    for (const match of p.TOKEN.all(text)) {
      const token = match[0] === "UNK" ? UNKNOWN : match[0];
      const touching = found.length > 0 && match.index === end;
      const [last, clitic] = [found.at(-1), p.CLITIC.fullmatch(token.toLowerCase())?.[2]];
      end = endOf(match);
      if (token === "." && touching && isAbbreviation(last.text.toLowerCase(), text, end - 1)) {
        last.text += ".";
      } else if (clitic) {
        found.push({ text: token.slice(0, -clitic.length), touching });
        found.push({ text: token.slice(-clitic.length), touching: true });
      } else found.push({ text: token, touching });
    }
    return found;
  }

  function tokens(paragraph, style) {
    const text = style === "ptb" ? p.SPACED_DASH.sub(paragraph, "--") : paragraph;
    const lower = pieces(text).map((piece) => piece.text.toLowerCase());
    if (style === "ptb") return lower.map((token) => ptbSpellings.get(token) ?? token);
    return style === "rush" ? lower.map(escaped) : lower;
  }

  function sentences(paragraph, style) {
    const spelt = pieces(paragraph).values();
    const found = splitAtStops(rules, tokens(paragraph, style)).map((sentence) =>
      sentence.map((token) => ({ token, piece: spelt.next().value })),
    );
    if (found.length && p.ENDS_IN_STOP.fullmatch(found.at(-1).at(-1).token)) {
      found.at(-1).push({ token: ".", piece: { text: ".", touching: true } });
    }
    return found;
  }

  return (text, settings) => {
    const first = (items, most) => items.slice(0, most ?? undefined);
    const paragraphs = text.split("\n").filter(lstrip);
    const split = paragraphs.map((paragraph) => sentences(paragraph, settings.preprocessing));
    const kept = first(first(split, settings.paragraphs).flat(), settings.sentences);
    const numbered = kept.flatMap((tokens, number) => tokens.map(({ token }) => [token, number]));
    const read = numbered.length ? first(numbered, settings.max_source_words) : [[UNKNOWN, 0]];
    if (settings.mark_source_end) read.push([END_SYMBOL, read.at(-1)[1]]);
    return {
      words: read.map(([token]) => token),
      sentence: read.map(([, number]) => number),
      spellings: split.flat(2).map(({ piece }) => piece),
    };
  };
}
