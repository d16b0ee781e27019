"""Tuned subclasses of the library's parts. They add no parameters, and a test holds them equal to
the plain ones."""

from typing import TypeVar

from torch import nn

from sumbook.experiments.fast import attention, output
from sumbook.experiments.fast.convnet import FastConvNet
from sumbook.experiments.fast.dropout import FastDropout
from sumbook.experiments.fast.encoders import FastHierarchicalEncoder, FastLSTMEncoder
from sumbook.experiments.fast.recurrences import FastBiGRU, FastGRUDecoder, FastRASDecoder
from sumbook.experiments.fast.summarizer import FastSummarizer
from sumbook.experiments.small_data import CalibratedShortlist
from sumbook.nn.attention import AdditiveScore, Attend, DotScore, HierarchicalScore
from sumbook.nn.attentive_decoders import GRUDecoder, RASDecoder
from sumbook.nn.convnet import ConvNet
from sumbook.nn.output import WordSoftmax
from sumbook.nn.recurrent_encoders import BiGRU, HierarchicalEncoder, StackedLSTMEncoder
from sumbook.nn.shortlists import Shortlist
from sumbook.nn.summarizer import Summarizer

Network = TypeVar("Network", bound=nn.Module)

TUNED: dict[type[nn.Module], type[nn.Module]] = {
    Summarizer: FastSummarizer,
    ConvNet: FastConvNet,
    WordSoftmax: output.FastWordSoftmax,
    Shortlist: output.FastShortlist,
    CalibratedShortlist: output.FastCalibratedShortlist,
    StackedLSTMEncoder: FastLSTMEncoder,
    HierarchicalEncoder: FastHierarchicalEncoder,
    BiGRU: FastBiGRU,
    RASDecoder: FastRASDecoder,
    GRUDecoder: FastGRUDecoder,
    Attend: attention.FastAttend,
    DotScore: attention.FastDotScore,
    AdditiveScore: attention.FastAdditiveScore,
    HierarchicalScore: attention.FastHierarchicalScore,
    nn.Dropout: FastDropout,
}


def tuned(network: Network) -> Network:
    """Turn each part into its tuned subclass, in place. A reader's own subclass of a part is left
    as it is, so whatever it overrides still runs."""
    parts = list(network.modules())
    if type(network) is Summarizer and {type(network.output), type(network.shortlist)} - {*TUNED}:
        parts.remove(network)  # the tuned loss would go round that part
    for part in parts:
        part.__class__ = TUNED.get(type(part), type(part))
    return network
