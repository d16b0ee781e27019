"""Whether a text is in a model's language. The twin is book/_static/try/text.js."""

import re
from dataclasses import dataclass

from sumbook.text.vocabulary import Vocabulary
from sumbook.usertext.english import LISTS

WORD = re.compile(r"(?!<|-[lr][rsc]b-$|&amp;$)[\W\d_]*[^\W\d_]")  # the start of a token that is one
LETTERS = re.compile(r"[^\W\d_]{2,}")
TELLTALES, FOREIGN = set(LISTS["telltales"]), set(LISTS["foreign"])
LEAST_KNOWN, LEAST_ENGLISH, LEAST_TELLTALES = 0.2, 0.5, 0.12


@dataclass(frozen=True)
class Language:
    vocabulary: Vocabulary
    borrowed: bool = False  # the vocabulary is another corpus's, and tells nothing of the language

    @property
    def english(self) -> bool:
        """Whether the vocabulary is English, and large enough to hold most words of a new text."""
        words = self.vocabulary.words
        return not self.borrowed and len(words) >= 10_000 and "the" in words[:50]

    @property
    def refusal(self) -> str:
        language = "English" if self.english else "the language that it was trained on"
        return f"The model reads {language}, and knows too few of this text's words."

    def reads(self, text: str, tokens: list[str]) -> bool:
        """It must know a fifth of the words. Numbers, punctuation and placeholders are no words,
        as they are the same in any language."""
        known = [self.borrowed or t in self.vocabulary.ids for t in tokens if WORD.match(t)]
        enough = any(known) and sum(known) >= LEAST_KNOWN * len(known)
        return enough and (not self.english or self._is_english(text))

    def _is_english(self, text: str) -> bool:
        """An English vocabulary knows a fifth of many a French text. So the text needs words such
        as "the", or the model must know half of it. Names, which any language has, do not count."""
        words = LETTERS.findall(text)
        words = [word for word in words if word == word.lower()] or [w.lower() for w in words]
        known = sum(word in self.vocabulary.ids and word not in FOREIGN for word in words)
        telltales = sum(word in TELLTALES for word in words)
        foreign = sum(word in FOREIGN for word in words) > max(telltales, 2)  # "de la" is a name's
        familiar = known >= LEAST_ENGLISH * len(words) or telltales >= LEAST_TELLTALES * len(words)
        return familiar and not foreign
