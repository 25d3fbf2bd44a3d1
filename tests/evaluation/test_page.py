import plotly.graph_objects as go
import pytest
from browser import open_page

from carmen_seq2seq.reports.page import render_page
from carmen_seq2seq.reports.tables import Table

TEXTS = [
    "</script><script>alert(1)</script>",
    '<a href="other.html">home</a>',
    "<img src=x.png onerror=alert(1)>",
    "<b>R&amp;B</b><br>city",
    "<!-- %{x} $x$",
]


def save(tmp_path, *blocks, title="Report"):
    path = tmp_path / "page.html"
    path.write_text(render_page(title, [(title, blocks)], summary=title), encoding="utf-8")
    return path


@pytest.mark.slow
def test_text_stays_text_everywhere(tmp_path):
    figure = go.Figure(go.Bar(y=TEXTS, x=[1, 2, 3, 4, 5], text=TEXTS, orientation="h"))
    table = Table([{TEXTS[1]: text} for text in TEXTS], caption=TEXTS[2])
    with open_page(save(tmp_path, TEXTS[0], table, figure, "cut \ud83d", title=TEXTS[0])) as visit:
        page = visit.page
        assert page.title() == page.inner_text("h1") == page.inner_text("h2") == TEXTS[0]
        assert page.locator("td").all_text_contents() == TEXTS
        assert page.locator(".ytick text").all_text_contents() == TEXTS
        assert page.locator(".bartext").all_text_contents() == TEXTS
        assert page.locator("main img, main b, main a[href], .main-svg a").count() == 0
        assert (visit.requests, visit.errors) == ([], [])


@pytest.mark.slow
def test_the_policy_forbids_loading_anything(tmp_path):
    (tmp_path / "dot.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    load = """() => new Promise(done => Object.assign(new Image(),
        {onload: () => done("loaded"), onerror: () => done("refused"), src: "dot.svg"}))"""
    with open_page(save(tmp_path, "Nothing")) as visit:
        assert visit.page.evaluate(load) == "refused"
        assert any("Content Security Policy" in error for error in visit.errors)


def test_tables_for_the_terminal_and_markdown():
    table = Table(
        [{"Name": "a|b\n<i>", "Rows": 12345, "Share": 0.5}, {"Name": "c", "Rows": 1, "Share": None}]
    )
    assert table.as_text().splitlines() == [
        "Name       Rows  Share",
        "-------  ------  -----",
        "a|b <i>  12,345  0.500",
        "c             1      -",
    ]
    assert table.as_markdown().splitlines()[1:3] == [
        "| --- | ---: | ---: |",
        r"| a\|b \<i\> | 12,345 | 0.500 |",
    ]
