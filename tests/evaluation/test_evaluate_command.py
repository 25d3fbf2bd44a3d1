import json
import subprocess
import sys
from pathlib import Path

import pytest
from browser import open_page
from fixtures.saving import save_workbook

from carmen_seq2seq.cli import main
from carmen_seq2seq.corpus import store
from carmen_seq2seq.evaluation.inputs import EvaluationInputs
from carmen_seq2seq.evaluation.systems import SYSTEMS

FIXTURES = Path(__file__).parents[1] / "fixtures"
CHICAGO, PARIS, GERMANY = 4887398, 2988507, 2921044
TABLE = """text\tcount\tcountry\tadmin\tlat\tlon\tlang
Chicago, IL\t9\tUS\tIL\t41.9\t-87.7\ten
Chicago, IL\t1\tUS\tTX\t29.8\t-95.4\ten
München, Deutschland\t1\tDE\t02\t48.1\t11.6\tde
Windhoek, Namibia\t1\tNA\t\t\t\t
she/her\t1\t-\t\t\t\t
"""


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "people.tsv"
    path.write_text(TABLE, encoding="utf-8")
    return path


@pytest.fixture
def corpus(tmp_path):
    splits = {
        "train": [("xq1", CHICAGO, "US")] * 4 + [("xq2", PARIS, "FR")] * 2 + [("xq3", GERMANY, "DE")],
        "test": [
            ("xq1", CHICAGO, "US", "en", 2019),
            ("Paris, France", PARIS, "FR", "fr", 2019),
            ("Germany", GERMANY, "DE", "<b>de</b>", 2020),
        ],
        "later": [("Chicago, IL", CHICAGO, "US", "en", 2022)],
    }
    folder = tmp_path / "corpus"
    folder.mkdir()
    counts = {
        split: store.write_rows(folder, split, (store.CorpusRow(*row) for row in rows))
        for split, rows in splits.items()
    }
    store.write_manifest(folder, "tweets", counts)
    return folder


@pytest.fixture
def evaluate(capsys):
    def sets(*arguments, status=0):
        assert main(["evaluate", "--json", *map(str, arguments)]) == status
        return {found["name"]: found for found in json.loads(capsys.readouterr().out)["sets"]}

    return sets


def values(found, system, *metrics):
    figures = found["systems"][system]["metrics"]
    return [figures[metric] and figures[metric]["value"] for metric in metrics]


def examples(path):
    (data,) = EvaluationInputs([path], pytest.fail).datasets()
    return data.examples


def test_a_folder_of_tables(table, evaluate):
    table.with_name("README.md").write_text("# Sources\n")
    table.with_name("ids.csv").write_text(f'Location,GeoNames ID\n"Paris, France",{PARIS}\n')
    found = evaluate(table.parent, "--systems", "model,forced")
    metrics = ("country", "admin", "city", "city_within_25", "false_place")
    assert values(found["people"], "model", *metrics) == [1, 2 / 3, None, 2 / 3, 0]
    assert values(found["people"], "forced", "coverage", "false_place") == [1, 1]
    assert values(found["ids"], "model", *metrics) == [1, 1, 1, 1, None]
    assert list(found["people"]["confidence"]) == ["country", "admin", "city"]


def test_the_look_up_alone_and_a_limit(tmp_path, evaluate):
    (path := tmp_path / "few.csv").write_text(
        "text,country,admin\nDubai,UAE,\nAnkara,Türkiye,\nLeeds,England,\n"
    )
    found = evaluate(path, "--systems", "lookup_alone,model", "--within", "TR", "--within", "GB-ENG")["few"]
    assert values(found, "lookup_alone", "country", "admin") == [1, 1]
    assert values(found, "model", "coverage", "precision") == [2 / 3, 1]


@pytest.mark.slow
def test_only_the_pipeline_uses_our_database(tmp_path, evaluate):
    (path := tmp_path / "few.csv").write_text("text,country\nBerlin,DE\nsomewhere near Lyon,FR\n")
    found = evaluate(path, "--systems", "carmen,chained,pipeline")["few"]
    assert [values(found, system, "country") for system in found["systems"]] == [[0], [0.5], [1]]


@pytest.mark.slow
def test_a_corpus_gives_every_system_table_and_plot(corpus, evaluate, tmp_path):
    found = evaluate(corpus, "--report", tmp_path / "report.html")
    assert {name: one["rows"] for name, one in found.items()} == {"corpus/test": 3, "corpus/later": 1}
    test = found["corpus/test"]
    assert list(test["systems"]) == list(SYSTEMS)
    assert values(test, "lookup", "coverage", "city") == [1 / 3, 1 / 3]
    assert values(test, "bound", "country") == [1]
    assert test["training_rows"] == {"US": 4, "FR": 2, "DE": 1}
    assert test["systems"]["lookup"]["training_correlation"] == pytest.approx(3**0.5 / 2)
    assert {year: e["value"] for year, e in test["systems"]["lookup"]["years"].items()} == {
        "2019": 0.5,
        "2020": 0,
    }
    with open_page(tmp_path / "report.html") as visit:
        assert visit.page.locator(".figure").count() == 12
        assert "<b>de</b>" in visit.page.locator(".xtick text").all_text_contents()
        assert (visit.requests, visit.errors) == ([], [])


def test_printed_tables(table, capsys):
    assert main(["evaluate", str(table), "--systems", "model", "--markdown", "--no-intervals"]) == 0
    assert "| Model | 1.000 | 1.000 | 0.667 | 0.667 | 1.000 | 0.000 |" in capsys.readouterr().out
    assert main(["evaluate", str(table), "--systems", "model", "--sample", "4"]) == 0
    printed = capsys.readouterr().out
    assert printed.startswith("people: 4 rows")
    assert "1.000 (1.000–1.000)" in printed


def test_tweets_give_a_row_for_each_user_and_a_broken_line_is_reported(tmp_path, evaluate):
    def tweet(user, text, point):
        geotag = point and {"type": "Point", "coordinates": point}
        return json.dumps({"text": "hi", "user": {"id": user, "location": text}, "coordinates": geotag})

    chicago, paris = [-87.65, 41.85], [2.35, 48.85]
    lines = [tweet(1, "Chicago, IL", point) for point in (chicago, paris, chicago)]
    lines += [tweet(2, "Tokyo, Japan", paris), tweet(3, "Germany", None), '{"user": {']
    (tmp_path / "day.jsonl").write_text("\n".join(lines))
    found = evaluate(tmp_path / "day.jsonl", "--systems", "model", status=3)["tweets"]
    assert (found["rows"], *values(found, "model", "city")) == (2, 0.5)


@pytest.mark.parametrize("name", ["rtweet.csv", "twarc.csv", "tcat.csv"])
def test_a_table_of_tweets_is_not_taken_for_a_labelled_one(name):
    assert [data.name for data in EvaluationInputs([FIXTURES / name], pytest.fail).datasets()] == ["tweets"]


def test_a_table_as_a_spreadsheet_saves_it(table):
    saved = table.with_name("saved.csv")
    saved.write_text(
        "Our labels\n\nText;Country;State;Latitude;Longitude;Language\n"
        "Chicago, IL;United States;Illinois;41,9;-87,7;EN\nChicago, IL;us;tx;29,8;-95,4;en\n;;;;;\n"
        "München, Deutschland;DE;2;48,1;11,6;de\nWindhoek, Namibia;NA;NA;NA;NA;NA\nshe/her;-;;;;\n",
        encoding="utf-8-sig",
    )
    assert examples(saved) == examples(table)
    saved.write_bytes(saved.read_text("utf-8-sig").encode("cp1252"))
    assert examples(saved) == examples(table)
    rows = [line.split("\t") for line in TABLE.splitlines()]
    assert examples(save_workbook(table.with_suffix(".xlsx"), Notes=[["Ours"]], Labels=rows)) == examples(
        table
    )


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("text,country\n", [], "no rows with a text"),
        ("text,country\n,US\n", [], "no rows with a text"),
        ("name,country\nx,US\n", [], "Its columns are: 'name', 'country'"),
        ("text,nation\nx,US\n", [], "'country'"),
        ("text,location,country\nx,y,US\n", [], "choose with --column"),
        ("text,country\nx,US\ny,\n", [], "bad.csv:3: the row has no label"),
        ("text,country\nx,Narnia\n", [], "bad.csv:2: 'Narnia' is not a country"),
        ("text,country,admin\nx,US,Illinoise\n", [], "no first-level division called"),
        ("text,country,lat,lon\nx,US,-95.4,29.8\n", [], "'-95.4' is not a latitude"),
        ("text,country,lat,lon\nx,US,29.8,\n", [], "both a latitude and a longitude"),
        ("text,geonames_id\nx,5\n", [], "not the GeoNames id"),
        ("text,country\nx,US\n", ["--systems", "lookup"], "--train"),
        ("text,country\nx,US\n", ["--split", "test"], "--split is for a corpus"),
        ("text,country\nx,US\n", ["--report", "bad.csv"], "must end in .html"),
    ],
)
def test_bad_input_is_named(tmp_path, monkeypatch, capsys, content, options, message):
    monkeypatch.chdir(tmp_path)
    Path("bad.csv").write_text(content)
    assert main(["evaluate", "bad.csv", *options]) == 1
    assert message in capsys.readouterr().err
    assert Path("bad.csv").read_text() == content


def test_only_the_ablation_needs_torch(tmp_path):
    (labels := tmp_path / "labels.csv").write_text("text,country\nOslo,NO\n")
    program = (
        "import sys; from carmen_seq2seq.cli import main; "
        "print(main(sys.argv[1:]), {'torch', 'transformers'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", program, "evaluate", labels, "--systems", "model"]
    assert subprocess.check_output(command).splitlines()[-1] == b"0 set()"
