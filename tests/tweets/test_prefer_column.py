import csv
import io

import pytest
from fixtures.saving import saved

from carmen_seq2seq.cli import main
from carmen_seq2seq.tweets.batches import delimited
from carmen_seq2seq.tweets.region_column import column_codes


@pytest.fixture
def resolve(tmp_path, capfd):
    def run(*rows):
        path = saved(tmp_path, "a.csv", "\n".join(["location,region", *rows]))
        status = main(["resolve", str(path), "--prefer-column", "region"])
        out, err = capfd.readouterr()
        return status, [row["geo_state"] for row in csv.DictReader(io.StringIO(out))], err

    return run


def test_states_count_by_code_and_by_name(resolve):
    status, states, _ = resolve("Perth,Scotland", "Perth,AU", "Portland,US-ME", "Portland,Maine", "London,CA")
    assert (status, states) == (0, ["Scotland", "Western Australia", "Maine", "Maine", "Ontario"])


@pytest.mark.parametrize("last", ["TX", "Texas"])
def test_a_column_of_us_states_is_read_as_one_from_its_first_row(last, resolve, monkeypatch):
    monkeypatch.setattr(delimited, "BATCH_RECORDS", 1)
    status, states, _ = resolve("Springfield,IL", "Portland,ME", "Athens,Georgia", f"Paris,{last}")
    assert (status, states) == (0, ["Illinois", "Maine", "Georgia", "Texas"])


@pytest.mark.parametrize("cell", ["female", "42", ""])
def test_a_column_without_a_region_is_an_error(cell, resolve):
    status, _, err = resolve(f"Perth,{cell}", "Oslo,")
    assert status == 1 and "'region' holds no country or state" in err and cell in err


def test_cells_that_name_no_region_are_listed(resolve, monkeypatch):
    monkeypatch.setattr(delimited, "BATCH_RECORDS", 1)
    status, states, err = resolve("Leeds,Narnia", "Leeds,", "Perth,GB")
    assert (status, states) == (0, ["England", "England", "Scotland"]) and "'Narnia'" in err


def test_codes_of_a_whole_column():
    assert column_codes({"IL", "TX", "PR", "NA"}) == {"IL": "US-IL", "TX": "US-TX", "PR": "PR", "NA": None}
    assert column_codes({"IL", "FR", "?"}) == {"IL": "IL", "FR": "FR", "?": None}


@pytest.mark.parametrize(
    ("cells", "code"),
    [
        ("IL TX NY Canada", "US-IL"),
        ("CA TX DC AE", "US-CA"),
        ("MG SP RJ PA", "BR-MG"),
        ("SK ON BC NL", "CA-SK"),
        ("SA WA NSW VIC", "AU-SA"),
        ("CA FR JP Texas", "CA"),
        ("DE FR GB", "DE"),
    ],
)
def test_most_of_a_columns_values_decide_whose_states_it_holds(cells, code):
    assert column_codes(set(cells.split()))[cells.split()[0]] == code
