import pytest
from made_up_tweets import CHICAGO, PARIS

from carmen_seq2seq.corpus.pair import Pair
from carmen_seq2seq.errors import InputError
from carmen_seq2seq.lookup.written import place_written
from carmen_seq2seq.training.corrections import read_corrections

ILLINOIS, FRANCE = 4896861, 3017382


@pytest.mark.parametrize(
    ("place", "spellings"),
    [
        (CHICAGO, ["4887398", "4887398.0", "4,887,398", "US,Illinois,Chicago", "Chicago,Illinois,US"]),
        (CHICAGO, ["Chicago, Illinois, United States", "chicago, il", "CHICAGO,  U.S.A.", "Chicago"]),
        (CHICAGO, ["Chicago, Cook County, Illinois"]),
        (PARIS, ["Paris, France", "Paris, Île-de-France, FR"]),
        (ILLINOIS, ["Illinois, USA", "US,Illinois,<CITY>"]),
        (FRANCE, ["France", "FR,<ADMIN>,<CITY>"]),
        (5393611, ["Sausalito, California, United States", "sausalito", "5393611"]),
        (None, ["", "-", "<NONE>"]),
    ],
)
def test_a_place_may_be_written_in_many_ways(place, spellings):
    assert {written: place_written(written) for written in spellings} == dict.fromkeys(spellings, place)


@pytest.mark.parametrize(
    ("written", "complaint"),
    [
        ("Springfield, United States", "could be .*Springfield, Illinois"),
        ("Georgia", "could be .*country"),
        ("Chicago, France", "no entry"),
        ("CA", "no entry|could be"),
        (",", "no entry"),
        ("99999999", "not in the gazetteer"),
    ],
)
def test_an_unclear_place_is_refused(written, complaint):
    with pytest.raises(InputError, match=complaint):
        place_written(written)


def test_a_table_saved_from_a_spreadsheet(tmp_path):
    table = tmp_path / "fixes.csv"
    rows = ["Our fixes;", "", "Text;Place", "The LOOP;Chicago, IL", ";", "the  loop;4887398", "my desk;"]
    table.write_bytes("\r\n".join(rows).encode("utf-8-sig"))
    assert read_corrections(table) == [Pair("the loop", CHICAGO, "US"), Pair("my desk", None, "")]


def test_every_faulty_row_is_named(tmp_path):
    table = tmp_path / "fixes.tsv"
    table.write_text("text\tplace\na\tFrance\nb\tNowhereshire\nA\t-\n\tFrance\n")
    with pytest.raises(InputError) as error:
        read_corrections(table)
    faults = [line.removeprefix(f"{table}:") for line in str(error.value).splitlines()]
    assert faults[0].startswith("3: no entry is called 'Nowhereshire'")
    assert faults[1:] == ["4: line 2 gives 'A' another place", "5: the text is empty"]
