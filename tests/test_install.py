"""The package as users get it: installed into a new environment, outside the checkout."""

import json
import os
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest
from made_up_tweets import CHICAGO, tweet, write_tweets
from stored_tokenizer import MIXED_TEXTS, write_tokenizer_of_0_2

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parent.parent
TEXTS = ["Windy City", "Zhongguo", "東京都渋谷区", "she/her"]
EXPECTED = ["Chicago", "China", "Tokyo", None]
PROGRAM = """
import json, socket, sys
socket.socket.connect = None
import carmen
resolver = carmen.get_resolver(options={"seq2seq": {}})
resolver.load_locations()
through_carmen = [(r := resolver.resolve_tweet({"user": {"location": t}})) and r[1] for t in sys.argv[1:]]
import carmen_seq2seq
assert carmen_seq2seq.__file__.startswith(sys.prefix)
direct = carmen_seq2seq.Geolocator().locate_many(sys.argv[1:])
print(json.dumps([[m and (m.city or m.country) for m in found] for found in (through_carmen, direct)]))
"""


def attempt(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return subprocess.run(list(map(str, command)), cwd=cwd, env=environment, capture_output=True, text=True)


def run(*command, cwd):
    done = attempt(*command, cwd=cwd)
    assert done.returncode == 0, done.stderr
    return done.stdout


def install(source, folder, interpreter=sys.executable):
    """The dependencies are borrowed from this environment, whose own hook does not come along."""
    run(interpreter, "-m", "venv", "--without-pip", folder / "env", cwd=folder)
    python = folder / "env" / "bin" / "python"
    site = next((folder / "env").glob("lib/*/site-packages"))
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    options = ["--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed", "--no-cache-dir"]
    run(python, "-m", "pip", "install", *options, source, cwd=folder)
    return python


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, ROOT, cwd=folder)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def default_install(tmp_path_factory):
    """The last commit with no extra, and the newest dependencies that the package index has."""
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    folder = tmp_path_factory.mktemp("default")
    run(sys.executable, "-m", "venv", folder / "env", cwd=folder)
    python = folder / "env" / "bin" / "python"
    if attempt(
        python, "-m", "pip", "download", "--no-deps", "--retries", "0", "carmen", cwd=folder
    ).returncode:
        pytest.skip("needs a package index")
    # A dependency on torch then fails at once, and not after gigabytes.
    (folder / "never.txt").write_text("torch==0")
    run(python, "-m", "pip", "install", "-c", "never.txt", f"git+{ROOT.as_uri()}", cwd=folder)
    return python


def test_the_wheel_is_small_and_has_no_input_of_the_build(wheel):
    assert wheel.stat().st_size < 60e6
    with zipfile.ZipFile(wheel) as archive:
        names = [name for name in archive.namelist() if name.startswith("carmen_seq2seq/build/")]
    assert {Path(name).suffix for name in names} == {".py"}


def test_a_default_install_is_under_500_mb(default_install):
    files = (path for path in default_install.parents[1].rglob("*") if not path.is_symlink())
    assert sum(path.stat().st_size for path in files) < 500e6
    packages = json.loads(run(default_install, "-m", "pip", "list", "--format", "json", cwd=None))
    assert not {"torch", "transformers", "scipy", "babel"} & {one["name"].lower() for one in packages}


def test_a_default_install_serves_a_study(default_install, tmp_path):
    write_tweets(tmp_path / "in.jsonl", [tweet(1, "Windy City"), tweet(2, "", gps=(41.88, -87.63))])
    command = default_install.with_name("carmen-seq2seq")
    for *arguments, output in (
        ["resolve", "out.jsonl"],
        ["users", "out.csv"],
        ["stats", "--by=county", "out.geojson"],
    ):
        run(command, *arguments, "in.jsonl", "-o", output, cwd=tmp_path)
        assert "Cook County" in (tmp_path / output).read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "extra"),
    [
        ("train fixes.csv -o model", "train"),
        ("evaluate fixes.csv", "evaluate"),
        ("corpus in.jsonl -o corpus", "corpus"),
        ("stats in.jsonl --report page.html", "report"),
        ("users in.jsonl -o homes.parquet", "parquet"),
        ("locate Oslo --device cuda", "torch"),
    ],
)
def test_what_needs_an_extra_names_its_install_command(default_install, tmp_path, arguments, extra):
    write_tweets(tmp_path / "in.jsonl", [tweet(1, "Windy City", CHICAGO)])
    (tmp_path / "fixes.csv").write_text(f"text,place\nzorblet,{CHICAGO}\n")
    done = attempt(default_install.with_name("carmen-seq2seq"), *arguments.split(), cwd=tmp_path)
    assert done.returncode == 1
    assert f'pip install ".[{extra}]"' in done.stderr
    assert "Traceback" not in done.stderr


def test_the_newest_tokenizers_reads_what_releases_stored(default_install, tmp_path):
    stored_ids = write_tokenizer_of_0_2(tmp_path / "tokenizer.json")
    (tmp_path / "texts.json").write_text(json.dumps(MIXED_TEXTS))
    answers = json.loads((ROOT / "tests/format1/answers.json").read_text("utf-8"))
    program = """
import json, pathlib, sys
from carmen_seq2seq import Geolocator
from carmen_seq2seq.model.tokenizer_file import read_tokenizer, token_ids
ids = token_ids(read_tokenizer(pathlib.Path("tokenizer.json")), json.load(open("texts.json")))
print(json.dumps([ids, [m and m.id for m in Geolocator(model=sys.argv[1]).locate_many(sys.argv[2:])]]))
"""
    found = run(default_install, "-c", program, ROOT / "tests/format1/checkpoint", *answers, cwd=tmp_path)
    assert json.loads(found) == [stored_ids, [answer and answer["id"] for answer in answers.values()]]


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_every_interface_works_after_pip_install_alone(source, request, tmp_path):
    given = request.getfixturevalue
    python = install(given("wheel"), tmp_path) if source == "wheel" else given("default_install")
    assert json.loads(run(python, "-c", PROGRAM, *TEXTS, cwd=tmp_path)) == [EXPECTED, EXPECTED]

    lines = run(python.with_name("carmen-seq2seq"), "locate", *TEXTS, cwd=tmp_path).splitlines()
    assert [line.replace("\t", ",").split(",")[0] for line in lines] == [*EXPECTED[:3], "-"]

    (tmp_path / "in.json").write_text(json.dumps({"user": {"location": "Windy City"}}))
    run(python, "-m", "carmen.cli", "--order", "place,geocode,seq2seq", "in.json", "out.json", cwd=tmp_path)
    assert "Chicago" in (tmp_path / "out.json").read_text()


def newer_python():
    if sys.version_info >= (3, 12):
        return sys.executable
    pyenv = Path(os.environ.get("PYENV_ROOT", "~/.pyenv")).expanduser()
    for folder in [*pyenv.glob("versions/*/bin"), *map(Path, os.get_exec_path())]:
        for python in folder.glob("python3.1[2-9]"):
            if subprocess.run([python, "-c", "import venv"], capture_output=True).returncode == 0:
                return python
    return None


def test_activation_repairs_carmen_on_python_3_12_and_later(wheel, tmp_path):
    python = install(wheel, tmp_path, newer_python() or pytest.skip("needs Python 3.12 or later"))
    program = """
import sys, carmen
chains = carmen.get_resolver(), carmen.get_resolver(options={"seq2seq": {}})
print(*(chain.resolvers[-1][0] for chain in chains), "torch" in sys.modules)
"""
    assert run(python, "-c", program, cwd=tmp_path).split() == ["profile", "seq2seq", "False"]
