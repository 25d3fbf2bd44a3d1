"""zip, tar and Excel files, and folders that hold what cannot be read."""

import bz2
import csv
import datetime
import gzip
import json
import os
import random
import zipfile

import pytest
from fixtures.saving import save_workbook, saved, tarred, zipped

from carmen_seq2seq.files import limits


def tweet(town):
    return f'{{"user":{{"location":"{town}"}}}}\n'.encode()


def countries(data):
    return [json.loads(line)["location"]["country_code"] for line in data.splitlines()]


def files_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("[!.]*") if path.is_file())


MEMBERS = [
    ("./README.txt", "Our tweets\n"),
    ("./01/00.json.bz2", bz2.compress(tweet("Tokyo, Japan"))),
    ("./01/01.json.gz", gzip.compress(tweet("Berlin, Germany"))),
    ("__MACOSX/01/._00.json.bz2", b"\0\5\x16\7"),
    ("02.zip", zipped([("array.json", b"[%b]" % tweet("Paris, France"))])),
    ("picture.png", b"\x89PNG\r\n\x1a\n" + random.Random(0).randbytes(2000)),
]
ARCHIVES = {"a.zip": zipped(MEMBERS), "a.tar": tarred(MEMBERS), "a.TGZ": gzip.compress(tarred(MEMBERS))}
ARCHIVES["joined"] = tarred(MEMBERS[:2]) + tarred(MEMBERS[2:])


@pytest.mark.parametrize("name", ARCHIVES)
def test_members_are_read_in_order(name, command, tmp_path):
    path = saved(tmp_path, f"in/{name}", ARCHIVES[name])
    for source in (path, path.parent):
        status, out, err = command("resolve", source)
        assert (status, countries(out)) == (0, ["JP", "DE", "FR"])
        assert "left out 2 files" in err and "README.txt" in err
    assert json.loads(command("stats", path.parent, "--json").out)["records"] == 3


def test_in_an_output_folder_each_member_has_a_file(command, tmp_path):
    odd = [("../../up.jsonl", tweet("Lima, Peru")), ("/up.jsonl", tweet("Oslo, Norway"))]
    path, out = saved(tmp_path, "in/a.tar", tarred(MEMBERS + odd)), tmp_path / "out"
    assert command("resolve", path.parent, "-o", out).status == 0
    names = ["01/00.json.bz2", "01/01.json.gz", "02.zip/array.json", "2-up.jsonl", "up.jsonl"]
    assert files_in(tmp_path) == ["in/a.tar", *(f"out/a.tar/{name}" for name in names)]
    assert countries(bz2.decompress((out / "a.tar" / names[0]).read_bytes())) == ["JP"]
    assert "skipped 1 file" in command("resolve", path.parent, "-o", out).err
    (out / "a.tar" / "up.jsonl").unlink()
    assert command("resolve", path.parent, "-o", out).status == 0
    assert countries((out / "a.tar" / "up.jsonl").read_bytes()) == ["PE"]


def test_a_member_that_cannot_be_read_stops_no_other(command, tmp_path):
    late = tweet("Oslo") * 20_000 + b"x" * (limits.MAX_RECORD_BYTES + 1)
    members = [("a.csv", "id,town\n1,Oslo\n"), ("b.jsonl", late), ("c.jsonl", tweet("Tokyo, Japan"))]
    status, _, err = command("resolve", saved(tmp_path, "a.zip", zipped(members)), "-o", f"{tmp_path}/out/")
    assert status == 1 and "a.zip/a.csv: no column" in err and "a.zip/b.jsonl:20001: a record" in err
    assert files_in(tmp_path / "out") == ["a.zip/c.jsonl"]


def test_an_archive_of_plain_text_or_of_nothing(command, tmp_path):
    status, out, _ = command("resolve", saved(tmp_path, "a.zip", zipped([("towns.txt", "Tokyo, Japan\n")])))
    assert (status, json.loads(out)["geo_location"]["country_code"]) == (0, "JP")
    status, _, err = command("resolve", saved(tmp_path, "a.zip", zipped(MEMBERS[-1:])))
    assert status == 1 and "no tweets or table in this archive" in err


def test_damage_to_an_archive_is_never_taken_for_its_end(command, tmp_path):
    members = [("a.jsonl", tweet("Tokyo, Japan")), ("b.jsonl", tweet("Berlin, Germany"))]
    tar, stored = tarred(members), zipped(members, zipfile.ZIP_STORED)
    for data, message in [
        (tar[:1024], "cut short"),
        (tar[:1100], "cut short"),
        (tar[:1550], "is damaged"),
        (tar.replace(b"b.jsonl", b"c.jsonl"), "is damaged"),
        (gzip.compress(tar)[:-6], "cut short"),
        (stored.replace(b"Berlin", b"Merlin"), "b.jsonl: the archive is damaged"),
    ]:
        status, out, err = command("resolve", saved(tmp_path, "a", data))
        assert status == 3 and message in err and countries(out)[0] == "JP"
    status, _, err = command("resolve", saved(tmp_path, "a", stored[:-30]))
    assert status == 1 and "not a whole zip file" in err


def test_archives_past_a_limit_are_refused(command, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_ALLOWED_BYTES", 1 << 20)
    nested = tweet("Oslo")
    for name in ("a.jsonl", "a.zip", "a.zip", "a.zip"):
        nested = zipped([(name, nested)])
    for data, message in [(zipped([("a.jsonl", b"\n" * (2 << 20))]), "500 times"), (nested, "limit of 3")]:
        status, out, err = command("resolve", saved(tmp_path, "a.zip", data))
        assert (status, out) == (1, b"") and message in err


def test_a_workbook_is_written_as_csv(command, tmp_path):
    rows = [
        ["Our survey"],
        ["id", "Location", "When", "Lat", "Lon", "=note"],
        ["007", "São Paulo, Brasil", datetime.datetime(2020, 3, 1), None, None, "=1+1", "aside"],
        [8, None, None, 41.88, -87.63, "two\nlines"],
    ]
    path = save_workbook(tmp_path / "a.xlsx", Notes=[["Read me"]], Answers=rows)
    status, out, err = command("resolve", path)
    title, header, first, second = csv.reader(out.decode("utf-8-sig").splitlines(keepends=True))
    assert (status, title[0], header[5]) == (0, "Our survey", "'=note") and "a.xlsx/Notes.csv" in err
    assert first[:7] == ["007", "São Paulo, Brasil", "2020-03-01 00:00:00", "", "", "'=1+1", "aside"]
    assert second[:7] == ["8", "", "", "41.88", "-87.63", "two\nlines", ""]
    assert [row[header.index("geo_country_code")] for row in (first, second)] == ["BR", "US"]
    assert command("resolve", path, "-o", f"{tmp_path}/out/").status == 0
    assert (tmp_path / "out" / "a.xlsx" / "Answers.csv").read_bytes() == out


def test_a_workbook_that_cannot_be_used(command, tmp_path):
    status, _, err = command("resolve", save_workbook(tmp_path / "a.xlsx", A=[["id", "town"], [1, "Oslo"]]))
    assert status == 1 and "Its columns are: 'id', 'town'" in err
    status, _, err = command("resolve", saved(tmp_path, "a.xlsx", zipped([("xl/workbook.xml", "<")])))
    assert status == 1 and "not a whole Excel workbook" in err


@pytest.mark.parametrize("name", ["a.xlsx", "a.xls", "a.zip", "a.tar.gz", "a.feather"])
def test_a_format_that_is_not_written_is_refused(name, command, fixtures, tmp_path):
    status, _, err = command("resolve", fixtures / "twarc.csv", "-o", tmp_path / name)
    assert status == 1 and "cannot be written" in err and not list(tmp_path.iterdir())


def test_what_cannot_be_read_in_a_folder_is_named_and_stops_nothing(command, tmp_path, monkeypatch):
    folder = saved(tmp_path, "in/z.txt", tweet("Tokyo, Japan").decode().encode("utf-16")).parent
    (folder / "gone.jsonl").symlink_to("nowhere")
    (folder / "loop").symlink_to("loop")
    saved(folder, "more.7z", b"7z\xbc\xaf")
    saved(folder, "private/a.jsonl", tweet("Oslo"))
    listdir = os.listdir

    def forbidding(path):  # Permissions do not stop root, who may be running this.
        if str(path).endswith("private"):
            raise PermissionError(13, "Permission denied", path)
        return listdir(path)

    monkeypatch.setattr(os, "listdir", forbidding)
    for arguments in (
        ["resolve", "-o", tmp_path / "a.jsonl"],
        ["resolve", "-o", tmp_path / "out"],
        ["stats"],
    ):
        status, _, err = command(*arguments, folder)
        assert status == 1 and "located 1 of 1 record" in err and "4 files failed" in err
        assert all(
            f"error: {folder / name}: " in err for name in ("gone.jsonl", "loop", "more.7z", "private")
        )
    assert countries((tmp_path / "a.jsonl").read_bytes()) == ["JP"]
    assert files_in(tmp_path / "out") == ["z.txt"]
