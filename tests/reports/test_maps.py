"""How countries are laid out and shaded."""

from dataclasses import asdict

import numpy as np
import pytest
from browser import open_page

from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.reports import map_parts
from carmen_seq2seq.reports.country_map import country_maps
from carmen_seq2seq.reports.map_parts import Shading
from carmen_seq2seq.reports.page import render_page

RATE = "users_per_100k"
NEW_YORK_CITY, CHICAGO = 5128581, 4887398


def row(entry, users, population=1_000_000):
    return asdict(entry) | {
        "users": users,
        "population": population,
        RATE: population and users * 1e5 / population,
    }


@pytest.fixture(scope="module")
def admins():
    places, found = gazetteer(), {}
    for entry in places.at_level("admin"):
        if places.current_row(entry.row) == entry.row:
            found.setdefault(entry.country_code, []).append(entry)
    return found


def fills(figure):
    return {trace.text.split(":")[0]: trace for trace in figure.data if trace.hoveron == "fills"}


def insets(figure):
    return sorted(trace.text[0].split(",")[0] for trace in figure.data if trace.mode == "lines+text")


def extent(traces):
    """The longer side of the box around some traces."""
    sides = [np.concatenate([np.array(trace[axis], float) for trace in traces]) for axis in "xy"]
    return max(np.nanmax(side) - np.nanmin(side) for side in sides)


@pytest.mark.parametrize(
    ("code", "distant"),
    [
        ("ES", ["Canary Islands"]),
        ("PT", ["Azores", "Madeira"]),
        ("JP", ["Okinawa"]),
        ("US", ["Alaska", "Hawaii"]),
        *((code, []) for code in ("IN", "BR", "GB", "MY", "RU", "CL")),
    ],
)
def test_the_mainland_fills_the_frame_and_distant_states_are_insets(admins, code, distant):
    total, per_head = country_maps(code, "state", [row(entry, 10) for entry in admins[code]], "users")
    assert insets(total) == insets(per_head) == distant
    mainland = [trace for name, trace in fills(total).items() if name not in distant]
    assert extent(mainland) > 0.6 * extent([trace for trace in total.data if not trace.showlegend])


def test_far_islands_of_a_mainland_state_do_not_shrink_the_map_and_near_ones_are_kept(admins):
    def kilometres(code, state):
        (figure,) = country_maps(code, "state", [row(admins[code][0], 1, None)], "users")
        return 6371 * extent([fills(figure)[state]])

    assert kilometres("JP", "Tokyo") < 1000  # without Iwo Jima and Minamitorishima
    assert kilometres("ES", "Balearic Islands") > 250  # from Ibiza to Menorca
    assert kilometres("GB", "Scotland") > 650  # with Shetland


@pytest.mark.slow
def test_every_state_with_users_shows_on_its_countrys_map(admins):
    for code, entries in admins.items():
        maps = country_maps(code, "state", [row(entry, 7, None) for entry in entries], "users")
        assert maps or code == "AS", code
        for figure in maps:
            texts = {text for trace in figure.data if trace.text for text in np.atleast_1d(trace.text)}
            assert {f"{entry.name}: 7" for entry in entries} <= texts, code
            assert np.isfinite(extent([trace for trace in figure.data if not trace.showlegend])), code


def test_a_rate_on_few_users_is_marked_and_leaves_the_scale_alone(admins):
    solid = [row(entry, 5 + 10 * number) for number, entry in enumerate(admins["ES"][:10])]
    chance = [row(entry, 4, 100) for entry in admins["ES"][10:]]
    alone, mixed = Shading(solid, RATE), Shading(solid + chance, RATE)
    assert [key.name for key in mixed.legend()] == [
        *(key.name for key in alone.legend()),
        "Fewer than 5 users",
    ]
    assert list(map(mixed.colour, solid)) == list(map(alone.colour, solid))
    assert len(set(map(mixed.colour, solid))) == map_parts.CLASSES
    assert set(map(mixed.colour, chance)) == {map_parts.TOO_FEW}
    assert map_parts.TOO_FEW not in map(Shading(solid + chance, "users").colour, chance)
    assert [key.name for key in Shading(chance, RATE).legend()] == ["None", "Fewer than 5 users"]


def test_a_city_that_spans_counties_is_a_dot_on_the_map_of_counties():
    places = gazetteer()
    rows = [row(places[NEW_YORK_CITY], 90), row(places[places[CHICAGO].county_id], 20)]
    total, _ = country_maps("US", "county", rows, "users")
    labelled = {trace.text: trace.marker.opacity != 0 for trace in total.data if trace.hoverinfo == "text"}
    assert labelled == {("Cook County, Illinois: 20",): False, (f"{rows[0]['city']}, New York: 90",): True}


@pytest.mark.slow
def test_a_browser_leaves_the_hole_of_a_state_for_the_state_inside_it(admins, tmp_path):
    figure, _ = country_maps("DE", "state", [row(entry, 10) for entry in admins["DE"]], "users")
    names = list(fills(figure))
    around, inner = (
        next(n for n, name in enumerate(names) if city in name) for city in ("Brandenburg", "Berlin")
    )
    (tmp_path / "map.html").write_text(render_page("Map", [("Germany", [figure])]), "utf-8")
    script = """numbers => {
        const paths = numbers.map(n => document.querySelectorAll(".js-fill")[n]), box = paths[1].getBBox();
        const middle = new DOMPoint(box.x + box.width / 2, box.y + box.height / 2);
        return paths.map(path => path.isPointInFill(middle));
    }"""
    with open_page(tmp_path / "map.html") as visit:
        assert visit.page.evaluate(script, [around, inner]) == [False, True]
        assert visit.errors == visit.requests == []


@pytest.mark.parametrize(("code", "maps"), [("ES", 2), ("FR", 2), ("GB", 2), ("BR", 0), ("CH", 0)])
def test_counties_are_shaded_where_most_have_shapes(code, maps):
    counties = [row(entry, 9) for entry in gazetteer().at_level("county") if entry.country_code == code]
    assert len(country_maps(code, "county", counties, "users")) == maps
