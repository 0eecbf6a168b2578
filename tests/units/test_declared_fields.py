import pytest

from designer.common.errors import InvalidFields
from designer.nodes.fields import DeclaredField, convert_fields


def converted(type, value):
    return convert_fields([DeclaredField(name="x", type=type)], {"x": value})["x"]


@pytest.mark.parametrize(
    ("type", "given", "value"),
    [
        ("number", " 250 ", 250),
        ("number", "2.50", 2.5),
        ("number", 2.0, 2.0),
        ("number", "9007199254740993", 2**53 + 1),
        ("integer", 3.0, 3),
        ("boolean", "Yes", True),
        ("boolean", False, False),
        ("text", " 007 ", " 007 "),
        ("text", 7, "7"),
        ("date", "2027-01-31", "2027-01-31"),
    ],
)
def test_a_value_becomes_its_declared_type(type, given, value):
    assert repr(converted(type, given)) == repr(value)


@pytest.mark.parametrize(
    ("type", "given"),
    [
        ("number", "1,234"),
        ("number", "inf"),
        ("number", True),
        ("number", ""),
        ("integer", 2.5),
        ("integer", "1.000"),
        ("text", "  "),
        ("boolean", "maybe"),
        ("text", ["a"]),
        ("date", "01/02/2027"),
        ("date", "86400"),
        ("list", "a"),
        ("object", []),
    ],
)
def test_a_value_that_would_have_to_be_guessed_is_refused(type, given):
    with pytest.raises(InvalidFields, match="x: This "):
        converted(type, given)


def test_a_choice_is_given_back_as_it_was_declared():
    field = DeclaredField(name="x", type="choice", choices=["Travel", "10"])
    assert [field.convert(" travel "), field.convert(10)] == ["Travel", "10"]
    with pytest.raises(ValueError, match="one of Travel, 10, not 'Meals'"):
        field.convert("Meals")


@pytest.mark.parametrize(("choices", "cause"), [([], "at least one"), (["a", "A"], "twice")])
def test_a_choice_field_needs_distinct_choices(choices, cause):
    with pytest.raises(ValueError, match=cause):
        DeclaredField(name="x", type="choice", choices=choices)


def test_a_fraction_is_shown_when_a_whole_number_is_wanted():
    with pytest.raises(ValueError, match=r"a whole number, not 1\.5"):
        DeclaredField(name="count", type="integer").convert(1.5)
