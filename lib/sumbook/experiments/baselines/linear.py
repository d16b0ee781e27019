"""The two linear classifiers of Denil et al.'s evaluation: the judge, and a rival extractor."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB

from sumbook.corpora.reviews import Review
from sumbook.errors import UserError
from sumbook.text.vocabulary import Vocabulary


def add_up(rows: sparse.csr_array, sizes: np.ndarray, chosen: np.ndarray) -> sparse.csr_array:
    """Sum each review's chosen rows: from one row a sentence [N, V] to one a review [B, V]."""
    ends = np.r_[0, np.cumsum(sizes)]
    picker = sparse.csr_array((chosen.astype(float), np.arange(len(chosen)), ends))
    picker.eliminate_zeros()
    return picker @ rows


class NaiveBayes:
    """Multinomial naive Bayes on TF-IDF unigrams, all at scikit-learn's defaults (Section 4)."""

    def __init__(self, train: Sequence[Review]):
        self.counter = CountVectorizer()
        try:
            counts = self.counter.fit_transform(" ".join(review.sentences) for review in train)
        except ValueError:
            raise UserError("The training reviews hold no word of two letters or more.") from None
        self.tfidf = TfidfTransformer().fit(counts)
        self.bayes = MultinomialNB().fit(self.tfidf.transform(counts), [r.label for r in train])

    def count(self, reviews: Sequence[Review]) -> sparse.csr_array:
        """Each sentence's words: [N, V]. Counted once, they serve every extract."""
        return self.counter.transform(text for review in reviews for text in review.sentences)

    def predict(self, counts: sparse.csr_array) -> np.ndarray:
        return self.bayes.predict(self.tfidf.transform(counts))

    def sentence_scores(self, counts: sparse.csr_array) -> np.ndarray:
        """The size of each sentence's part in its review's log-odds, up to the review's norm."""
        negative, positive = self.bayes.feature_log_prob_
        return np.abs(counts @ (self.tfidf.idf_ * (positive - negative)))


class Word2VecClassifier:
    """Logistic regression on the sum of a review's word2vec vectors (Section 5.2)."""

    def __init__(
        self, train: Sequence[Review], vocabulary: Vocabulary, size: int, epochs: int, seed: int
    ):
        from sumbook.text.word2vec import word_vectors  # slow to import

        texts = [vocabulary.decode(vocabulary.encode(review.words)) for review in train]
        self.vocabulary = vocabulary
        # Continuous bag of words, word2vec's default.
        found = word_vectors(texts, vocabulary, size, seed, epochs, skip_gram=False)
        self.vectors = found.astype(float)
        sums = np.array([self.vectors[vocabulary.encode(text)].sum(axis=0) for text in texts])
        self.regression = LogisticRegression(solver="newton-cholesky")
        self.regression.fit(sums, [review.label for review in train])

    def evidence(self, reviews: Sequence[Review]) -> np.ndarray:
        """w · s_i for each sentence, where s_i is the sum of its words' vectors: [N].

        The log-odds are b + Σ w · s_i, so dL/ds_i is w times a factor that the review's sentences
        share. Ranking by |w · s_i| is therefore ranking by gradient times input.
        """
        ids = self.vocabulary.encode(word for review in reviews for word in review.words)
        lengths = [length for review in reviews for length in review.lengths]
        sentence = np.repeat(np.arange(len(lengths)), lengths)
        return np.bincount(sentence, (self.vectors @ self.regression.coef_[0])[ids], len(lengths))

    def predict(self, evidence: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        log_odds = np.add.reduceat(evidence, np.cumsum(sizes) - sizes) + self.regression.intercept_
        return (log_odds > 0).astype(int)
