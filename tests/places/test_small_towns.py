import numpy as np
import pytest

from carmen_seq2seq import Geolocator
from carmen_seq2seq.places.gazetteer import CITY, COUNTRY, gazetteer

LEAST = 15_000


@pytest.mark.parametrize("least", [LEAST, 200_000])
def test_no_place_is_reported_as_a_small_one_or_at_a_small_town_s_point(least):
    places = gazetteer()
    towns = np.flatnonzero(places.arrays["level"] == CITY).tolist()
    large = [row for row in towns if places.arrays["counted"][row] >= least]
    small_points = {(places.latitude[row], places.longitude[row]) for row in towns}
    small_points -= {(places.latitude[row], places.longitude[row]) for row in large}
    answers = list(map(places.entry, {places.reported_row(row, least) for row in range(len(places))}))
    counted = map(places.entry, np.flatnonzero(places.arrays["counted"] >= least).tolist())
    hold_enough = {region for entry in counted for region in (entry.county_id, entry.state_id)}
    for entry in answers:
        if places.level[entry.row] != COUNTRY:
            assert entry.population >= least if entry.population else entry.id in hold_enough
            assert (round(entry.latitude * 1e5), round(entry.longitude * 1e5)) not in small_points


@pytest.mark.parametrize("text", ["Mentone, TX", "Loving County, TX", "31.7065, -103.5993", "Borá, SP"])
def test_a_small_town_s_small_county_is_hidden_too(text):
    match = Geolocator(min_population=LEAST).locate(text)
    assert match.level in ("admin", "country")
    assert match.county is None
