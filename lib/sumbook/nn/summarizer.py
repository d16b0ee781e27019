"""The summarizer that every paper builds: the base, with each chapter's idea added to it."""

from torch import nn

from sumbook.nn.base_summarizer import shifted
from sumbook.nn.embeddings import WordEmbedding
from sumbook.nn.extra_losses import ExtraLosses
from sumbook.nn.interface import Decoder
from sumbook.nn.output import WordSoftmax
from sumbook.nn.pointer import Pointing, Switch
from sumbook.nn.scheduled_sampling import ScheduledSampling
from sumbook.nn.selector import ContentSelection
from sumbook.nn.shortlists import Shortlist

__all__ = ["Summarizer", "shifted"]


class Summarizer(ContentSelection, ExtraLosses, Pointing, ScheduledSampling):
    """An idea that is not asked for leaves its step to `BaseSummarizer`."""

    def __init__(
        self,
        embedding: WordEmbedding,
        encoder: nn.Module,
        decoder: Decoder,
        output: WordSoftmax,
        shortlist: Shortlist,
        *,
        switch: Switch | None = None,
        dropout: float = 0.0,
        feedback: float = 0.0,
        label_smoothing: float = 0.0,
    ):
        super().__init__(embedding, encoder, decoder, output, dropout)
        self.shortlist, self.switch = shortlist, switch
        self.feedback, self.label_smoothing = feedback, label_smoothing
        # A `build` may set these afterwards.
        self.selector = None
        self.extra_loss = None
        self.search: type | None = None  # a subclass of `BeamSearch`, in its place
