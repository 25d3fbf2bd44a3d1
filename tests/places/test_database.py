import gzip
from collections import Counter

import pytest

from carmen_seq2seq.model.checkpoint import Checkpoint
from carmen_seq2seq.places.database import FILE, database
from carmen_seq2seq.places.derive import derive
from carmen_seq2seq.places.labels import Slots
from carmen_seq2seq.places.sphere import miles
from carmen_seq2seq.resources import data_path


def test_every_entry_is_there_once():
    assert gzip.decompress(data_path(FILE).read_bytes()).count(b"\n") == len(database()) == 73_921
    levels = Counter(entry.level for entry in database().values())
    assert levels == {"country": 252, "admin": 3947, "county": 45_154, "city": 24_568}


def test_every_entry_agrees_with_its_ancestors_and_none_is_at_zero():
    for entry in database().values():
        line = [entry, *database().ancestors(entry)]
        assert line[-1].level == "country"
        assert {(member.country, member.country_code) for member in line} == {
            (entry.country, entry.country_code)
        }
        assert (entry.latitude, entry.longitude) != (0, 0)
        assert (entry.latitude is None) == (entry.longitude is None)


def test_names_are_spelled_as_people_spell_them():
    names = {entry.name for entry in database().values()}
    assert {"Gölcük", "Örebro", "São Paulo", "Baden-Württemberg", "Osaka", "Bisalpur"} <= names
    assert not {"Goelcuek", "OErebro"} & names


@pytest.mark.parametrize(
    ("region", "point"),
    [(("US", "IL"), (40.5, -89)), (("FJ", None), (-17.7, 178.5)), (("DE", "02"), (49, 11.5))],
)
def test_regions_lie_among_their_towns(region, point):
    entry = database().admin(*region) if region[1] else database().country(region[0])
    assert miles(entry.latitude, entry.longitude, *point) < 120


def test_the_command_derives_a_whole_database(tmp_path):
    derive(tmp_path)
    rows = gzip.decompress((tmp_path / FILE).read_bytes()).splitlines()
    assert [int(row[6 : row.index(b",")]) for row in rows] == list(database())
    assert sum(b'"latitude":null' in row for row in rows) < 20_000


def test_labels_in_both_orders():
    labels = Checkpoint.open().labels
    forward = labels.in_order("forward")
    assert labels.target(4887398, "US") == "US,Illinois,Chicago"
    assert forward.target(4896861, "US") == "<CITY>,Illinois,US"
    assert forward.parse("<CITY>,Illinois,US") == Slots("US", "Illinois", None)
    assert labels.parse(labels.target(None, "BR")) is None
    assert all(labels.labelled(place) in labels.by_place for place in database())
