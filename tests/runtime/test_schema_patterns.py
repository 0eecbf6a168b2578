import json

import pytest

from runtime.agents.schemas import Schema

ENDLESS, BAIT = "^(a|aa)+$", "a" * 80 + "!"


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        ({"pattern": ENDLESS}, BAIT),
        ({"$schema": "http://json-schema.org/draft-07/schema#", "items": {"pattern": ENDLESS}}, [BAIT]),
        ({"additionalProperties": False, "patternProperties": {ENDLESS: {}}}, {BAIT: 1}),
    ],
)
def test_a_pattern_that_would_never_finish_is_an_error(schema, value):
    with pytest.raises(ValueError, match="took too long"):
        Schema(schema).parse(json.dumps(value))


def test_patterns_keep_their_meaning():
    schema = Schema({"patternProperties": {"^n": {"pattern": r"^\d+$"}}, "additionalProperties": False})
    assert schema.parse('{"n1": "12"}') == {"n1": "12"}
    for text, cause in (('{"n1": "x"}', "n1: 'x' does not match"), ('{"m": "1"}', "'m' was unexpected")):
        with pytest.raises(ValueError, match=cause):
            schema.parse(text)


def test_a_pattern_may_name_a_class_of_unicode_but_must_be_readable():
    letters = Schema({"pattern": r"^\p{L}+$"})
    assert letters.parse('"Müller"') == "Müller"
    with pytest.raises(ValueError, match="does not match"):
        letters.parse('"7"')
    with pytest.raises(ValueError, match="Not a valid JSON schema"):
        Schema({"pattern": "("})
