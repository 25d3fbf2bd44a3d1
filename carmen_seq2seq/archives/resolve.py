"""Adding a location to every record of some inputs."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, nullcontext, suppress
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
from carmen_seq2seq.errors import OptionError
from carmen_seq2seq.files.atomic import atomic_bytes, check_replaceable, partial_of
from carmen_seq2seq.files.formats import compression_suffix, named_format
from carmen_seq2seq.files.receipts import Receipts, fingerprint, stamp
from carmen_seq2seq.files.sink import Sink, packed
from carmen_seq2seq.model.checkpoint import Checkpoint
from carmen_seq2seq.tweets.batches.batch import Batch
from carmen_seq2seq.tweets.inputs import Input
from carmen_seq2seq.tweets.location import Location
from carmen_seq2seq.tweets.options import Writing
from carmen_seq2seq.tweets.own_outputs import earlier, located_keys, refuse_to_drop_fields


class _Output(NamedTuple):
    """A file, or the folder for an archive's members. `may_replace` is as for `atomic_write`."""

    path: Path
    may_replace: Callable[[Path], bool] | None
    may_hold_edits: bool


class _UnreadMemberError(Exception):
    """Abandons the output of an archive's member whose error has been reported."""


def resolve(run: Run, output: str | None) -> Summary:
    """Write the run's records, located, to a file, a folder or (None) standard output."""
    run = run.with_reading(detail="where")
    if output is not None and names_a_folder(output, run.paths):
        summary = _into_folder(run, Path(output))
    else:
        summary = _into_one(run, None if output is None else Path(output))
    run.report_summary(summary)
    return summary


def _into_one(run: Run, path: Path | None) -> Summary:
    named = named_format(path)
    if named in ("container", "unsupported"):
        raise OptionError(
            f"{path}: this format cannot be written; name a folder, or a .csv, .jsonl or .parquet file"
        )
    inputs = run.inputs()
    run.protect_inputs(inputs, [path])
    writing = Writing(named, is_shared=True, has_several_inputs=len(inputs) > 1)
    summary, compression = Summary(), compression_suffix(path) if path else ""
    may_replace = earlier("located", force=run.force)
    with (
        nullcontext(sys.stdout.buffer) if path is None else atomic_bytes(path, may_replace) as file,
        pass_over(run, inputs, writing, has_bar=not file.isatty()) as reader,
        closing(reader.each_batch(inputs, partial(_render, compression), summary)) as batches,
    ):
        _write(batches, file, named, compression, None if run.force else path)
        run.require_records(summary)
    return summary


def _write(
    batches: Iterable[Done], file: BinaryIO, named: str | None, compression: str, edited: Path | None
) -> None:
    """`edited` is the file that `file` is to replace, if the user may have added to it."""
    with Sink(file, named, compression) as sink:
        for done in batches:
            if edited and done.header and done.header.columns:
                refuse_to_drop_fields(edited, [done.header.columns])
                edited = None
            sink.write(done.origin.name, done.header, done.made)
            if done.paused:
                file.flush()
    if edited:  # The fields of JSON are known only at its end.
        file.flush()
        refuse_to_drop_fields(edited, located_keys(partial_of(edited)))


def _render(compression: str | None, batch: Batch, locations: Sequence[Location | None], _: object) -> Any:
    """A batch as a `Sink` takes it. With a `compression` of None, it is compressed as its input is named."""
    if compression is None:
        compression = compression_suffix(Path(batch.origin.name))
    return packed(batch.render(locations), compression)


def _into_folder(run: Run, folder: Path) -> Summary:
    inputs = run.inputs(avoid=folder)
    outputs = outputs_in(folder, inputs, run.reading)
    run.protect_inputs(inputs, outputs)
    options = fingerprint(run.reading, run.resolver.use, _model_stamp(run.resolver))
    made_from = {path: fingerprint(options, _input_stamp(one)) for path, one in outputs.items()}
    receipts, summary, waiting = Receipts(folder), Summary(), {}
    for path, one in outputs.items():
        faults = receipts.faults_if_finished(path, made_from[path])
        if faults is None:
            may_replace = None if run.force else _replace_test(receipts, path)
            check_replaceable(path, may_replace)
            waiting[_Output(path, may_replace, not (run.force or receipts.wrote(path)))] = one
            continue
        summary.add(Summary(faults=faults, skipped_files=1))
        if faults:
            report(f"{one.path}: already finished, with {counted(faults, 'fault')}")
    receipts.claim(output.path for output in waiting)
    with pass_over(run, list(waiting.values()), Writing()) as reader:
        for output, result in reader.each_file(_into_file, waiting):
            summary.add(result)
            if not result.failed_files and output.path.exists():
                receipts.finish(output.path, made_from[output.path], result.faults)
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


def _into_file(reader: Pass, output: _Output, one: Input) -> Summary:
    """Write one input. An archive's output is a folder, with a file for each member."""
    summary, taken = Summary(), set[Path]()
    with closing(reader.each_batch([one], partial(_render, None), summary)) as batches:
        for origin, group in groupby(batches, lambda done: done.origin):
            if origin.format is None:  # These batches have findings and no records.
                continue
            path = member_output(output.path, origin, taken) if origin.member else output.path
            edited = path if output.may_hold_edits else None
            with suppress(_UnreadMemberError), atomic_bytes(path, output.may_replace) as file:
                _write(_whole(group), file, None, compression_suffix(Path(origin.name)), edited)
    return summary


def _whole(batches: Iterable[Done]) -> Iterator[Done]:
    for done in batches:
        if done.findings.unread:
            raise _UnreadMemberError
        yield done
