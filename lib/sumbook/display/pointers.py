"""What the additions of Nallapati et al. do to a sentence."""

import html
from collections.abc import Sequence

from IPython.display import HTML

from sumbook.display.examples import sample_rows
from sumbook.display.widgets import shaded
from sumbook.results.formats import Cell, Table, html_block
from sumbook.runs.pointing import pointed_words
from sumbook.runs.writer import Writer
from sumbook.text.features import WordFeatures
from sumbook.text.tagger import tag
from sumbook.text.tokenize import tokenize


def feature_table(text: str) -> Table:
    words = tokenize(text)
    sources = [tokenize(row["source"]) for row in sample_rows("train")]
    *_, tf, idf = WordFeatures.fit(sources, words)(words)
    rows: list[dict[str, Cell]] = [
        {
            "Word": word,
            "Part of speech": part,
            "Entity": entity,
            "TF bin": str(t),
            "IDF bin": str(i),
        }
        for word, (part, entity), t, i in zip(words, tag(words), tf, idf)
    ]
    return Table(f"The features of “{text}” IDF is from the sample here.", list(rows[0]), rows)


def copied_words(writer: Writer, texts: Sequence[str]) -> HTML:
    """Each text and its summary, with the words that the pointer wrote marked."""
    blocks = []
    for text in texts:
        source = writer.read(text)
        summary, batch = writer.own_summary(source)
        marks = [-float(pointed) for pointed in pointed_words(writer, batch)[0]]
        line = shaded(summary, marks, writer.vocabulary)
        blocks.append(f"<p>{html.escape(text)}<br>→ <b>{line}</b></p>")
    note = (
        "<p><small>Model-written stories, and the committed model's headlines. Orange words were "
        "pointed at, and underlined words are outside the vocabulary.</small></p>"
    )
    return HTML(html_block("".join(blocks) + note))
