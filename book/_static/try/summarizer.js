// Text in, a readable summary out, for any model with the graphs `encode` and `step`. It is the
// twin of sumbook.experiments.runs.headlines.

import { beamSearch, byConsensus, END, PAD, rewards, UNK } from "./beam.js";
import { detokenizer, placeOf } from "./detokenize.js";
import { droppedNegation, negatedClauses } from "./negation.js";
import { newsReader, splitAtStops } from "./news.js";
import { setApart } from "./numbers.js";
import { story } from "./pasted.js";
import { drawnOn, quotable, split } from "./sentences.js";
import { compile, InputError, inputChecks, range } from "./text.js";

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
  const [rules, p] = [card.readable, compile(card.readable.patterns)];
  const detokenize = detokenizer(rules, p);
  const frequent = Math.min(card.settings.frequent_words ?? Infinity, card.target_size);
  const numbers = [...Array(frequent).keys()].filter((id) => p.NUMERIC.search(card.words[id]));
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

  /** The ids of the `count` best summaries. */
  async function search(source, encoded, settings, count) {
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
    const bonus = rewards(sourceColumns, encoded.chances?.data, settings);
    const found = await beamSearch(step, barred, settings, settings.consensus || count, bonus);
    const ranked = settings.consensus ? byConsensus(found, card.sharpness) : found;
    return ranked.slice(0, count).map((best) => best.columns.map((column) => columns[column]));
  }

  /** Each of a summary's `tokens`, with its place among the source's `words`. */
  async function placed({ ids: written, tokens }, words, encoded) {
    const decode = decoder(encoded, [END]);
    const found = [];
    for (const [t, token] of tokens.entries()) {
      const attention = (await decode([written[t - 1] ?? END], [0])).attention?.data ?? [];
      found.push({ token, place: placeOf(p, t, tokens, words, attention) });
    }
    return found;
  }

  /** The sentences that start within the first `count` tokens. */
  function sentencesOf(text, count) {
    const found = [];
    for (const sentence of split(rules, p, text)) {
      const { words } = read(setApart(p, sentence), { preprocessing: card.settings.preprocessing });
      found.push({ text: sentence, tokens: words });
      count -= words.length;
      if (count <= 0) break;
    }
    return quotable(rules, p, found);
  }

  /** What the model reads of a text. */
  function accept(pasted) {
    const text = story(rules, p, withoutControls(pasted));
    const { words: tokens, sentence, spellings } = read(setApart(p, text), card.settings);
    const words = tokens.slice(0, tokens.length - card.settings.mark_source_end);
    const sentences = card.quotes ? sentencesOf(text, words.length) : [];
    requireKnown(text, words);
    if (card.quotes && !sentences.length) throw new InputError(card.input.refusal);
    const counted = (pieces) => pieces.filter((x) => /^(?!n't$)[\p{L}\p{N}]/u.test(x.text)).length;
    const extent = { read: counted(spellings.slice(0, words.length)), size: counted(spellings) };
    const spelt = spellings.slice(0, words.length + card.spare);
    return { tokens, words, sentence, spelt, sentences, extent };
  }

  return async (text, changes) => {
    const { tokens, words, sentence, spelt, sentences, extent } = accept(text);
    const lengths = lengthsFor(words.length, card.settings, changes);
    const settings = { ...card.settings, ...lengths, ...changes };
    // An unknown word's id is past the vocabulary, and names its first place in the source.
    const source = tokens.map((word) => ids.get(word) ?? ids.size + tokens.indexOf(word));
    const row = (values) => integers(values, [1, values.length]);
    const encoded = await run("encode", { words: row(source), sentence: row(sentence) });

    const denies = !card.quotes && negatedClauses(rules, p, words).length > 0;
    const found = (await search(source, encoded, settings, denies ? settings.beam : 1)).map(
      (written) => {
        const decoded = written.map((id) => card.words[id] ?? tokens[id - ids.size]);
        const dropped = denies && droppedNegation(rules, p, words, decoded);
        return { ids: written, tokens: decoded, dropped };
      },
    );
    const answer = (summary, readable, remark = "") => {
      const both = { source: tokens.map(marked), summary: summary.map(marked) };
      return { ...both, ...extent, remark, words: readable };
    };

    const best = found.find(({ dropped }) => !dropped);
    if (!best) {
      const { end } = found[0].dropped;
      const places = range(sentence.indexOf(sentence[end - 1]), end);
      const clause = places.map((place) => ({ token: words[place], place }));
      return answer(words.slice(places[0], end), detokenize(clause, spelt), card.quoted);
    }
    if (card.quotes) {
      const quoted = drawnOn(p, splitAtStops(card.rules, best.tokens), sentences);
      const readable = quoted.map((each, i) => ({ text: each, space: i > 0, copied: true }));
      return answer(best.tokens, readable);
    }
    return answer(best.tokens, detokenize(await placed(best, words, encoded), spelt));
  };
}
