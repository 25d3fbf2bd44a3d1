"""How long a run lasts, and its learning rate along the way."""

from dataclasses import dataclass


@dataclass
class Position:
    """A run's progress. `done` goes from 0 to 1; `seconds` includes start-up and time before a resume."""

    step: int = 0
    pairs: int = 0
    seconds: float = 0.0
    done: float = 0.0


@dataclass(frozen=True)
class Schedule:
    """A run of `steps`, or else of `seconds`."""

    steps: int | None
    seconds: float | None
    warmup_steps: int
    decay: float

    def done(self, step: int, seconds: float, first: Position) -> float:
        """The share of the run that is over. Time is shared out from `first`, when compiling had ended."""
        if self.steps is not None:
            return step / self.steps
        assert self.seconds is not None
        if seconds >= self.seconds:
            return 1.0
        return first.done + (1 - first.done) * (seconds - first.seconds) / (self.seconds - first.seconds)

    def rate(self, position: Position) -> float:
        """The share of the peak learning rate."""
        warmup = min(self.warmup_steps, (self.steps or 10**9) // 10)
        level = min(1.0, (1 - position.done) / self.decay + 0.003) if self.decay else 1.0
        return level * min(1.0, (position.step + 1) / (warmup + 1))
