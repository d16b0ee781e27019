// Text in, a readable headline out, for any model with the graphs `encode` and `step`. It is the
// twin of sumbook.experiments.runs.headlines.

import { beamSearch, byConsensus, END, PAD, UNK } from "./beam.js";
import { detokenizer } from "./detokenize.js";
import { newsReader } from "./news.js";
import { inputChecks } from "./text.js";

const logAdd = (a, b) => (a < b ? logAdd(b, a) : a + Math.log1p(Math.exp(b - a) || 0));

/** A short source gets a short headline, unless the reader has chosen a length. */
function lengthsFor(size, recipe, changes) {
  if ("min_length" in changes || "max_length" in changes) return {};
  const min_length = Math.min(recipe.min_length, Math.max(Math.floor(size / 2), 1));
  return { min_length, ...(size < recipe.max_length && { max_length: size, score_end: true }) };
}

export function summarizer({ card, ids, integers, run }) {
  const read = newsReader(card.rules);
  const { withoutControls, requireKnown } = inputChecks(card.input, ids);
  const { detokenize, isNumber, withRaisedApart } = detokenizer(card.readable);
  const frequent = Math.min(card.settings.frequent_words ?? Infinity, card.target_size);
  const numbers = [...Array(frequent).keys()].filter((id) => isNumber(card.words[id]));
  const marked = (token) => ({ token, known: ids.has(token) });
  // Of the actions that give one word, a soft switch adds all up and a hard one takes the best.
  const combine = card.soft_switch ? logAdd : Math.max;

  /** The id in each column: the frequent words, the source's others that the model can generate,
   * then those that it can only point at. */
  function columnsFor(source) {
    const all = [...new Set([...Array(frequent).keys(), ...source])];
    const generated = all.filter((id) => id < card.target_size);
    return { generated, columns: [...generated, ...all.filter((id) => id >= card.target_size)] };
  }

  /** The network, about to write: a function that takes one step. */
  function decoder(encoded, generated) {
    const feed = { ...encoded, candidates: integers(generated) };
    return async (previous, parents) => {
      Object.assign(feed, { previous: integers(previous), parents: integers(parents) });
      const { generate, point, attention, ...state } = await run("step", feed);
      for (const [name, part] of Object.entries(state)) feed[name.replace("next", "state")] = part;
      return { generate, point, attention };
    };
  }

  /** The ids of the best summary. */
  async function search(source, encoded, settings) {
    const { generated, columns } = columnsFor(source);
    const sourceColumns = source.map((id) => columns.indexOf(id));
    const decode = decoder(encoded, generated);

    async function step(previous, parents) {
      const words = previous.map((column) => columns[column]);
      const { generate, point } = await decode(words, parents);
      return previous.map((_, k) => {
        const row = new Float32Array(columns.length).fill(-Infinity);
        row.set(generate.data.subarray(k * generated.length, (k + 1) * generated.length));
        point?.data.subarray(k * source.length, (k + 1) * source.length).forEach((logP, j) => {
          row[sourceColumns[j]] = combine(row[sourceColumns[j]], logP);
        });
        return row;
      });
    }

    const barred = [PAD, ...numbers.filter((id) => !source.includes(id))];
    if (settings.no_unknown) barred.push(UNK);
    const found = await beamSearch(step, barred, settings, settings.consensus || 1);
    const best = settings.consensus ? byConsensus(found, card.sharpness) : found[0];
    return best.columns.map((column) => columns[column]);
  }

  /** Where the source has each word. Of several places, the one with the most attention. */
  async function placesOf(summary, source, encoded) {
    const decode = decoder(encoded, [END]);
    const places = [];
    for (const [t, id] of summary.entries()) {
      const scores = (await decode([summary[t - 1] ?? END], [0])).attention?.data ?? [];
      const choices = [...source.keys()].filter((j) => source[j] === id);
      places.push(choices.reduce((best, j) => (scores[j] > scores[best] ? j : best), choices[0]));
    }
    return places;
  }

  return async (text, changes) => {
    const { words, spellings, cut } = read(withRaisedApart(withoutControls(text)), card.settings);
    requireKnown(words);
    const lengths = lengthsFor(spellings.length, card.settings, changes);
    // An unknown word's id is past the vocabulary, and names its first place in the source.
    const source = words.map((word) => ids.get(word) ?? ids.size + words.indexOf(word));
    const encoded = await run("encode", { words: integers(source, [1, source.length]) });

    const best = await search(source, encoded, { ...card.settings, ...lengths, ...changes });
    const places = await placesOf(best, source, encoded);
    const summary = best.map((id) => card.words[id] ?? words[id - ids.size]);
    const placed = summary.map((token, t) => ({ token, place: places[t] }));
    return {
      source: words.map(marked),
      cut,
      summary: summary.map(marked),
      words: detokenize(placed, spellings),
    };
  };
}
