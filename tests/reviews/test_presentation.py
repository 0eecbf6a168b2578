"""Instructions as HTML, and differences between rounds."""

import random
from html.parser import HTMLParser

import pytest

from designer.expressions import Scope
from designer.expressions.markdown import MarkdownTemplate
from designer.reviews.differences import differences
from designer.reviews.instructions import as_html


class Parsed(HTMLParser):
    def __init__(self, source, value=None):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(as_html(MarkdownTemplate(source).evaluate(Scope({"input": value}))))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("href", "src")]

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize(
    "source", ["{{ input }}", "**{{ input }}**", "`{{ input }}`", "```\n{{ input }}\n```", "- {{ input }}"]
)
def test_any_value_is_shown_as_it_is_and_adds_no_markup(source):
    pieces = [
        "*",
        "`",
        "```",
        "\n\n",
        "# ",
        "<b>",
        "&amp;",
        "![a](http://a.test/b)",
        "[a]: b",
        "|",
        "\\",
        "é",
        "\ue000",
        "41",
    ]
    chance, plain = random.Random(4), Parsed(source, "word")
    for _ in range(100):
        value = "".join(chance.choices(pieces, k=5))
        page = Parsed(source, value)
        assert (page.tags, page.text) == (plain.tags, plain.text.replace("word", value))


@pytest.mark.parametrize(
    ("source", "value", "links"),
    [
        ("[Order](https://shop.test/orders/{{ input }})", "../a?b", ["https://shop.test/orders/..%2Fa%3Fb"]),
        ("[Receipt]({{ input }})", 'https://shop.test/a?b="c"', ["https://shop.test/a?b=%22c%22"]),
        ("[Receipt]({{ input }})", "javascript:alert(1)", []),
        ("[Receipt](data:text/html,a)", None, []),
        ('<img src="https://shop.test/a.png">', None, []),
    ],
)
def test_links_lead_only_to_the_web(source, value, links):
    assert Parsed(source, value).links == links


def test_the_designer_s_own_images_are_not_loaded_either():
    assert "img" not in Parsed("![Logo](https://shop.test/a.png)").tags


def test_an_inserted_row_is_one_difference():
    rows = [{"item": name, "qty": 1} for name in "abc"]
    found = differences({"lines": rows, "gone": 1}, {"lines": [{"item": "new"}, *rows[:2], {"item": "c", "qty": True}]})
    assert [(each.path, each.change) for each in found] == [
        (("lines", 0), "added"),
        (("lines", 3, "qty"), "changed"),
        (("gone",), "removed"),
    ]


def test_the_pieces_of_a_changed_text_add_up_to_both_versions():
    chance = random.Random(11)
    for length in [*range(8, 60), 2000]:
        before, after = (
            "".join(chance.choices(["pay ", "now", ", ", "\n", " 5 € "], k=length)) + " a b c d" for _ in "ab"
        )
        (difference,) = differences(before, after)
        assert "".join(piece.text for piece in difference.pieces if piece.change != "added") == before
        assert "".join(piece.text for piece in difference.pieces if piece.change != "removed") == after
