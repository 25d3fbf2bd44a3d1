"""`--prefer`, `--prefer-column` and `--min-population` on files."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

TOWNS = {"location": ["Perth"] * 3, "Home Country": ["GB", "United Kingdom", ""]}


def write(path):
    rows = list(zip(*TOWNS.values(), strict=True))
    if path.suffix == ".csv":
        path.write_text("\n".join(map(",".join, [TOWNS, *rows])))
    elif path.suffix == ".jsonl":
        path.write_text("\n".join(json.dumps(dict(zip(TOWNS, row, strict=True))) for row in rows))
    else:
        pq.write_table(pa.table(TOWNS), path)
    return path


@pytest.mark.parametrize("name", ["towns.csv", "towns.jsonl", "towns.parquet"])
def test_each_record_may_name_its_own_country(command, tmp_path, name):
    def countries(*options):
        figures = json.loads(command("stats", write(tmp_path / name), "--json", *options).out)
        return {row["country_code"]: row["records"] for row in figures["countries"]}

    assert countries() == {"AU": 3}
    assert countries("--prefer", "GB") == {"GB": 3}
    assert countries("--prefer-column", "home country") == {"GB": 2, "AU": 1}
    missing = command("stats", tmp_path / name, "--prefer-column", "nation")
    assert (missing.status, "'nation'" in missing.err) == (1, True)


def test_min_population_holds_for_geotags_and_a_change_of_it_redoes_a_folder(command, tmp_path):
    place = {"place_type": "city", "name": "Sausalito", "full_name": "Sausalito, CA", "country_code": "US"}
    tweets = [
        {"user": {"location": "Sausalito, CA"}},
        {"user": {}, "coordinates": {"type": "Point", "coordinates": [-122.4853, 37.8591]}},
        {"user": {}, "place": place},
    ]
    (tmp_path / "day.jsonl").write_text("\n".join(map(json.dumps, tweets)))
    for options, city in (([], "Sausalito"), (["--min-population", 15_000], None)):
        assert command("resolve", tmp_path / "day.jsonl", "-o", f"{tmp_path}/out/", *options).status == 0
        found = [
            json.loads(line)["location"] for line in (tmp_path / "out" / "day.jsonl").read_text().splitlines()
        ]
        assert [(each["city"], each["county"]) for each in found] == [(city, "Marin County")] * 3
