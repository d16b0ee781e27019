"""The sentences that Denil's classifier extracts, and three tests of them: whether naive Bayes can
label a review from them, whether the network's own label rests on them, and whether people marked
them as their reasons."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import torch
from scipy.stats import rankdata

from sumbook.corpora.reviews import Review
from sumbook.corpora.store import SAMPLE, Split, load_split, split_file
from sumbook.errors import UserError
from sumbook.experiments.baselines.linear import NaiveBayes, Word2VecClassifier, add_up
from sumbook.experiments.runs.job import Job
from sumbook.experiments.runs.model_files import LoadedModel
from sumbook.experiments.runs.networks import make_network
from sumbook.experiments.runs.progress import progress_bar, terminal
from sumbook.experiments.runs.reader import Reader
from sumbook.experiments.studies import MeasureReviews, Measures, NoStudy
from sumbook.nn.convnet import ConvNet
from sumbook.saliency import reviews as saliency
from sumbook.saliency.extraction import extract, share_of
from sumbook.saliency.faithfulness import faithfulness
from sumbook.scoring.statistics import Measure

Method = Callable[[ConvNet, torch.Tensor, torch.Tensor], torch.Tensor]
Rankings = dict[str, np.ndarray]  # a score for each sentence [N], by method

OF_THE_NETWORK: dict[str, Method] = {
    "convnet": saliency.sentence_scores,
    "signed": saliency.signed_scores,
    "norm": saliency.gradient_norms,
    "deletion": saliency.leave_one_out,
}
COUNTS, PERCENTS = (2, 3, 4, 5), (20, 25, 33, 50)  # the extract sizes of Table 1
AT_EVERY_SIZE = ("convnet", "word2vec", "random", "bayes")  # the others keep two sentences
FAITHFULNESS_METHODS = ("convnet", "signed", "norm", "deletion", "untrained", "random")
RATIONALES = "movie_rationales"  # the corpus in which people marked their reasons


class Study(NoStudy):
    def further_tests(self, job: Job) -> list[Split]:
        """The human rationales, if this machine has them. No model trains on any of them."""
        if not job.test or job.scale == "smoke" or job.corpus in (SAMPLE, RATIONALES):
            return []
        names = [n for n in ("train", "valid", "test") if split_file(RATIONALES, n, "labels")]
        if not names:
            print(f"No {RATIONALES} corpus: agreement with people is left out.", file=terminal())
        return [load_split(RATIONALES, name, "labels") for name in names]

    def review_measures(self, model: LoadedModel, train: Sequence[Review] | None) -> MeasureReviews:
        """The linear classifiers are not saved with a model, so they are fitted here."""
        reader, control, r, run = Reader.of(model), untrained(model), model.recipe, model.card.run
        if train:
            print("Fitting naive Bayes and word2vec.", file=terminal())
            settings = reader.vocabulary, r.word2vec_size, r.word2vec_epochs, run.seed
            bayes, word2vec = NaiveBayes(train), Word2VecClassifier(train, *settings)
        else:
            missing = "naive Bayes and word2vec, which train on it, are left out"
            print(f"This machine has no {run.corpus} corpus: {missing}.", file=terminal())

        def measure(split: Split, reviews: Sequence[Review]) -> Measures:
            sizes, labels = np.array([(len(review), review.label) for review in reviews]).T
            rankings = network_rankings(reader, reviews, OF_THE_NETWORK)
            rankings |= network_rankings(control, reviews, {"untrained": saliency.sentence_scores})
            rankings |= blind_rankings(reviews, run.seed)

            guesses = {}
            if train:
                counts, evidence = bayes.count(reviews), word2vec.evidence(reviews)
                rankings |= {"word2vec": np.abs(evidence), "bayes": bayes.sentence_scores(counts)}
                guesses["word2vec_accuracy"] = word2vec.predict(evidence, sizes)
                for name, chosen in extracts(rankings, sizes).items():
                    guesses[name] = bayes.predict(add_up(counts, sizes, chosen))
            measures = {name: Measure("mean", guess == labels) for name, guess in guesses.items()}
            measures |= faithfulness_measures(reader, reviews, rankings, sizes)
            if "rationales" in split.rows[0]:
                measures |= agreement(rankings, marked_sentences(split, reviews), sizes)
            return measures

        return measure


def untrained(model: LoadedModel) -> Reader:
    """The control: the same network, with the random weights that it started from."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(model.card.run.seed)
        fresh = make_network(model.variant.build, model.recipe, model.card.vocabulary)
    return Reader.of(replace(model, network=fresh.to(next(model.network.parameters()).device)))


def network_rankings(
    reader: Reader, reviews: Sequence[Review], methods: dict[str, Method]
) -> Rankings:
    parts: dict[str, list[torch.Tensor]] = {name: [] for name in methods}
    with progress_bar("ranking sentences", len(reviews), " reviews", delay=1) as bar:
        for batch in reader.batches(reviews):
            s = saliency.sentence_embeddings(reader.network, batch)
            for name, method in methods.items():
                parts[name].append(method(reader.network, s, batch.sizes))
            bar.update(len(batch.sizes))
    return {name: torch.cat(scores).cpu().numpy() for name, scores in parts.items()}


def blind_rankings(reviews: Sequence[Review], seed: int) -> Rankings:
    """The baselines that read no word."""
    lengths = np.concatenate([review.lengths for review in reviews])
    ends = [place in (0, len(review) - 1) for review in reviews for place in range(len(review))]
    return {
        "random": np.random.default_rng(seed).random(len(lengths)),
        "first_last": np.array(ends, dtype=float),
        "longest": lengths.astype(float),
    }


def extracts(rankings: Rankings, sizes: np.ndarray) -> dict[str, np.ndarray]:
    """The sentences that naive Bayes is shown [N], by the name of the measure."""
    quotas: dict[str, int | np.ndarray] = {str(m): m for m in COUNTS}
    quotas |= {f"{percent}pct": share_of(sizes, percent) for percent in PERCENTS}
    found = {"whole": np.ones(sizes.sum(), dtype=bool)}
    for method, scores in rankings.items():
        for size in quotas if method in AT_EVERY_SIZE else ["2"]:
            name = method if method == "first_last" else f"{method}_{size}"
            found[name] = extract(scores, sizes, quotas[size])
    return found


@torch.no_grad()
def faithfulness_measures(
    reader: Reader, reviews: Sequence[Review], rankings: Rankings, sizes: np.ndarray
) -> Measures:
    """How much of a prediction's probability, in whole points, rests on each method's two
    sentences."""
    network = reader.network
    s = torch.cat([saliency.sentence_embeddings(network, b) for b in reader.batches(reviews)])
    counts = torch.from_numpy(sizes).to(s.device)
    measures = {}
    for name in FAITHFULNESS_METHODS:
        chosen = torch.from_numpy(extract(rankings[name], sizes, 2)).to(s.device)
        losses = faithfulness(network, s, counts, chosen)
        for test, lost in zip(("comprehensiveness", "sufficiency"), losses):
            measures[f"{test}_{name}"] = Measure("average", (100 * lost).round().cpu().numpy())
    return measures


def marked_sentences(split: Split, reviews: Sequence[Review]) -> np.ndarray:
    """True on each sentence that overlaps a rationale, a span [start, end) of the text: [N]."""
    try:
        return np.array(
            [
                any(start < right and left < end for left, right in row["rationales"])
                for row, review in zip(split.rows, reviews)
                for start, end in review.spans
            ]
        )
    except (KeyError, TypeError, ValueError):
        raise UserError(
            f'Each {split.name} row of {split.corpus} needs "rationales": [[start, end], ...].'
        ) from None


def agreement(rankings: Rankings, marked: np.ndarray, sizes: np.ndarray) -> dict[str, Measure]:
    """For each method, `marked_METHOD` is the share of its two best sentences that are marked, and
    `auc_METHOD` the chance that it puts a marked sentence above an unmarked one of that review.

    A random ranking expects `marked_chance`, and an AUC of 50.
    """
    starts = np.cumsum(sizes) - sizes
    count = np.add.reduceat(marked, starts)
    pairs = count * (sizes - count)  # none if all of a review, or none of it, is marked
    measures = {"marked_chance": Measure("mean", count / sizes)}
    for name, scores in rankings.items():
        hits = np.add.reduceat(marked & extract(scores, sizes, 2), starts)
        measures[f"marked_{name}"] = Measure("mean", hits / np.minimum(sizes, 2))
        ranks = np.concatenate([rankdata(part) for part in np.split(scores, starts[1:])])
        wins = np.add.reduceat(ranks * marked, starts) - count * (count + 1) / 2  # Mann-Whitney
        measures[f"auc_{name}"] = Measure("ratio", np.c_[wins / np.maximum(pairs, 1), pairs > 0])
    return measures
