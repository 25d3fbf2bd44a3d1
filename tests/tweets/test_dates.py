import random
from datetime import date, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pandas as pd
import pytest
from fixtures.saving import save_frame, save_workbook, saved, zipped

from carmen_seq2seq.cli import main
from carmen_seq2seq.errors import InputError
from carmen_seq2seq.tweets.batches import delimited
from carmen_seq2seq.tweets.inputs import Input
from carmen_seq2seq.tweets.options import Reading
from carmen_seq2seq.tweets.read import read_input
from carmen_seq2seq.tweets.times import as_time, year_and_day


def table(*dates, name="date"):
    return f"user_id,location,{name}\n" + "".join(f'1,Oslo,"{written}"\n' for written in dates)


def parsed(path, **options):
    batches = list(read_input(Input(path), Reading(detail="who", **options)))
    for batch in batches:
        batch.parse()
    return batches


def days(path, **options):
    found = (tweet.day for batch in parsed(path, **options) for tweet in batch.tweets)
    return [day and str(date(1970, 1, 1) + timedelta(day)) for day in found]


@pytest.mark.parametrize(
    "written",
    [
        "Wed Oct 10 20:19:24 +0000 2018",
        "2018-10-10T20:19:24.000Z",
        "2018-10-10 20:19:24 UTC",
        "2018-10-10T16:49:24-03:30",
        "2018-10-11T05:19:24+09:00",
        "2018-10-11 01:49:24+05:30",
        "2018/10/10 20:19:24",
        "2018-10-10 21:19:24 CET",
        "2018-10-10 22:19:24 CEST",
        "2018-10-10 16:19:24 EDT",
        "2018-10-10 23:19:24 +03",
        "2018-10-11 04:19:24 CST +0800",
        "Oct 10, 2018 8:19:24 PM",
        "Wed, 10 Oct 2018 20:19:24 GMT",
        "Wed Oct 10 2018 22:19:24 GMT+0200 (Central European Summer Time)",
        "Wed Oct 10 22:19:24 CEST 2018",
        "2018年10月10日 20:19:24",
        "20181010201924",
        "Oct 10, 2018 · 8:19:24 PM UTC",
        "8:19:24 PM - 10 Oct 2018",
        "10OCT2018:20:19:24",
        "2018-10-10T16:19:24-04:00[America/New_York]",
        "2018-10-10 16:19:24 America/New_York",
        "2018-10-10T16:19:24[America/Port-au-Prince]",
        "2018-10-10 5:19:24 PM (america/argentina/salta)",
        "Thu Oct 11 05:19:24 Asia/Tokyo 2018",
        "2018-10-11 01:49:24 Asia/Kolkata +0100",
        "2018-10-10 15:19:24 Etc/GMT+5",
        1539202764,
        "1539202764000",
        1539202764000000000,
        {"$date": {"$numberLong": "1539202764000"}},
    ],
)
def test_spellings_of_a_time(written):
    assert as_time(written).isoformat() == "2018-10-10T20:19:24+00:00"
    assert year_and_day(written) == (2018, 17_814)


@pytest.mark.parametrize(
    ("written", "year"),
    [
        *((written, 2018) for written in ("10/11/2018", "2018", "2018-03", "March 2018", "03/2018")),
        *((written, None) for written in ("2018-13-45", "soon", "Mar 25", "20:19", "12", [1], float("nan"))),
    ],
)
def test_no_day_is_invented(written, year):
    assert (as_time(written), year_and_day(written)) == (None, (year, None))


def test_the_day_is_that_of_the_time_in_utc():
    rng = random.Random(0)
    for _ in range(2000):
        zone = timezone(timedelta(minutes=rng.choice([0, -480, 60, 330, 345])))
        time = datetime.fromtimestamp(seconds := rng.randrange(1_514_500_000, 1_515_000_000), zone)
        for written in (time.isoformat(), time.strftime("%b %d, %Y %I:%M:%S %p %z")):
            assert year_and_day(written) == (time.astimezone(timezone.utc).year, seconds // 86_400)


def test_a_time_without_minutes_is_converted():
    assert year_and_day("Oct 9, 2018 11 PM EST") == year_and_day("Oct 11, 2018 1am CEST") == (2018, 17_814)


@pytest.mark.parametrize("name", ["Date Created", "Date (UTC)", "tweetcreatedts", "post_date", "created_utc"])
def test_names_of_the_column(name, tmp_path):
    assert days(saved(tmp_path, "a.csv", table("2018-03-25", name=name))) == ["2018-03-25"]


def test_a_zone_that_cannot_be_told_keeps_the_day_as_written():
    for zone in ("CST", "Mitteleuropäische Zeit"):
        written = f"2018-10-10 23:19:24 {zone}"
        assert (as_time(written), year_and_day(written)) == (None, (2018, 17_814))


@pytest.mark.parametrize(("offset", "day"), [("-0600", "2018-01-11"), ("+0800", "2018-01-10")])
def test_twints_offset_tells_zones_of_one_name_apart(offset, day, tmp_path):
    rows = f"user_id,username,tweet,place,created_at,timezone\n1,a,hi,,2018-01-10 23:00:00 CST,{offset}\n"
    assert days(saved(tmp_path, "a.csv", rows)) == [day]


@pytest.mark.parametrize(
    "written", ["3/25/2018", "25/03/2018", "25.03.2018", "Mar 25, 2018", "20180325", "3/25/18", "25-Mar-18"]
)
@pytest.mark.parametrize("name", ["created_at", "Datetime"])
def test_a_date_with_one_reading(written, name, tmp_path):
    assert days(saved(tmp_path, "a.csv", table(written, name=name))) == ["2018-03-25"]


@pytest.mark.parametrize(
    "spelling", ["%d/%m/%Y", "%m/%d/%Y %I:%M %p", "%d.%m.%Y %H:%M", "%m-%d-%y", "%d %B %Y", "%Y%m%d", "%x %X"]
)
def test_any_column_in_one_spelling_is_read_back(spelling, tmp_path):
    rng = random.Random(0)
    times = [
        datetime.fromtimestamp(rng.randrange(1_200_000_000, 1_700_000_000), timezone.utc) for _ in range(99)
    ]
    path = saved(tmp_path, "a.csv", table(*(time.strftime(spelling) for time in times)))
    assert days(path) == [str(time.date()) for time in times]


@pytest.mark.parametrize("name", ["a.csv", "a.zip"])
def test_a_late_row_settles_the_first(name, tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "BATCH_RECORDS", 1)
    for last, first in (("25/03/2018", "2018-02-01"), ("03/25/2018", "2018-01-02")):
        rows = table("01/02/2018", "01/02/2018", last)
        path = saved(tmp_path, f"{first}/{name}", zipped([("a.csv", rows)]) if name == "a.zip" else rows)
        assert days(path) == [first, first, "2018-03-25"]


def test_a_column_with_two_readings_names_the_option(tmp_path, capfd):
    path = str(saved(tmp_path, "a.csv", table("01/02/2018", "05/05/2018")))
    assert main(["users", path]) == 1
    assert "--date-order dmy or --date-order mdy" in capfd.readouterr().err
    assert main(["users", path, "--date-order", "dmy"]) == 0
    assert "2018-02-01,2018-05-05" in capfd.readouterr().out
    assert main(["resolve", path]) == 0


def test_a_column_in_two_spellings_is_refused(tmp_path):
    with pytest.raises(InputError, match="'03/25/2018' is not in dmy order"):
        days(saved(tmp_path, "a.csv", table("25/03/2018", "03/25/2018")))
    with pytest.raises(InputError, match="as --date-order says"):
        days(saved(tmp_path, "a.csv", table("25/03/2018")), date_order="mdy")


def test_dates_without_a_day_are_reported(tmp_path):
    (batch,) = parsed(saved(tmp_path, "a.csv", table("25. März 2018", "2018-03", "NA", "")))
    (fault,), (note,) = batch.findings.faults, batch.findings.notes
    assert "'25. März 2018' cannot be read" in fault and "'2018-03' have no day" in note


def test_typed_dates(tmp_path):
    times = [datetime(2018, 3, 25, 23), datetime(1985, 1, 2)]
    frame = pd.DataFrame({"user_id": 1, "location": "Oslo", "date": times})
    book = save_workbook(tmp_path / "a.xlsx", Sheet=[list(frame), *([1, "Oslo", time] for time in times)])
    assert days(book) == days(save_frame(frame, tmp_path / "a.parquet")) == ["2018-03-25", "1985-01-02"]
    frame["date"] = frame["date"].dt.tz_localize("America/Chicago")
    assert days(save_frame(frame, tmp_path / "b.parquet")) == ["2018-03-26", "1985-01-02"]


def test_a_zone_s_name_gives_the_utc_day_also_when_its_clocks_change():
    rng, names = random.Random(0), ["America/Los_Angeles", "Europe/Berlin", "Australia/Adelaide"]
    for day in ("2018-03-11", "2018-03-25", "2018-10-07", "2018-11-04"):
        for name in names * 20:
            time = datetime.fromisoformat(f"{day}T00:00+00:00") + timedelta(
                minutes=rng.randrange(-1440, 1440)
            )
            if not (local := time.astimezone(ZoneInfo(name))).fold:
                written = f"{local:%Y-%m-%d %H:%M:%S} {name}"
                assert (as_time(written), year_and_day(written)[1]) == (time, time.timestamp() // 86_400)


def test_an_unknown_zone_leaves_the_day_as_written():
    written = "2018-10-10 23:30 Mars/Olympus"
    assert (as_time(written), year_and_day(written)) == (None, (2018, 17_814))
