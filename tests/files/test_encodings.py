import random

import pytest
from fixtures.saving import saved

from carmen_seq2seq.errors import InputError
from carmen_seq2seq.files.encoding import Transcoder
from carmen_seq2seq.files.source import HEAD_BYTES, Source

TOWNS = [
    "Malmö",
    "São Paulo",
    "København",
    "Bogotá",
    "España",
    "Côte d’Ivoire",
    "Ísafjörður",
    "Å",
    "It’s £5 – “home”",
]
ENCODINGS = ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be"]


def text_of(path, encoding=None):
    with Source(path, encoding) as source:
        return b"".join(source.chunks()).decode()


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_each_encoding_gives_the_same_text(encoding, tmp_path):
    for town in TOWNS:
        text = f"id,location\r\n1,Oslo\r\n2,{town}"
        assert text_of(saved(tmp_path, "a.csv", text.encode(encoding))) == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_chunks_may_end_anywhere(encoding):
    rng = random.Random(0)
    for _ in range(100):
        text = "\n".join(rng.choices(["Oslo", "Lima", *TOWNS], k=5))
        data = text.encode(encoding)
        cuts = sorted(rng.choices(range(len(data)), k=12))
        chunks = (data[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True))
        assert b"".join(Transcoder("a", None).convert(chunks)) == text.encode()


def test_a_stray_zero_byte_tells_no_encoding(tmp_path):
    assert text_of(saved(tmp_path, "a.txt", "Oslo\0\nMalmö\n")) == "Oslo\0\nMalmö\n"


def test_the_first_accent_may_come_late(tmp_path):
    text = "Oslo\n" * HEAD_BYTES + "Malmö\n"
    assert text_of(saved(tmp_path, "a.txt", text.encode("cp1252"))) == text


@pytest.mark.parametrize(
    ("town", "encoding"),
    [
        ("Москва", "cp1251"),
        ("Уфа", "cp1251"),
        ("Уфа,We moved here from the north when the children were small\nМосква\nОмск", "cp1251"),
        ("東京都渋谷区", "cp932"),
        ("東京", "cp932"),
        ("池田", "cp932"),
        ("池袋", "cp932"),
        ("СПб", "koi8_r"),
        ("Łowicz", "cp1250"),
        ("İmamoğlu", "cp1254"),
        ("Bulanık", "cp1254"),
        ("北京", "gbk"),
        ("مصر", "cp1256"),
        ("Kraków\nŁódź\nGdańsk", "cp1250"),
        ("Zürich\nMontréal\nSão Paulo", "mac_roman"),
    ],
)
def test_another_code_page_must_be_named(town, encoding, tmp_path):
    path = saved(tmp_path, "a.csv", f"location\n{town}\n".encode(encoding))
    with pytest.raises(InputError, match="--encoding"):
        text_of(path)
    assert text_of(path, encoding) == f"location\n{town}\n"


def test_a_stray_byte_does_not_make_utf8_read_as_something_else(tmp_path):
    with pytest.raises(InputError, match="--encoding"):
        text_of(saved(tmp_path, "a.csv", b"location\nOslo \xf0\x9f\n" + "Malmö\n".encode()))


def test_utf16_that_ends_inside_a_character_is_cut_short(tmp_path):
    with Source(saved(tmp_path, "a.txt", "Oslo\nLima".encode("utf-16")[:-1])) as source:
        assert b"".join(source.chunks()) == b"Oslo\nLim" and "cut short" in source.damage
