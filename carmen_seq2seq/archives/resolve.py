"""Adding a location to every record of some inputs."""

import sys
from collections.abc import Callable, Sequence
from contextlib import closing, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from carmen_seq2seq import __version__
from carmen_seq2seq.archives.locator import TweetLocator
from carmen_seq2seq.archives.outputs import names_a_folder, outputs_in, refuse_inputs_as_outputs
from carmen_seq2seq.archives.progress import Summary, counted, no_progress, progress_bar, report
from carmen_seq2seq.archives.receipts import Receipts, fingerprint, stamp
from carmen_seq2seq.archives.run import Run
from carmen_seq2seq.archives.workers import as_done
from carmen_seq2seq.errors import InputError
from carmen_seq2seq.files.atomic import atomic_write
from carmen_seq2seq.files.formats import named_format
from carmen_seq2seq.files.sink import Sink
from carmen_seq2seq.model.checkpoint import Checkpoint
from carmen_seq2seq.tweets.batches.batch import Batch
from carmen_seq2seq.tweets.inputs import Input
from carmen_seq2seq.tweets.location import Location


def resolve(run: Run, paths: Sequence[str], output: str | None) -> Summary:
    """Write the records of `paths`, located, to a file, a folder or (None) standard output."""
    if output is not None and names_a_folder(output, paths):
        return _into_folder(run, paths, Path(output))
    inputs = run.inputs(paths)
    path = None if output is None else Path(output)
    refuse_inputs_as_outputs(inputs, [path])
    named = named_format(path)
    # JSON arrays cannot follow one another in a file, but their items can, as lines.
    into = "jsonl" if len(inputs) > 1 and named not in ("csv", "tsv") else named
    run = replace(run, reading=run.reading._replace(into=into))
    with (
        nullcontext(sys.stdout.buffer) if path is None else atomic_write(path) as file,
        progress_bar(inputs, shown=not file.isatty()) as bar,
    ):
        return _write(run, inputs, file, named, bar.update)


def _write(
    run: Run, inputs: Sequence[Input], file: BinaryIO, named: str | None, advance: Callable[[int], object]
) -> Summary:
    summary = Summary()
    with Sink(file, named) as sink, closing(run.each_batch(inputs, _render, summary, advance)) as batches:
        for done in batches:
            sink.write(done.input_name, done.header, done.made)
            if done.paused:
                file.flush()
    return summary


def _render(batch: Batch, locations: Sequence[Location | None]) -> Any:
    return batch.render(locations)


def _into_folder(run: Run, paths: Sequence[str], folder: Path) -> Summary:
    inputs = run.inputs(paths, avoid=folder)
    outputs = outputs_in(folder, inputs, run.reading)
    refuse_inputs_as_outputs(inputs, outputs)
    options = fingerprint(run.reading, run.locator.use, _model_stamp(run.locator))
    made_from = {output: fingerprint(options, stamp(one.path)) for output, one in outputs.items()}
    receipts, summary, waiting = Receipts(folder), Summary(), {}
    for output, one in outputs.items():
        faults = receipts.faults_if_finished(output, made_from[output])
        if faults is None:
            waiting[output] = one
            continue
        summary.add(Summary(faults=faults, skipped_files=1))
        if faults:
            report(f"{one.path}: already finished, with {counted(faults, 'fault')}")
    receipts.claim(waiting)
    with progress_bar(list(waiting.values())) as bar:
        # Whole files spread the decompression too, which is most of the work with bz2 and xz.
        by_file = 1 < run.jobs <= len(waiting)
        if by_file:
            work = partial(_into_file, Run(run.locator, run.reading), no_progress)
            results = as_done(work, waiting.items(), run.locator, run.jobs)
        else:
            results = (_into_file(run, bar.update, run.locator, item) for item in waiting.items())
        for output, result in results:
            summary.add(result)
            if not result.failed_files:
                receipts.finish(output, made_from[output], result.faults)
            if by_file:
                bar.update(waiting[output].size)
    return summary


def _model_stamp(locator: TweetLocator) -> list[Any]:
    """Whatever decides the model's answers. A model that is trained again keeps its folder."""
    folder = Checkpoint.open(locator.geolocator.options["model"]).folder
    files = [stamp(path)[:3] for path in sorted(folder.iterdir()) if path.is_file()]
    return [__version__, locator.geolocator.min_confidence, files]


def _into_file(
    run: Run, advance: Callable[[int], object], locator: TweetLocator, item: tuple[Path, Input]
) -> tuple[Path, Summary]:
    output, one = item
    try:
        with atomic_write(output) as file:
            return output, _write(replace(run, locator=locator), [one], file, None, advance)
    except (InputError, PermissionError) as error:  # one bad file must not stop a night's work
        report(f"error: {error}")
        return output, Summary(failed_files=1)
