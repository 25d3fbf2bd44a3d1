"""What `stats` and `users` share: inputs are located, and loaded as the table `records`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from carmen_seq2seq.archives.passes import Pass, pass_over
from carmen_seq2seq.archives.progress import Summary, report
from carmen_seq2seq.archives.records import Purpose, RecordFiles
from carmen_seq2seq.archives.run import Run
from carmen_seq2seq.errors import InputError
from carmen_seq2seq.files.scratch import check_memory, working_folder
from carmen_seq2seq.tweets.inputs import Input


@contextmanager
def measured(
    run: Run, inputs: Sequence[Input], memory_mb: int | None, purpose: Purpose
) -> Iterator[tuple[Summary, Any]]:
    """Read every input into a database. Its files, which only this user can open, last for the block."""
    if memory_mb is not None:
        check_memory(memory_mb)
    with working_folder() as folder:
        files, summary = RecordFiles(folder, purpose), Summary()
        with pass_over(run, inputs) as reader:
            for _, result in reader.each_file(partial(_measure_file, files), dict(enumerate(inputs))):
                summary.add(result)
        run.require_records(summary)
        with files.database(memory_mb or _default_memory(summary.records)) as database:
            yield summary, database


def _default_memory(records: int) -> int:
    """DuckDB takes what it is given. For a million records, this keeps a process under 500 MB."""
    return min(max(300, records // 5000), 1000)


def _measure_file(files: RecordFiles, reader: Pass, number: int, one: Input) -> Summary:
    summary = Summary()
    try:
        with files.file(number).open("wb") as file:
            file.writelines(done.made for done in reader.each_batch([one], files.lines, summary))
    except InputError as error:
        report(f"error: {error}")
        files.file(number).unlink()
        return Summary(failed_files=1)
    return summary
