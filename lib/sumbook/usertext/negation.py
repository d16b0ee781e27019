"""A headline may not keep what its source denies, and drop the denial.

The twin of this file is book/_static/try/negation.js.
"""

import re

from sumbook.text.tokenize import STOPS
from sumbook.usertext.english import LISTS, stem

NEGATION = re.compile(  # at the start of a few tokens
    r"""(?: not(?!\ only|\ just) | n't | never | no(?!\ [\d\#]|\ more|\ less|\ fewer)
          | neither | nor | no-one | nobody | none | without
          | den(?:y|ies|ied|ying) | rul(?:es?|ed)\ out
          | acquit(?:s|ted) | avoid(?:s|ed)
          | (?:abandon|cancel|drop|scrap|shelv)\w* (?:\ an?|\ its)? \ plans?\ to
          | (?:fail\w*|refus\w+|declin\w+|unable|unlikely|yet) (?:(?:\ on)?\ \w+day|\ again)?
            \ to (?!\ (?:[\d\#$]|(?:an?|its)\b))
        ) (?!\S)""",
    re.VERBOSE,
)
NEGATIVE = re.compile(r"(?:fail|refus|reject)\w*")  # these deny too, wherever they stand
REACH = 5  # words, not counting "the" and its like
CLAUSE_ENDS = {*STOPS, *",;:()", "--", "-lrb-", "-rrb-", *LISTS["conjunctions"]}


def negated_clauses(words: list[str]) -> list[range]:
    """From after each negation to the end of its clause. An aside that comes straight after the
    negation, as in "did not, however, resign", does not end it."""
    clauses = []
    for at in range(len(words)):
        if found := NEGATION.match(" ".join(words[at : at + 5])):
            start = end = at + len(found[0].split(" "))
            if words[start : start + 1] == [","] and "," in words[start + 1 :]:
                start = end = words.index(",", start + 1) + 1
            while end < len(words) and words[end] not in CLAUSE_ENDS:
                end += 1
            clauses.append(range(start, end))
    return clauses


def dropped_negation(source: list[str], summary: list[str]) -> range | None:
    """The first negated clause of the source that the summary takes from without denying it.

    If it keeps the clause's verb, it must negate that verb. If it keeps one of the next few words,
    it must hold some negation. A word that the source also has outside such clauses is free to use.
    """
    clauses = negated_clauses(source)
    free = _outside(source, clauses)
    asserted = _outside(summary, negated_clauses(summary)) - free
    denies = negated_clauses(summary) or any(map(NEGATIVE.fullmatch, summary))
    for clause in clauses:
        content = [word for at in clause if (word := stem(source[at]))]
        if asserted.intersection(content[: 1 if denies else REACH]):
            return clause
    return None


def _outside(words: list[str], clauses: list[range]) -> set[str]:
    return {stem(word) for at, word in enumerate(words) if not any(at in c for c in clauses)}
