"""The shipped model on each kind of hard text. The cases are model-labelled; ``-`` is no answer."""

import pytest

from carmen_seq2seq import Geolocator

KINDS = {
    "postcode": "GB EH1 1YZ|CA V6B 4Y8|BR 22070-002|JP 〒530-0001|DE 17489 Greifswald|NL 1012 AB|PL 00-950",
    "university": "US UCSD|CH EPFL|TR İTÜ|BR Unicamp|ID Universitas Brawijaya|JP 早稲田大学|PH UP Diliman",
    "official name": "KG Kyrgyz Republic|GA République Gabonaise|OM سلطنة عمان|LK Ceylon",
    "spelling": "SA عنيزه|EG الأسكندريه|TR ığdır|JP とっとり|JP ヨコハマ|GB ʟᴏɴᴅᴏɴ|US вσѕтση|NL Amsterdma",
    "district": "EG Zamalek|ID Cibinong, Bogor|JP 下北沢|CL San Miguel, Santiago|PH Sta. Cruz Manila",
    "region": "FR Limousin|PT Algarve|RO Transylvania|IN Goa|GG Guernsey, Channel Islands|GB Newry, Ireland",
    "namesake": "DE Berlin|AU Sydney|CA Toronto, CA|US Paris, TX|CA London, Ontario|IN Salem, Tamil Nadu",
    "no place": "- wine, or beer|- John 3:16|- /usr/local/bin|- he/they 21|- Braavos|- Serendipity"
    "|- mali togo fiji iran laos|- College of Engineering",
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_gets_the_right_country(geolocator, kind):
    countries, texts = zip(*(case.split(" ", 1) for case in KINDS[kind].split("|")), strict=True)
    found = [match.country_code if match else "-" for match in geolocator.locate_many(texts)]
    assert dict(zip(texts, found, strict=True)) == dict(zip(texts, countries, strict=True))


UNKNOWN = ["Quarvendish", "Tolomarenga", "Brzeszkowiny", "Kampanduru", "Oberfinkelau", "Santelbarra"]


def test_an_unknown_name_gets_no_answer(geolocator):
    assert geolocator.locate_many(UNKNOWN) == [None] * len(UNKNOWN)
    assert all(match.confidence < 0.5 for match in Geolocator(min_confidence=0).locate_many(UNKNOWN))


@pytest.mark.parametrize(("place", "level"), [("Kenya", "country"), ("Oregon", "admin"), ("Nairobi", "city")])
def test_an_unknown_name_gets_the_level_that_the_rest_supports(geolocator, place, level):
    known = geolocator.locate(place)
    assert known.level == level
    assert {match.id for match in geolocator.locate_many([f"{name}, {place}" for name in UNKNOWN])} == {
        known.id
    }
