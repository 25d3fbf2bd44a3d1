"""Tasks that worker processes import by name."""

import os
import time

from carmen_seq2seq.tweets.tweet import Tweet


def seeks_oslo(resolver, _):
    resolver.locate([Tweet(profile="Oslo")])
    time.sleep(0.2)
    return os.getpid(), bool(resolver.answers.take_news())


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
