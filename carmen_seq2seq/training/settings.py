"""What a training run is asked to do, and the three presets that fill in the rest."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from carmen_seq2seq.errors import OptionError
from carmen_seq2seq.places.labels import Order


@dataclass(frozen=True)
class Preset:
    """`decay` is the last share of the run, over which the learning rate falls to nothing.

    A preset with `replay` mixes the shipped sample of synthetic pairs into every batch.
    """

    name: str
    optimiser: Literal["adam", "scaled adam", "muon"]
    learning_rate: float
    batch_size: int
    epochs: float
    warmup_steps: int
    decay: float
    save_every: float
    replay: bool = False


FINE_TUNE = Preset(
    "fine-tune", "scaled adam", 3e-4, 64, epochs=3, warmup_steps=30, decay=0.85, save_every=60, replay=True
)
PAPER = Preset("paper", "adam", 5e-5, 96, epochs=5, warmup_steps=0, decay=0, save_every=600)
RECIPE = Preset("recipe", "muon", 2.5e-3, 4096, epochs=5, warmup_steps=200, decay=0.85, save_every=120)


@dataclass(frozen=True, kw_only=True)
class TrainingOptions:
    """The options of ``carmen-seq2seq train``, whose help describes each. None leaves it to the preset."""

    data: Path
    output: Path
    model: str | None = None
    base: str | None = None
    from_scratch: bool = False
    size: Literal["full", "small"] | None = None
    vocabulary: int | None = None
    label_order: Order | None = None
    epochs: float | None = None
    steps: int | None = None
    minutes: float | None = None
    learning_rate: float | None = None
    batch_size: int | None = None
    seed: int = 0
    compile: bool | None = None
    cpu: bool = False
    bf16: bool = False
    workers: int | None = None
    save_every: float | None = None

    def __post_init__(self) -> None:
        for name in ("epochs", "steps", "minutes", "learning_rate", "batch_size", "vocabulary", "save_every"):
            if (value := getattr(self, name)) is not None and not 0 < value < math.inf:
                raise OptionError(f"--{name.replace('_', '-')} must be above 0, not {value}")
        if self.seed < 0 or (self.workers or 0) < 0:
            raise OptionError("--seed and --workers cannot be negative")
        if sum(length is not None for length in (self.epochs, self.steps, self.minutes)) > 1:
            raise OptionError("give only one of --epochs, --steps and --minutes")
        if sum(map(bool, (self.model, self.base, self.from_scratch))) > 1:
            raise OptionError("give only one of --model, --base and --from-scratch")
        if (self.vocabulary or self.size) and not self.from_scratch:
            raise OptionError("--size and --vocabulary make a new model, so they need --from-scratch")
