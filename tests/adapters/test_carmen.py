import json
import pickle
import random
import subprocess
import sys
from pathlib import Path

import carmen
import pytest
from profiles import made_up_profiles, random_towns

from carmen_seq2seq import Seq2SeqProfileResolver, database_path

LEGACY = Path(carmen.__file__).parent / "data" / "locations.json"
CARMEN_S_OWN = LEGACY.with_name("geonames_locations_combined.json")


def loaded(locations=None, **arguments):
    resolver = carmen.get_resolver(**arguments)
    resolver.load_locations(locations and str(locations))
    return resolver


def where(resolver, text):
    found = resolver.resolve_tweet({"user": {"location": text}})
    return found and found[1]


def at(latitude, longitude):
    return {"coordinates": {"type": "Point", "coordinates": [longitude, latitude]}}


def tagged(kind, name, country):
    return {
        "place": {
            "place_type": kind,
            "name": name,
            "full_name": name,
            "country": country,
            "url": "",
            "id": "1",
        }
    }


def python(code):
    return subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.strip()


@pytest.fixture(scope="module")
def chain():
    return loaded(options={"seq2seq": {}})


@pytest.fixture(scope="module")
def rules():
    return loaded()


@pytest.fixture(scope="module")
def instead():
    return loaded(order=["place", "geocode", "seq2seq"])


@pytest.mark.slow
def test_on_a_named_file_the_model_fills_gaps_and_changes_no_answer(rules):
    chain, filled = loaded(CARMEN_S_OWN, options={"seq2seq": {}}), 0
    for text in made_up_profiles(200):
        theirs, ours = where(rules, text), where(chain, text)
        if theirs:
            assert (ours.id, ours.resolution_method) == (theirs.id, "profile")
        elif ours:
            filled += ours.resolution_method == "seq2seq"
    assert filled > 30
    assert where(rules, "Berlin").state == "Ohio"


@pytest.mark.parametrize(
    ("text", "names", "method"),
    [
        ("Berlin", ("Berlin", "DE"), "profile"),
        ("Los Angeles, CA", ("Los Angeles", "US"), "profile"),
        ("SÃO PAULO, Brazil", ("São Paulo", "BR"), "profile"),
        ("İzmir, Turkey", ("İzmir", "TR"), "profile"),
        # Carmen's rule for what follows a comma gives California, Texas and Norway.
        ("Toronto, CA", ("Toronto", "CA"), "seq2seq"),
        ("downtown Austin, Texas", ("Austin", "US"), "seq2seq"),
        ("oh dear, no", None, None),
        # Carmen's normaliser drops the flag.
        ("London 🇨🇦", ("London", "CA"), "seq2seq"),
    ],
)
def test_the_one_option_is_right_by_default(chain, text, names, method):
    found = where(chain, text)
    assert (found and (found.city, found.countrycode), found and found.resolution_method) == (names, method)


def test_the_rules_in_front_change_no_answer_of_the_model_s(chain, instead):
    texts = made_up_profiles(300)
    with_rules, without = ([where(resolver, text) for text in texts] for resolver in (chain, instead))
    assert [found and found.id for found in with_rules] == [found and found.id for found in without]
    assert {found.resolution_method for found in with_rules if found} == {"profile", "seq2seq"}


@pytest.mark.slow
def test_a_fix_outranks_the_database_s_aliases():
    chain = loaded(database_path(), options={"seq2seq": {}})
    states = {"Bethlehem": "Pennsylvania", "Monterey": "California", "Palermo": "Sicily"}
    assert {text: where(chain, text).state for text in states} == states


@pytest.mark.slow
def test_hints_hold_for_aliases_too():
    overrides = {"Boston": "Austin, Texas", "Denver": None}
    options = {"prefer": "US-ME", "within": "CA,US", "overrides": overrides}
    chain = loaded(database_path(), options={"seq2seq": options})
    states = {"Portland": "Maine", "Calgary": "Alberta", "Tokyo": None, "Boston": "Texas", "Denver": None}
    assert {text: (found := where(chain, text)) and found.state for text in states} == states
    assert where(chain, "London").countrycode != "GB"


@pytest.mark.slow
def test_within_limits_carmen_s_own_answers_on_any_database():
    chain = loaded(LEGACY, options={"seq2seq": {"within": ["CA", "US-IL"]}})
    found = {text: where(chain, text) for text in ("London", "Chicago", "Tokyo", "Zzyzzq, Texas", "USA")}
    assert (found.pop("London").state, found.pop("Chicago").resolution_method) == ("Ontario", "profile")
    assert not any(found.values())
    assert chain.resolve_tweet(at(41.85, -87.65))[1].city == "Chicago"
    assert chain.resolve_tweet(at(29.76, -95.36) | {"user": {"location": "Chicago"}}) is None


@pytest.mark.slow
@pytest.mark.parametrize("database", [None, LEGACY])
def test_min_population_holds_for_carmen_s_own_answers(database):
    chain = loaded(database, options={"seq2seq": {"min_population": 2_000_000}})
    vermont = tagged("admin", "Vermont", "United States")
    for method, tweet, state in (("geocode", at(30.27, -97.74), "Texas"), ("place", vermont, None)):
        found = chain.resolve_tweet(tweet)[1]
        assert (found.city, found.county, found.state) == (None, None, state)
        assert (found.resolution_method, found.confidence) == (method, 1.0)
    assert not where(chain, "Austin, TX").city
    assert chain.resolve_tweet(at(41.85, -87.65))[1].city == "Chicago"


@pytest.mark.slow
def test_geotags_get_the_entries_that_carmen_s_own_file_gives(chain, rules):
    towns = random_towns(40, random.Random(0))
    tweets = [at(town.latitude, town.longitude) for town in towns]
    tweets += [tagged("country", name, name) for name in ("Czech Republic", "The Bahamas", "France")]
    tweets += [tagged("admin", "Sao Paulo", "Brazil"), tagged("admin", "Texas", "United States")]
    theirs, ours = ([(found := r.resolve_tweet(t)) and found[1].id for t in tweets] for r in (rules, chain))
    assert ours == theirs
    assert all(ours[-5:])
    assert chain.resolve_tweet(tweets[-2])[1].state == "São Paulo"
    assert chain.resolve_tweet(tagged("admin", "São Paulo", "Brasil"))[1].id == ours[-2]


@pytest.mark.slow
def test_even_a_provisional_answer_stands():
    options = {"place": {"resolve_to_known_ancestor": True}}
    place = {"country": "France", "name": "Nulle-Part", "full_name": "Nulle-Part", "place_type": "city"}
    tweet = {"place": place | {"url": "", "id": "1"}, "user": {"location": "sampa"}}
    provisional, location = loaded(LEGACY, options=options | {"seq2seq": {}}).resolve_tweet(tweet)
    assert (provisional, location.country) == (True, "France")


def test_results_are_fresh_locations_with_real_coordinates(instead):
    first = where(instead, "Bavaria")
    assert (first.resolution_method, first.countrycode, first.known) == ("seq2seq", "DE", True)
    assert (round(first.latitude), first.confidence > 0.5) == (49, True)
    first.state, _ = "changed", first.aliases.append("changed")
    second = where(instead, "Bavaria")
    assert (second.state, "changed" in second.aliases) == ("Bavaria", False)


def test_a_town_that_carmen_lacks_gives_what_contains_it_and_the_whole_match(instead):
    location = where(instead, "Sausalito, CA")
    assert (location.city, location.county, location.match.city) == (None, "Marin County", "Sausalito")
    assert {location.id, location.parent_id} <= instead.location_id_to_location.keys() | {
        int(place) for _, resolver in instead.resolvers for place in resolver.location_id_to_location
    }


def test_a_merged_province_gives_carmen_s_entry_of_that_name(instead):
    location = where(instead, "Gia Lai Province, Vietnam")
    assert (location.state, location.city, location.match.level) == ("Gia Lai", None, "admin")
    assert instead.get_location_by_id(location.id).state == "Gia Lai"


def test_the_rules_and_the_model_give_the_same_real_coordinates(chain, instead):
    for text in ("Germany", "Chicago", "Cook County, IL"):
        theirs, ours = where(chain, text), where(instead, text)
        assert (theirs.resolution_method, ours.resolution_method) == ("profile", "seq2seq")
        assert (ours.id, ours.latitude, ours.longitude) == (theirs.id, theirs.latitude, theirs.longitude)
        assert theirs.latitude > 40


def test_every_result_of_the_chain_has_a_confidence(chain):
    _, found = chain.resolve_tweet(at(41.85, -87.65))
    assert (found.resolution_method, found.confidence, found.match) == ("geocode", 1, None)
    assert where(chain, "Germany").confidence is None


def test_the_geolocator_s_options_are_passed_on():
    assert where(Seq2SeqProfileResolver(prefer="GB"), "Durham").state == "England"
    assert where(Seq2SeqProfileResolver(min_population=10**7), "Chicago").city is None


USERS = [{"id": "1", "location": "Zhongguo"}, {"id": "2", "location": "sampa"}]


@pytest.mark.parametrize(
    "tweet",
    [
        {"user": USERS[1]},
        {"id": "9", "author_id": "2", "author": USERS[1]},
        {"data": {"id": "9", "author_id": "2"}, "includes": {"users": USERS}},
        {"data": [{"id": "9", "author_id": "2"}], "includes": {"users": USERS}},
        {"tweet": {"id_str": "9", "user": USERS[1]}},
        {"rest_id": "2", "legacy": {"screen_name": "b"}, "location": {"location": "sampa"}},
    ],
)
def test_every_shape_of_profile_is_read(chain, tweet):
    assert chain.resolve_tweet(tweet)[1].id == 3448439


@pytest.mark.parametrize(
    "tweet",
    [{}, {"user": None}, {"data": []}, {"delete": {}}, {"author": 3}]
    + [{"user": {"location": value}} for value in (None, float("nan"), 5, ["Oslo"], {}, "", "she/her")],
)
def test_no_profile_is_no_answer(chain, instead, tweet):
    assert chain.resolve_tweet(tweet) is None
    assert instead.resolve_tweet(tweet) is None


def test_the_older_database_gets_its_own_ids():
    legacy = loaded(LEGACY, order=["seq2seq"])
    assert where(legacy, "Windy City").id == 2513
    assert where(legacy, "nyc").city == "New York"
    own = {int(json.loads(line)["id"]) for line in LEGACY.read_text().splitlines()}
    found = [location.id for text in made_up_profiles(200) if (location := where(legacy, text))]
    assert len(found) > 80
    assert set(found) <= own


def test_a_user_s_database_gives_the_same_place_or_an_ancestor(tmp_path):
    country = {"country": "United States"}
    rows = [
        {"id": 1, **country},
        {"id": 2, **country, "state": "Illinois"},
        {"id": 3, **country, "state": "Maine", "city": "Portland", "latitude": 43.66, "longitude": -70.26},
        {"id": 4887398, **country, "state": "Ohio", "city": "Akron"},  # Chicago's id in GeoNames
    ]
    path = tmp_path / "own.json"
    path.write_text("\n".join(map(json.dumps, rows)))
    own = loaded(path, order=["seq2seq"])
    texts = ["Portland, Maine", "Portland, Oregon", "Windy City", "Akron, OH", "Oslo"]
    assert [(found := where(own, text)) and found.id for text in texts] == [3, 1, 2, 4887398, None]
    assert round(where(own, "Windy City").latitude) in (40, 41)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"options": {"seq2seq": {"min_confidance": 1}}}, "min_confidance"),
        ({"options": {"seq2sec": {}}}, "did you mean 'seq2seq'"),
        ({"options": {"Carmen-Seq2Seq": {}}}, "did you mean 'seq2seq'"),
        ({"options": {"seq2seq": {}}, "order": ["profile"]}, "add it to order"),
        ({"order": ["seq2sec"]}, "unknown resolver"),
    ],
)
def test_it_is_never_silently_off(arguments, message):
    with pytest.raises(ValueError, match=message):
        carmen.get_resolver(**arguments)


def test_the_resolver_works_alone_and_pickles():
    resolver = Seq2SeqProfileResolver(min_confidence=0.6)
    assert where(resolver, "sampa").id == where(pickle.loads(pickle.dumps(resolver)), "sampa").id == 3448439


def test_not_enabled_nothing_is_loaded():
    code = """
import sys, carmen
print([name for name, _ in carmen.get_resolver().resolvers], {"torch", "numpy", "orjson"} & set(sys.modules))
"""
    assert python(code) == "['place', 'geocode', 'profile'] set()"


def test_threads_may_make_the_first_call_together():
    code = """
import carmen, concurrent.futures as futures
with futures.ThreadPoolExecutor(8) as pool:
    chains = pool.map(lambda _: carmen.get_resolver(options={"seq2seq": {}}), range(8))
    print({len(chain.resolvers) for chain in chains})
"""
    assert python(code) == "{4}"


def test_an_import_activates_it_where_no_hook_ran():
    code = """
import sys
sys.meta_path[:] = [finder for finder in sys.meta_path if type(finder).__name__ != "CarmenFinder"]
from carmen import get_resolver
import carmen_seq2seq
print(get_resolver(options={"seq2seq": {}}).resolvers[-1][0])
"""
    assert python(code) == "seq2seq"
