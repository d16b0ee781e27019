// Text in, a headline out, for any model with the graphs `encode` and `step`.

import { beamSearch, PAD, UNK } from "./beam.js";
import { newsReader } from "./news.js";
import { inputChecks } from "./text.js";

export function summarizer({ card, ids, integers, run }) {
  const read = newsReader(card.rules);
  const { withoutControls, requireKnown } = inputChecks(card.input, ids);
  const frequent = Math.min(card.settings.frequent_words ?? Infinity, card.target_size);
  const marked = (token) => ({ token, known: ids.has(token) });

  /** The id in each column: the frequent words, the source's others that the model can generate,
   * then those that it can only point at. */
  function columnsFor(source) {
    const all = [...new Set([...Array(frequent).keys(), ...source])];
    const generated = all.filter((id) => id < card.target_size);
    return { generated, columns: [...generated, ...all.filter((id) => id >= card.target_size)] };
  }

  return async (text, changes) => {
    const settings = { ...card.settings, ...changes };
    const { words, cut } = read(withoutControls(text), settings);
    requireKnown(words);
    if (changes.min_length === undefined && words.length <= settings.min_length) {
      settings.min_length = Math.max(Math.floor(words.length / 2), 1); // see Writer.fitted_to
    }
    // An unknown word's id is past the vocabulary, and names its first place in the source.
    const source = words.map((word) => ids.get(word) ?? ids.size + words.indexOf(word));
    const { generated, columns } = columnsFor(source);
    const sourceColumns = source.map((id) => columns.indexOf(id));

    const feed = await run("encode", { words: integers(source, [1, source.length]) });
    feed.candidates = integers(generated);

    async function step(previous, parents) {
      feed.previous = integers(previous.map((column) => columns[column]));
      feed.parents = integers(parents);
      const { generate, point, ...state } = await run("step", feed);
      for (const [name, part] of Object.entries(state)) feed[name.replace("next", "state")] = part;
      return previous.map((_, k) => {
        const row = new Float32Array(columns.length).fill(-Infinity);
        row.set(generate.data.subarray(k * generated.length, (k + 1) * generated.length));
        // Of the actions that give one word, the most probable wins.
        point?.data.subarray(k * source.length, (k + 1) * source.length).forEach((logP, j) => {
          row[sourceColumns[j]] = Math.max(row[sourceColumns[j]], logP);
        });
        return row;
      });
    }

    const best = await beamSearch(step, settings.no_unknown ? [PAD, UNK] : [PAD], settings);
    const summary = best.map((c) => card.words[columns[c]] ?? words[columns[c] - ids.size]);
    return { source: words.map(marked), cut, summary: summary.map(marked) };
  };
}
