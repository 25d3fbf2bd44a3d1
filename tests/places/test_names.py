import pytest

from carmen_seq2seq.places.names import NameIndex

CHICAGO, ILLINOIS, SAO_PAULO, TOKYO = 4887398, 4896861, 3448439, 1850147


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    names = [("Windy City", CHICAGO), ("IL", ILLINOIS), ("São Paulo", SAO_PAULO), ("しぶや", TOKYO)]
    path = tmp_path_factory.mktemp("names") / "names.npz"
    NameIndex.build(names).save(path)
    return NameIndex.load(path)


@pytest.mark.parametrize(
    ("text", "country", "place", "share"),
    [
        ("windy city, il", "US", CHICAGO, 1),
        ("#windycitylife", "US", CHICAGO, 9 / 13),
        ("elsewhere il", "US", ILLINOIS, 2 / 11),
        ("01310 sao-paulo", "BR", SAO_PAULO, 1),
        ("シブヤの端", "JP", TOKYO, 3 / 5),
    ],
)
def test_names_are_found_however_they_are_written(index, text, country, place, share):
    support = index.support(text, country)
    assert (place in support.places, support.share) == (True, pytest.approx(share))


@pytest.mark.parametrize(
    ("text", "country"), [("illness", "US"), ("windy city", "BR"), ("", "US"), ("✨", "US")]
)
def test_other_text_supports_nothing(index, text, country):
    assert index.support(text, country) == (set(), 0)


def test_a_city_supports_its_admin_and_an_index_can_grow(index):
    grown = index.extended([("the chi", CHICAGO)])
    assert (
        grown.support("the chi", "US").places
        == grown.support("windy city", "US").places
        == {CHICAGO, ILLINOIS}
    )
