"""The one training loop. Accelerate places it on a CPU, a GPU, or several GPUs through its launcher."""

import math
import sys
import time
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from datetime import timedelta

import torch
from accelerate import Accelerator

from carmen_seq2seq.errors import Seq2SeqError
from carmen_seq2seq.files.atomic import atomic_write
from carmen_seq2seq.training.objective import Objective, Score
from carmen_seq2seq.training.optimisers import optimisers_for
from carmen_seq2seq.training.packing import PackedBatch
from carmen_seq2seq.training.schedule import Position, Schedule
from carmen_seq2seq.training.settings import Preset
from carmen_seq2seq.training.workspace import Workspace

REPORT_EVERY = 10.0
"""Seconds between two lines of progress."""


@dataclass
class _Window:
    """What has happened since the last line of progress. The loss stays on the device until then."""

    opened: Position
    loss: torch.Tensor | float = 0.0
    waited: float = 0.0


class Loop:
    """Trains an objective, saving all that a resumed run needs in the `workspace` as it goes."""

    def __init__(
        self,
        accelerator: Accelerator,
        objective: Objective,
        preset: Preset,
        schedule: Schedule,
        workspace: Workspace,
    ) -> None:
        state_file = workspace.state_file
        self._accelerator, self._schedule, self._state_file = accelerator, schedule, state_file
        self._save_every = preset.save_every
        self._objective = objective.to(accelerator.device)
        optimisers = optimisers_for(objective.model, preset)
        self._peaks = [[group["lr"] for group in optimiser.param_groups] for optimiser in optimisers]
        self.position = Position()
        self.pairs_per_second = 0.0
        if state_file.exists():
            with workspace.reading(state_file):
                state = torch.load(state_file, map_location="cpu", weights_only=True)
                objective.model.load_state_dict(state["model"])
                for optimiser, saved in zip(optimisers, state["optimisers"], strict=True):
                    optimiser.load_state_dict(saved)
                self.position = Position(**state["position"])
            self.say(f"resuming after step {self.position.step:,}")
        self._prepared, *self._optimisers = accelerator.prepare(objective, *optimisers)
        self._parameters = list(objective.model.parameters())

    def run(
        self, batches: Iterator[PackedBatch], checks: Mapping[str, list[PackedBatch]], began: float
    ) -> dict[str, Score]:
        """Train to the end and score the `checks`. The command began at `began`, by `time.monotonic`."""
        position, origin = self.position, began - self.position.seconds
        first = saved = window = None
        while position.done < 1:
            asked = time.monotonic()
            batch = next(batches)
            waited = time.monotonic() - asked
            loss = self._step(batch)
            position.step += 1
            pairs, position.seconds = self._agreed(batch.pairs, time.monotonic() - origin)
            position.pairs += pairs
            if first is None or saved is None or window is None:
                first, saved, window = replace(position), position.seconds, _Window(replace(position))
                self.say(
                    f"step {position.step:,} took until {position.seconds:.0f} s  loss {loss.item():.4f}"
                )
            else:
                window.loss += loss
                window.waited += waited
            position.done = self._schedule.done(position.step, position.seconds, first)
            must_save = position.seconds - saved >= self._save_every and position.done < 1
            due = must_save or position.done >= 1 or position.seconds - window.opened.seconds >= REPORT_EVERY
            if due and position.step > window.opened.step:
                self._report(window, first)
                window = _Window(replace(position))
            if must_save:
                self._save()
                self.validate(checks)
                saved = position.seconds
        return self.validate(checks)

    def validate(self, checks: Mapping[str, list[PackedBatch]]) -> dict[str, Score]:
        if not self._accelerator.is_main_process:
            return {}
        scores = {}
        for name, batches in checks.items():
            with self._accelerator.autocast():
                score = scores[name] = self._objective.score(b.to(self._accelerator.device) for b in batches)
            self.say(f"{name}: loss {score.loss:.4f}  exact {score.exact:.1%}")
        return scores

    def say(self, line: str) -> None:
        if self._accelerator.is_main_process:
            print(line, file=sys.stderr, flush=True)

    def _step(self, batch: PackedBatch) -> torch.Tensor:
        source, target, _ = batch.to(self._accelerator.device)
        loss = self._prepared(source, target)
        self._accelerator.backward(loss)
        self._accelerator.clip_grad_norm_(self._parameters, 1.0)
        rate = self._schedule.rate(self.position)
        for optimiser, peaks in zip(self._optimisers, self._peaks, strict=True):
            for group, peak in zip(optimiser.param_groups, peaks, strict=True):
                group["lr"] = peak * rate
            optimiser.step()
            optimiser.zero_grad()
        return loss.detach()

    def _agreed(self, pairs: int, seconds: float) -> tuple[int, float]:
        """The step's pairs in all processes, and one clock for them, so that they all stop together."""
        if (processes := self._accelerator.num_processes) == 1:
            return pairs, seconds
        totals = self._accelerator.reduce(
            torch.tensor([pairs, seconds], device=self._accelerator.device), "sum"
        )
        return round(totals[0].item()), totals[1].item() / processes

    def _report(self, window: _Window, first: Position) -> None:
        now, then = self.position, window.opened
        steps, seconds = now.step - then.step, max(now.seconds - then.seconds, 1e-9)
        loss = float(window.loss) / steps
        if not math.isfinite(loss):
            raise Seq2SeqError(
                f"the loss is {loss} at step {now.step:,}: train again with a lower --learning-rate"
            )
        elapsed = max(now.seconds - first.seconds, 1e-9)
        self.pairs_per_second = (now.pairs - first.pairs) / elapsed
        left = timedelta(seconds=round(elapsed * (1 - now.done) / max(now.done - first.done, 1e-9)))
        self.say(
            f"{now.done:4.0%}  step {now.step:,}  pairs {now.pairs:,}  loss {loss:.4f}  "
            f"{(now.pairs - then.pairs) / seconds:,.0f} pairs/s  "
            f"waiting for data {window.waited / seconds:.0%}  "
            f"{left} left"
        )

    def _save(self) -> None:
        if self._accelerator.is_main_process:
            state = {
                "model": self._objective.model.state_dict(),
                "optimisers": [optimiser.state_dict() for optimiser in self._optimisers],
                "position": asdict(self.position),
            }
            with atomic_write(self._state_file) as file:
                torch.save(state, file)
