import copy

import numpy as np
import pytest
import torch

from sumbook.corpora.reviews import Review, collate
from sumbook.papers.denil2014 import Recipe, build
from sumbook.saliency import reviews as saliency
from sumbook.saliency.extraction import extract
from sumbook.saliency.faithfulness import faithfulness
from sumbook.text.vocabulary import Vocabulary

TEXTS = ["We saw it. It was very dull. Avoid it!", "Superb", "one two " * 30 + "! Then more. " * 20]
REVIEWS = [Review.read(text) for text in TEXTS]
VOCABULARY = Vocabulary.build(review.words for review in REVIEWS)
METHODS = [
    saliency.sentence_scores,
    saliency.signed_scores,
    saliency.gradient_norms,
    saliency.leave_one_out,
]


@pytest.fixture
def model():
    torch.manual_seed(0)
    return build(Recipe(dropout=0.5, embedding_scale=1), VOCABULARY).double().eval()


def embedded(model, reviews):
    batch = collate(reviews, VOCABULARY)
    return saliency.sentence_embeddings(model, batch), batch.sizes


@torch.no_grad()
def slopes(logits_of, x, directions):
    """Central differences of the loss against the class that was not predicted."""
    other = logits_of(x)[0].argmin()

    def loss(x):
        return -logits_of(x)[0].log_softmax(dim=0)[other]

    return torch.stack([(loss(x + 1e-6 * d) - loss(x - 1e-6 * d)) / 2e-6 for d in directions])


def each_row(x):
    return torch.eye(len(x))[..., None] * x


def test_sentence_scores_match_finite_differences(model):
    s, sizes = embedded(model, REVIEWS[:1])
    expected = slopes(lambda s: model.classify(s, sizes), s, each_row(s))
    assert expected.min() < 0 < expected.max()
    torch.testing.assert_close(saliency.signed_scores(model, s, sizes), expected)
    torch.testing.assert_close(saliency.sentence_scores(model, s, sizes), expected.abs())
    axes = torch.eye(s.numel(), dtype=s.dtype).view(-1, *s.shape)
    norms = slopes(lambda s: model.classify(s, sizes), s, axes).view(s.shape).norm(dim=-1)
    torch.testing.assert_close(saliency.gradient_norms(model, s, sizes), norms)


def test_word_scores_match_finite_differences(model):
    batch = collate(REVIEWS[:1], VOCABULARY)
    e = model.embedding(batch.words)
    expected = slopes(
        lambda e: model.classify(model.embed_sentences(e, batch.lengths), batch.sizes),
        e,
        each_row(e),
    )
    torch.testing.assert_close(saliency.word_scores(model, batch), expected.abs())


def test_a_confident_model_still_gives_scores(model):
    model.float().output.bias.data[0] = 200
    assert saliency.sentence_scores(model, *embedded(model, REVIEWS[:1])).min() > 1e-4


@torch.no_grad()
def test_leaving_one_out_equals_deleting_it(model, monkeypatch):
    monkeypatch.setattr(saliency, "SENTENCES_AT_ONCE", 100)

    def log_odds(s):
        return model.classify(s, torch.tensor([len(s)])).diff().item()

    s, sizes = embedded(model, REVIEWS)
    expected = [
        abs(log_odds(own) - log_odds(torch.cat([own[:i], own[i + 1 :]])))
        for own in s.split(sizes.tolist())
        for i in range(len(own))
    ]
    assert saliency.leave_one_out(model, s, sizes).tolist() == pytest.approx(expected)


@pytest.mark.parametrize("method", METHODS)
def test_a_longer_neighbour_changes_no_score_and_adds_no_sentence(model, method):
    s, sizes = embedded(model, REVIEWS)
    together = method(model, s, sizes)
    alone = [method(model, *embedded(model, [review])) for review in REVIEWS[:2]]
    torch.testing.assert_close(together[:4], torch.cat(alone))
    chosen = extract(together.numpy(), sizes.numpy(), 5)
    assert [part.sum() for part in np.split(chosen, [3, 4])] == [3, 1, 5]


def test_the_model_is_left_as_it_was_found(model):
    batch = collate(REVIEWS, VOCABULARY)
    expected = saliency.word_scores(model, batch)
    model.train().document.eval()
    model.output.weight.grad = torch.ones_like(model.output.weight)
    weights, modes = copy.deepcopy(model.state_dict()), [m.training for m in model.modules()]

    with torch.no_grad():
        torch.testing.assert_close(saliency.word_scores(model, batch), expected)  # no dropout
    for method in METHODS:
        method(model, *embedded(model, REVIEWS))
    torch.testing.assert_close(model.state_dict(), weights, rtol=0, atol=0)
    assert [m.training for m in model.modules()] == modes
    assert [name for name, p in model.named_parameters() if p.grad is not None] == ["output.weight"]
    assert (model.output.weight.grad == 1).all()


@torch.no_grad()
def test_faithfulness_equals_rewriting_the_review(model):
    def p(text):
        return model.classify(*embedded(model, [Review.read(text)]))[0].softmax(dim=0)

    chosen = torch.tensor([False, True, False, True])
    without, only = faithfulness(model, *embedded(model, REVIEWS[:2]), chosen)
    label = p(TEXTS[0]).argmax()
    torch.testing.assert_close(without[0], (p(TEXTS[0]) - p("We saw it. Avoid it!"))[label])
    torch.testing.assert_close(only[0], (p(TEXTS[0]) - p("It was very dull."))[label])
    assert only[1] == pytest.approx(0) and without[1] != 0
