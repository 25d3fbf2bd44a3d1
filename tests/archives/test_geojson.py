"""`stats --by … -o regions.geojson`"""

import json

import pytest
import shapely
from made_up_tweets import table_rows, tweet, write_tweets
from shapely.geometry import shape

POINTS = {
    "Chicago, IL": (-87.63, 41.88),
    "Anchorage, Alaska": (-149.87, 61.2),
    "Berlin, Germany": (13.4, 52.52),
    "Potsdam, Germany": (13.03, 52.39),
    "Johannesburg, South Africa": (28.04, -26.2),
    "Novosibirsk, Russia": (82.93, 55.02),
}
MASERU_DISTRICT = shapely.Point(27.9, -29.6)


@pytest.fixture
def features(command, tmp_path):
    def run(by, *options, texts=POINTS):
        records = [tweet(n, text, month=month) for n, text in enumerate(texts, 1) for month in (1, 2)]
        tweets, output = write_tweets(tmp_path / "tweets.jsonl", records), tmp_path / "regions.geojson"
        assert command("stats", tweets, "--by", by, "-o", output, *options).status == 0
        collection = json.loads(output.read_bytes())
        assert collection["type"] == "FeatureCollection"
        assert "crs" not in collection
        return collection["features"]

    return run


def by_name(features, column):
    return {one["properties"][column]: shape(one["geometry"]) for one in features}


@pytest.mark.parametrize("by", ["continent", "country", "state"])
def test_shapes_are_valid_follow_the_right_hand_rule_and_hold_their_users(features, by):
    found = features(by)
    for feature in found:
        region = shape(feature["geometry"])
        assert region.geom_type == "MultiPolygon" and region.is_valid
        assert shapely.box(-180, -90, 180, 90).covers(region)
        for polygon in region.geoms:
            assert polygon.exterior.is_ccw and not any(hole.is_ccw for hole in polygon.interiors)
        assert region.contains(shapely.points(list(POINTS.values()))).sum() == feature["properties"]["users"]
    assert sum(feature["properties"]["users"] for feature in found) == len(POINTS)


def test_properties_are_the_tables_rows(features, command, tmp_path):
    found = [feature["properties"] for feature in features("state")]
    rows = table_rows(command("stats", tmp_path / "tweets.jsonl", "--by", "state").out)
    assert [
        {name: "" if value is None else str(value) for name, value in one.items()} for one in found
    ] == rows


def test_an_enclave_is_a_hole_and_the_date_line_cuts_a_shape(features):
    assert not by_name(features("country"), "country_code")["ZA"].intersects(MASERU_DISTRICT)
    west, _, east, _ = shapely.bounds(by_name(features("state"), "state")["Alaska"].geoms).T
    assert west.min() < -179 and east.max() > 179
    assert (east - west).max() < 180


def test_a_place_with_no_shape_is_a_point(features):
    assert by_name(features("city"), "city")["Chicago"].distance(shapely.Point(POINTS["Chicago, IL"])) < 0.1
    found = features("county", texts=["Chicago, IL", "Sevilla, España", "Campinas, SP"])
    kinds = {one["properties"]["country_code"]: one["geometry"]["type"] for one in found}
    assert kinds == {"US": "MultiPolygon", "ES": "MultiPolygon", "BR": "Point"}


def test_a_metro_area_is_all_of_its_counties(features):
    (chicago,) = features("metro", texts=["Chicago, IL"])
    gary, milwaukee = shapely.Point(-87.35, 41.57), shapely.Point(-87.95, 43.04)
    assert shape(chicago["geometry"]).contains([gary, milwaukee]).tolist() == [True, False]


def test_each_period_has_the_shape(features):
    january, february = features("state", "--per", "month", texts=["Berlin, Germany"])
    assert [one["properties"]["period"] for one in (january, february)] == ["2019-01", "2019-02"]
    assert january["geometry"] == february["geometry"] is not None


def test_nothing_located_is_an_empty_collection(features):
    assert features("state", texts=["she/her"]) == []


def test_another_programs_file_is_kept(command, tmp_path):
    tweets = write_tweets(tmp_path / "tweets.jsonl", [tweet(1, "Berlin, Germany")])
    (output := tmp_path / "mine.geojson").write_text(mine := '{"type":"FeatureCollection","features":[]}')
    result = command("stats", tweets, "--by", "state", "-o", output)
    assert (result.status, output.read_text()) == (1, mine)
    assert command("stats", tweets, "--by", "state", "-o", output, "--force").status == 0
    assert "Berlin" in output.read_text()
