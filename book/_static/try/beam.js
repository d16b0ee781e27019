// Beam search for one input: the twin of sumbook.search. It knows a step function and no model.

export const [PAD, UNK, END] = [0, 1, 2];

/** Bars each column that would complete an n-gram which `history` already holds. */
function forbidRepeats(scores, history, n) {
  const tail = history.slice(history.length - n + 1);
  for (let start = 0; start + n <= history.length; start++) {
    if (tail.every((column, i) => history[start + i] === column)) {
      scores[history[start + n - 1]] = -Infinity;
    }
  }
}

/** Bars END, unless the other rules leave nothing else to write. */
function forbidEarlyEnd(scores) {
  if (scores.some((score, column) => column !== END && score > -Infinity)) scores[END] = -Infinity;
}

/** Bars all but END, which keeps its score. */
function forceEnd(scores) {
  scores.fill(-Infinity, 0, END).fill(-Infinity, END + 1);
}

/** Of extensions that end in the same `window` words, leaves only the best. */
function recombine(rows, open, window) {
  const tails = open.map(
    ({ history }) => `${history.slice(Math.max(history.length - window + 1, 0))}`,
  );
  for (let later = 1; later < rows.length; later++) {
    for (let earlier = 0; earlier < later; earlier++) {
      if (tails[earlier] !== tails[later]) continue;
      const [a, b] = [rows[earlier], rows[later]];
      for (let c = 0; c < a.length; c++) (a[c] >= b[c] ? b : a)[c] = -Infinity;
    }
  }
}

function bestExtensions(rows, count) {
  const best = [];
  let floor = -Infinity;
  rows.forEach((scores, parent) => {
    for (let column = 0; column < scores.length; column++) {
      const total = scores[column];
      if (!(total > floor)) continue;
      best.splice(best.findLastIndex((x) => x.total >= total) + 1, 0, { total, parent, column });
      if (best.length > count) best.pop();
      if (best.length === count) floor = best.at(-1).total;
    }
  });
  return best;
}

/**
 * The `count` best summaries, best first, each with its `columns` and `score`. Column END holds
 * END, and `barred` columns are never written. `step(previous, parents)` takes each open
 * hypothesis's last column and its row in the step before, and gives each its log-probabilities.
 * `bonus(scores, history)`, if there is one, adds rewards to those.
 */
export async function beamSearch(step, barred, settings, count, bonus) {
  let open = [{ history: [], total: 0, parent: 0, column: END }];
  const finished = [];
  const last = settings.score_end ? settings.max_length + 1 : settings.max_length;
  for (let length = 1; open.length; length++) {
    const rows = await step(
      open.map((h) => h.column),
      open.map((h) => h.parent),
    );
    rows.forEach((scores, k) => {
      bonus?.(scores, open[k].history);
      for (let c = 0; c < scores.length; c++) scores[c] += open[k].total;
      for (const column of barred) scores[column] = -Infinity;
      if (settings.no_repeat) forbidRepeats(scores, open[k].history, settings.no_repeat);
      if (length <= settings.min_length) forbidEarlyEnd(scores);
      if (length > settings.max_length) forceEnd(scores);
    });
    if (settings.recombine) recombine(rows, open, settings.recombine);

    const parents = open;
    open = [];
    for (const extension of bestExtensions(rows, settings.beam)) {
      const history = [...parents[extension.parent].history, extension.column];
      const score = extension.total / length ** settings.length_penalty;
      if (extension.column !== END && length < last) {
        open.push({ ...extension, history });
      } else finished.push({ columns: history.filter((column) => column !== END), score });
    }
    // Log-probabilities only fall, so this bounds what is still open. A bonus has no bound.
    const bestPossible = bonus ? Infinity : open[0]?.total / last ** settings.length_penalty;
    if (finished.filter(({ score }) => score >= bestPossible).length >= count) break;
  }
  return finished.sort((a, b) => b.score - a.score).slice(0, count);
}

/** The summaries in order of their expected overlap of words with the others, as F1. */
export function byConsensus(found, sharpness) {
  const sets = found.map(({ columns }) => new Set(columns));
  const weights = found.map(({ score }) => Math.exp(sharpness * (score - found[0].score)));
  const f1 = (a, b) => (2 * [...a].filter((c) => b.has(c)).length) / Math.max(a.size + b.size, 1);
  const expected = sets.map((a) => sets.reduce((sum, b, i) => sum + weights[i] * f1(a, b), 0));
  return [...found.keys()].sort((a, b) => expected[b] - expected[a]).map((i) => found[i]);
}

/** The rewards of sumbook.search.selection, and that of .extractive for a trigram of the source.
 * `source` has each source word's column, and `chances` [S, 2] the selector's. */
export function rewards(source, chances, { selection_weights = [0, 0], extractive_weights }) {
  const [[forWord, forPair], forTrigram] = [selection_weights, extractive_weights[2]];
  if (!forWord && !forPair && !forTrigram) return undefined;
  const places = new Map(source.map((column) => [column, []]));
  for (const [j, column] of source.entries()) places.get(column).push(j);
  const likeliest = (at, n) => Math.max(0, ...at.map((j) => chances?.[2 * j + n] ?? 0));

  return (scores, history) => {
    const [last, secondLast] = [history.at(-1) ?? -1, history.at(-2) ?? -1];
    const paired = history.filter((_, t) => history[t - 1] === last);
    for (const [column, at] of places) {
      const following = at.filter((j) => source[j - 1] === last);
      if (following.some((j) => source[j - 2] === secondLast)) scores[column] += forTrigram;
      if (!history.includes(column)) scores[column] += forWord * likeliest(at, 0);
      if (!paired.includes(column)) scores[column] += forPair * likeliest(following, 1);
    }
  };
}
