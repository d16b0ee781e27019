"""A model's folder on the site: model.json, its graphs, and the weights that they share."""

import json
from pathlib import Path
from typing import Any

from sumbook.display.browser import graphs, rules
from sumbook.display.browser.answers import Model
from sumbook.errors import UserError
from sumbook.experiments.records.record import sha256
from sumbook.experiments.runs.headlines import QUOTED, SPARE, Headlines
from sumbook.experiments.runs.reader import LABELS
from sumbook.experiments.runs.writer import Writer
from sumbook.search.consensus import SHARPNESS
from sumbook.search.settings import SearchSettings
from sumbook.text.reading import TextSettings

# The search settings that the browser follows, or never needs. Any other must be at its default.
SEARCH = {
    *("beam", "min_length", "max_length", "score_end"),
    *("length_penalty", "recombine", "no_repeat"),
}
SEARCH |= {"no_unknown", "frequent_words", "consensus", "duc_length"}
SEARCH |= {"extractive_weights", "selection_weights"}
UNSUPPORTED = ("features", "hierarchical", "neighbours", "temporal")  # in no committed model


def export(model: Model, folder: Path) -> None:
    card: dict[str, Any]
    if isinstance(model, Writer):
        card = {"task": "summaries", "rules": rules.news_rules(), "settings": _settings(model)}
        card["target_size"] = len(model.network.output)
        card["soft_switch"] = bool(model.network.switch and model.network.switch.soft)
        card |= {"readable": rules.readable_rules(), "sharpness": SHARPNESS}
        headlines = Headlines(model, {})
        card |= {"quotes": headlines.quotes, "spare": SPARE, "quoted": QUOTED}
        card["input"] = rules.input_rules(headlines.language, headlines.refusal)
        traced = graphs.summarizer_graphs(model.network)
    else:
        card = {"task": "labels", "rules": rules.review_rules(), "labels": LABELS}
        card |= {"most_sentences": graphs.MOST_SENTENCES, "most_words": graphs.MOST_WORDS}
        card["input"] = rules.input_rules(model.language, model.refusal)
        traced = graphs.classifier_graphs(model.network)
    files = {graphs.WEIGHTS: graphs.share_weights(traced.values())}
    files |= {f"{name}.onnx": graph.SerializeToString() for name, graph in traced.items()}
    card["files"] = {name: len(content) for name, content in files.items()}
    card["version"] = sha256(b"".join(files.values()))[:12]  # keeps stale files out of a cache
    card["words"] = model.vocabulary.words
    files["model.json"] = json.dumps(card, separators=(",", ":")).encode()
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)


def _settings(writer: Writer) -> dict[str, Any]:
    recipe = writer.recipe
    asked = [name for name in UNSUPPORTED if getattr(recipe, name, False)]
    for name, field in SearchSettings.model_fields.items():
        if name not in SEARCH and getattr(recipe, name) != field.default:
            asked.append(name)
    if any(recipe.extractive_weights[i] for i in (0, 1, 3)):
        asked.append("extractive_weights other than the trigram's")
    if asked:
        raise UserError(f"The browser cannot run a model with {' and '.join(asked)}.")
    return recipe.model_dump(include={*TextSettings.model_fields, *SEARCH})
