// A headline keeps its source's negations: the twin of sumbook.usertext.negation.

import { stem } from "./detokenize.js";

/** The `start` and `end` of each clause that follows a negation. */
export function negatedClauses(rules, p, words) {
  return words.flatMap((_, at) => {
    const found = p.NEGATION.match(words.slice(at, at + 5).join(" "));
    if (!found) return [];
    let start = at + found[0].split(" ").length;
    if (words[start] === ",") start = words.indexOf(",", start + 1) + 1 || start;
    let end = start;
    while (end < words.length && !rules.clause_ends.includes(words[end])) end++;
    return [{ start, end }];
  });
}

/** The first negated clause of the source that the summary takes from without denying it. */
export function droppedNegation(rules, p, source, summary) {
  const [clauses, own] = [source, summary].map((words) => negatedClauses(rules, p, words));
  const stems = (words) => words.map((word) => stem(p, word)).filter(Boolean);
  const outside = (words, negated) =>
    stems(words.filter((_, at) => !negated.some(({ start, end }) => start <= at && at < end)));
  const free = outside(source, clauses);
  const asserted = outside(summary, own).filter((word) => !free.includes(word));
  const denies = own.length > 0 || summary.some((word) => p.NEGATIVE.fullmatch(word));
  return clauses.find(({ start, end }) => {
    const content = stems(source.slice(start, end));
    return content.slice(0, denies ? 1 : rules.reach).some((word) => asserted.includes(word));
  });
}
