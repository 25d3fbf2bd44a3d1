"""What GeoNames' postal data adds to the index: villages, divisions and codes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations

from carmen_seq2seq.build.names.draft import Draft
from carmen_seq2seq.build.names.knowledge import Knowledge
from carmen_seq2seq.build.names.languages import frequencies
from carmen_seq2seq.build.names.namesakes import CHANCE_USERS
from carmen_seq2seq.build.names.postal_table import Locality, PostalCountry, names_in, postal_countries
from carmen_seq2seq.build.names.vocabulary import USERS_PER_FREQUENCY
from carmen_seq2seq.lookup.names import POSTAL, SHAPES, ZIP_CODE_USERS, Holder, Role, lookup_key, pieces
from carmen_seq2seq.places.gazetteer import ADMIN, CITY, gazetteer
from carmen_seq2seq.text import core_name

VILLAGE_USERS, POST_TOWN_USERS, SUBURB_GAIN = 8, 50, 16
"""A US post town is written more often than a village elsewhere, and far more often near a large city."""
MOST_DIVISION_USERS = 400
CODE_USERS, SHAPED_CODE_USERS, DIVISION_CODE_USERS = 5, 2000, 20
MOST_NAMESAKES, MOST_TOWNS_OF_A_CODE = 4, 6
"""A name that more of a country's regions have than this says only the country."""
FAMOUS_USERS, KNOWN_USERS, COMMON_WORD_USERS = 2e4, 2000, 300
"""A village is left out if its name is famous, holds a known name, or is a common word."""
_LOCAL_READERSHIP = 0.02
_NO_VILLAGES = ("LT", "PE", "KR", "CA", "IE", "LU")
"""These list farmsteads, declined names, or the sectors of towns."""
_MUNICIPAL = ("AT", "CH", "ES")
"""Where the third division is a municipality, whose town answers for its villages."""
_DIRECTIONS = ("north", "south", "east", "west", "central")
"""East Texas is hardly ever the hamlet in Pennsylvania."""
_SHORTEST_NAME, _SHORTEST_CODE, _SHORTEST_REGIONAL_CODE = 4, 4, 5
_DESIGNATOR = re.compile(
    r"^(?:politischer bezirk|bezirk|regierungsbezirk|kreis|gmina|depto de) | (?:район|область)$"
)


def add_postal_data(draft: Draft, knowledge: Knowledge, word_users: dict[str, float]) -> None:
    """`word_users` has the keys of words and personal names that the draft may not know yet."""
    countries = [country for country in postal_countries(draft) if country.code in knowledge.countries]
    names = []  # They are all judged against the draft as it was.
    for country in countries:
        words = frequencies(knowledge.countries[country.code].language)
        _join_municipalities(country)
        for name, users, row, role in [*_villages(country, draft), *_divisions(country, draft)]:
            key = lookup_key(name)
            word = max(word_users.get(key, 0), words.get(name, 0) * USERS_PER_FREQUENCY * _LOCAL_READERSHIP)
            is_taken = word > max(COMMON_WORD_USERS, 3 * users) or draft.users(key) > FAMOUS_USERS
            if len(key) >= _SHORTEST_NAME and not key.isdigit() and (country.code == "US" or not is_taken):
                names.append((name, key, users, row, role, word))
    admin = gazetteer().admin_row
    namesakes = Counter((key, admin[row]) for _, key, _, row, _, _ in names)
    for name, key, users, row, role, word in names:
        listed = draft.holders.get(key, {}).get(admin[row])
        if listed and listed.role == Role.PART and namesakes[key, admin[row]] == 1:
            users = max(users, draft.holders[key].pop(admin[row]).users)  # A word list knew only its admin.
        elif not draft.holders.get(key):
            draft.count_word(key, word + CHANCE_USERS.get(len(key), 0) * key.isascii())
        if users >= POST_TOWN_USERS or name.startswith(("saint", "sankt", "st.")):
            draft.hold_name(name, users, row, role)
        else:
            draft.phrases.update(() if name.isalnum() else [key])
            draft.hold(key, users, row, role)
    shapes = {named.country: named.postcodes for named in knowledge.named_places if named.kind == "country"}
    for country in countries:
        _add_codes(draft, country, shapes[country.code])
        _add_division_codes(draft, country)


def _join_municipalities(country: PostalCountry) -> None:
    if country.code in _MUNICIPAL:
        seats = {
            each.division: each.town
            for each in country.localities
            if each.town and lookup_key(each.names[0]) in map(lookup_key, names_in(each.division[-1]))
        }
        for locality in country.localities:
            locality.container = locality.town or seats.get(locality.division) or locality.container


def _villages(country: PostalCountry, draft: Draft) -> Iterator[tuple[str, float, int, Role]]:
    """The localities that the gazetteer lacks, and the postal spellings of those that it has."""
    namesakes: dict[str, dict[int, float]] = defaultdict(dict)
    for locality in country.localities:
        for name in locality.names:
            if locality.town is not None:
                known = draft.holders.get(lookup_key(name), {}).get(locality.town)
                if not known or known.users < POST_TOWN_USERS:
                    yield name, POST_TOWN_USERS, locality.town, Role.OTHER
            elif country.code == "US":
                holds_a_state = any(gazetteer().level[row] == ADMIN for row in _known_places_in(name, draft))
                if any(locality.division) and not (holds_a_state and name.startswith(_DIRECTIONS)):
                    yield (
                        name,
                        POST_TOWN_USERS * SUBURB_GAIN**locality.is_suburb,
                        locality.container,
                        Role.PART,
                    )
            elif _is_village(name, locality, country.code) and not _known_places_in(name, draft):
                namesakes[name][locality.container] = VILLAGE_USERS * (1 + locality.is_suburb)
    for name, rows in namesakes.items():
        if len(rows) > MOST_NAMESAKES:
            rows = {gazetteer().country_row[next(iter(rows))]: VILLAGE_USERS}
        yield from ((name, users, row, Role.PART) for row, users in rows.items())


def _is_village(name: str, locality: Locality, country: str) -> bool:
    """Germany's table also lists firms and offices, and Mexico's every housing estate."""
    is_doubtful = (country == "DE" and " " in name) or country == "MX"
    return country not in _NO_VILLAGES and (locality.is_exact or not is_doubtful) and name.count(" ") < 5


def _known_places_in(name: str, draft: Draft) -> list[int]:
    """The rows of the known places whose names are some of the words of this one."""
    words = pieces(name)[1]
    keys = (
        "".join(words[start:end])
        for start, end in combinations(range(len(words) + 1), 2)
        if end - start < len(words)
    )
    return [holder.row for holder in map(draft.greatest, keys) if holder and holder.users > KNOWN_USERS]


def _divisions(country: PostalCountry, draft: Draft) -> Iterator[tuple[str, float, int, Role]]:
    """Provinces, districts and municipalities, weighed by their number of localities."""
    places = gazetteer()
    sizes = Counter(each.division[:depth] for each in country.localities for depth in (1, 2, 3))
    for division, row in country.containers.items() if country.code not in ("US", "AU") else ():
        users = min(VILLAGE_USERS * (4 + sizes[division]), MOST_DIVISION_USERS)
        for name in names_in(division[-1]):
            for spelling in dict.fromkeys([name, core_name(_DESIGNATOR.sub("", name))]):
                inside = _known_places_in(spelling, draft)
                namesakes = {*draft.holders.get(lookup_key(spelling), ()), *inside}
                is_vague = row in inside or (bool(namesakes) and places.level[row] < ADMIN)
                if not is_vague and not any(_are_neighbours(row, other) for other in namesakes):
                    yield spelling, users, row, Role.AREA if places.level[row] >= ADMIN else Role.PART


def _are_neighbours(container: int, namesake: int) -> bool:
    """Whether a division in `container` is called after `namesake`, and so leaves the name to it."""
    places = gazetteer()
    if container == namesake:
        return False
    return places.admin_row[container] in (places.admin_row[namesake], places.country_row[namesake])


def _add_codes(draft: Draft, country: PostalCountry, shapes: list[str]) -> None:
    """`shapes` are those that only this country's codes have."""
    places = gazetteer()
    members: dict[str, list[Locality]] = defaultdict(list)
    for locality in country.localities:
        for key in {key for code in set(locality.codes) for key in _code_keys(code, shapes)}:
            members[key].append(locality)
    for key, localities in members.items():
        towns = {each.container for each in localities if places.level[each.container] == CITY}
        rows = sorted(towns, key=lambda row: (-places.population[row], row))[:MOST_TOWNS_OF_A_CODE]
        rows = rows or [localities[0].container] * (len(key) >= _SHORTEST_REGIONAL_CODE)
        if key.startswith(POSTAL):
            if key in draft.holders:
                continue
            users = SHAPED_CODE_USERS
            draft.phrases.add(key)
        elif country.code == "US" and not any(localities[0].division):
            continue  # a military post office
        else:
            users = ZIP_CODE_USERS if country.code in ("US", "PR", "GU", "VI", "AS", "MP") else CODE_USERS
        for rank, row in enumerate(rows):
            draft.hold(key, users * (0.2 if rank else 1), row, Role.POSTCODE)


def _code_keys(code: str, shapes: list[str]) -> Iterator[str]:
    """Plain digits are their own key. Of another code, the table mostly has the part that names the town."""
    digits = re.sub("^[a-z]+[ -]| ", "", code)  # as in LV-5301 and 251 01
    if digits.isdigit() and len(digits) >= _SHORTEST_CODE:
        yield digits
    start = code if len(head := code.partition("-")[0]) < 3 else head
    for shape in shapes:
        if start.translate(SHAPES) in (shape, re.split("[ -]", shape)[0]):
            yield POSTAL + (start + shape[len(start) :]).replace(" ", "")


def _add_division_codes(draft: Draft, country: PostalCountry) -> None:
    """An Italian province's letters follow a town, and so does the number of an overseas département.

    Provinces were redrawn after some of the table was made, so their letters stand for the whole region.
    """
    places = gazetteer()
    for division, code in country.division_codes.items():
        row = country.containers[division]
        if country.code == "IT" and len(division) == 2 and code.isalpha():
            row = places.admin_row[row]
            draft.codes[code.lower()].setdefault(row, Holder(1, row, Role.CODE))
        elif re.fullmatch("9[78][0-9]", code) and any(
            each.codes[0].startswith(code) for each in country.localities
        ):
            row = places.country_row[row]
            draft.codes[code][row] = Holder(DIVISION_CODE_USERS, row, Role.CODE)
