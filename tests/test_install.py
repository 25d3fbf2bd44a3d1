"""The package as users get it: installed into a new environment, outside the checkout, with no index."""

import json
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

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


def run(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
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


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_every_interface_works_after_pip_install_alone(source, wheel, tmp_path):
    if source == "git" and not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    python = install(wheel if source == "wheel" else f"git+{ROOT.as_uri()}", tmp_path)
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
