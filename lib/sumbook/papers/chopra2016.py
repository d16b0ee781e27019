"""Chopra, Auli and Rush (2016): a recurrent decoder over a position-aware attentive encoder."""

from typing import Annotated, Literal

import torch
from pydantic import Field
from torch import nn

from sumbook.nn.attention import DotScore
from sumbook.nn.attentive_decoders import InputFeedingDecoder, RASDecoder
from sumbook.nn.cells import ElmanCell, LinearOutputLSTMCell
from sumbook.nn.encoders import PositionalEncoder, SmoothedEncoder
from sumbook.nn.recurrent_encoders import StackedLSTMEncoder
from sumbook.nn.summarizer import Summarizer
from sumbook.papers import get_paper
from sumbook.papers.recipes import SummarizerRecipe
from sumbook.papers.word_tables import Tables
from sumbook.text.vocabulary import Vocabulary


class Recipe(SummarizerRecipe):
    decoder: Literal["elman", "elman-tanh", "lstm", "luong"] = "elman"
    """The recurrent cell, or `luong` for the whole comparison system."""
    encoder: Literal["positions", "no-positions", "abs"] = "positions"
    """The paper's encoder, the same without position embeddings, or the encoder of ABS."""
    kernel: Annotated[int, Field(ge=3)] = 5
    """q, the number of words that the convolution spans."""


def build(recipe: Recipe, vocabulary: Vocabulary) -> Summarizer:
    tables = Tables(recipe, vocabulary)
    d = recipe.embedding  # one size serves for embeddings, keys and the decoder's state

    if recipe.decoder == "luong":
        lstm = StackedLSTMEncoder(d, d, layers=2, dropout=recipe.dropout)
        luong = InputFeedingDecoder(tables.target(), d, d, layers=2)
        return tables.assemble(lstm, luong)

    encoder: nn.Module
    if recipe.encoder == "abs":  # bare keys, smoothed values, and a matrix P in the score
        encoder, score = SmoothedEncoder(recipe.kernel // 2), DotScore(nn.Linear(d, d, bias=False))
    else:
        positions = recipe.max_source_words + 1 if recipe.encoder == "positions" else 0
        encoder, score = PositionalEncoder(d, positions, recipe.kernel), DotScore()

    cell: ElmanCell | LinearOutputLSTMCell
    if recipe.decoder == "lstm":
        cell = LinearOutputLSTMCell(d)
    else:
        cell = ElmanCell(d, torch.sigmoid if recipe.decoder == "elman" else torch.tanh)
    return tables.assemble(encoder, RASDecoder(tables.target(), d, cell, score))


PAPER = get_paper("chopra2016")
