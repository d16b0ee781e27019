"""Widgets over the model that the reader has just trained. They need a running kernel."""

import html
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from sumbook.display.blocks import html_block
from sumbook.display.chapter.session import Session
from sumbook.display.figures.reviews import highlighted, sample_reviews
from sumbook.display.tables.examples import sample_rows
from sumbook.errors import UserError
from sumbook.experiments.kernel import under_papermill
from sumbook.experiments.runs.reader import Reader
from sumbook.experiments.runs.writer import NO_SUMMARY, Writer
from sumbook.search.settings import SearchSettings

LONGEST_TEXT = 20_000  # characters
BEST_SHOWN = 3
SLIDERS = {"beam": (1, 50), "max_length": (1, 40), "duc_length": (1, 40), "no_repeat": (0, 4)}
OTHER_SLIDER = (0, 40)  # the least and most that a slider offers, unless a recipe has more
FEATURES = ("unigram", "bigram", "trigram", "reversal")


def playground(session: Session) -> widgets.Widget | None:
    """Nothing where no one could use it, as under papermill."""
    if under_papermill():
        return None
    chapter = session.paper.chapter
    runs = [(record.run, record.folder) for record in session.records]
    models: dict[str, str | Path] = {
        f"yours: {run.variant}, {run.scale} scale, seed {run.seed}": folder
        for run, folder in sorted(runs, key=lambda r: r[0].variant != session.paper.headline)
        if run.kind == "neural"
    }
    models["the committed model"] = chapter
    return (Explaining if chapter == "denil2014" else Summarizing)(models).box


class Form:
    """A menu of models, a text box, further controls, and an answer that follows them all."""

    def __init__(self, models: Mapping[str, str | Path], text: str):
        self.controls: dict[str, widgets.Widget] = {}
        self.answer, self.paused = widgets.HTML(), False
        self.model = self.add("model", widgets.Dropdown, options=dict(models))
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
        model, text, *others = self.controls.values()
        return widgets.VBox([model, text, self.answer, *others])

    def respond(self) -> str:
        raise NotImplementedError

    def update(self, change: object = None) -> None:
        if self.paused:
            return
        try:
            if len(self.text.value) > LONGEST_TEXT:
                raise UserError(f"This box takes up to {LONGEST_TEXT:,} characters.")
            content = self.respond()
        except UserError as error:
            content = html.escape(str(error))
        style = "line-height:1.6;min-height:7em"
        self.answer.value = html_block(f'<div style="{style}">{content}</div>')


class Summarizing(Form):
    """A control for every search setting. Choosing a model sets them to its recipe."""

    def __init__(self, models: Mapping[str, str | Path]):
        super().__init__(models, sample_rows()[2]["source"])
        self.load = cache(lambda model: Writer.load(model, "cpu"))
        for name, field in SearchSettings.model_fields.items():
            tip = field.description
            if name == "extractive_weights":
                for feature in FEATURES:
                    self.add(feature, widgets.FloatText, step=0.25, tooltip=tip)
            elif name == "frequent_words":
                self.add(name, widgets.IntText, tooltip=f"{tip} 0 is the whole vocabulary.")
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

    def reset(self, change: object = None) -> None:
        recipe = self.load(self.model.value).recipe
        values = recipe.model_dump(include=set(SearchSettings.model_fields))
        values.update(zip(FEATURES, values.pop("extractive_weights")))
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
        values["extractive_weights"] = [values[feature] for feature in FEATURES]
        values["frequent_words"] = values["frequent_words"] or None
        if values["use duc_length"]:
            values["min_length"] = values["max_length"] = values["duc_length"]
        return {name: values[name] for name in SearchSettings.model_fields}

    def respond(self) -> str:
        if not self.text.value.strip():
            raise UserError("The text is empty. Type a sentence of news.")
        usual = self.load(self.model.value)
        changes = {k: v for k, v in self.settings().items() if v != getattr(usual.recipe, k)}
        writer = usual.decoding(changes)
        if not (source := writer.accept(self.text.value)):
            raise UserError(NO_SUMMARY)
        writer = writer.fitted_to(source)
        (found,) = writer.search([writer.pair(source)], n_best=BEST_SHOWN)
        lines = [f"{html.escape(writer.text(h, source))} ({h.score:.2f})" for h in found]
        read = " ".join(
            html.escape(word) if word in writer.vocabulary.ids else f"<u>{html.escape(word)}</u>"
            for word in source.words
        )
        return (
            f"<b>{lines[0]}</b><br>{''.join(f'{line}<br>' for line in lines[1:])}"
            f"<small>The best summaries, with their scores. The model read this, where unknown "
            f"words are underlined: {read}{' (The rest was cut.)' * source.cut}</small>"
        )


class Explaining(Form):
    def __init__(self, models: Mapping[str, str | Path]):
        super().__init__(models, sample_reviews()[0]["text"])
        self.load = cache(lambda model: Reader.load(model, "cpu"))
        self.top = self.add("sentences", widgets.IntSlider, value=2, min=1, max=10)
        self.update()

    def respond(self) -> str:
        return highlighted(self.load(self.model.value).explain(self.text.value, self.top.value))
