import json

import pytest
from browser import open_page
from fixtures.saving import saved
from made_up_tweets import write_tweets

HOSTILE = [
    "<img src=https://example.invalid/a onerror=alert(1)>",
    "</script><script>alert(1)</script>",
    '<a href="https://example.invalid">x</a> &amp; %{y}',
]


def test_the_figures(command, fixtures):
    status, out, _ = command("stats", fixtures / "v1.jsonl", fixtures / "twarc.csv", "--json")
    figures = json.loads(out)
    counts = ("records", "with_gps", "with_place", "with_profile", "located")
    assert status == 0 and [figures[name] for name in counts] == [8, 2, 4, 6, 6]
    assert [[year[name] for name in ("year", *counts)] for year in figures["years"]] == [
        [2018, 4, 2, 4, 4, 4],
        [2020, 4, 0, 0, 2, 2],
    ]
    assert [(one["language"], one["records"]) for one in figures["languages"]] == [
        ("en", 4),
        ("fr", 2),
        ("ja", 2),
    ]
    assert [sum(levels.values()) for levels in figures["coverage"].values()] == [2, 2, 2]
    assert [(one["country_code"], one["records"], one["users"]) for one in figures["countries"]] == [
        ("FR", 2, 0),
        ("JP", 2, 1),
        ("US", 2, 0),
        ("DE", 0, 1),
        ("ES", 0, 1),
    ]
    assert {"Chicago", "Paris"} <= {city["city"] for city in figures["cities"]}


@pytest.mark.slow
def test_neither_workers_nor_the_order_of_files_change_an_output(command, fixtures, tmp_path):
    def outputs(jobs, *names):
        files = [tmp_path / f"{name}{jobs}.csv" for name in ("table", "review", "sample")]
        options = ("--by", "city", "--per", "day", "-o", files[0], "--review", files[1], "--sample", files[2])
        result = command("stats", *(fixtures / name for name in names), "--json", "--jobs", jobs, *options)
        return result, [file.read_bytes() for file in files]

    assert outputs(2, "v1.jsonl", "twarc.csv") == outputs(1, "twarc.csv", "v1.jsonl")


def test_links_and_the_outputs_of_resolve_are_not_counted(command, fixtures, tmp_path):
    raw = saved(tmp_path, "raw/a.jsonl", (fixtures / "v1.jsonl").read_bytes())
    raw.with_name("soft.jsonl").symlink_to(raw)
    raw.with_name("zhard.jsonl").hardlink_to(raw)
    assert command("resolve", tmp_path / "raw", "-o", f"{tmp_path}/located/").status == 0
    saved(tmp_path, "located/more.jsonl", '{"user":{"location":"Oslo"}}')
    status, out, err = command("stats", tmp_path, "--json")
    assert (status, json.loads(out)["records"]) == (0, 5)
    assert "1 file that carmen-seq2seq wrote" in err and "2 files already read under another name" in err
    assert json.loads(command("stats", tmp_path / "located", "--json").out)["records"] == 5


@pytest.mark.slow
def test_odd_language_codes_and_replacing_a_report(command, tmp_path):
    tweets = (json.dumps({"lang": code, "user": {}}) for code in ("in", "id", "IN", "\ud83d"))
    path, page = saved(tmp_path, "a.jsonl", "\n".join(tweets)), saved(tmp_path, "a.html", "<p>My page</p>")
    status, _, err = command("stats", path, "--report", page)
    assert status == 1 and "--force" in err and page.read_text() == "<p>My page</p>"
    for options in (["--force"], []):
        status, out, _ = command("stats", path, "--json", "--report", page, *options)
        languages = [(one["language"], one["records"]) for one in json.loads(out)["languages"]]
        assert (status, languages) == (0, [("id", 3), ("?", 1)])
    assert b"Records: 4." in page.read_bytes()


def test_text_is_safe_for_a_terminal_and_faults_are_reported(command, tmp_path):
    tweet = json.dumps({"user": {"location": "\x1b[2J\ud83d lol"}})
    (tmp_path / "a.jsonl").write_text(f"{tweet}\n{tweet}\n{{oops\n")
    status, out, err = command("stats", tmp_path / "a.jsonl", "--min-confidence", "1")
    assert status == 3 and "a.jsonl:3:" in err
    assert b"Faults in the input: 1." in out
    assert b"Records: 2." in out and b"lol" in out and b"\x1b" not in out


def test_the_report_never_replaces_an_input(command, fixtures, tmp_path):
    path = tmp_path / "a.jsonl"
    path.write_bytes((fixtures / "v1.jsonl").read_bytes())
    assert command("stats", path, "--report", path).status == 1
    assert path.read_bytes() == (fixtures / "v1.jsonl").read_bytes()


def test_rare_languages_are_one_group_and_strings_are_counted_exactly(command, tmp_path):
    tweets = [{"lang": f"x{n}", "user": {"location": "she/her" if n % 3 else None}} for n in range(600)]
    path = write_tweets(tmp_path / "a.jsonl", tweets + tweets[-500:])
    figures = json.loads(command("stats", path, "--json").out)
    assert [(one["language"], one["records"]) for one in figures["languages"][:2]] == [
        ("other", 100),
        ("x100", 2),
    ]
    assert len(figures["languages"]) == 501
    assert figures["unresolved"] == [{"text": "she/her", "records": 734, "users": None}]


@pytest.mark.slow
def test_the_page_is_offline_and_profile_text_stays_text(command, fixtures, tmp_path):
    tweets = [{"lang": "<b>x</b>", "user": {"location": text}} for text in HOSTILE]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, tweets)))
    inputs = (tmp_path / "a.jsonl", fixtures / "v1.jsonl")
    assert command("stats", *inputs, "--min-confidence", "1", "--report", tmp_path / "a.html").status == 0
    with open_page(tmp_path / "a.html") as visit:
        assert set(HOSTILE) <= set(visit.page.locator("td").all_inner_texts())
        assert "<b>x</b>" in visit.page.locator(".xtick text").all_text_contents()
        assert (
            visit.page.locator("section", has_text="The world")
            .locator(".figure")
            .first.locator("path.js-fill")
            .count()
            > 150
        )
        assert visit.page.locator("main img, main a[href]").count() == 0
        assert (visit.requests, visit.errors) == ([], [])


@pytest.mark.slow
def test_an_empty_collection_still_has_a_report(command, tmp_path):
    status, out, _ = command("stats", saved(tmp_path, "a.jsonl", ""), "--report", tmp_path / "a.html")
    assert status == 0 and out.startswith(b"No records.")
    assert b"No records." in (tmp_path / "a.html").read_bytes()
