import random
import subprocess
import sys

import pytest

from carmen_seq2seq.text import MAX_CHARACTERS, normalise, unaccent


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("  New\tYORK\n", "new york"),
        ("Ｔｏｋｙｏ", "tokyo"),
        ("𝓟𝓪𝓻𝓲𝓼", "paris"),
        ("ᴄᴀʟɪғᴏʀɴɪᴀ", "california"),
        ("🅾🆂🅻🅾", "oslo"),
        ("∂υвℓιη", "dublin"),
        ("ᗪᗩᒪᒪᗩᔕ", "dallas"),
        ("🇷\u200b🇴\u200b🇲\u200b🇦 🇮🇹", "roma 🇮🇹"),
        ("Москва Αθήνα Πατρα", "москва αθήνα πατρα"),
        ("İZMİR", "izmir"),
        ("Diyarbakır", "diyarbakir"),
        ("الإسكندرية", "الاسكندريه"),
        ("القَاهِـــرَة", "القاهره"),
        ("١٥ مايو ۲۳ ११०००१", "15 مايو 23 110001"),
        ("ｵｵｻｶ", "オオサカ"),
        ("\u200fLima\ud83d", "lima"),
        ("Київ Запорiжжя", "київ запоріжжя"),
        ("Z<U+00FC>rich &amp;amp; Gen\\u00e8ve", "zürich & genève"),
        ("\\ud83c\\udde7\\ud83c\\uddf7", "🇧🇷"),
        ("æ—¥æœ¬", "日本"),
        ("R&B 100% c:\\users", "r&b 100% c:\\users"),
        ("Sa\u0303o Paulo", "são paulo"),
    ],
)
def test_spellings_of_one_name_become_one(written, plain):
    assert normalise(written) == plain


def test_two_threads_may_meet_the_first_accent_and_the_first_escape_together():
    program = """
import sys
from concurrent.futures import ThreadPoolExecutor
from carmen_seq2seq.text import normalise

sys.setswitchinterval(1e-6)
with ThreadPoolExecutor(2) as pool:
    assert list(pool.map(normalise, ["É", "A &amp; B"])) == ["é", "a & b"]
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_only_the_beginning_of_a_huge_text_is_read():
    assert normalise("é" * 10_000_000) == "é" * MAX_CHARACTERS


def test_unaccent_keeps_other_scripts():
    assert unaccent("łódź tromsø がっこう") == "lodz tromso がっこう"


def test_any_text_becomes_encodable_and_singly_spaced():
    rng = random.Random(0)
    for _ in range(3000):
        text = normalise("".join(chr(rng.randrange(rng.choice([0x80, 0x700, 0x20000]))) for _ in range(12)))
        assert text.encode().decode() == " ".join(text.split())
