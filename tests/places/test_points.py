import numpy as np
import pytest
import shapely

from carmen_seq2seq.places.boundaries import us_shapes
from carmen_seq2seq.places.gazetteer import CITY, STEPS_PER_DEGREE, gazetteer
from carmen_seq2seq.places.nearest import BATCH, entries_at
from carmen_seq2seq.places.sphere import RADIUS_KM, RADIUS_MILES, miles
from carmen_seq2seq.places.town_grid import TownGrid


def towns_and_centres():
    columns = gazetteer().arrays
    rows = np.flatnonzero(columns["level"] == CITY)
    return rows, np.stack([columns["latitude"][rows], columns["longitude"][rows]], 1) / STEPS_PER_DEGREE


def points_near_towns(count):
    rng = np.random.default_rng(0)
    return rng.choice(towns_and_centres()[1], count) + rng.normal(0, 0.05, (count, 2))


@pytest.mark.parametrize(
    ("point", "full_name", "fips"),
    [
        ((39.1031, -84.5120), "Cincinnati, Ohio, United States", "39061"),
        ((41.2806, -95.9471), "Omaha, Nebraska, United States", "31055"),
        ((42.3170, -83.0390), "Windsor, Ontario, Canada", None),
        ((39.7843, -89.6618), "Springfield, Illinois, United States", "17167"),
        ((40.7580, -73.9855), "New York City, New York, United States", None),
        ((38.8977, -77.0365), "Washington, Washington, D.C., United States", "11001"),
        ((48.893, 2.288), "Levallois-Perret, Île-de-France, France", None),
        ((52.9, 173.1), "Aleutians West Census Area, Alaska, United States", "02016"),
    ],
)
def test_a_point_stays_on_its_side_of_a_boundary(point, full_name, fips):
    [entry] = entries_at([point])
    assert (entry.full_name, entry.county_fips) == (full_name, fips)


def test_a_pier_has_the_county_of_its_shore_and_open_water_has_none():
    pier, lake = entries_at([(32.7480, -117.2590), (43.0, -87.4)])
    assert (pier.county_fips, lake.county_fips, lake.state) == ("06073", None, "Wisconsin")


def test_countries_that_share_a_time_zone_are_told_apart():
    points = [
        (21.03, 105.85),
        (13.75, 100.5),
        (42.66, 21.16),
        (44.8, 20.46),
        (41.902, 12.454),
        (18.45, -66.07),
    ]
    assert [entry.country_code for entry in entries_at(points)] == ["VN", "TH", "XK", "RS", "VA", "PR"]


def test_a_point_anywhere_in_a_us_county_gets_that_county():
    shapes, rng = us_shapes("county"), np.random.default_rng(0)
    assert len(shapes) == 3144
    counties = np.array(list(shapes))
    bounds = shapely.bounds(list(shapes.values()))
    x, y = rng.uniform(bounds[:, :2], bounds[:, 2:]).T
    inside = shapely.contains_xy(list(shapes.values()), x, y)
    found = entries_at(list(zip(y[inside], x[inside], strict=True)))
    assert len(found) > 2000
    wrong = [
        entry for entry, county in zip(found, counties[inside], strict=True) if entry.county_id != county
    ]
    assert {entry.city for entry in wrong} <= {"New York City"}  # It is five counties, and lies in none.


@pytest.mark.slow
def test_each_state_s_shape_holds_its_coordinates():
    shapes = us_shapes("admin")
    states = [gazetteer()[state] for state in shapes]
    assert len({state.state_iso for state in states}) == 51
    assert all(shapes[s.id].distance(shapely.Point(s.longitude, s.latitude)) < 0.01 for s in states)


def test_an_answer_does_not_depend_on_its_batch():
    poles = [(90.0, 0.0), (-90.0, 180.0), (-16.8, -180.0)]
    points = [*map(tuple, points_near_towns(BATCH).tolist()), *poles]
    together = entries_at(points)
    assert together[-200:] == [entries_at([point])[0] for point in points[-200:]]
    assert entries_at([]) == []


def test_the_grid_finds_what_measuring_every_town_finds():
    (rows, centres), points = towns_and_centres(), points_near_towns(40)
    pairs = TownGrid(rows, 10).within(points, 15)
    for number, point in enumerate(points):
        band = np.abs(centres[:, 0] - point[0]) < 1
        kilometres = miles(*point, *centres[band].T) * RADIUS_KM / RADIUS_MILES
        found = set(pairs.town[pairs.point == number])
        assert set(rows[band][kilometres < 14.9]) <= found <= set(rows[band][kilometres < 15.1])


def test_land_that_keeps_another_country_s_time_is_still_antarctica():
    assert [entry.country_code for entry in entries_at([(-82.86, 135.0), (-75.25, -0.07)])] == ["AQ", "AQ"]
