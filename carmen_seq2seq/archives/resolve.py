"""Adding a location to every record of some inputs."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, nullcontext, suppress
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from carmen_seq2seq import __version__
from carmen_seq2seq.archives.locator import RecordResolver
from carmen_seq2seq.archives.outputs import member_output, names_a_folder, outputs_in
from carmen_seq2seq.archives.own_outputs import is_own_output
from carmen_seq2seq.archives.progress import Summary, counted, no_progress, progress_bar, report
from carmen_seq2seq.archives.run import Done, Run
from carmen_seq2seq.archives.workers import as_done
from carmen_seq2seq.errors import InputError, OptionError
from carmen_seq2seq.files.atomic import atomic_write, check_replaceable
from carmen_seq2seq.files.formats import named_format
from carmen_seq2seq.files.new_tables import TABLE_FORMATS
from carmen_seq2seq.files.receipts import Receipts, fingerprint, stamp
from carmen_seq2seq.files.sink import Sink
from carmen_seq2seq.model.checkpoint import Checkpoint
from carmen_seq2seq.tweets.batches.batch import Batch
from carmen_seq2seq.tweets.inputs import Input
from carmen_seq2seq.tweets.location import Location


class _FileTask(NamedTuple):
    """One input of a run into a folder. `may_replace` is as for `atomic_write`."""

    output: Path
    input: Input
    may_replace: Callable[[Path], bool] | None


class _UnreadMemberError(Exception):
    """Abandons the output of an archive's member whose error has been reported."""


def resolve(run: Run, paths: Sequence[str], output: str | None, *, force: bool = False) -> Summary:
    """Write the records of `paths`, located, to a file, a folder or (None) standard output.

    Without `force`, the only files that are replaced are earlier outputs.
    """
    run = replace(run, reading=run.reading._replace(detail="where"))
    if output is not None and names_a_folder(output, paths):
        return _into_folder(run, paths, Path(output), force)
    path = None if output is None else Path(output)
    named = named_format(path)
    if named in ("container", "unsupported"):
        raise OptionError(
            f"{path}: this format cannot be written; name a folder, or a .csv, .jsonl or .parquet file"
        )
    inputs = run.inputs(paths)
    run.protect_inputs(inputs, [path])
    # JSON arrays cannot follow one another in a file, but their items can, as lines.
    into = "jsonl" if len(inputs) > 1 and named not in TABLE_FORMATS else named
    run = replace(run, reading=run.reading._replace(into=into, shares_output=True))
    summary, may_replace = Summary(), None if force else is_own_output
    with (
        nullcontext(sys.stdout.buffer) if path is None else atomic_write(path, may_replace) as file,
        progress_bar(inputs, shown=not file.isatty()) as bar,
        closing(run.each_batch(inputs, _render, summary, bar.update)) as batches,
    ):
        _write(batches, file, named)
        run.require_records(summary)
    return summary


def _write(batches: Iterable[Done[Any]], file: BinaryIO, named: str | None) -> None:
    with Sink(file, named) as sink:
        for done in batches:
            sink.write(done.origin.name, done.header, done.made)
            if done.paused:
                file.flush()


def _render(batch: Batch, locations: Sequence[Location | None], locator: RecordResolver) -> Any:
    return batch.render(locations)


def _into_folder(run: Run, paths: Sequence[str], folder: Path, force: bool) -> Summary:
    inputs = run.inputs(paths, avoid=folder)
    outputs = outputs_in(folder, inputs, run.reading)
    run.protect_inputs(inputs, outputs)
    options = fingerprint(run.reading, run.locator.use, _model_stamp(run.locator))
    made_from = {output: fingerprint(options, _input_stamp(one)) for output, one in outputs.items()}
    receipts, summary, waiting = Receipts(folder), Summary(), {}
    for output, one in outputs.items():
        faults = receipts.faults_if_finished(output, made_from[output])
        if faults is None:
            waiting[output] = _FileTask(output, one, None if force else _replace_test(receipts, output))
            check_replaceable(output, waiting[output].may_replace)
            continue
        summary.add(Summary(faults=faults, skipped_files=1))
        if faults:
            report(f"{one.path}: already finished, with {counted(faults, 'fault')}")
    receipts.claim(waiting)
    with progress_bar([task.input for task in waiting.values()]) as bar:
        # Whole files spread the decompression too, which is most of the work with bz2 and xz.
        by_file = 1 < run.jobs <= len(waiting)
        if by_file:
            work = partial(_into_file, Run(run.locator, run.reading), no_progress)
            results = as_done(work, waiting.values(), run.locator, run.jobs)
        else:
            results = (_into_file(run, bar.update, run.locator, task) for task in waiting.values())
        for output, result in results:
            summary.add(result)
            if not result.failed_files and output.exists():
                receipts.finish(output, made_from[output], result.faults)
            if by_file:
                bar.update(waiting[output].input.size)
    run.require_records(summary)
    return summary


def _input_stamp(one: Input) -> list[Any]:
    with suppress(OSError):  # An input that cannot be opened is reported when its turn comes.
        return [stamp(path) for path in (one.path, one.users_file) if path]
    return []


def _replace_test(receipts: Receipts, output: Path) -> Callable[[Path], bool]:
    """An archive's folder is ours once a receipt lists it, so that a killed run can go over it again."""
    return (
        _always if receipts.wrote(output) or (output.is_dir() and receipts.lists(output)) else is_own_output
    )


def _always(path: Path) -> bool:
    return True


def _model_stamp(locator: RecordResolver) -> list[Any]:
    """Whatever decides the model's answers. A model that is trained again keeps its folder."""
    folder = Checkpoint.open(locator.geolocator.options["model"]).folder
    files = [stamp(path)[:3] for path in sorted(folder.iterdir()) if path.is_file()]
    options = [locator.geolocator.options[name] for name in ("min_confidence", "prefer", "min_population")]
    overrides = locator.geolocator.options["overrides"]
    return [__version__, options, files, overrides and overrides.digest]


def _into_file(
    run: Run, advance: Callable[[int], object], locator: RecordResolver, task: _FileTask
) -> tuple[Path, Summary]:
    """Write one input. An archive's output is a folder, with a file for each member."""
    summary, taken = Summary(), set[Path]()
    try:
        with closing(
            replace(run, locator=locator).each_batch([task.input], _render, summary, advance)
        ) as batches:
            for origin, group in groupby(batches, lambda done: done.origin):
                if origin.format is None:  # These batches have findings and no records.
                    continue
                path = member_output(task.output, origin, taken) if origin.member else task.output
                with suppress(_UnreadMemberError), atomic_write(path, task.may_replace) as file:
                    _write(_whole(group), file, None)
    except (InputError, OptionError, PermissionError) as error:  # One bad file must not stop the others.
        report(f"error: {error}")
        return task.output, Summary(failed_files=1)
    return task.output, summary


def _whole(batches: Iterable[Done[Any]]) -> Iterator[Done[Any]]:
    for done in batches:
        if done.findings.unread:
            raise _UnreadMemberError
        yield done
