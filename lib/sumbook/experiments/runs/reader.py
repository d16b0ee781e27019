"""A review classifier with its vocabulary: text in, a label and salient sentences out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from sumbook.choices import LONGEST_TEXT
from sumbook.corpora.reviews import Review, collate
from sumbook.errors import UserError
from sumbook.experiments.runs import model_files
from sumbook.experiments.runs.devices import pick_device
from sumbook.nn.batch import Reviews
from sumbook.nn.convnet import ConvNet
from sumbook.saliency.extraction import extract
from sumbook.saliency.reviews import sentence_embeddings, signed_scores, word_scores
from sumbook.text.review_tokens import words
from sumbook.text.scripts import FULL_STOPS
from sumbook.text.vocabulary import Vocabulary
from sumbook.usertext.controls import without_controls
from sumbook.usertext.language import Language

LABELS = ("negative", "positive")
REVIEWS_AT_ONCE = 500
MOST_STOPS = 100_000  # in one review: at each, the sentence splitter stops to think


@dataclass(frozen=True)
class Reader:
    network: ConvNet
    vocabulary: Vocabulary
    any_script: bool = True  # see `tokenize`
    borrowed_vocabulary: bool = False  # see `Card`

    @classmethod
    def load(cls, model: str | Path, device: str = "auto") -> "Reader":
        """From a chapter's name, or a run's folder."""
        return cls.of(model_files.load(model, pick_device(device)))

    @classmethod
    def of(cls, model: model_files.LoadedModel) -> "Reader":
        if not isinstance(model.network, ConvNet):
            raise UserError("That model writes summaries, not labels: use `sumbook summarize`.")
        card = model.card
        return cls(model.network, card.vocabulary, card.any_script, card.borrowed_vocabulary)

    @property
    def language(self) -> Language:
        return Language(self.vocabulary, self.borrowed_vocabulary)

    @property
    def refusal(self) -> str:
        return f"{self.language.refusal} So it gives no label."

    def collate(self, reviews: Sequence[Review]) -> Reviews:
        return collate(reviews, self.vocabulary, self.network.output.bias.device)

    def batches(self, reviews: Sequence[Review]) -> Iterator[Reviews]:
        for start in range(0, len(reviews), REVIEWS_AT_ONCE):
            yield self.collate(reviews[start : start + REVIEWS_AT_ONCE])

    @torch.no_grad()
    def explain(self, text: str, top: int = 2) -> dict[str, Any]:
        """See `explain`."""
        review = _checked(text, top, self.any_script)
        if not self.language.reads(" ".join(review.sentences), review.words):
            raise UserError(self.refusal)
        batch = self.collate([review])
        s = sentence_embeddings(self.network, batch)
        probability, label = self.network.classify(s, batch.sizes)[0].softmax(dim=0).max(dim=0)
        scores = signed_scores(self.network, s, batch.sizes).cpu().numpy()
        selected = extract(abs(scores), batch.sizes.cpu().numpy(), min(top, len(review)))

        by_word = iter(word_scores(self.network, batch).tolist())
        sentences = [
            {
                "text": sentence,
                "score": abs(float(score)),
                "supports": bool(score >= 0),
                "selected": bool(chosen),
                "words": [
                    {"text": sentence[start:end], "start": start, "score": next(by_word)}
                    for _, (start, end) in words(sentence, self.any_script)
                ],
            }
            for sentence, score, chosen in zip(review.sentences, scores, selected)
        ]
        return {"label": LABELS[label], "probability": float(probability), "sentences": sentences}


def explain(
    text: str, top: int = 2, model: str | Path = "book:denil2014", *, device: str = "auto"
) -> dict[str, Any]:
    """A review's predicted label, and the saliency of its sentences and words.

    Returns `{"label", "probability", "sentences"}`. The label is "negative" or "positive", and the
    probability is that label's. The sentences are in document order, as they were written, each
    `{"text", "score", "supports", "selected", "words"}`. `supports` is True if the sentence argues
    for the label, and False if against it. The `top` best scores are selected, of either side. Each
    word is `{"text", "start", "score"}`, where `start` is its place in the sentence's text.

    `model` is a chapter's name or a run's folder. `device` is as for `train`. `text` may hold up to
    1,000,000 characters. A review that is not in the model's language raises `UserError`.
    """
    return Reader.load(model_files.chosen(model), device).explain(text, top)


def _checked(text: str, top: int, any_script: bool) -> Review:
    if isinstance(top, bool) or not isinstance(top, int) or top < 1:
        raise UserError(f"top must be a whole number of sentences, 1 or more, not {top!r}.")
    if not isinstance(text, str):
        raise UserError(f"explain takes one review as a string, not a {type(text).__name__}.")
    if len(text) > LONGEST_TEXT:
        raise UserError(f"The review is longer than {LONGEST_TEXT:,} characters.")
    if "\0" in text:
        raise UserError("The review holds NUL characters, as UTF-16 does. Save it as UTF-8.")
    if sum(map(text.count, f".!?！？{FULL_STOPS}")) > MOST_STOPS:
        raise UserError(
            f"The review has more than {MOST_STOPS:,} full stops, question marks and exclamation "
            "marks. Explain it in parts."
        )
    review = Review.read(without_controls(text), any_script=any_script)
    if not review.words:
        raise UserError("The review is empty: it holds no word to explain.")
    return review
