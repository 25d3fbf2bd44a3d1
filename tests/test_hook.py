"""The start-up hook acts on Carmen, and on nothing else of that name."""

import subprocess
import sys
from pathlib import Path

import pytest
from fixtures.saving import saved, zipped

HOOK = Path(__file__).parents[1] / "hook"


def run(program, *paths):
    # -S keeps out the hook of an installed copy.
    start = f"import sys; sys.path[:0] = {list(map(str, (HOOK, *paths)))}; import _carmen_seq2seq_hook"
    return subprocess.run([sys.executable, "-S", "-c", f"{start}; {program}"], capture_output=True, text=True)


@pytest.mark.parametrize("name", ["carmen.py", "carmen/__init__.py"])
@pytest.mark.parametrize("in_zip", [False, True])
def test_a_module_of_the_users_own_is_left_alone(name, in_zip, tmp_path):
    files = [(name, "composer = 'Bizet'"), ("other.py", "")]
    for file in files:
        saved(tmp_path, *file)
    path = saved(tmp_path, "a.zip", zipped(files)) if in_zip else tmp_path
    done = run(
        "import carmen, other; print(carmen.composer, 'carmen_seq2seq' in sys.modules)", path, *sys.path
    )
    assert (done.stdout, done.stderr) == ("Bizet False\n", "")


def test_carmen_activates_the_plugin():
    assert run("import carmen; print('carmen_seq2seq' in sys.modules)", *sys.path).stdout == "True\n"
