"""Faster twins of the library's parts: subclasses that add no parameters, and that a test holds
equal to the plain ones. `agreement` says when one may stand in."""

from typing import Any, TypeVar

from torch import nn

from sumbook.experiments.fast import attention, encoders, output, recurrences
from sumbook.experiments.fast.agreement import SWITCH, objection, plain_only
from sumbook.experiments.fast.dropout import FastDropout
from sumbook.experiments.fast.summarizer import FastSummarizer
from sumbook.experiments.small_data import CalibratedShortlist
from sumbook.nn.attention import AdditiveScore, Attend, DotScore, HierarchicalScore
from sumbook.nn.attentive_decoders import GRUDecoder, RASDecoder
from sumbook.nn.batch import Batch
from sumbook.nn.convnet import ConvNet
from sumbook.nn.interface import Memory
from sumbook.nn.output import WordSoftmax
from sumbook.nn.recurrent_encoders import BiGRU, HierarchicalEncoder, StackedLSTMEncoder
from sumbook.nn.shortlists import Shortlist
from sumbook.nn.summarizer import Summarizer
from sumbook.nn.transformer import MultiHead
from sumbook.search.beam import BeamSearch
from sumbook.text.vocabulary import Vocabulary
from sumbook.training.loop import Trainer

Network = TypeVar("Network", bound=nn.Module)

TWINS: dict[type[nn.Module], type[nn.Module]] = {
    Summarizer: FastSummarizer,
    ConvNet: encoders.FastConvNet,
    WordSoftmax: output.FastWordSoftmax,
    Shortlist: output.FastShortlist,
    CalibratedShortlist: output.FastCalibratedShortlist,
    StackedLSTMEncoder: encoders.FastLSTMEncoder,
    HierarchicalEncoder: encoders.FastHierarchicalEncoder,
    BiGRU: recurrences.FastBiGRU,
    RASDecoder: recurrences.FastRASDecoder,
    GRUDecoder: recurrences.FastGRUDecoder,
    Attend: attention.FastAttend,
    DotScore: attention.FastDotScore,
    AdditiveScore: attention.FastAdditiveScore,
    HierarchicalScore: attention.FastHierarchicalScore,
    MultiHead: attention.FastMultiHead,
    nn.Dropout: FastDropout,
}


def skipped_by_twin(part: nn.Module) -> list[Any]:
    """The parts and classes whose work this part's twin does without calling them."""
    if isinstance(part, Summarizer):
        return [part.output, part.shortlist, Memory, Batch, Vocabulary]
    if isinstance(part, RASDecoder | GRUDecoder):
        return [*part.score.modules(), *part.attend.modules(), *part.cell.modules()]
    return list(part.children()) if isinstance(part, BiGRU) else []


def tuned(network: Network) -> Network:
    """Turn each part that has a twin into it, in place, unless there is an objection."""
    for part in network.modules():
        if type(part) in TWINS and not objection(part, *skipped_by_twin(part)):
            part.__class__ = TWINS[type(part)]
    return network


def left_plain(network: nn.Module) -> dict[str, str]:
    """Each class that has a twin but runs plain with this network, and why."""
    if plain_only():
        return {"every part": f"{SWITCH} is set"}
    found = {kind.__name__: objection(kind) for kind in (Trainer, BeamSearch)}
    for part in network.modules():
        if isinstance(part, tuple(TWINS)) and type(part) not in TWINS.values():
            skipped = skipped_by_twin(part) if type(part) in TWINS else []
            found[type(part).__name__] = objection(part, *skipped)
    return {name: why for name, why in found.items() if why}
