"""Results as a chapter shows them. Each call reads the published records, unless given others."""

import html
from collections.abc import Iterable
from typing import Any

from IPython.display import HTML

from sumbook.display.citing import citable
from sumbook.display.reports import cite, tables
from sumbook.display.reports.formats import Table, html_block
from sumbook.experiments.records.record import Record, load_records

Records = Iterable[Record] | None


class Sentence(str):
    """A string that a notebook shows as a paragraph."""

    def _repr_html_(self) -> str:
        return html_block(f"<p>{html.escape(self)}</p>")


def published_unless(records: Records) -> Iterable[Record]:
    return load_records() if records is None else records


def results_table(chapter: str, records: Records = None, **options: Any) -> Table:
    """Ours beside the paper's. The options are those of `results.tables.results_table`."""
    return citable(tables.results_table(chapter, published_unless(records), **options), chapter)


def headline_table(records: Records = None, scale: str | None = None) -> HTML:
    found = tables.headline_tables(published_unless(records), scale)
    return HTML("".join(citable(table)._repr_html_() for table in found))


def cost_table(chapter: str, records: Records = None, **options: Any) -> Table:
    return tables.cost_table(chapter, published_unless(records), **options)


def result_sentence(
    chapter: str, variant: str | None = None, records: Records = None, **options: Any
) -> Sentence:
    """The options are those of `results.cite.result_sentence`."""
    return Sentence(cite.result_sentence(chapter, published_unless(records), variant, **options))


def citation(chapter: str, records: Records = None) -> HTML:
    sentence, _, entry = cite.citation(chapter, published_unless(records)).partition("\n\n")
    entries = html.escape(f"{entry}\n\n{cite.bibtex(cite.BOOK_KEY)}")
    block = f'<p>{html.escape(sentence)}</p><pre style="overflow-x:auto">{entries}</pre>'
    return HTML(html_block(block))
