"""Google's address metadata: the shapes of postal codes, their prefixes, and local names of divisions."""

import random
import re

import i18naddress
from rstr.xeger import Xeger

from carmen_seq2seq.corpus.synthetic.knowledge import Country, Subject
from carmen_seq2seq.corpus.synthetic.postcodes import tells_country, templates_for
from carmen_seq2seq.corpus.synthetic.sources.gazetteer import SETTLEMENTS, Gazetteer
from carmen_seq2seq.corpus.synthetic.sources.languages import script_of

Record = dict[str, str]
_PREFIX_SAMPLES = 30
_USERS_FOR_A_SHAPE = 5e5
"""Small territories borrow a larger country's shape, so it says nothing about them."""


def add_addresses(gazetteer: Gazetteer) -> dict[str, Country]:
    """Add names and codes to the subjects, and return each country's conventions."""
    countries = {}
    for code, nation in gazetteer.nations.items():
        try:
            records = i18naddress.load_validation_data(code)
        except ValueError:  # a country that is newer than the metadata, or gone
            records = {code: {}}
        country = countries[code] = _conventions(gazetteer, code, records[code])
        if gazetteer.users[code] > _USERS_FOR_A_SHAPE and code not in ("US", "JP"):
            nation.postcodes = [shape for shape in country.postcodes if tells_country(shape)]
        if code not in ("US", "JP"):  # their own tables say more
            _add_divisions(gazetteer, code, country, records)
    return countries


def _conventions(gazetteer: Gazetteer, code: str, record: Record) -> Country:
    facts, layout = gazetteer.facts[code], record.get("fmt", "")
    examples = record.get("zipex", "").lower().split(",")
    shapes = [re.sub(r"\d", "#", re.sub("[a-z]", "@", example)) for example in examples if example]
    shapes = [shape for shape in dict.fromkeys(shapes) if not shape.startswith("@@@")]
    calling_code = facts["phone"].lstrip("+")
    return Country(
        language=gazetteer.language[code],
        calling_code=f"+{calling_code}" if len(calling_code) in (2, 3) else "",
        neighbours=[other for other in facts["neighbours"].split(",") if other in gazetteer.nations],
        postcodes=shapes,
        postcode_first=code == "JP" or 0 <= layout.find("%Z") < layout.find("%C"),
    )


def _add_divisions(gazetteer: Gazetteer, code: str, country: Country, records: dict[str, Record]) -> None:
    found: dict[str, Subject | None] = {}
    for path, record in sorted(records.items()):
        path = re.sub(r"--\w+", "", path)  # the same division in another language
        parent_path, depth = path.rpartition("/")[0], path.count("/")
        names = [record[key] for key in ("lname", "name", "key") if key in record]
        if depth == 1:
            subject = found.get(path) or gazetteer.find_region(code, names)
            subject = found[path] = subject or gazetteer.find(code, names, ["city"])
        elif depth == 2 and (parent := found.get(parent_path)):
            subject = _locality(gazetteer, parent, names)
        else:
            continue
        if subject is None:
            continue
        for name in names:
            if script_of(name) not in ("LATIN", ""):
                gazetteer.name(subject, subject.local, name, max(subject.local.values(), default=1))
            elif name.isupper():
                subject.short[name.lower()] = 1
            elif script_of(name):
                gazetteer.name(subject, subject.main, name, 0.3)
        if "zip" in record:
            sampler = Xeger(random.Random(0))
            for prefix in sorted({sampler.xeger(record["zip"]) for _ in range(_PREFIX_SAMPLES)}):
                subject.postcodes += templates_for(prefix, country.postcodes)


def _locality(gazetteer: Gazetteer, parent: Subject, names: list[str]) -> Subject:
    code, admin = parent.country, parent if parent.kind == "admin" else parent.admin
    known = gazetteer.find(code, names, [*SETTLEMENTS, "county"], admin)
    if known:
        return known
    city = gazetteer.find(code, parent.main, ["city"], admin) if code in ("KR", "TW", "HK") else None
    return gazetteer.add_within(city or parent, "town", names[0], 2e4 * gazetteer.reach[code])
