"""Time `resolve`, `users` and `stats` beside another release, and print a Markdown table row by row.

    python benchmarks/archives.py FOLDER --release CHECKOUT [--strings PROFILES.tsv ...] [--rows users csv]

The inputs are made in FOLDER, and are used again if they are there. A million tweets take 4 GB, and their
output as much. Each command runs with default options as a process of its own, start-up included, and the
two releases take turns. Linux only.
"""

import argparse
import os
import select
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil
from made_up_archives import made_input

HERE = Path(__file__).resolve().parents[1]
OURS = "-m carmen_seq2seq"
BARE_READ = (
    "import sys; file = open(sys.argv[1], 'rb', 0); any(0 for _ in iter(lambda: file.read(1 << 20), b''))"
)


class Row(NamedTuple):
    """`size` names the option that says how many tweets the input has. `command` follows ``python``."""

    title: str
    size: str
    input: str
    command: str


ROWS = {
    "read": Row("A bare read of the file", "tweets", "jsonl", "-c {read} {input}"),
    "users": Row("`users`", "tweets", "jsonl", OURS + " users {input} -o {out}.csv"),
    "stats": Row("`stats`", "tweets", "jsonl", OURS + " stats {input}"),
    "csv": Row("`resolve` to CSV", "tweets", "jsonl", OURS + " resolve {input} -o {out}.csv"),
    "parquet": Row("`resolve` to Parquet", "tweets", "jsonl", OURS + " resolve {input} -o {out}.parquet"),
    "jsonl": Row("`resolve` to JSON Lines", "tweets", "jsonl", OURS + " resolve {input} -o {out}.jsonl"),
    "gz": Row("`resolve`, gz to gz", "tweets", "jsonl.gz", OURS + " resolve {input} -o {out}.jsonl.gz"),
    "zst-in": Row("`users` on zst", "fewer", "jsonl.zst", OURS + " users {input} -o {out}.csv"),
    "bz2-in": Row("`users` on bz2", "fewest", "jsonl.bz2", OURS + " users {input} -o {out}.csv"),
    "pages-in": Row("`resolve`, v2 pages", "fewer", "pages.jsonl", OURS + " resolve {input} -o {out}.jsonl"),
    "csv-in": Row("`resolve`, CSV to CSV", "fewer", "csv", OURS + " resolve {input} -o {out}.csv"),
    "parquet-in": Row(
        "`resolve`, Parquet to Parquet", "fewer", "parquet", OURS + " resolve {input} -o {out}.parquet"
    ),
    "small": Row("`resolve` to JSON Lines", "small", "jsonl", OURS + " resolve {input} -o {out}.jsonl"),
    "small-users": Row("`users`", "small", "jsonl", OURS + " users {input} -o {out}.csv"),
    "carmen": Row("Carmen's own command", "fewest", "jsonl", "-m carmen.cli {input} {out}.jsonl"),
}


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: list[int]
    """The peak of each process, the main one first."""


def timed(row: Row, source: Path, checkout: Path) -> Timing:
    with tempfile.TemporaryDirectory(dir=source.parent) as folder, tempfile.TemporaryFile() as log:
        words = [word.format(input=source, out="out", read=BARE_READ) for word in row.command.split()]
        environment = os.environ | {"PYTHONPATH": str(checkout)}
        peaks: dict[int, int] = {}
        start, before = time.perf_counter(), os.times()
        process = subprocess.Popen(
            [sys.executable, *words], cwd=folder, env=environment, stdout=log, stderr=log
        )
        ended = os.pidfd_open(process.pid)
        while not select.select([ended], [], [], 0.1 if peaks else 0)[0]:
            with suppress(psutil.Error, OSError, IndexError):  # A process may end at any moment.
                for one in (process, *psutil.Process(process.pid).children()):
                    status = Path(f"/proc/{one.pid}/status").read_text()
                    peaks[one.pid] = int(status.split("VmHWM:")[1].split()[0]) * 1024 // 10**6
        os.close(ended)
        process.wait()
        seconds, after = time.perf_counter() - start, os.times()
        if process.returncode:
            log.seek(0)
            sys.exit(f"{words} failed with {checkout}:\n{log.read().decode()}")
    return Timing(seconds, sum(after[2:4]) - sum(before[2:4]), list(peaks.values()))


def summary(timings: list[Timing]) -> Timing:
    """The median times, and the memory of the run that needed most."""
    seconds, cpu_seconds, megabytes = zip(*timings, strict=True)
    return Timing(statistics.median(seconds), statistics.median(cpu_seconds), max(megabytes, key=max))


def cells(timing: Timing) -> list[str]:
    return [f"{timing.seconds:.2f} ({timing.cpu_seconds:.1f})", ", ".join(map(str, timing.megabytes))]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("folder", type=Path, help="where the inputs are kept")
    add("--release", type=Path, help="a checkout of the release to compare with")
    add("--strings", type=Path, nargs="*", default=[], help="tables of profiles, with a column named text")
    add("--rows", nargs="+", choices=ROWS, default=ROWS)
    add("--runs", type=int, default=3, help="0 only makes the inputs")
    add("--tweets", type=int, default=1_000_000)
    add("--fewer", type=int, default=200_000, help="tweets in the other formats")
    add("--fewest", type=int, default=20_000, help="tweets for bz2 and for Carmen")
    parser.set_defaults(small=1000)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    print("| Task | Tweets | Seconds (CPU) | MB by process | Other release | Its MB | Times as fast |")
    print("| --- |" + " ---: |" * 6, flush=True)
    for row in map(ROWS.get, args.rows):
        count = getattr(args, row.size)
        source = made_input(args.folder.resolve(), count, row.input, args.strings)
        ours, theirs = [], []
        for _ in range(args.runs):
            ours.append(timed(row, source, HERE))
            if args.release and row.command.startswith(OURS):
                theirs.append(timed(row, source, args.release.resolve()))
        if ours:
            compared = ["", "", ""]
            if theirs:
                compared = [*cells(summary(theirs)), f"{summary(theirs).seconds / summary(ours).seconds:.2f}"]
            print(
                "|", " | ".join([row.title, f"{count:,}", *cells(summary(ours)), *compared]), "|", flush=True
            )


if __name__ == "__main__":
    main()
