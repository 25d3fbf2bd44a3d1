"""Outputs are the same bytes for any number of workers, and how many there are by default."""

import gzip
import random
import shutil
import subprocess
import sys

import pytest
from fixtures.saving import saved
from made_up_tweets import CHICAGO, PARIS, tweet, write_tweets
from worker_tasks import seeks_oslo
from xopen import xopen

from carmen_seq2seq import Geolocator, cores
from carmen_seq2seq.archives import passes
from carmen_seq2seq.archives.record_resolver import RecordResolver
from carmen_seq2seq.archives.run import Run
from carmen_seq2seq.archives.workers import Workers
from carmen_seq2seq.tweets.batches import json_lines
from carmen_seq2seq.tweets.batches.batch import BATCH_RECORDS
from carmen_seq2seq.tweets.inputs import Input
from carmen_seq2seq.tweets.options import Reading
from carmen_seq2seq.tweets.tweet import Tweet

TOWNS = ["Leeds", "Paris", "Springfield", "Cork", "San Jose", "Borá, SP", "Georgia", "the moon", "東京"]
FRAMES = ["{}", "near {}", "{} via {}", "born in {}, now in {}", "somewhere between {} and {}, mostly"]


@pytest.fixture
def tweets(monkeypatch):
    monkeypatch.setattr(json_lines, "BATCH_RECORDS", 70)
    rng = random.Random(0)
    return [
        tweet(
            rng.randrange(1, 90),
            rng.choice(FRAMES).format(*rng.sample(TOWNS, 2)),
            rng.choice([CHICAGO, PARIS, *[None] * 9]),
            month=rng.randint(1, 12),
        )
        for _ in range(600)
    ]


@pytest.mark.slow
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("name", ["a.jsonl", "a.jsonl.gz", "a.jsonl.zst", "a.csv.bz2", "a.parquet"])
def test_resolve_writes_the_same_bytes(name, pack, tweets, command, tmp_path):
    source = write_tweets(tmp_path / "in.jsonl", tweets)
    source.write_bytes(pack(source.read_bytes() + b'{"cut\n'))
    outputs = []
    for jobs in "13":
        status, _, err = command("resolve", source, "-o", tmp_path / jobs / name, "-j", jobs)
        assert status == 3 and f"{source.name}:601: not valid JSON" in err
        outputs.append((tmp_path / jobs / name).read_bytes())
    assert len(set(outputs)) == 1 and "of 600 records" in command("stats", tmp_path / "3" / name).err


def test_the_order_of_records_changes_no_answer(tweets, command, tmp_path):
    outputs = []
    for _ in range(2):
        outputs.append(
            sorted(command("resolve", write_tweets(tmp_path / "a.jsonl", tweets)).out.splitlines())
        )
        random.Random(1).shuffle(tweets)
    assert outputs[0] == outputs[1]


@pytest.mark.slow
@pytest.mark.parametrize("arguments", [["users"], ["stats", "--json"], ["stats", "--by", "city"]])
def test_counts_do_not_depend_on_workers_order_or_files(arguments, tweets, command, tmp_path):
    expected = command(*arguments, write_tweets(tmp_path / "a.jsonl", tweets))
    random.Random(1).shuffle(tweets)
    (tmp_path / "parts").mkdir()
    for number, part in enumerate((tweets[:450], tweets[450:520], tweets[520:])):
        write_tweets(tmp_path / "parts" / f"{number}.jsonl", part)
    assert command(*arguments, tmp_path / "parts", "-j", "2") == expected and expected.status == 0


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst"])
def test_a_compressed_output_is_whole_even_if_empty(suffix, tweets, command, tmp_path):
    for records in (tweets[:150], []):
        path, output = write_tweets(tmp_path / "a.jsonl", records), tmp_path / f"b.jsonl.{suffix}"
        assert command("resolve", path, "-o", output).status == 0
        with xopen(output, "rb", threads=0) as file:
            assert output.stat().st_size and file.read() == command("resolve", path).out


def test_an_archives_members_keep_their_compression(command, tmp_path):
    saved(tmp_path, "in/a.jsonl.gz", gzip.compress(b'{"user":{"location":"Oslo"}}\n'))
    archive = shutil.make_archive(tmp_path / "in", "bztar", tmp_path / "in")
    assert command("resolve", archive, "-o", f"{tmp_path}/out/").status == 0
    assert b'"NO"' in gzip.decompress((tmp_path / "out/in.tar.bz2/a.jsonl.gz").read_bytes())


def test_an_answer_that_was_told_is_not_sought_again():
    first, second, tweets = (
        RecordResolver(Geolocator()),
        RecordResolver(Geolocator()),
        [Tweet(profile="Oslo")],
    )
    locations = first.locate(tweets)
    second.answers.learn(first.answers.take_news())
    assert second.locate(tweets) == locations and not second.answers.take_news()


@pytest.mark.slow
def test_workers_tell_each_other_their_answers():
    with Workers(RecordResolver(Geolocator()), 2) as workers:
        list(workers.as_done(RecordResolver.locate, [[Tweet(profile="Oslo")]]))
        results = {result for _, result in workers.as_done(seeks_oslo, range(4))}
    assert [sought for _, sought in results] == [False, False]


@pytest.mark.parametrize(
    ("name", "megabytes", "free_mb", "jobs"),
    [
        ("a.jsonl", 100, 9000, 1),
        ("a.jsonl", 200, 9000, 3),
        ("a.csv", 100, 9000, 3),
        ("a.jsonl", 900, 9000, 8),
        ("a.jsonl.gz", 100, 9000, 8),
        ("a.jsonl", 900, 1600, 2),
        ("a.jsonl", 900, 300, 1),
    ],
)
def test_the_default_number_of_workers(name, megabytes, free_mb, jobs, tmp_path, monkeypatch):
    monkeypatch.setattr(passes, "usable_cores", lambda: 8)
    monkeypatch.setattr(passes, "usable_memory", lambda: free_mb << 20)
    with (tmp_path / name).open("wb") as file:
        file.truncate(megabytes << 20)
    inputs = [Input(tmp_path / name)]
    assert passes.default_jobs(Run(RecordResolver(Geolocator()), Reading()), inputs) == jobs
    assert passes.default_jobs(Run(RecordResolver(Geolocator(device="cuda")), Reading()), inputs) == 1


@pytest.mark.parametrize(("files", "jobs"), [(20, 1), (200, 3)])
def test_many_small_files_call_for_workers(files, jobs, tmp_path, monkeypatch):
    monkeypatch.setattr(passes, "usable_cores", lambda: 8)
    monkeypatch.setattr(passes, "usable_memory", lambda: 9000 << 20)
    inputs = [Input(saved(tmp_path, f"{number}.jsonl", "{}\n")) for number in range(files)]
    assert passes.default_jobs(Run(RecordResolver(Geolocator()), Reading()), inputs) == jobs


def test_a_containers_limits_hold(tmp_path, monkeypatch):
    monkeypatch.setattr(cores, "_OWN_GROUP", saved(tmp_path, "cgroup", "0::/job/step\n"))
    monkeypatch.setattr(cores, "_GROUPS", tmp_path)
    for name, text in [
        ("job/cpu.max", "50000 100000"),
        ("job/memory.max", "999"),
        ("job/step/memory.max", "max"),
    ]:
        saved(tmp_path, name, f"{text}\n")
    assert (cores.usable_cores(), cores.usable_memory()) == (1, 999)


@pytest.mark.slow
def test_workers_take_over_a_long_pipe():
    """Only the first row shows that the day comes first, which the workers must be told."""
    rows = (f"{number % 500},Oslo,01/02/2018\n" for number in range(10 * BATCH_RECORDS))
    table = "".join(["user_id,location,date\n1,Oslo,25/03/2018\n", *rows]).encode()
    users = [sys.executable, "-m", "carmen_seq2seq", "users", "--format", "csv", "-j"]
    alone, shared = (subprocess.check_output([*users, jobs], input=table) for jobs in "12")
    assert alone == shared and alone.count(b",2018-02-01,2018-02-01") == 499
