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
from sumbook.papers.paper import Changes, Paper
from sumbook.papers.summarizers import (
    CORPORA,
    CPU,
    GPU,
    SMOKE,
    SummarizerRecipe,
    Tables,
    for_corpus,
)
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
        if recipe.copy_start:  # a departure, for little data: the same head start as RAS has
            lstm.start_transparent()
            luong.W_c.weight.detach().diagonal().add_(1)
        return tables.join(lstm, luong)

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
    return tables.join(encoder, RASDecoder(tables.target(), d, cell, score))


SMALL = {"copy_start": 6.0, "beam": 10, "min_length": 9, "max_length": 20}
LSTM_RATE: Changes = {"learning_rate": 0.1}

PAPER = Paper(
    name="chopra2016",
    recipe=Recipe,
    build=build,
    variants={
        "ras-elman": {"decoder": "elman"},
        "ras-elman-tanh": {"decoder": "elman-tanh"},
        "ras-lstm": {"decoder": "lstm"},
        "ras-elman-nopos": {"encoder": "no-positions"},
        "elman-abs-encoder": {"encoder": "abs"},
        "luong-nmt": {"decoder": "luong"},
    },
    headline="ras-elman",
    scales={
        "smoke": SMOKE,
        "cpu": CPU | SMALL | {"examples": 350_000, "learning_rate": 0.006},
        "gpu": GPU | SMALL,
        "paper": {
            "embedding": 512,
            "min_count": 5,
            "target_vocabulary": 69_000,
            "optimizer": "sgd",
            "learning_rate": 0.5,
            "loss_per": "example",
            "schedule": "plateau",
            "clip": 10.0,
            "batch_size": 32,
            "epochs": 15,
            "patience": 3,
            "beam": 10,
        },
    },
    exceptions={
        ("paper", "ras-lstm"): LSTM_RATE,
        ("paper", "luong-nmt"): {**LSTM_RATE, "embedding": 500},
    },
    corpora=CORPORA,
    for_corpus=for_corpus,
)
