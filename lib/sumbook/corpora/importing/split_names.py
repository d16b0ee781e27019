"""The names that people give to splits. A name gives a split only if it says nothing else. One
that merely hints at a split is a reason to ask."""

import re
from collections.abc import Collection

SPLIT_NAMES = {
    **dict.fromkeys(("train", "training", "trn"), "train"),
    **dict.fromkeys(("valid", "val", "validation", "validate", "dev", "development"), "valid"),
    **dict.fromkeys(("test", "testing", "tst"), "test"),
}
NAME = re.compile(rf"(?:split)?({'|'.join(SPLIT_NAMES)})(?:set|data|dataset|split)?")
HINTS = {
    "train": re.compile(r"\btrain|\btrn\b"),
    "valid": re.compile(r"\b(train)?(valid|(val|dev)(set|data)?\b)|^development$"),
    "test": re.compile(
        r"(?<!la)(?<!con)(?<!pro)(?<!grea)test|\b(tst|eval(set)?|h[eo]ldout|unseen)\b"
        r"|^evaluat(e|ion)( data| set)?$|\bprueba|тест|测试|テスト"
    ),
}


def words_of(name: str) -> list[str]:
    """NewsTest2014 has the words news and test, and held-out is one word."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return re.findall(r"[^\W\d_]+", re.sub(r"(h[eo]ld)[ _-]out", r"\1out", name))


def split_called(name: str, but_for: Collection[str] = ()) -> str | None:
    """The split, if the name says nothing else: "Test", "dev set" or "train-01"."""
    match = NAME.fullmatch("".join(word for word in words_of(name) if word not in but_for))
    return SPLIT_NAMES[match[1]] if match else None


def hinted_at(name: str, but_for: Collection[str] = ()) -> set[str]:
    """Each split that someone might read into a name, such as newstest2019 or web-dev-news."""
    words = " ".join(word for word in words_of(name) if word not in but_for)
    return {split for split, hint in HINTS.items() if hint.search(words)}
