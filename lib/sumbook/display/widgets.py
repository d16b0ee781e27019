"""Widgets over the book's models and the reader's. They need a running kernel."""

import html
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from sumbook.display.blocks import html_block
from sumbook.display.figures.reviews import highlighted, sample_reviews
from sumbook.display.tables.examples import sample_rows
from sumbook.errors import UserError
from sumbook.experiments.chapter.session import Session
from sumbook.experiments.kernel import under_papermill
from sumbook.experiments.records.record import Record
from sumbook.experiments.runs.headlines import Headlines
from sumbook.experiments.runs.reader import Reader
from sumbook.experiments.runs.writer import Writer
from sumbook.papers import all_papers
from sumbook.papers.paper import Paper
from sumbook.paths import WEIGHTS
from sumbook.search.settings import SearchSettings

LONGEST_TEXT = 20_000  # characters
BEST_SHOWN = 3
NOTHING = "nothing"
SLIDERS = {"beam": (1, 50), "max_length": (1, 40), "duc_length": (1, 40), "no_repeat": (0, 4)}
OTHER_SLIDER = (0, 40)  # the least and most that a slider offers, unless a recipe has more
REWARDS = {  # settings with a control for each of their numbers
    "extractive_weights": ("unigram", "bigram", "trigram", "reversal"),
    "selection_weights": ("selected word", "selected pair"),
}


def playground(session: Session) -> widgets.Widget | None:
    """Nothing where no one could use it, as under papermill."""
    return None if under_papermill() else live_form(session.paper, session.records)


def live_form(paper: Paper, records: Sequence[Record] = ()) -> widgets.Widget | None:
    """It opens on the paper's committed model, beside the reader's if they have one."""
    records = sorted(records, key=lambda record: record.run.variant != paper.headline)
    yours: dict[str, str | Path] = {
        f"yours: {run.variant}, {run.scale} scale, seed {run.seed}": record.folder
        for record in records
        if (run := record.run).kind == "neural"
    }
    books = {
        f"the book's {other.chapter}": other.chapter
        for other in all_papers()
        if other.task == paper.task and (WEIGHTS / other.chapter).is_dir()
    }
    this = {label: chapter for label, chapter in books.items() if chapter == paper.chapter}
    if not (models := {**this, **yours, **books}):
        return None
    form = (Summarizing if paper.task == "summaries" else Explaining)(models)
    if not yours:
        form.beside.value = NOTHING
    return form.box


class Form:
    """Two menus of models, a text box, further controls, and answers that follow them all. It opens
    on the first two models."""

    def __init__(self, models: Mapping[str, str | Path], text: str):
        self.controls: dict[str, widgets.Widget] = {}
        self.answer, self.paused = widgets.HTML(), False
        self.models = models
        others = [*models, NOTHING]
        self.model = self.add("model", widgets.Dropdown, options=list(models))
        self.beside = self.add("beside it", widgets.Dropdown, options=others, value=others[1])
        self.text = self.add("text", widgets.Textarea, value=text, rows=4)

    def add(self, name: str, kind: Callable[..., widgets.Widget], **options: Any) -> widgets.Widget:
        look = {
            "style": {"description_width": "10em"},
            "layout": {"width": "auto", "max_width": "45em"},
        }
        if "Slider" in kind.__name__:
            options["continuous_update"] = False
        control = self.controls[name] = kind(description=name, **look, **options)
        control.observe(self.update, "value")
        return control

    @property
    def box(self) -> widgets.VBox:
        model, beside, text, *others = self.controls.values()
        settings = widgets.Accordion([widgets.VBox(others)], titles=["Settings"])
        return widgets.VBox([model, beside, text, self.answer, settings])

    def respond(self, model: str | Path) -> str:
        """One model's answer, as HTML."""
        raise NotImplementedError

    def column(self, label: str) -> str:
        try:
            if len(self.text.value) > LONGEST_TEXT:
                raise UserError(f"This box takes up to {LONGEST_TEXT:,} characters.")
            content = self.respond(self.models[label])
        except UserError as error:
            content = html.escape(str(error))
        title = f"<small>{html.escape(label)}</small>"
        return f'<div style="flex:1 1 18em;min-width:0">{title}<br>{content}</div>'

    def update(self, change: object = None) -> None:
        if self.paused:
            return
        labels = [label for label in (self.model.value, self.beside.value) if label != NOTHING]
        style = "display:flex;flex-wrap:wrap;gap:1.5em;line-height:1.6;min-height:7em"
        columns = "".join(map(self.column, labels))
        self.answer.value = html_block(f'<div style="{style}">{columns}</div>')


class Summarizing(Form):
    """A control for every search setting. Choosing the first model sets them to its recipe. The
    second keeps its own recipe, but for the settings that the reader then changes."""

    def __init__(self, models: Mapping[str, str | Path]):
        super().__init__(models, sample_rows()[2]["source"])
        self.load = cache(lambda model: Writer.load(model, "cpu"))
        self.add("tokens", widgets.Checkbox, tooltip="Write as for a test set.")
        for name, field in SearchSettings.model_fields.items():
            tip = field.description
            if name in REWARDS:
                for part in REWARDS[name]:
                    self.add(part, widgets.FloatText, step=0.25, tooltip=tip)
            elif name == "frequent_words":
                self.add(name, widgets.IntText, tooltip=f"{tip} 0 is the whole vocabulary.")
            elif name == "top_p":
                self.add(name, widgets.FloatSlider, max=1, step=0.05, tooltip=tip)
            elif field.annotation is bool:
                self.add(name, widgets.Checkbox, tooltip=tip)
            elif field.annotation is float:
                self.add(name, widgets.FloatSlider, max=3, step=0.1, tooltip=tip)
            else:
                least, most = SLIDERS.get(name, OTHER_SLIDER)
                self.add(name, widgets.IntSlider, min=least, max=most, tooltip=tip)
        self.add("use duc_length", widgets.Checkbox, tooltip="Fix the length, as for DUC.")
        self.model.unobserve(self.update, "value")
        self.model.observe(self.reset, "value")
        self.reset()

    @property
    def recipe(self) -> SearchSettings:
        return self.load(self.models[self.model.value]).recipe

    def reset(self, change: object = None) -> None:
        values = {name: getattr(self.recipe, name) for name in SearchSettings.model_fields}
        for name, parts in REWARDS.items():
            values.update(zip(parts, values.pop(name)))
        values["frequent_words"] = values["frequent_words"] or 0
        self.paused = True
        for name, value in values.items():
            if hasattr(control := self.controls[name], "max"):
                control.max = max(control.max, value)
            control.value = value
        self.paused = False
        self.update()

    def settings(self) -> dict[str, object]:
        values = {name: control.value for name, control in self.controls.items()}
        values |= {name: tuple(values[part] for part in parts) for name, parts in REWARDS.items()}
        values["frequent_words"] = values["frequent_words"] or None
        if values["use duc_length"]:
            values["min_length"] = values["max_length"] = values["duc_length"]
        return {name: values[name] for name in SearchSettings.model_fields}

    def respond(self, model: str | Path) -> str:
        if not self.text.value.strip():
            raise UserError("The text is empty. Type a sentence of news.")
        changes = {k: v for k, v in self.settings().items() if v != getattr(self.recipe, k)}
        writer = self.load(model)
        headlines = Headlines(writer, changes, self.controls["tokens"].value)
        if not (article := headlines.accept(self.text.value)):
            raise UserError(headlines.refusal)
        (found,) = headlines.n_best([article], BEST_SHOWN)
        best, *others = [f"{html.escape(each.text)} ({each.score:.2f})" for each in found]
        lines = [f"<b>{best}</b>", *others]
        if article.tokens.cut:
            lines.append(f"<small>{article.extent}</small>")
        if attention := writer.force(article.tokens, found[0].tokens).attention:
            lines.append(attention_table(article.tokens.words, found[0].tokens, attention))
        return "<br>".join(lines)


def attention_table(source: list[str], summary: list[str], weights: list[list[float]]) -> str:
    """Each word of the summary, beside the source words that had most of its attention."""
    rows = []
    for word, row in zip(summary, weights):
        attended = " ".join(
            f'<span style="background:rgb(30 144 230/{0.65 * weight:.2f});padding:0 .2em">'
            f"{html.escape(token)}&nbsp;<small>{weight:.0%}</small></span>"
            for weight, token in sorted(zip(row, source), reverse=True)[:BEST_SHOWN]
        )
        rows.append(f"<div>{html.escape(word)}</div><div>{attended}</div>")
    return (
        '<div style="display:grid;grid-template-columns:auto 1fr;gap:0 1em;margin:.5em 0">'
        f"<small>It wrote</small><small>and attended most to</small>{''.join(rows)}</div>"
    )


class Explaining(Form):
    def __init__(self, models: Mapping[str, str | Path]):
        super().__init__(models, sample_reviews()[0]["text"])
        self.load = cache(lambda model: Reader.load(model, "cpu"))
        self.top = self.add("sentences", widgets.IntSlider, value=2, min=1, max=10)
        self.update()

    def respond(self, model: str | Path) -> str:
        return highlighted(self.load(model).explain(self.text.value, self.top.value))
