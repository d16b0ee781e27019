"""Part-of-speech and entity tags for lower-case tokens, from TextBlob's lexicon-and-rules tagger.

The tagger relies on capitals, which preprocessing removes. So a word that its lexicon lists only
with a capital gets the capital back, and is found as a name. A name that is also a common word
("bush"), or that the lexicon lacks, passes for that word or for a noun. Only the few hundred
names in its gazetteer get a type.
"""

from collections.abc import Sequence
from functools import cache

from textblob.en import lexicon, parser

PENN_TAGS = (
    "CC CD DT EX FW IN JJ JJR JJS LS MD NN NNS NNP NNPS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH "
    "VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB . , : other"
)
PARTS_OF_SPEECH = tuple(PENN_TAGS.split())
ENTITIES = ("none", "name", "PERS", "LOC", "ORG")


def tag(words: Sequence[str]) -> list[tuple[str, str]]:
    """(part of speech, entity) for each word."""
    tagged = lexicon.entities.apply(parser.find_tags([_recased(word) for word in words]))
    tags = []
    for _, label in tagged:
        part, _, kind = label.partition("-")
        entity = kind if kind in ENTITIES else "name" if part.startswith("NNP") else "none"
        tags.append((part if part in PARTS_OF_SPEECH else "other", entity))
    return tags


@cache
def _recased(word: str) -> str:
    forms = (word, word.title(), word.upper())
    return next((form for form in forms if form in lexicon), word).replace("#", "0")
