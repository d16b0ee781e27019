"""Holding fixed words to the records: a page's, and what each claim says that we found."""

import json
import re
import textwrap
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import get_args

from sumbook.errors import UserError, choose
from sumbook.experiments.records.record import load_records
from sumbook.experiments.records.verify import Finding
from sumbook.experiments.replication import all_replications
from sumbook.experiments.replication.checks import parse
from sumbook.experiments.replication.claims import Claim
from sumbook.experiments.verdicts.outcomes import NotRun, Status
from sumbook.experiments.verdicts.prose import Facts, NotCompared

GUARD = re.compile(r"(?:<!--|#)\s*(?i:rests on) *(.*?) *(?:-->|$)", re.MULTILINE)


def verify_prose(book: Path, results: Path) -> Iterator[Finding]:
    """A finding for each page that has guards."""
    facts = cache(lambda subject: Facts(subject, load_records(results)))
    pages = [
        page for form in ("*.md", "*.ipynb") for at in ("", "*/") for page in book.glob(at + form)
    ]
    for page in sorted([*pages, *book.parent.glob("README.md")]):
        guards, problems = [guard for text in _cells(page) for guard in GUARD.finditer(text)], []
        for guard in guards:
            subject, _, statement = guard[1].partition(":")
            try:
                why = objection(facts(subject), statement.strip())
            except (UserError, ValueError) as error:
                why = f"that cannot be checked: {str(error).removesuffix('.')}"
            if why:
                problems.append(f"“{_words_beside(guard)}” rests on {guard[1]}, but {why}.")
        if guards:
            name = page.relative_to(book.parent).as_posix()
            yield Finding(name, f"{len(guards)} of its statements, from the records", problems)


def verify_claims(book: Path, results: Path) -> Iterator[Finding]:
    """A finding for each of the book's chapters whose claims say what we found."""
    for paper in all_replications():
        written = [claim for claim in paper.claims if claim.found]
        if written and (book / "chapters" / f"{paper.chapter}.ipynb").exists():
            facts, problems = Facts(paper.chapter, load_records(results)), []
            for claim in written:
                try:
                    whys = list(objections(facts, claim))
                except (NotRun, NotCompared, UserError, ValueError) as error:
                    why = f"{error.args[0]} has no record" if isinstance(error, NotRun) else error
                    whys = [f"that cannot be checked: {str(why).removesuffix('.')}"]
                problems += [f"Claim {claim.number} says “{claim.found}”, but {w}." for w in whys]
            checked = f"what {len(written)} claims say that we found, from the records"
            yield Finding(f"papers/{paper.chapter}.toml", checked, problems)


def objections(facts: Facts, claim: Claim) -> Iterator[str]:
    """Why the records do not give a claim's sentence. It must state each verdict that it has.
    Its words give each figure's direction, so no figure may be negative."""
    usual = facts.paper.corpus_for(claim, facts.scale)
    stated = set()
    for line in claim.rests_on:
        statement, _, corpus = line.partition(" @")
        if statement in get_args(Status):
            statement = f"claim {claim.number} {statement}"
            stated.add(corpus or usual)
        if why := objection(facts.on(corpus or usual), statement):
            yield f"it rests on “{line}”, and {why}"
    for corpus in facts.paper.corpora_for(claim):
        if corpus not in stated and (verdict := facts.on(corpus).verdict(str(claim.number))).scale:
            yield f"its rests_on lacks “{verdict.status} @{corpus}”"
    if negative := re.findall(r"−[\d.]*\d", facts.fill(claim.found, claim)):
        yield f"a figure is now {negative[0]}"


def objection(facts: Facts, statement: str) -> str | None:
    """Why the records do not give a statement: "claim N STATUS", or a check on mean scores."""
    if claim := re.fullmatch(r"claim (\d+) (.+)", statement):
        stated, found = choose("verdict", claim[2], get_args(Status)), facts.verdict(claim[1])
        return None if found.status == stated else f"claim {claim[1]} is now {found.status}"
    try:
        for check in parse(statement):
            if not check.low < (value := facts.value(check.effect)) < check.high:
                return f"the figure is now {value:.2f}"
    except NotRun as missing:
        return f"{missing.args[0]} has no record"
    except NotCompared as error:
        return str(error).removesuffix(".")
    return None


def _cells(page: Path) -> list[str]:
    text = page.read_text("utf-8")
    if page.suffix != ".ipynb":
        return [text]
    return ["".join(cell["source"]) for cell in json.loads(text)["cells"]]


def _words_beside(guard: re.Match[str]) -> str:
    """In Markdown, the paragraph above the guard. In code, the lines below it."""
    text = guard.string
    above, below = (
        GUARD.sub("", part).strip() for part in (text[: guard.start()], text[guard.end() :])
    )
    is_below = guard[0].startswith("#") or not above
    return textwrap.shorten(below.split("\n\n")[0] if is_below else above.split("\n\n")[-1], 800)
