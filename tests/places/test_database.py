import gzip
import hashlib
import json
import random
import subprocess
import sys

import pytest

from carmen_seq2seq import Geolocator, database_path
from carmen_seq2seq.build.database import vouched_aliases
from carmen_seq2seq.errors import Seq2SeqError
from carmen_seq2seq.places import database
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.places.labels import carmen_labels

BERLIN, BERLIN_NH, LONDON, CHICAGO = 2950159, 5083330, 2643743, 4887398


@pytest.fixture(scope="module")
def rows():
    with gzip.open(database_path()) as lines:
        return list(map(json.loads, lines))


def test_there_is_one_row_for_each_of_carmen_s_entries(rows):
    ids = {row["id"] for row in rows}
    assert len(rows) == len(ids) == 73_921
    assert {row["parent_id"] for row in rows} <= ids | {""}


def test_the_labels_are_those_that_models_were_trained_on():
    table = "".join(f"{place}\t{label}\n" for place, label in carmen_labels().reversed.items())
    assert (
        hashlib.sha256(table.encode()).hexdigest()
        == "5684b8bdef8905738b245ac947adb674c86e688a7188e881f47268505aa0ff40"
    )


def test_names_and_aliases_are_those_of_the_shipped_gazetteer_and_model(rows):
    """If this fails, run `python -m carmen_seq2seq.build database`."""
    sample = random.Random(0).sample(rows, 500)
    assert [row for row in sample if row != row | database.carmen_fields(gazetteer()[row["id"]])] == []
    aliases = {alias: row["id"] for row in sample for alias in row["aliases"]}
    assert len(aliases) > 500
    found = Geolocator().locate_many(aliases)
    assert {alias: match and match.id for alias, match in zip(aliases, found, strict=True)} == aliases


def test_an_alias_is_kept_only_where_the_geolocator_agrees():
    proposed = [("Berlin", BERLIN), ("berlin", BERLIN_NH), ("Chicago, IL", CHICAGO), ("she/her", CHICAGO)]
    alike_to_carmen = [("London", LONDON), ("London 🇨🇦", LONDON)]
    assert vouched_aliases(proposed + alike_to_carmen) == {BERLIN: ["berlin"], CHICAGO: ["chicago, il"]}


def test_a_database_of_other_entries_is_an_error(monkeypatch, tmp_path):
    (other := tmp_path / "other.gz").write_bytes(gzip.compress(b'{"id": 1}\n'))
    monkeypatch.setattr(database, "database_path", lambda: str(other))
    with pytest.raises(Seq2SeqError, match="built for another gazetteer"):
        list(database.read_rows())


@pytest.mark.slow
def test_carmen_loads_it_without_the_plugin():
    code = f"""
import carmen
resolver = carmen.get_resolver()
resolver.load_locations({database_path()!r})
print([resolver.resolve_tweet({{"user": {{"location": text}}}})[1].id for text in ("Berlin", "Chicago, IL")])
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.strip() == str([BERLIN, CHICAGO])
    assert "Added 73921 out of 73921" in done.stderr


def test_locating_does_not_open_it():
    code = """
import sys
opened = []
sys.addaudithook(lambda event, args: event == "open" and opened.append(str(args[0])))
from carmen_seq2seq import Geolocator, database_path
assert Geolocator(prefer="GB", overrides={"home": "Chicago, IL"}).locate("Durham")
assert opened and database_path() not in opened
"""
    subprocess.run([sys.executable, "-c", code], check=True)
