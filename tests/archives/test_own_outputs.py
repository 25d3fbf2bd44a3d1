"""What a run writes into the folder that it read does not change later runs."""

import json
import shutil
import zipfile

import pandas as pd
import pytest
from fixtures.saving import save_frame, saved
from made_up_tweets import CHICAGO, tweet, write_tweets
from xopen import xopen

HOMES_0_2 = (
    "user_id,records,geo_id,geo_city,geo_latitude,geo_longitude,geo_resolution_method,evidence,home_records,"
    "home_months,months,geotagged_records,first_day,last_day\n"
)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "a").mkdir()
    tweets = [tweet(1, "Oslo"), tweet(2, "@home", CHICAGO), tweet(3, None)]
    return write_tweets(tmp_path / "a" / "t.json", tweets).parent


def records(command, path, *options):
    status, out, err = command("stats", path, "--json", *options)
    assert status == 0, err
    return json.loads(out)["records"]


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        *((["resolve", "-o"], name) for name in ("out/t.jsonl", "b.jsonl.gz", "all.csv", "u.parquet")),
        *((["users", "-o"], name) for name in ("homes.csv", "out/homes.tsv.gz", "homes.parquet")),
        *((["stats", "--by", "city", "-o"], name) for name in ("cities.csv", "cities.parquet")),
        (["stats", "--report"], "report.html"),
    ],
)
def test_an_output_is_left_out_and_can_be_replaced(arguments, name, command, folder):
    for _ in range(2):
        assert command(*arguments, folder / name, folder).status == 0
    assert records(command, folder) == 3


def test_what_is_never_replaced_is_left_out_too(command, folder):
    saved(folder, "figures.json", command("stats", folder, "--json", "--review", folder / "review.csv").out)
    assert command("corpus", folder, "-o", folder / "corpus").status == 0
    assert records(command, folder) == 3


def test_a_table_of_0_2_that_was_edited_is_left_out_but_not_replaced(command, folder):
    homes = saved(folder, "homes.csv", HOMES_0_2.replace("\n", ",my notes\n").replace(",", ";"))
    assert records(command, folder) == 3
    status, _, err = command("users", folder, "-o", homes)
    assert status == 1 and "did not write it" in err


def test_one_kind_of_output_does_not_replace_another(command, folder):
    assert command("users", folder, "-o", folder / "homes.csv").status == 0
    assert command("resolve", folder, "-o", folder / "all.csv").status == 0
    assert command("resolve", folder, "-o", folder / "homes.csv").status == 1
    assert command("users", folder, "-o", folder / "all.csv").status == 1


def test_located_records_are_read_once_if_their_source_is_gone(command, folder):
    for name in ("t.csv", "t.jsonl"):
        assert command("resolve", folder / "t.json", "-o", folder / name).status == 0
    write_tweets(folder / "t.json", [tweet(4, "Lima")])
    assert records(command, folder) == 4
    assert command("resolve", folder / "t.json", "-o", folder / "u.jsonl").status == 0
    (folder / "t.json").unlink()
    assert records(command, folder) == 4


@pytest.mark.parametrize(
    "name", ["twarc.csv", "v2_pages.jsonl", "v1_array.json", "users.jsonl", "strings.txt"]
)
def test_a_copy_is_known_in_every_format(name, command, fixtures, tmp_path):
    source, count = shutil.copy(fixtures / name, tmp_path), records(command, fixtures / name)
    assert command("resolve", source, "-o", tmp_path / "out" / name).status == 0
    assert records(command, tmp_path) == count


def test_a_copy_of_an_archive_and_of_a_chosen_column(command, folder):
    with zipfile.ZipFile(folder / "t.zip", "w") as archive:
        archive.write(folder / "t.json", "t.json")
    (folder / "t.json").unlink()
    assert command("resolve", folder, "-o", folder / "all.jsonl").status == 0
    assert records(command, folder) == 3
    survey = saved(folder.parent, "b/survey.jsonl", '{"town":"Oslo"}\n').parent
    assert command("resolve", survey, "--column", "town", "-o", survey / "all.csv").status == 0
    assert records(command, survey, "--column", "town") == 1


def panel(members):
    return "user_id,location\n" + "".join(f"{member},Oslo\n" for member in members)


def test_located_files_that_start_alike_are_both_read(command, tmp_path):
    for wave in (100, 200):
        source = saved(tmp_path, "wave.csv", panel([*range(30), wave]))
        assert command("resolve", source, "-o", tmp_path / "a" / f"{wave}.csv").status == 0
    assert records(command, tmp_path / "a") == 62


def test_a_copy_of_several_files_of_which_the_last_has_grown(command, tmp_path):
    parts = [saved(tmp_path, f"{part}.csv", panel([*range(30), part])) for part in (200, 100)]
    assert command("resolve", *parts, "-o", tmp_path / "all.csv").status == 0
    parts[1].write_text(panel([*range(30), 100, 101]))
    assert records(command, tmp_path) == 63


@pytest.mark.parametrize("members", [range(3), [*range(30), 99]])
def test_an_output_that_shares_only_some_records_is_an_error(members, command, tmp_path):
    source, folder = saved(tmp_path, "all.csv", panel(range(40))), tmp_path / "a"
    assert command("resolve", source, "-o", folder / "located.csv").status == 0
    saved(folder, "part.csv", panel(members))
    status, _, err = command("stats", folder)
    assert status == 1 and "located.csv repeats records of" in err and "part.csv" in err


def test_a_copy_of_a_long_page_is_known(command, tmp_path):
    tweets = [tweet(user, "Oslo") | {"text": "long " * 2000} for user in range(1, 41)]
    source = saved(tmp_path, "page.jsonl", json.dumps({"statuses": tweets}) + "\n")
    assert command("resolve", source, "-o", tmp_path / "located.jsonl").status == 0
    assert records(command, tmp_path) == 40


def test_a_copy_of_a_column_with_cells_of_mere_marks(command, tmp_path):
    source = saved(tmp_path, "a.csv", "location\nOslo\n...\nLima\n")
    assert command("resolve", source, "-o", tmp_path / "b.csv").status == 0
    assert records(command, tmp_path) == 3


@pytest.mark.parametrize("position", [0, 2, 5])
@pytest.mark.parametrize(
    ("source", "output"),
    [("a.csv", "b.csv"), ("a.csv", "out/"), ("a.parquet", "b.parquet"), ("a.jsonl", "b.csv")],
)
def test_a_column_that_the_user_inserted_is_kept(source, output, position, command, tmp_path):
    table = pd.DataFrame({"User ID": ["1", "2"], "location": ["Oslo", "Lima"]})
    arguments = ("resolve", save_frame(table, tmp_path / source), "-o", f"{tmp_path}/{output}")
    assert command(*arguments).status == command(*arguments).status == 0
    located = tmp_path / output.replace("/", f"/{source}")
    edited = pd.read_parquet(located) if located.suffix == ".parquet" else pd.read_csv(located)
    edited.insert(position, "my notes", ["checked", "unsure"])
    before = save_frame(edited, located).read_bytes()
    status, _, err = command(*arguments)
    assert status == 1 and "'my notes', which would be lost" in err and located.read_bytes() == before
    assert command(*arguments, "--force").status == 0 and b"my notes" not in located.read_bytes()


@pytest.mark.parametrize("row", [0, 2999])
@pytest.mark.parametrize("output", ["b.jsonl", "b.jsonl.gz", "out/"])
def test_a_field_that_the_user_added_is_kept(output, row, command, tmp_path):
    source = write_tweets(tmp_path / "a.jsonl", [tweet(user, "Oslo") for user in range(3000)])
    arguments = ("resolve", source, "-o", f"{tmp_path}/{output}")
    assert command(*arguments).status == command(*arguments, "--use", "profile").status == 0
    located = tmp_path / output.replace("/", "/a.jsonl")
    with xopen(located, "rb", threads=0) as file:
        lines = file.readlines()
    lines[row] = b'{"my notes":NaN,' + lines[row][1:]
    with xopen(located, "wb", threads=0) as file:
        file.writelines(lines)
    before = located.read_bytes()
    status, _, err = command(*arguments)
    assert status == 1 and "'my notes', which would be lost" in err and located.read_bytes() == before
    assert command(*arguments, "--force").status == 0 and located.read_bytes() != before


def test_a_field_of_an_array_is_kept_unless_the_input_has_it_too(command, tmp_path):
    source = saved(
        tmp_path, "a.json", json.dumps([tweet(1, "Oslo") | {"label": 1}, tweet(2, "Lima")], indent=1)
    )
    assert command("resolve", source, "-o", tmp_path / "b.json").status == 0
    for records, status in (
        ([tweet(1, "Oslo")], 1),
        ([tweet(1, "Oslo"), tweet(2, "Lima") | {"label": 2}], 0),
    ):
        source.write_text(json.dumps(records))
        assert command("resolve", source, "-o", tmp_path / "b.json").status == status


def test_an_input_that_gained_a_column_replaces_its_output_and_an_empty_one_does_not(command, tmp_path):
    for text, status in (("location\nOslo\n", 0), ("age,location\n5,Oslo\n", 0), ("", 1)):
        assert command("resolve", saved(tmp_path, "a.csv", text), "-o", tmp_path / "b.csv").status == status


@pytest.mark.parametrize("at", [0, 3, 25, 30])
@pytest.mark.parametrize(
    ("name", "broken"),
    [
        ("a.csv", "99,Portland, OR"),
        ("a.csv", '99,"Lima",a,b'),
        ("a.csv", '99,"Lima'),
        ("a.tsv", "99\tLima\tb"),
    ],
)
def test_a_broken_row_is_no_record_in_the_copy_either(name, broken, at, command, tmp_path):
    header, *lines = panel(range(30)).replace(",", "\t" if "tsv" in name else ",").splitlines()
    source = saved(tmp_path, name, "\n".join([header, *lines[:at], broken, *lines[at:], ""]))
    located = tmp_path / f"located-{name}"
    assert command("resolve", source, "-o", located).status == 3
    for path in (tmp_path, located):
        figures = json.loads(command("stats", path, "--json").out)
        assert (figures["records"], figures["faults"]) == (30, 1)


def test_a_located_table_may_lose_its_last_empty_cells(command, tmp_path):
    located = command("resolve", saved(tmp_path, "a.csv", "id,location\n1,Oslo\n2,\n")).out.decode()
    trimmed = "\n".join(line.rstrip(",") for line in located.splitlines())
    assert records(command, saved(tmp_path, "b.csv", trimmed)) == 2
