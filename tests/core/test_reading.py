"""The shipped model on the words around a name, and on long texts. The cases are model-labelled."""

import pytest

from carmen_seq2seq.locating import lookup_alone

FILLER = "Section for the Study of Soil and Water, Second Floor, East Wing, "
CASES = {
    "home": [
        ("stuck in Leeds for my sins", "Leeds, England, United Kingdom"),
        ("The Philippines", "Philippines"),
        ("vivo en Rosario", "Rosario, Santa Fe, Argentina"),
        ("神戸在住", "Kobe, Hyogo, Japan"),
    ],
    "move": [
        ("Leeds now, Cork before", "Leeds, England, United Kingdom"),
        ("born in Cork, living in Leeds", "Leeds, England, United Kingdom"),
        ("Nairobi ✈️ Toronto", "Toronto, Ontario, Canada"),
        ("Now TX moved from OH", "Texas, United States"),
        ("Tucson, AZ from Maine", "Tucson, Arizona, United States"),
        ("NM via Utah", "New Mexico, United States"),
        ("de Sevilla, viviendo en Berlín", "Berlin, Berlin, Germany"),
    ],
    "a second name that does not hold the first": [
        ("Lisbon, Madrid", "Lisbon, Lisbon, Portugal"),
        ("Glasgow, Renfrewshire", "Glasgow, Scotland, United Kingdom"),
        ("Nantes, kz", "Nantes, Pays de la Loire, France"),
    ],
    "direction": [
        ("Western New York", "New York, United States"),
        ("rural Oregon", "Oregon, United States"),
    ],
    "support, wish or denial": [
        ("praying for Haiti", None),
        ("Haiti deserves better", None),
        ("wish I was in Tokyo", None),
        ("anywhere but Ohio", None),
        ("Denver, dreaming of Lisbon", "Denver, Colorado, United States"),
    ],
    "word": [("reading a good book", None), ("hope and a little faith", None)],
    "long": [
        (f"{FILLER * 5}Tartu, Estonia", "Tartu, Tartu, Estonia"),
        (f"{FILLER * 2}Tartu, Estonia. {FILLER * 3}", "Tartu, Tartu, Estonia"),
        (
            "Department of Surgery, University of Washington, Spokane, WA, USA",
            "Spokane, Washington, United States",
        ),
        ("12 London Road, Sheffield S2 4LA, UK", "Sheffield, England, United Kingdom"),
    ],
}


@pytest.mark.parametrize(("text", "place"), [case for cases in CASES.values() for case in cases])
def test_the_words_around_a_name_decide(geolocator, text, place):
    match = geolocator.locate(text)
    assert (match and match.full_name) == place


def test_the_look_up_alone_does_not_read():
    assert [match.full_name for match in lookup_alone(["praying for Haiti"])] == ["Haiti"]
