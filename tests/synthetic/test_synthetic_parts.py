import lzma
import re
from collections import Counter

import pytest

from carmen_seq2seq.build.names import wordlists
from carmen_seq2seq.build.names.knowledge import NamedPlace
from carmen_seq2seq.build.names.postcodes import templates_for
from carmen_seq2seq.corpus.synthetic import Knowledge, build_knowledge
from carmen_seq2seq.corpus.synthetic.meanings import Meanings
from carmen_seq2seq.corpus.synthetic.noise import postal_code
from carmen_seq2seq.corpus.synthetic.sampling import Rng, WeightedSampler
from carmen_seq2seq.errors import InputError
from carmen_seq2seq.places.labels import Labels

BRITISH = ["@# #@@", "@## #@@", "@@# #@@", "@@#@ #@@"]


def test_draws_follow_their_weights():
    rng, weights = Rng(0), {"a": 6, "b": 3, "c": 1, "never": 0}
    sampler = WeightedSampler(list(weights), weights.values())
    for draw in (lambda: rng.weighted(weights), lambda: rng.draw(sampler)):
        shares = {item: count / 20_000 for item, count in Counter(draw() for _ in range(20_000)).items()}
        assert shares == pytest.approx({"a": 0.6, "b": 0.3, "c": 0.1}, abs=0.02)


@pytest.mark.parametrize(
    ("prefix", "shapes", "templates"),
    [
        ("M", BRITISH, ["m# #@@", "m## #@@"]),
        ("ml", BRITISH, ["ml# #@@", "ml#@ #@@"]),
        ("1234", ["###-####"], ["123-4###"]),
        ("k1a", ["@#@ #@#"], ["k1a #@#"]),
        ("x", ["#####"], []),
        ("123456", ["#####"], []),
    ],
)
def test_a_prefix_fits_the_shapes_it_can_begin(prefix, shapes, templates):
    assert templates_for(prefix, shapes) == templates


def test_filled_codes_keep_their_shape():
    rng = Rng(0)
    assert all(re.fullmatch(r"m\d ?\d[a-z]{2}", postal_code(rng, "m# #@@")) for _ in range(200))


def test_namesakes_rank_by_weight_unless_qualified():
    province = NamedPlace(1, "AA", "admin", 2e5, {"alpha": 1})
    capital = NamedPlace(2, "AA", "city", 1e5, {"alpha": 1}, admin=province)
    village = NamedPlace(3, "BB", "town", 100, {"alpha": 1, "home": 1})
    namesakes, rng = (
        Meanings(Knowledge([province, capital, village], {}, {}, {"home": 1e5}, {}, [])),
        Rng(0),
    )
    meant = Counter(namesakes.meant(rng, village, "alpha") for _ in range(1000))
    assert meant[capital] > 900
    assert meant[village] == 0
    assert namesakes.meant_within(rng, village, "alpha", None) is village
    assert namesakes.meant(rng, village, "home") is None


@pytest.mark.parametrize("name", ["aliases", "districts", "postcodes", "regions", "universities"])
def test_word_lists_are_well_formed(name):
    for row in wordlists.table(name):
        assert list(row) == ["country", "admin", "city", "fame", "names"]
        assert re.fullmatch("[A-Z]{2}", row["country"]), row
        assert row["fame"] in ("1", "2", "3"), row
        assert all(part.strip() for part in row["names"].split("|")), row


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"not xz", "cannot read"),
        (lzma.compress(b"{}")[:-8], "cannot read"),
        (lzma.compress(b"[]"), "format version"),
        (lzma.compress(b'{"format_version": 99}'), "format version 99"),
    ],
)
def test_a_bad_knowledge_file_is_refused(tmp_path, content, message):
    (tmp_path / "knowledge.json.xz").write_bytes(content)
    with pytest.raises(InputError, match=message):
        Knowledge.load(tmp_path / "knowledge.json.xz")


def test_a_wrong_cldr_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="subdivisions"):
        build_knowledge(Labels({}), tmp_path)
