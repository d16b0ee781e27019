"""The systems that a word on the command line names: a folder, a record's id or CHAPTER:VARIANT."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from sumbook.choices import SCALES
from sumbook.corpora.stories import as_tokenized
from sumbook.errors import UserError, choose, did_you_mean
from sumbook.experiments.records.record import Record, marked, own_records
from sumbook.experiments.records.systems import System, group
from sumbook.experiments.replication import get_replication
from sumbook.experiments.replication.claims import describe
from sumbook.papers import chapters


@dataclass(frozen=True)
class Lookup:
    book: Sequence[Record]
    yours: Sequence[Record] = ()  # where else to look for an id
    scale: str | None = None  # these three narrow a CHAPTER:VARIANT
    corpus: str | None = None
    tested_on: str | None = None
    outside: Mapping[str, System] = field(default_factory=dict)  # by name

    def find(self, word: str, like: System | None = None) -> list[System]:
        """Of the book's runs of a variant, it takes those most `like` another system."""
        if (folder := Path(word).expanduser()).is_dir():
            return self._grouped(own_records(folder))
        if word in self.outside:
            return [self.outside[word]]
        if re.fullmatch(r"[0-9a-f]{6,12}", word):
            return self._grouped([self._record(word)])
        if ":" in word or word in chapters():
            return [self._variant(word, like)]
        raise UserError(
            f"{word} is not a folder, a file, a record's id or a CHAPTER:VARIANT."
            + did_you_mean(word, [*chapters(), *self.outside])
        )

    @cached_property
    def _systems(self) -> list[System]:
        return group(self.book)

    def _grouped(self, records: Sequence[Record]) -> list[System]:
        """With the book's, whose seeds tell how much the luck of one seed is."""
        systems = [s for s in group([*self.book, *marked(records)]) if s.yours]
        published = {record.id: record for record in self.book}
        return [
            replace(s, records=tuple(published.get(r.id, r) for r in s.records))
            if all(record.id in published for record in s.records)
            else s
            for s in systems
        ]

    def _record(self, start: str) -> Record:
        found = {r.id: r for r in (*self.book, *self.yours) if r.id.startswith(start)}
        if len(found) > 1:
            raise UserError(f"Several ids start with {start}: {', '.join(found)}.")
        if not found:
            raise UserError(
                f"No record has the id {start}. For one of yours, name its folder with --results."
            )
        return next(iter(found.values()))

    def _variant(self, word: str, like: System | None) -> System:
        chapter, _, variant = word.partition(":")
        paper = get_replication(chapter)
        named: dict[str, list[System]] = {}
        for system in (s for s in self._systems if s.run.chapter == chapter):
            label = describe(system.run.variant, system.run.overrides | system.run.decoding)
            named.setdefault(label.replace(", ", ","), []).append(system)
        name, *settings = re.split(r" *[,+] *", variant or paper.main_system.variant)
        label = ",".join([name, *sorted(settings)])
        known = [each for each in named if each.startswith(f"{name},")] if settings else []
        if label not in named:
            choose("variant", label, known or [*paper.variants_and_baselines, *paper.pretrained])

        def place(system: System) -> tuple[str, str, str]:
            return system.tested_on, system.run.corpus, system.run.scale

        def distance(system: System) -> tuple[int, ...]:
            unlike = [a != b for a, b in zip(place(system), place(like))] if like else [0, 0, 0]
            tested_on, corpus, scale = place(system)
            apart = bool(like and as_tokenized(tested_on) != as_tokenized(like.tested_on))
            order = [*paper.corpora, corpus].index(corpus)
            return apart, *unlike, tested_on != corpus, order, SCALES.index(scale)

        scale = self.scale and choose("scale", self.scale, SCALES)
        wanted = self.tested_on, self.corpus, (paper.only_scale or scale) if scale else None
        ran = named.get(label, [])
        found = [s for s in ran if all(w in (None, had) for w, had in zip(wanted, place(s)))]
        if not found and self.tested_on and as_tokenized(self.tested_on) != self.tested_on:
            return replace(self, tested_on=as_tokenized(self.tested_on))._variant(word, like)
        if not found:
            has = (f"scale {s} on {c}, tested on {t}" for t, c, s in map(place, ran))
            raise UserError(
                f"The book has no such run of {word}. It has: {'; '.join(has) or 'none'}."
            )
        return min(found, key=distance)
