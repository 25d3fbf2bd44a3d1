"""Reading a tweet from a table's row or a JSON object, by the paths in `layouts` that its names match."""

import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, compress, repeat
from operator import itemgetter
from typing import Any

from carmen_seq2seq.files.column_names import find_column
from carmen_seq2seq.tweets import values
from carmen_seq2seq.tweets.layouts import ACCOUNT, LAYOUTS
from carmen_seq2seq.tweets.location import added_columns
from carmen_seq2seq.tweets.options import Detail, Reading
from carmen_seq2seq.tweets.times import with_offset, year_and_day
from carmen_seq2seq.tweets.tweet import Point, Tweet, TweetPlace
from carmen_seq2seq.tweets.values import as_id, as_text

POINT_ROLES = ("lon_lat", "lat_lon", "lat", "lon", "rough_lon_lat", "rough_lat", "rough_lon")
PLACE_ROLES = ("type", "name", "full_name", "country", "sides", "ring", "lons_lats")
_NONZERO_DIGIT = re.compile("[1-9]")

Path = tuple[Any, ...]
"""A column's index or an object's key, then the keys inside its value."""
Cells = Mapping[Any, list[Any]]
"""For the first item of each path, every record's value."""
_UNREAD: dict[Detail, tuple[str, ...]] = {
    "whole": (),
    "who": ("id", "text"),
    "usual": ("id", "text", "group"),
    "where": ("id", "text", "group", "user", "username", "date", "utc_offset", "language"),
}
"""The roles that each detail does without."""


class TweetColumns:
    """Reads the records that have `names`: a table's columns or, if `is_json`, an object's keys.

    `is_account` says that the records are accounts, where their names do not show it.
    """

    def __init__(
        self, names: Sequence[str], reading: Reading, *, is_json: bool = False, is_account: bool = False
    ) -> None:
        chosen, prefer, group = reading.columns, reading.prefer_column, reading.group_column
        self._reading = reading
        self._is_json, self._is_chosen = is_json, bool(chosen)
        self.chosen = {name: self._matches(names, name) for name in chosen}
        """The paths of each chosen column. A name that matches nothing has none."""
        ours = added_columns(names)
        self._names = ["" if name in ours else name for name in names]
        self.paths = self._paths_by_role()
        self.is_account = is_account or self._are_accounts()
        """Whether each record is an account, whose date and language are no tweet's."""
        if self.is_account:
            self.paths.update(
                {role: self._account_paths(role) for role in ACCOUNT.paths}, date=[], language=[]
            )
        elif any(len(path) == 1 for path in self.paths["user"]):
            self.paths["username"] = []  # Taking the name where the id is empty would split an account.
        if not is_json:  # A table is written back whole, so its id and text need not be read.
            self.paths.update(id=[], text=[])
        if chosen:
            self.paths["profile"] = [path for paths in self.chosen.values() for path in paths]
        self.paths["preferred"] = self._matches(names, prefer) if prefer else []
        self.paths["group"] = self._matches(names, group) if group else []
        profile = self.paths["profile"]
        name = "" if not profile else profile[0][0] if is_json else names[profile[0][0]]
        # In an API's JSON, "NA" is what the user typed. In a table, even as JSON, it is an empty cell.
        self._is_table = not is_json or (len(profile) > 0 and len(profile[0]) == 1 and name != "location")
        self._text = values.cell_text if self._is_table else as_text
        self._profile_text = values.twarc_text if name == "author.location" else self._text
        self._geotag_paths = {
            role: self.paths[role] for role in (*POINT_ROLES, *PLACE_ROLES) if self.paths[role]
        }
        self._geotag_keys = tuple({path[0] for paths in self._geotag_paths.values() for path in paths})
        unread = _UNREAD[reading.detail]
        self._read = {role: paths for role, paths in self.paths.items() if paths and role not in unread}
        self.paths_read = frozenset(chain.from_iterable(self._read.values()))
        self.keys_read = {path[0] for path in self.paths_read}
        """The keys of the `Cells` that `tweets` takes."""

    @property
    def has_evidence(self) -> bool:
        """Whether the records can hold a profile location or a point, and have every chosen column."""
        return all(self.chosen.values()) and any(self.paths[role] for role in ("profile", *POINT_ROLES))

    def reads_as(self, other: "TweetColumns") -> bool:
        """Whether a reader of other JSON keys, with the same options, gives the same tweets."""
        return (self.is_account, self._read) == (other.is_account, other._read)

    def tweets_of(self, records: Sequence[Any]) -> list[Tweet]:
        return self.tweets({key: list(map(itemgetter(key), records)) for key in self.keys_read}, len(records))

    def tweets(self, cells: Cells, count: int) -> list[Tweet]:
        """The tweets of `count` records. Reading them a column at a time saves most calls."""
        nothing: list[Any] = [None] * count

        def read(role: str, convert: Callable[[Any], Any] | None = None) -> list[Any]:
            if role not in self._read:
                return nothing
            found = _firsts(cells, self._read[role])
            return list(map(convert, found)) if convert else found

        points, places = self._geotags(cells, count)
        profiles = self._joined(cells, count) if self._is_chosen else read("profile", self._profile_text)
        users, names, times = read("user", values.as_user_id), nothing, read("date")
        if (self.is_account or not all(users)) and (
            found := read("username", values.as_username)
        ) is not nothing:
            pairs = list(zip(users, found, strict=True))
            users = [user or name for user, name in pairs]
            names = [user and name for user, name in pairs] if self.is_account else nothing
        if (offsets := read("utc_offset")) is not nothing:
            times = list(map(with_offset, times, offsets))
        years, days = (nothing, nothing) if times is nothing else _unzipped(map(year_and_day, times))
        if self._reading.detail == "usual":
            days = times = nothing
        fields = (
            *(users, profiles, points, places, read("language", self._text), years),
            *(read("preferred", values.as_label), read("group", values.as_label), days, times, names),
            read("id", values.as_tweet_id),
            [text if isinstance(text, str) else None for text in read("text")],
        )
        return list(map(tuple.__new__, repeat(Tweet), zip(*fields, strict=True)))

    def profile(self, record: Any) -> str | None:
        """The usual profile text alone, of one JSON object. Carmen asks for one at a time."""
        for path in self.paths["profile"]:
            value = record
            for key in path:
                value = value.get(key) if isinstance(value, dict) else None
            if value:
                return self._profile_text(value)
        return None

    def point_faults(self, cells: Cells, tweets: Sequence[Tweet]) -> Iterator[tuple[int, str]]:
        """Each row whose latitude and longitude hold digits and gave no point, and what is wrong."""
        if self._reading.uses_geotags and self.paths["lat"]:
            pairs = zip(*(_firsts(cells, self.paths[role]) for role in ("lat", "lon")), strict=True)
            for row, (lat, lon) in enumerate(pairs):
                if (lat or lon) and not tweets[row].point and _NONZERO_DIGIT.search(f"{lat} {lon}"):
                    yield row, f"{lat!r} and {lon!r} are not a latitude and a longitude in decimal degrees"

    def _matches(self, names: Sequence[str], path: str) -> list[Path]:
        """The ways to reach a dotted path: through nested objects, then by a flattened name."""
        steps = tuple(path.split("."))
        nested = [steps] if self._is_json and len(steps) > 1 and steps[0] in names else []
        index = find_column(names, [path])
        return nested if index is None else [*nested, (names[index] if self._is_json else index,)]

    def _has(self, *paths: str) -> bool:
        return any(
            self._matches(self._names, path)
            or any(name.lower().startswith(f"{path}.") for name in self._names)
            for path in paths
        )

    def _account_paths(self, role: str) -> list[Path]:
        found = [path for name in ACCOUNT.paths[role].split() for path in self._matches(self._names, name)]
        return found[:1] if role == "user" else found

    def _are_accounts(self) -> bool:
        """Whether the records have an account's own fields, and no text, id or date of a tweet."""

        def flat(paths: list[Path]) -> set[Path]:
            return {path for path in paths if len(path) == 1}

        own = flat(self._account_paths("profile"))
        return bool(
            flat(self._account_paths("username"))
            and (own or (self._is_chosen and not self.paths["profile"]))
            and flat(self.paths["profile"]) <= own
            and flat(self.paths["date"]) <= flat(self._account_paths("date"))
            and not (flat(self.paths["text"]) or self._has("tweet_id", "status_id"))
        )

    def _paths_by_role(self) -> dict[str, list[Path]]:
        """Every nested path that may apply, then the first flat one: two columns may differ in meaning."""
        nested: dict[str, list[Path]] = defaultdict(list)
        flat: dict[str, Path] = {}
        meanings: dict[Path, str] = {}
        for layout in LAYOUTS.values():
            if all(map(self._has, layout.marks.split())):
                for role, names in layout.paths.items():
                    for path in (path for name in names.split() for path in self._matches(self._names, name)):
                        if role in POINT_ROLES and meanings.setdefault(path, role) != role:
                            continue
                        if len(path) > 1:
                            nested[role].append(path)
                        else:
                            flat.setdefault(role, path)
        if "name" not in flat and "full_name" not in flat:
            flat.pop("country", None)  # Without a Place's name, this is a survey's own column.
        if ("lat" in flat) != ("lon" in flat):
            flat.pop("lat" if "lat" in flat else "lon")
        for role, path in flat.items():
            nested[role].append(path)
        return nested

    def _joined(self, cells: Cells, count: int) -> list[str | None]:
        # A number may be a postcode.
        texts = [
            [
                self._profile_text(cell if isinstance(cell, str) else as_id(cell))
                for cell in _firsts(cells, paths)
            ]
            for paths in self.chosen.values()
            if paths
        ]
        return [", ".join(filter(None, row)) or None for row in zip(repeat(None, count), *texts, strict=True)]

    def _geotags(self, cells: Cells, count: int) -> tuple[list[Point | None], list[TweetPlace | None]]:
        points: list[Any] = [None] * count
        places = points.copy()
        if rows := list({row for key in self._geotag_keys for row in compress(range(count), cells[key])}):
            tagged = {key: [cells[key][row] for row in rows] for key in self._geotag_keys}
            columns = (_firsts(tagged, paths) for paths in self._geotag_paths.values())
            for row, found in zip(rows, zip(*columns, strict=True), strict=True):
                if any(found):
                    points[row], places[row] = self._geotag(dict(zip(self._geotag_paths, found, strict=True)))
        return points, places

    def _geotag(self, found: dict[str, Any]) -> tuple[Point | None, TweetPlace | None]:
        place, rough = self._place(found), _point(found, "rough_")
        if rough is None:
            return _point(found, ""), place
        if place is None:
            return rough, None
        # The edge of a large Place's box may lie in another town or country, or at sea.
        if place.type in ("poi", "neighborhood") and place.box is None:
            place = place._replace(box=(rough[1], rough[0], rough[1], rough[0]))
        return None, place

    def _place(self, found: dict[str, Any]) -> TweetPlace | None:
        kind, name, full_name = (self._text(found.get(role)) for role in ("type", "name", "full_name"))
        if full_name and full_name.startswith("{"):  # twint's `place` holds a name or a point.
            full_name = None
        if name and not full_name and "," in name:
            name, full_name = None, name
        corners = values.numbers_in(found.get("sides")) or values.numbers_in(found.get("ring"))
        sides = values.numbers_in(found.get("lons_lats"))
        box = values.box_around(corners[::2] or sides[:4], corners[1::2] or sides[4:])
        code = as_text(values.decoded(found.get("country")))  # Here NA is no empty cell, but Namibia.
        if not (name or full_name or box or (code and not self._is_table)):
            return None
        return TweetPlace(kind and kind.lower(), name, full_name, code and code.upper(), box)


@lru_cache(maxsize=4096)
def attribute(key: str) -> str:
    """The name under which an object that was decoded in part holds a key's value."""
    return sys.intern(f"key_{key.encode(errors='replace').hex()}")


def _firsts(cells: Cells, paths: list[Path]) -> list[Any]:
    """For each record, the first value at one of `paths` that is not empty."""
    found = _at(cells[paths[0][0]], paths[0][1:])
    if all(found):
        return found
    others = _firsts(cells, paths[1:]) if paths[1:] else repeat(None)
    return [one if one or one == 0 else other for one, other in zip(found, others, strict=False)]


def _at(column: list[Any], keys: Path) -> list[Any]:
    for key in keys:
        name = attribute(key)
        column = [one.get(key) if isinstance(one, dict) else getattr(one, name, None) for one in column]
    return column


def _unzipped(pairs: Iterable[tuple[Any, Any]]) -> tuple[list[Any], list[Any]]:
    flat = list(chain.from_iterable(pairs))
    return flat[::2], flat[1::2]


def _point(found: dict[str, Any], prefix: str) -> Point | None:
    if (pair := found.get(f"{prefix}lon_lat")) and (point := values.as_point(values.numbers_in(pair))):
        return point
    if (pair := found.get(f"{prefix}lat_lon")) and (point := values.as_point(values.numbers_in(pair)[::-1])):
        return point
    if (longitude := found.get(f"{prefix}lon")) is None:
        return None
    return values.as_point([values.as_degrees(longitude), values.as_degrees(found.get(f"{prefix}lat"))])
