"""From made-up Spanish tweets to tables, a map and a GeoJSON file, through the command alone."""

import json

import pytest
import shapely
from browser import open_page
from made_up_tweets import table_rows, tweet, write_tweets

USERS = {
    "Madrid, España": 30,
    "Barcelona, Catalunya": 20,
    "Girona": 5,
    "Sevilla": 8,
    "Málaga, Andalucía": 4,
    "Asturias": 6,
    "Las Palmas de Gran Canaria": 5,
    "Logroño, La Rioja": 2,
    "España": 3,
    "en mi casa": 3,
}
REGIONS = {"ES-MD": 30, "ES-CT": 25, "ES-AN": 12, "ES-AS": 6, "ES-CN": 5, "ES-RI": 2}
PROVINCES = {"ES-M": 30, "ES-B": 20, "ES-SE": 8, "ES-O": 6, "ES-GI": 5, "ES-GC": 5, "ES-MA": 4, "ES-LO": 2}


@pytest.fixture
def stats(command, tmp_path):
    texts = [text for text, count in USERS.items() for _ in range(count)]
    records = [
        tweet(n, text, month=month, language="es") for n, text in enumerate(texts, 1) for month in (3, 4)
    ]
    tweets = write_tweets(tmp_path / "tuits.jsonl", records)

    def run(*options):
        output = tmp_path / options[-1]
        assert command("stats", tweets, *options[:-1], output).status == 0
        return output

    return run


@pytest.mark.parametrize(
    ("by", "code", "expected", "people"),
    [
        ("state", "state_iso", REGIONS, {"ES-AN": 8.6e6}),
        ("county", "county_code", PROVINCES, {"ES-SE": 1.96e6}),
    ],
)
def test_tables_have_codes_and_users_per_head(stats, by, code, expected, people):
    rows = {row[code]: row for row in table_rows(stats("--by", by, "-o", "table.csv").read_bytes())}
    assert {key: int(row["users"]) for key, row in rows.items()} == expected
    assert {key: int(rows[key]["population"]) for key in people} == pytest.approx(people, rel=0.05)
    rates = {key: float(row["users_per_100k"]) for key, row in rows.items() if row["users_per_100k"]}
    counted = {key: int(row["population"]) for key, row in rows.items() if row["population"]}
    assert rates == pytest.approx({key: expected[key] * 1e5 / counted[key] for key in counted}, rel=1e-4)
    assert rows.keys() - counted.keys() <= {"ES-GC"}  # The gazetteer has no figure for Las Palmas.


def test_the_geojson_file_has_each_regions_shape(stats):
    features = json.loads(stats("--by", "state", "-o", "regions.geojson").read_bytes())["features"]
    regions = {one["properties"]["state_iso"]: one for one in features}
    assert {key: one["properties"]["users"] for key, one in regions.items()} == REGIONS
    assert all(one["properties"]["users_per_100k"] > 0 for one in features)
    for key, point in {"ES-MD": (-3.7, 40.42), "ES-AN": (-5.98, 37.39), "ES-CN": (-15.6, 27.96)}.items():
        assert shapely.geometry.shape(regions[key]["geometry"]).contains(shapely.Point(point))


def test_the_methods_paragraph_has_the_preference_and_the_source_of_populations(stats):
    page = stats("--prefer", "ES", "--report", "report.html").read_text("utf-8")
    assert "in favour of Spain." in page
    assert "Wikidata as of 2020" in page and "Census Bureau" not in page


@pytest.mark.slow
def test_the_report_shades_the_regions_in_total_and_per_head(stats):
    script = """figure => ({
        fills: figure.data.filter(one => one.hoveron == "fills").map(one => [one.text, one.fillcolor]),
        key: figure.data.filter(trace => trace.showlegend).map(trace => [trace.marker.color, trace.name]),
        drawn: figure.querySelectorAll(".js-fill").length,
    })"""
    with open_page(stats("--report", "report.html")) as visit:
        figures = visit.page.locator("section:has(h2:text-is('Spain')) .figure")
        maps = [figure.evaluate(script) for figure in figures.all()[:2]]
        assert visit.errors == visit.requests == []

    def classes(found, *names):
        return [
            next(dict(found["key"])[fill] for text, fill in found["fills"] if name in text) for name in names
        ]

    total, per_head = maps
    assert total["drawn"] == per_head["drawn"] == 19
    madrid, rioja, galicia = classes(total, "Madrid", "Rioja", "Galicia")
    assert (madrid.split()[-1], rioja.split()[0], galicia) == ("30", "2", "None")
    assert classes(per_head, "Rioja", "Galicia") == ["Fewer than 5 users", "None"]
    asturias, andalusia = (float(name.split()[0]) for name in classes(per_head, "Asturias", "Andalu"))
    assert asturias > andalusia
