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
from carmen_seq2seq.archives.outputs import member_output, names_a_folder, outputs_in
from carmen_seq2seq.archives.passes import Done, Pass, pass_over
from carmen_seq2seq.archives.progress import Summary, counted, report
from carmen_seq2seq.archives.record_resolver import RecordResolver
from carmen_seq2seq.archives.run import Run
from carmen_seq2seq.errors import InputError, OptionError
from carmen_seq2seq.files.atomic import atomic_bytes, check_replaceable
from carmen_seq2seq.files.formats import compression_suffix, named_format
from carmen_seq2seq.files.new_tables import TABLE_FORMATS
from carmen_seq2seq.files.receipts import Receipts, fingerprint, stamp
from carmen_seq2seq.files.sink import Sink, packed
from carmen_seq2seq.model.checkpoint import Checkpoint
from carmen_seq2seq.tweets.inputs import Input
from carmen_seq2seq.tweets.location import Location
from carmen_seq2seq.tweets.options import Writing
from carmen_seq2seq.tweets.own_outputs import earlier, refuse_to_drop_columns
from carmen_seq2seq.tweets.read import Part


class _Target(NamedTuple):
    """The output of one input of a run into a folder. `may_replace` is as for `atomic_write`."""

    path: Path
    may_replace: Callable[[Path], bool] | None
    may_hold_edits: bool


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
    summary, compression = Summary(), compression_suffix(path) if path else ""
    may_replace = earlier("located", force=force)
    with (
        nullcontext(sys.stdout.buffer) if path is None else atomic_bytes(path, may_replace) as file,
        pass_over(run, inputs, Writing(into, is_shared=True), has_bar=not file.isatty()) as reader,
        closing(reader.each_batch(inputs, partial(_render, compression), summary)) as batches,
    ):
        _write(_keeping_columns(batches, None if force else path), file, named, compression)
        run.require_records(summary)
    return summary


def _write(batches: Iterable[Done[Any]], file: BinaryIO, named: str | None, compression: str) -> None:
    with Sink(file, named, compression) as sink:
        for done in batches:
            sink.write(done.origin.name, done.header, done.made)
            if done.paused:
                file.flush()


def _keeping_columns(batches: Iterable[Done[Any]], path: Path | None) -> Iterator[Done[Any]]:
    """Stops at the first header, if the table that `path` holds now has a column that the new one lacks."""
    header = None
    for done in batches:
        if path and header is None and (header := done.header):
            refuse_to_drop_columns(path, header.columns)
        yield done
    if path and header is None:
        refuse_to_drop_columns(path, ())


def _render(
    compression: str | None, part: Part, locations: Sequence[Location | None], resolver: RecordResolver
) -> Any:
    """A batch as a `Sink` takes it. With a `compression` of None, it is compressed as its input is named."""
    if compression is None:
        compression = compression_suffix(Path(part.origin.name))
    return packed(part.batch.render(locations), compression)


def _into_folder(run: Run, paths: Sequence[str], folder: Path, force: bool) -> Summary:
    inputs = run.inputs(paths, avoid=folder)
    outputs = outputs_in(folder, inputs, run.reading)
    run.protect_inputs(inputs, outputs)
    options = fingerprint(run.reading, run.resolver.use, _model_stamp(run.resolver))
    made_from = {output: fingerprint(options, _input_stamp(one)) for output, one in outputs.items()}
    receipts, summary, waiting = Receipts(folder), Summary(), {}
    for output, one in outputs.items():
        faults = receipts.faults_if_finished(output, made_from[output])
        if faults is None:
            may_replace = None if force else _replace_test(receipts, output)
            check_replaceable(output, may_replace)
            waiting[_Target(output, may_replace, not (force or receipts.wrote(output)))] = one
            continue
        summary.add(Summary(faults=faults, skipped_files=1))
        if faults:
            report(f"{one.path}: already finished, with {counted(faults, 'fault')}")
    receipts.claim(target.path for target in waiting)
    with pass_over(run, list(waiting.values()), Writing()) as reader:
        for (output, _, _), result in reader.each_file(_into_file, waiting):
            summary.add(result)
            if not result.failed_files and output.exists():
                receipts.finish(output, made_from[output], result.faults)
    run.require_records(summary)
    return summary


def _input_stamp(one: Input) -> list[Any]:
    with suppress(OSError):  # An input that cannot be opened is reported when its turn comes.
        return [stamp(path) for path in (one.path, one.users_file) if path]
    return []


def _replace_test(receipts: Receipts, output: Path) -> Callable[[Path], bool] | None:
    """An archive's folder is ours once a receipt lists it, so that a killed run can go over it again."""
    is_ours = receipts.wrote(output) or (output.is_dir() and receipts.lists(output))
    return _always if is_ours else earlier("located", force=False)


def _always(path: Path) -> bool:
    return True


def _model_stamp(resolver: RecordResolver) -> list[Any]:
    """Whatever decides the model's answers. A model that is trained again keeps its folder."""
    options = resolver.geolocator.options
    folder, overrides = Checkpoint.open(options.pop("model")).folder, options.pop("overrides")
    files = [stamp(path)[:3] for path in sorted(folder.iterdir()) if path.is_file()]
    del options["threads"], options["device"]
    return [__version__, options, files, overrides and overrides.digest]


def _into_file(reader: Pass, target: _Target, one: Input) -> Summary:
    """Write one input. An archive's output is a folder, with a file for each member."""
    summary, taken = Summary(), set[Path]()
    try:
        with closing(reader.each_batch([one], partial(_render, None), summary)) as batches:
            for origin, group in groupby(batches, lambda done: done.origin):
                if origin.format is None:  # These batches have findings and no records.
                    continue
                path = member_output(target.path, origin, taken) if origin.member else target.path
                checked = _keeping_columns(group, path if target.may_hold_edits else None)
                with suppress(_UnreadMemberError), atomic_bytes(path, target.may_replace) as file:
                    _write(_whole(checked), file, None, compression_suffix(Path(origin.name)))
    except (InputError, OptionError, PermissionError) as error:  # One bad file must not stop the others.
        report(f"error: {error}")
        return Summary(failed_files=1)
    return summary


def _whole(batches: Iterable[Done[Any]]) -> Iterator[Done[Any]]:
    for done in batches:
        if done.findings.unread:
            raise _UnreadMemberError
        yield done
