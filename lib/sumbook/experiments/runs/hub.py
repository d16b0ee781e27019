"""Pretrained models from Hugging Face. They need the extra `pretrained`."""

from typing import Any

from sumbook.errors import UserError


def download(name: str, task: str = "Seq2SeqLM") -> tuple[Any, Any]:
    """A network and its tokenizer. `task` ends the name of an `AutoModelFor...` class."""
    try:
        import transformers
    except ImportError:
        raise UserError(
            f"{name} needs the package transformers. In the checkout, run: "
            "pip install -e '.[pretrained]'"
        ) from None
    loader = getattr(transformers, f"AutoModelFor{task}")
    try:
        network = loader.from_pretrained(name, use_safetensors=True)
        return network, transformers.AutoTokenizer.from_pretrained(name)
    except OSError as error:
        raise UserError(f"Cannot download {name} from Hugging Face: {error}") from None
