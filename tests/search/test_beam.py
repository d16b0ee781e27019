"""The search, on a toy model small enough to try every summary."""

import itertools
import random
from functools import cache

import pytest
import torch

from sumbook.search.beam import BeamSearch
from sumbook.search.constraints import allowed_words
from sumbook.search.extractive import extractive_bonus, extractive_features
from sumbook.search.settings import SearchSettings
from sumbook.text.vocabulary import END, PAD, UNK

C, LONGEST = 6, 4
WORDS = (UNK, 3, 4, 5)
SOURCES = [[3, 4, 3, UNK], [5, 4, PAD, PAD], [4, PAD, PAD, PAD]]
INPUTS = range(len(SOURCES))


@cache
def next_word(b, context):
    draw = random.Random(f"{b} {context}")
    return torch.tensor([draw.gauss(0, 1.5) for _ in range(C)]).log_softmax(dim=0).tolist()


def search(inputs=INPUTS, n_best=1, window=LONGEST + 1, **changes):
    """The model sees its input's number and its last `window` words, which are its state."""
    settings = SearchSettings(**{"max_length": LONGEST, **changes})

    def step(previous, state, still_open):
        b, seen = state[0], torch.cat([state[1], previous.view(-1, 1)], dim=1)
        assert (b.view(previous.shape) == torch.tensor(inputs)[still_open, None]).all()
        rows = [next_word(i, tuple(row[-window:])) for i, row in zip(b.tolist(), seen.tolist())]
        return torch.tensor(rows).view(*previous.shape, C), (b, seen)

    b = torch.tensor(inputs)
    words, source = torch.arange(C).expand(len(inputs), C), torch.tensor(SOURCES)[list(inputs)]
    weights = settings.extractive_weights
    bonus = extractive_bonus(source, weights) if any(weights) else None
    allowed = allowed_words(words, source, settings)
    return BeamSearch(words, allowed, settings, n_best, bonus).run(
        step, (b, b.new_zeros(len(b), 0))
    )


def log_p(b, words, window=LONGEST + 1):
    steps = [END, *words, END][: LONGEST + 1]
    contexts = (tuple(steps[:t][-window:]) for t in range(1, len(steps)))
    return sum(next_word(b, context)[word] for context, word in zip(contexts, steps[1:]))


def ranked(score, keep=lambda words: True):
    every = (list(w) for n in range(LONGEST + 1) for w in itertools.product(WORDS, repeat=n))
    return sorted(filter(keep, every), key=score, reverse=True)


def features(source, summary):
    """Of the summary's last word: its unigram, bigram and trigram are in the source; it comes
    before the previous word there."""
    x = [word for word in source if word != PAD]
    grams = [summary[-n:] if len(summary) >= n else None for n in (1, 2, 3)]
    found = [any(x[j : j + n] == g for j in range(len(x))) for n, g in enumerate(grams, 1)]
    pairs = itertools.combinations(range(len(x)), 2)
    return [*found, any([x[k], x[j]] == summary[-2:] for j, k in pairs)]


def test_a_beam_of_one_is_greedy():
    for b, (best,) in enumerate(search(beam=1)):
        words = []
        while len(words) < LONGEST:
            word = max((END, *WORDS), key=next_word(b, (END, *words)).__getitem__)
            if word == END:
                break
            words.append(word)
        assert best.words == words
        assert best.score == pytest.approx(log_p(b, words), abs=1e-5)


@pytest.mark.parametrize("penalty", [0, 0.6, 1, 2])
@pytest.mark.parametrize("n_best", [1, 12])
def test_a_wide_beam_equals_exhaustive_search(penalty, n_best):
    for b, found in enumerate(search(beam=350, n_best=n_best, length_penalty=penalty)):

        def score(words, b=b):
            return log_p(b, words) / min(len(words) + 1, LONGEST) ** penalty

        expected = ranked(score)[:n_best]
        assert [h.words for h in found] == expected
        assert [h.score for h in found] == pytest.approx(list(map(score, expected)), abs=1e-5)


@pytest.mark.parametrize("shortest", [0, LONGEST])
@pytest.mark.parametrize("penalty", [0, 1])
def test_scoring_the_end_ranks_summaries_by_their_whole_probability(shortest, penalty):
    settings = {"min_length": shortest, "length_penalty": penalty, "score_end": True}
    for b, found in enumerate(search(beam=350, n_best=12, **settings)):

        def score(words, b=b):
            steps = [END, *words, END]
            whole = sum(next_word(b, tuple(steps[:t]))[steps[t]] for t in range(1, len(steps)))
            return whole / (len(words) + 1) ** penalty

        expected = ranked(score, lambda words: len(words) >= shortest)[:12]
        assert [h.words for h in found] == expected
        assert [h.score for h in found] == pytest.approx(list(map(score, expected)), abs=1e-5)


def test_the_search_waits_for_a_summary_that_wins_only_at_full_length():
    """Ending at once scores log 0.6. Four words score log 0.4 / 4, which is more."""
    after = torch.tensor([[0, 0, 0, 1]] * 2 + [[0, 0, 0.6, 0.4], [0, 0, 0, 1]]).log()
    settings = SearchSettings(beam=2, max_length=4, length_penalty=1)
    words = torch.arange(4)[None]
    ((best,),) = BeamSearch(words, words > 1, settings).run(
        lambda last, state, _: (after[last], state), ()
    )
    assert best.words == [3, 3, 3, 3]


def repeats(words, n):
    grams = [tuple(words[i : i + n]) for i in range(len(words) - n + 1)]
    return len(set(grams)) < len(grams)


@pytest.mark.parametrize(
    ("changes", "keep"),
    [
        ({"min_length": 2}, lambda words: len(words) >= 2),
        ({"min_length": LONGEST}, lambda words: len(words) == LONGEST),
        ({"no_unknown": True}, lambda words: UNK not in words),
        ({"source_only": True}, lambda words: set(words) <= {4, 5}),
        ({"no_repeat": 1}, lambda words: not repeats(words, 1)),
        ({"no_repeat": 2}, lambda words: not repeats(words, 2)),
        ({"no_repeat": 3}, lambda words: not repeats(words, 3)),
    ],
    ids=lambda value: str(value) if isinstance(value, dict) else "",
)
def test_a_constraint_bars_what_it_names_and_nothing_else(changes, keep):
    (found,) = search([1], beam=350, n_best=1000, **changes)
    assert sorted(h.words for h in found) == sorted(ranked(len, keep))


def test_a_summary_ends_early_only_if_the_rules_leave_it_no_word():
    ((best,),) = search([2], source_only=True, no_repeat=1, min_length=3)
    assert best.words == [4]


def test_a_summary_cut_at_the_cap_keeps_its_last_word():
    for b, (best,) in enumerate(search(beam=3, min_length=LONGEST)):
        assert len(best.words) == LONGEST
        assert best.score == pytest.approx(log_p(b, best.words), abs=1e-5)


@pytest.mark.parametrize("changes", [{}, {"recombine": 2}, {"length_penalty": 1}], ids=str)
def test_n_best_entries_are_distinct_and_independent_of_the_batch(changes):
    together = search([2, 0, 1], beam=4, n_best=4, **changes)
    for b, found in zip([2, 0, 1], together):
        assert len({tuple(h.words) for h in found}) == 4
        assert [found] == search([b], beam=4, n_best=4, **changes)


@pytest.mark.parametrize("window", [1, 2])
def test_recombination_with_a_place_for_each_context_is_exact(window):
    """Viterbi search keeps one path for each of the |V|^C contexts, and finds the best of all."""
    inputs, beam = list(INPUTS), len(WORDS) ** window
    found = search(inputs, beam, window, beam=beam, recombine=window, min_length=LONGEST)
    for b, hypotheses in zip(inputs, found):
        best_by_context = {}
        for words in ranked(lambda w, b=b: log_p(b, w, window), lambda w: len(w) == LONGEST):
            best_by_context.setdefault(tuple(words[-window:]), log_p(b, words, window))
        scores = {tuple(h.words[-window:]): log_p(b, h.words, window) for h in hypotheses}
        assert scores == pytest.approx(best_by_context, abs=1e-5)
        assert [h.score for h in hypotheses] == pytest.approx(list(scores.values()), abs=1e-5)


@pytest.mark.parametrize("length", range(5))
@pytest.mark.parametrize("width", [1, 2, 7])
def test_the_extractive_features_equal_a_plain_reading(length, width):
    torch.manual_seed(length)
    source, history = torch.randint(3, 6, (4, width)), torch.randint(3, 7, (4, 9, length))
    source[0, 3:] = PAD
    found = extractive_features(source, history)
    for b, k, j in itertools.product(range(4), range(9), range(width)):
        summary = [*history[b, k].tolist(), source[b, j].item()]
        assert found[b, k, j].tolist() == features(source[b].tolist(), summary)


def test_a_wide_beam_with_the_extractive_bonus_equals_exhaustive_search():
    alpha = (1.5, 0.7, 2.0, -1.1)
    for b, found in enumerate(search(beam=350, n_best=5, extractive_weights=alpha)):

        def score(words, b=b):
            steps = (features(SOURCES[b], words[: t + 1]) for t in range(len(words)))
            return log_p(b, words) + sum(a * f for step in steps for a, f in zip(alpha, step))

        assert [h.words for h in found] == ranked(score)[:5]
        assert found[0].score == pytest.approx(score(found[0].words), abs=1e-5)
