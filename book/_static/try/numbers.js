// A number is one thing: the twin of sumbook.usertext.numbers. `p` holds the compiled patterns.

import { endOf } from "./text.js";

export const setApart = (p, text) => p.BESIDE.sub(p.POWER.sub(text, "^"), " ");

const spaced = ({ text, touching }) => (touching ? text : ` ${text}`);

/** The source's pieces, with those of one number together. */
function groupsOf(p, source) {
  const numbers = p.NUMBER.all(source.map(spaced).join(""));
  const groups = [];
  let end = 0;
  for (const piece of source) {
    end += spaced(piece).length;
    const start = end - piece.text.length;
    if (!numbers.some((found) => found.index < start && start < endOf(found))) groups.push([]);
    groups.at(-1).push(piece);
  }
  return groups;
}

/** The summary and the source, in both of which each number has become one token. */
export function withWholeNumbers(rules, p, summary, source) {
  const groups = groupsOf(p, source);
  const groupOf = groups.flatMap((group, index) => group.map(() => index));
  const merged = groups.map((group) => {
    const text = group.map(spaced).join("").replace(/^ /, "");
    const fraction = (whole, figures) => rules.fractions[figures] ?? whole;
    return { text: p.FRACTION.sub(text, fraction), touching: group[0].touching };
  });
  const kept = [];
  let [written, parts] = [[], []];
  for (const { token, place } of summary) {
    const index = groupOf[place];
    if (p.CURRENCY.fullmatch(source[place]?.text ?? token)) continue;
    if (parts.includes(token) && !rules.dangling.includes(token)) continue;
    if (index === undefined || !p.NUMERIC.search(token)) {
      const alone = index === undefined || groups[index].length === 1;
      if (alone || /^\p{L}+$/u.test(token)) {
        kept.push({ token, place: alone ? index : undefined });
        [written, parts] = [rules.stops.includes(token) ? [] : written, []];
      }
      continue;
    }
    const readsAsMore = p.UNIT.fullmatch(token) || token === token.toUpperCase();
    if (parts.length && index !== written.at(-1) + 1 && readsAsMore) continue;
    parts = groups[index].map(({ text }) => text.toLowerCase());
    while (parts.includes(kept.at(-1)?.token) && !written.includes(kept.at(-1).place)) kept.pop();
    if (!written.includes(index)) {
      kept.push({ token: merged[index].text.toLowerCase(), place: index });
      written.push(index);
    }
  }
  return [kept, merged];
}
