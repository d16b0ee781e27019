// A review in; its label and the saliency of its sentences and words out.

import { PAD, UNK } from "./beam.js";
import { reviewReader } from "./reviews.js";
import { InputError, inputChecks } from "./text.js";

export function classifier({ card, ids, integers, run }) {
  const read = reviewReader(card.rules);
  const { withoutControls, requireKnown } = inputChecks(card.input, ids);
  const [N, S] = [card.most_sentences, card.most_words];

  function check(sentences) {
    const longest = Math.max(0, ...sentences.map(({ tokens }) => tokens.length));
    if (!longest) throw new InputError("The text holds no word to explain.");
    if (sentences.length > N) {
      throw new InputError(`The text has ${sentences.length} sentences. This page takes ${N}.`);
    }
    if (longest > S) {
      throw new InputError(`One sentence has ${longest} tokens. This page takes ${S}.`);
    }
  }

  return async (text) => {
    const sentences = read(withoutControls(text));
    check(sentences);
    requireKnown(
      sentences.map((sentence) => sentence.text).join(" "),
      sentences.flatMap(({ tokens }) => tokens),
    );
    const words = Array(N * S).fill(PAD);
    const lengths = Array(N).fill(0);
    sentences.forEach(({ tokens }, i) => {
      lengths[i] = tokens.length;
      for (const [j, token] of tokens.entries()) words[i * S + j] = ids.get(token) ?? UNK;
    });
    const out = await run("explain", {
      words: integers(words, [N, S]),
      lengths: integers(lengths),
      size: integers([sentences.length]),
    });
    const probability = Math.max(...out.probabilities.data);
    return {
      label: card.labels[out.probabilities.data.indexOf(probability)],
      probability,
      sentences: sentences.map((sentence, i) => ({
        text: sentence.text,
        score: Math.abs(out.by_sentence.data[i]),
        supports: out.by_sentence.data[i] >= 0,
        words: sentence.tokens.map((token, j) => {
          return { token, known: ids.has(token), score: out.by_word.data[i * S + j] };
        }),
      })),
    };
  };
}
