import random

import pytest
from profiles import made_up_profiles

from carmen_seq2seq.lookup.lookup import Lookup
from carmen_seq2seq.lookup.ornament import without_ornament
from carmen_seq2seq.text import normalise

ORNAMENTS = [
    "{} ✨",
    "📍{}",
    "{},",
    "({})",
    "[{}]",
    "~*{}*~",
    "{} ❤️",
    "🏳️‍🌈 {} 🇪🇺",
    "{} <3",
    '"{}"',
    "{}!!",
    "✈️ {}",
]


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("Austin 🌵 TX", "austin * tx"),
        ("Austin, 🌵 TX", "austin, tx"),
        ("Cork ✈️ Leeds ➡️ York", "cork → leeds → york"),
        ("✨ 🇰🇪 ✨", "🇰🇪"),
        ("🏴󠁧󠁢󠁳󠁣󠁴󠁿!", "🏴󠁧󠁢󠁳󠁣󠁴󠁿"),
        ("(+254)", "+254"),
        ("/dev/null", "/dev/null"),
        ("दिल्ली।", "दिल्ली"),
        ("🌍🌎", "🌍🌎"),
    ],
)
def test_only_what_means_nothing_is_taken_off(text, plain):
    assert without_ornament(normalise(text)) == plain


def test_the_model_reads_the_same_with_any_ornament():
    rng, lookup = random.Random(0), Lookup()
    for text in filter(lambda text: any(map(str.isalpha, text)), made_up_profiles(500)):
        ornate = rng.choice(ORNAMENTS).format(text)
        assert lookup.annotate(normalise(ornate)).text == lookup.annotate(normalise(text)).text
