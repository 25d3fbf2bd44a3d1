"""One training run, from its settings to a checkpoint."""

import copy
import time

import torch
from accelerate import Accelerator

from carmen_seq2seq.cores import usable_cores
from carmen_seq2seq.errors import OptionError
from carmen_seq2seq.model.checkpoint import no_progress_bars
from carmen_seq2seq.training import feed
from carmen_seq2seq.training.card import model_card
from carmen_seq2seq.training.corrections import unlearnt
from carmen_seq2seq.training.data import plan_for, preset_for, read_data
from carmen_seq2seq.training.drift import Drift
from carmen_seq2seq.training.loop import Loop
from carmen_seq2seq.training.objective import Objective, can_pack
from carmen_seq2seq.training.saving import save_checkpoint
from carmen_seq2seq.training.schedule import Schedule
from carmen_seq2seq.training.settings import TrainingOptions
from carmen_seq2seq.training.start import start_of
from carmen_seq2seq.training.workspace import Workspace


def train(settings: TrainingOptions, *, began: float | None = None, allow_forgetting: bool = False) -> None:
    """Train, or resume, and write the checkpoint. A time budget counts from `began`, by `time.monotonic`.

    Without `allow_forgetting`, a model that has lost what its parent knew is not written.
    """
    began = time.monotonic() if began is None else began
    workspace = Workspace(settings.output)
    workspace.require_free()
    on_gpu = not settings.cpu and torch.cuda.is_available()
    bf16 = settings.bf16 or (on_gpu and torch.cuda.is_bf16_supported(False))
    accelerator = Accelerator(cpu=settings.cpu, mixed_precision="bf16" if bf16 else None)
    with no_progress_bars():
        _run(settings, workspace, accelerator, began, allow_forgetting)
    # The wrapped model must go before the process group. Were it to hold the last reference, torch
    # would stop the group's threads while holding the GIL, and now and then wait for them for ever.
    accelerator.free_memory()
    accelerator.end_training()


def _run(
    settings: TrainingOptions,
    workspace: Workspace,
    accelerator: Accelerator,
    began: float,
    allow_forgetting: bool,
) -> None:
    processes, on_gpu = accelerator.num_processes, accelerator.device.type == "cuda"

    data = read_data(settings)
    preset = preset_for(settings, data, on_gpu)
    plan = plan_for(settings, data, preset, processes)
    accelerator.wait_for_everyone()
    with accelerator.main_process_first():
        workspace.claim(settings, data.fingerprint, processes)
        start = start_of(settings, data, workspace)

    is_recipe = preset.optimiser == "muon"
    compiled = bool(settings.compile)
    batches = feed.Batches(plan, start, fixed_shape=compiled)
    trie = batches.trie if is_recipe and can_pack(start.model) else None
    teacher = copy.deepcopy(start.model) if preset.replay else None
    objective = Objective(start.model, teacher=teacher, trie=trie, compiled=compiled)
    seconds = settings.minutes and settings.minutes * 60
    schedule = Schedule(plan.steps, seconds, preset.warmup_steps, preset.decay)
    loop = Loop(accelerator, objective, preset, schedule, workspace)

    workers = _workers(settings, on_gpu, is_recipe, processes)
    loop.say(
        f"{preset.name} preset on {accelerator.device.type}: {processes} x {preset.batch_size:,} pairs a step"
    )
    checks = {name: batches.of(pairs) for name, pairs in plan.checks.items()}
    first = loop.position.step * processes + accelerator.process_index
    stream = feed.load(batches, first, processes, workers=workers, pin=on_gpu)
    try:
        scores = loop.run(stream, checks, began)
    except torch.OutOfMemoryError as error:
        raise OptionError(
            f"the GPU is out of memory: give a --batch-size below {preset.batch_size}"
        ) from error
    del stream  # which stops the workers

    if accelerator.is_main_process:
        loop.say(f"trained {loop.position.step:,} steps at {loop.pairs_per_second:,.0f} pairs/s")
        with workspace.finishing() as folder:
            save_checkpoint(
                folder,
                model=start.model.half() if is_recipe else start.model,
                tokenizer=start.reader.tokenizer,
                labels=start.labels,
                lookup=start.lookup,
                calibration=start.parent.calibration if start.parent else None,
                card=model_card(settings, start, data, preset, loop.position, scores),
            )
            if start.parent:
                drift = Drift.between(start.parent.folder, folder, data.table or (), accelerator.device.type)
                loop.say(drift.report())
                if not allow_forgetting:
                    drift.require_the_world()
        if data.kind == "corrections" and data.table:
            loop.say(unlearnt(list(data.table), settings.output))
        loop.say(f"wrote {settings.output} after {time.monotonic() - began:.0f} s")


def _workers(settings: TrainingOptions, on_gpu: bool, is_recipe: bool, processes: int) -> int:
    """Making a batch is nothing beside learning it, except for the recipe on a GPU."""
    if settings.workers is not None:
        return settings.workers
    return max(1, min(32, usable_cores() // processes - 2)) if on_gpu and is_recipe else 0
