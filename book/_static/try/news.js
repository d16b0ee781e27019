// A summarizer's tokens: the twin of sumbook.text.tokenize and of read_source.

import { compile, endOf, strippers } from "./text.js";

const UNKNOWN = "<unk>";
const END_SYMBOL = "</s>";

/** Returns read(text, settings), which gives the words and whether any were cut. */
export function newsReader(rules) {
  const p = compile(rules.patterns);
  const { lstrip } = strippers(p.SPACE);
  const escapes = new Map(Object.entries(rules.escapes));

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

  function tokenize(raw, style) {
    const text = normalize(raw);
    const tokens = [];
    let end = 0;
    for (const match of p.TOKEN.all(text)) {
      const token = match[0] === "UNK" ? UNKNOWN : match[0].toLowerCase();
      const touching = tokens.length && match.index === end;
      end = endOf(match);
      if (token === "." && touching && isAbbreviation(tokens.at(-1), text, match.index)) {
        tokens[tokens.length - 1] += ".";
      } else tokens.push(...(p.CLITIC.fullmatch(token)?.slice(1) ?? [token]));
    }
    return style === "rush" ? tokens.map(escaped) : tokens;
  }

  function sentences(paragraph, style) {
    const found = [];
    let ended = true;
    for (const token of tokenize(paragraph, style)) {
      if (ended && !(found.length && rules.closers.includes(token))) {
        found.push([]);
        ended = false;
      }
      found.at(-1).push(token);
      ended ||= rules.stops.includes(token);
    }
    if (found.length && p.ENDS_IN_STOP.fullmatch(found.at(-1).at(-1))) found.at(-1).push(".");
    return found;
  }

  return (text, settings) => {
    const first = (items, most) => items.slice(0, most ?? undefined);
    const paragraphs = text.split("\n").filter(lstrip);
    const split = paragraphs.map((paragraph) => sentences(paragraph, settings.preprocessing));
    const kept = first(first(split, settings.paragraphs).flat(), settings.sentences);
    const words = first(kept.flat(), settings.max_source_words);
    const cut = words.length < split.flat(2).length;
    if (!words.length) words.push(UNKNOWN);
    if (settings.mark_source_end) words.push(END_SYMBOL);
    return { words, cut };
  };
}
