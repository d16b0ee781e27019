import numpy as np
import pytest
import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from sumbook.corpora.reviews import read_reviews
from sumbook.corpora.store import load_split
from sumbook.experiments.baselines.linear import NaiveBayes, Word2VecClassifier, add_up
from sumbook.saliency.gradients import gradient_times_input
from sumbook.saliency.reviews import inverted_loss
from sumbook.text.vocabulary import Vocabulary

TRAIN, TEST = (read_reviews(load_split("sample", name, "labels")) for name in ("train", "test"))
SIZES = np.array([len(review) for review in TEST])


def test_the_judge_equals_scikit_learns_pipeline_on_the_extracts_text():
    pipeline = make_pipeline(TfidfVectorizer(), MultinomialNB())
    pipeline.fit([review.text for review in TRAIN], [review.label for review in TRAIN])
    chosen = np.random.default_rng(0).random(SIZES.sum()) < 0.4
    flags = iter(chosen)
    texts = [" ".join(s for s in review.sentences if next(flags)) for review in TEST]

    bayes = NaiveBayes(TRAIN)
    counts = add_up(bayes.count(TEST), SIZES, chosen)
    assert bayes.predict(counts).tolist() == pipeline.predict(texts).tolist()
    assert bayes.tfidf.transform(counts).toarray() == pytest.approx(
        pipeline[0].transform(texts).toarray()
    )

    # The classes are balanced, so a sentence's log-odds are its score over its TF-IDF norm.
    counts = bayes.count(TEST)
    log_odds = np.diff(pipeline.predict_log_proba([s for r in TEST for s in r.sentences]))[:, 0]
    norms = np.linalg.norm(counts.toarray() * pipeline[0].idf_, axis=1)
    assert bayes.sentence_scores(counts) == pytest.approx(np.abs(log_odds) * norms)


def test_word2vec_evidence_is_gradient_times_input_up_to_a_factor():
    vocabulary = Vocabulary.build(review.words for review in TRAIN)
    rival = Word2VecClassifier(TRAIN, vocabulary, size=8, epochs=30, seed=1)
    review = TEST[0]
    e = torch.from_numpy(rival.vectors[vocabulary.encode(review.words)])
    s = torch.stack([part.sum(dim=0) for part in e.split(review.lengths)])
    w, b = torch.from_numpy(rival.regression.coef_[0]), rival.regression.intercept_[0]

    def loss(s):
        return inverted_loss(torch.tensor([[0.0, 1.0]]) * (s.sum(dim=0) @ w + b))

    ratios = gradient_times_input(loss, s).numpy() / rival.evidence([review])
    assert ratios == pytest.approx(np.full(len(review), ratios[0])) and abs(ratios[0]) >= 0.5

    sums = [rival.vectors[vocabulary.encode(review.words)].sum(axis=0) for review in TEST]
    assert (rival.predict(rival.evidence(TEST), SIZES) == rival.regression.predict(sums)).all()
