"""The one way to get a misleading score: to name one of the papers' protocols for other text."""

from collections.abc import Sequence

import regex

from sumbook.scoring.protocols import protocol_named

IGNORED = regex.compile(r"[[\p{L}\p{M}]--[a-zA-Z]]", regex.V1)


def ignored_letters(references: Sequence[Sequence[str]], protocol: str) -> str | None:
    """A warning, if the protocol cannot read over one character in a hundred."""
    rules = protocol_named(protocol)
    if rules.tokens == "unicode":
        return None
    texts = [rules.cut(text) for row in references for text in row]
    if 100 * sum(len(IGNORED.findall(text)) for text in texts) <= sum(map(len, texts)):
        return None
    return (
        f"The {protocol} protocol ignores letters other than a to z, and these references have "
        "many. The protocols headlines and documents read any language."
    )
