"""The manual's links resolve, it names every option and field, and it stays short."""

import argparse
import importlib
import re
from dataclasses import fields

import pytest
from manual.examples import GUIDE, PAGES, ROOT, name_of, prose

from carmen_seq2seq import Geolocator, Match, __version__
from carmen_seq2seq.cli import COMMANDS

LINKING = [*PAGES, ROOT / "CHANGELOG.md", *sorted(ROOT.glob("carmen_seq2seq/**/*.md"))]
REFERENCE = "\n".join(prose(page) for page in PAGES if page not in GUIDE)


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", LINKING, ids=name_of)
def test_links_resolve(page):
    links = re.findall(r"]\((?!https?:)([^)]+)\)", prose(page))
    assert [link for link in links if not resolves(page, link)] == []


def test_pages_that_are_named_elsewhere_exist():
    files = [*LINKING, *ROOT.glob("carmen_seq2seq/**/*.py"), *ROOT.glob("benchmarks/*.py")]
    text = "\n".join(file.read_text("utf-8") for file in files)
    named = set(re.findall(r"\b(?:docs/[\w/]+\.md|benchmarks/\w+\.py)", text))
    assert named and [name for name in named if not (ROOT / name).is_file()] == []


def test_the_readme_links_to_every_page():
    assert [name for name in map(name_of, PAGES[1:]) if f"]({name})" not in prose(PAGES[0])] == []


@pytest.mark.parametrize("command", COMMANDS)
def test_the_reference_has_every_option(command):
    parser = argparse.ArgumentParser(add_help=False)
    importlib.import_module(f"carmen_seq2seq.cli.{command}").add_arguments(parser)
    options = {max(action.option_strings, key=len) for action in parser._actions if action.option_strings}
    options -= {f"--{keyword.replace('_', '-')}" for keyword in Geolocator().options}
    options -= {"--output", "--no-compile"}  # The pages have -o and --compile.
    assert [option for option in options if not re.search(rf"{option}[ `]", REFERENCE)] == []


def test_the_reference_has_every_keyword_and_field():
    names = [*Geolocator().options, *(field.name for field in fields(Match))]
    assert [name for name in names if f"`{name}`" not in REFERENCE] == []


@pytest.mark.parametrize(("pages", "limit"), [(GUIDE, 6000), (PAGES, 17_000)], ids=["guide", "whole"])
def test_word_limits(pages, limit):
    assert sum(len(page.read_text("utf-8").split()) for page in pages) < limit


def test_the_changelog_and_the_citation_have_this_version():
    assert re.search(r"(?m)^## (.*)", prose(ROOT / "CHANGELOG.md"))[1] == __version__
    assert f"\nversion: {__version__}\n" in (ROOT / "CITATION.cff").read_text("utf-8")
