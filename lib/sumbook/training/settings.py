"""How to train."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from sumbook.settings import Settings

Share = Annotated[float, Field(ge=0, lt=1)]


class TrainingSettings(Settings):
    epochs: PositiveInt = 15
    """Passes over the training data, unless `examples` is set."""
    examples: PositiveInt | None = None
    """The budget as a number of training examples, whatever the corpus's size."""
    batch_size: PositiveInt = 64
    """Examples in a batch."""
    bucket_batches: PositiveInt = 100
    """Each run of this many batches is sorted by length."""
    optimizer: Literal["adam", "sgd", "adadelta", "rmsprop", "adagrad"] = "adam"
    """The update rule."""
    learning_rate: PositiveFloat = 0.001
    """The rate at the start, or after the warm-up of the linear schedule."""
    momentum: Share = 0.0
    """For `sgd` and `rmsprop`."""
    weight_decay: NonNegativeFloat = 0.0
    """Decoupled decay for `adam`; an L2 penalty for the others."""
    schedule: Literal["constant", "linear", "plateau", "halving"] = "constant"
    """`linear` warms up and falls to zero; `plateau` halves the rate after each validation
    without a gain; `halving` halves it after each epoch from `halve_after` on."""
    halve_after: NonNegativeInt = 5
    """Epochs at the full rate, for the `halving` schedule."""
    loss_per: Literal["token", "example"] = "token"
    """What a batch's summed loss is divided by."""
    clip: PositiveFloat | None = None
    """The largest gradient norm."""
    embedding_norm: PositiveFloat | None = None
    """After each epoch, cap each embedding's length at this."""
    precision: Literal["float32", "auto"] = "float32"
    """Of matrix products in training. `auto` is a 16-bit format, on hardware that is built for one.
    Weights stay 32-bit, and validation and decoding use no 16-bit format."""
    validate_every: PositiveInt | None = None
    """Examples between validations; one epoch if unset."""
    patience: PositiveInt | None = None
    """Stop after this many validations in a row without a gain."""
