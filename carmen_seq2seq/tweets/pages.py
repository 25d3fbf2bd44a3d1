"""Pages of tweets or users, taken apart in the shape that twarc calls flattened."""

from typing import Any

from carmen_seq2seq.tweets.values import as_id

Json = dict[str, Any]
_PAGE_KEYS = ("data", "statuses", "users")
_NOTHING: Json = {}


def as_object(value: Any) -> Json:
    return value if isinstance(value, dict) else _NOTHING


def objects(value: Any) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def included(record: Json, kind: str, wanted: Any) -> Json:
    """The user or Place with the id `wanted` in an API v2 response. It is empty if there is none."""
    if (wanted := as_id(wanted)) is not None:
        for item in objects(as_object(record.get("includes")).get(kind)):
            if as_id(item.get("id")) == wanted:
                return item
    return _NOTHING


def page_items(record: Json) -> list[Json]:
    """Each tweet or user of a page, with what it points to in `includes`. Other records have none.

    Whatever belongs to no single item (`meta`, `errors`, unused includes) goes with the first, as `__page`.
    """
    key = next((key for key in _PAGE_KEYS if key in record), "")
    items = record.get(key)
    if not isinstance(items, list) or not items or len(objects(items)) < len(items):
        return []
    includes = Includes(record.get("includes"))
    shared: Json = {name: record[name] for name in ("__twarc", "matching_rules") if name in record}
    flat = [_with(includes.joined(item), shared) for item in items]
    rest = {name: value for name, value in record.items() if name != key and name not in shared}
    if isinstance(rest.get("includes"), dict):
        del rest["includes"]
        if unused := includes.unused():
            rest["includes"] = unused
    if rest:
        flat[0] = _with(flat[0], {"__page": rest})
    return flat


def _with(item: Json, more: Json | None) -> Json:
    """`item`, and the fields of `more` whose names it has not taken."""
    return {**item, **{name: value for name, value in more.items() if name not in item}} if more else item


class Includes:
    """The users, Places, media and tweets that the items of an API v2 response point to by id."""

    def __init__(self, includes: Any) -> None:
        self._all = as_object(includes)
        self._by_id = {
            (kind, as_id(item.get("media_key" if kind == "media" else "id"))): item
            for kind, items in self._all.items()
            for item in objects(items)
        }
        self._used: set[int] = set()

    def _find(self, kind: str, wanted: Any) -> Json | None:
        item = None if (wanted := as_id(wanted)) is None else self._by_id.get((kind, wanted))
        if item is not None:
            self._used.add(id(item))
        return item

    def _find_all(self, kind: str, wanted: Any) -> list[Json]:
        return objects([self._find(kind, one) for one in wanted]) if isinstance(wanted, list) else []

    def joined(self, item: Json, *, nested: bool = False) -> Json:
        item = dict(item)
        for pointer, name, kind in (
            ("author_id", "author", "users"),
            ("in_reply_to_user_id", "in_reply_to_user", "users"),
            ("pinned_tweet_id", "pinned_tweet", "tweets"),
        ):
            if name not in item and (found := self._find(kind, item.get(pointer))):
                item[name] = found
        if geo := as_object(item.get("geo")):
            item["geo"] = _with(geo, self._find("places", geo.get("place_id")))
        if attachments := as_object(item.get("attachments")):
            if media := self._find_all("media", attachments.get("media_keys")):
                attachments = _with(attachments, {"media": media})
            if polls := self._find_all("polls", attachments.get("poll_ids")):
                attachments = _with(attachments, {"poll": polls[0]})
            item["attachments"] = attachments
        if not nested and isinstance(references := item.get("referenced_tweets"), list):
            item["referenced_tweets"] = [self._referenced(reference) for reference in references]
        return item

    def _referenced(self, reference: Any) -> Any:
        tweet = self._find("tweets", as_object(reference).get("id"))
        return _with(reference, self.joined(tweet, nested=True)) if tweet else reference

    def unused(self) -> Json:
        left = {
            kind: [item for item in items if id(item) not in self._used] if isinstance(items, list) else items
            for kind, items in self._all.items()
        }
        return {kind: items for kind, items in left.items() if items != []}
