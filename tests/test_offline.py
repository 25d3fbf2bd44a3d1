"""No way in leaves a file in the home folder or opens a connection, in Python or in a native library.

Each program runs under strace, in a network namespace with no route, so that a leak is seen and goes nowhere.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from made_up_tweets import CHICAGO, PARIS, tweet, write_tweets

import carmen_seq2seq
from carmen_seq2seq.cli import COMMANDS

pytestmark = pytest.mark.slow

ISOLATED = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]
TRACED = ["strace", "-f", "--seccomp-bpf", "-qq", "-e", "trace=connect,sendto,sendmsg,sendmmsg", "-s", "0"]
UPLOAD_SECONDS = 12
"""ONNX Runtime first uploads after nine seconds."""
ARGUMENTS = {
    "locate": ["Windy City", "39.1031,-84.5120"],
    "resolve": ["tweets.jsonl", "-o", "out.jsonl", "--jobs", "2"],
    "stats": ["tweets.jsonl", "--by", "state", "-o", "states.parquet", "--report", "report.html"],
    "users": ["tweets.jsonl", "-o", "homes.csv"],
    "corpus": ["tweets.jsonl", "-o", "corpus"],
    "train": ["fixes.csv", "-o", "model", "--steps", "1", "--cpu"],
    "evaluate": ["tweets.jsonl", "--systems", "model"],
}


@pytest.fixture
def traces(tmp_path):
    """A function that runs Python, and gives the addresses that it tried and the files in its home."""
    can_trace = all(map(shutil.which, ("unshare", "ip", "strace")))
    if not can_trace or subprocess.run([*ISOLATED, *TRACED, "true"], capture_output=True).returncode:
        pytest.skip("needs strace, ip and network namespaces")
    home, log = tmp_path / "home", tmp_path / "calls.log"
    home.mkdir()
    places = [CHICAGO, PARIS, None]  # Only a tweet with no Place needs the model.
    write_tweets(tmp_path / "tweets.jsonl", [tweet(n, "Windy City", places[n % 3]) for n in range(40)])
    (tmp_path / "fixes.csv").write_text(f"text,place\nzorblet,{CHICAGO}\n")
    # Nothing else is passed on: ORT_DISABLE_TELEMETRY, or a variable that CI sets, would hide a leak.
    environment = {name: os.environ[name] for name in ("PATH", "JAVA_HOME") if name in os.environ} | {
        "HOME": str(home),
        "PYTHONPATH": os.environ.get("PYTHONPATH", "") and str(Path(carmen_seq2seq.__file__).parents[1]),
        "PYSPARK_PYTHON": sys.executable,
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "localhost",
    }

    def run(*arguments):
        command = [*ISOLATED, *TRACED, "-o", log, sys.executable, *arguments]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=600
        )
        assert done.returncode == 0, done.stderr
        addresses = set(re.findall(r'sa_family=AF_INET6?,[^}]*?"([^"]+)"', log.read_text()))
        return addresses, [str(path.relative_to(home)) for path in home.rglob("*")]

    return run


def test_a_native_connection_and_a_file_would_be_seen(traces):
    program = """
import ctypes, pathlib, socket, struct
pathlib.Path.home().joinpath("id").touch()
with socket.create_server(("127.0.0.1", 0)) as server, socket.socket() as client:
    address = struct.pack("=H", socket.AF_INET) + struct.pack("!H4B8x", server.getsockname()[1], 127, 0, 0, 1)
    assert ctypes.CDLL(None).connect(client.fileno(), address, len(address)) == 0
"""
    assert traces("-c", program) == ({"127.0.0.1"}, ["id"])


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command(traces, command):
    assert traces("-m", "carmen_seq2seq", command, *ARGUMENTS[command]) == (set(), [])


def test_a_program_that_uses_carmen_forks_and_lives_on(traces):
    program = f"""
import os, sys, time, carmen, carmen_seq2seq
resolver = carmen.get_resolver(order=["seq2seq"])
resolver.load_locations()
assert resolver.resolve_tweet({{"user": {{"location": "Windy City"}}}})[1].city == "Chicago"
if not os.fork():
    sys.exit()  # An uploader would make this hang.
os.wait()
time.sleep({UPLOAD_SECONDS})
"""
    assert traces("-c", program) == (set(), [])


def test_sparks_workers(traces):
    if not (shutil.which("java") or os.getenv("JAVA_HOME")):
        pytest.skip("needs Java")
    program = """
from pyspark.sql import SparkSession
spark = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").getOrCreate()
from carmen_seq2seq.adapters.spark import with_location
assert with_location(spark.sql("SELECT 'Windy City' AS text"), "text").first().geo_location.city == "Chicago"
spark.stop()
"""
    addresses, files = traces("-c", program)
    assert addresses <= {"127.0.0.1", "::ffff:127.0.0.1"}  # Spark's processes talk to each other.
    assert files == []


def test_events_are_turned_off_where_the_host_imported_the_runtime_first(traces):
    program = """
import os
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime
calls = []
for name in ("disable_telemetry_events", "InferenceSession"):
    real = getattr(onnxruntime, name)
    setattr(onnxruntime, name, lambda *a, name=name, real=real, **k: calls.append(name) or real(*a, **k))
from carmen_seq2seq import Geolocator
Geolocator().locate("Windy City")
assert calls[:2] == ["disable_telemetry_events", "InferenceSession"], calls
"""
    assert traces("-c", program) == (set(), [])
