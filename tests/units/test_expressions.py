import random

import pytest

from designer.expressions import Condition, ExpressionError, Scope, Template, UrlTemplate, ValueTemplate

INPUT = {
    "items": [{"sku": "b", "price": 2.5}, {"sku": "A", "price": 1}],
    "keys": 1,
    "text": "250",
    "flag": "false",
    "sly": "{{ 7 * 7 }}",
    "none": None,
    "big": "x" * 1_000_000,
}


def evaluate(source, cls=ValueTemplate):
    return cls(source).evaluate(Scope({"input": INPUT, "nodes": {"a-b": {"output": 1}}, "vars": {}, "run": {}}))


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("{{ input.items }}", INPUT["items"]),
        ("{{ input.keys }}", 1),
        ("{{ input.items.0.sku }}{{ input.items[-1]['sku'] }}", "bA"),
        ("{{ input.sly }}", "{{ 7 * 7 }}"),
        ("n={{ input.keys }} {{ true }} {{ input.none }}{{ [1, 'a'] }}", 'n=1 true [1,"a"]'),
        ({"a": ["{{ 1 + 2 * 3 }}", 4, None]}, {"a": [7, 4, None]}),
        ("{{ input.text | int + 1 }}", 251),
        ("{{ 2.675 | round(2) }} {{ 2.5 | round }} {{ 3 | fixed }}", "2.68 3 3.00"),
        ("{{ (0.7 * 0.05) | round(2) }} {{ (1.1 * 100) | round(0, 'ceil') }}", "0.04 110"),
        ("{{ (0.3 - 0.1 - 0.2) | fixed }} {{ (-0.001) | round(2) }} {{ (-0.005) | fixed }}", "0.00 0.0 -0.01"),
        ("{{ 1234567890123456.5 | round }} {{ (0.1 + 0.2) | round(17) }}", "1234567890123457 0.30000000000000004"),
        ("{{ input.items | sum(attribute='price') }}", 3.5),
        ("{{ input.items | sort(attribute='sku') | map(attribute='sku') | map('lower') | join(', ') }}", "a, b"),
        ("{{ input.items | selectattr('price', '>', 2) | length }}", 1),
        ("{{ input.nope.deeper | default('-') }}{{ '' | default('x', true) }}{{ 0 | default(1) }}", "-x0"),
        ("{{ [nodes['a-b'].output, nodes.other is defined, input.none is none, null] }}", [1, False, True, None]),
        ("{{ 'y' if 0 < input.keys < 2 and not input.none else 'n' }}", "y"),
        ("{{ [] | first | default(1) }}{{ [] | max | default(2) }}{{ input.nope | sum | default(3) }}", "123"),
        ("{{ ['10115', '01067'] | sort + ['b', '9', 'A'] | sort(true) }}", ["01067", "10115", "b", "A", "9"]),
        ("{{ [10, 10.0, {'a': 1, 'b': [2]}, {'b': [2], 'a': 1}] | unique }}", [10, {"a": 1, "b": [2]}]),
        ("{{ input.none or 'else' }}", "else"),
        ("{{ {'k': input.text[1:] ~ 1} }}", {"k": "501"}),
        (
            "{% for i in input.items if i.price %}{{ loop.index }}{{ i.sku }}{{ ',' if not loop.last }}{% endfor %}",
            "1b,2A",
        ),
        ("{% for k, v in {'a': 1} | items %}{{ k }}={{ v }}{% endfor %}", "a=1"),
        ("{% if false %}a{% elif input.keys %}b{% else %}c{% endif %}\n", "b\n"),
        ("ticket {#{{ 1 }}", "ticket {#1"),
    ],
)
def test_an_expression_gives_its_value(source, value):
    assert repr(evaluate(source)) == repr(value)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("input.item", "Did you mean 'items'? Its keys are: items, keys"),
        ("input.__class__", "has no key '__class__'"),
        ("input.text.upper", "input.text is text"),
        ("total", "for example, input.total"),
        ("input.text > 100", 'input.text is text ("250")'),
        ("input.text > '1000'", "needs a number"),
        ("input.text == 250", "compared with a number"),
        ("input.text in [250]", "compared with a number"),
        ("input.text * 2", "needs a number"),
        ("input.text + input.text", "To join texts, use ~"),
        ("input.none > 1", "input.none is null"),
        ("1 if input.flag else 2", "would count as true"),
        ("'abc' | int", "not a number"),
        ("'nan' | float", "not a number"),
        ("[{'off': 5}, {}] | sum(attribute='off') | default(0)", "an item has no key 'off'"),
        ("[{'paid': true}, {}] | selectattr('paid') | first is defined", "an item has no key 'paid'"),
        ("[[1], []] | map('first') | default([])", "it is empty"),
        ("['9.50', '10.00'] | max", "would put '10.00' before '9.50'"),
        ("[{'n': '10'}, {'n': '9'}] | min(attribute='n')", "would put '10' before '9'"),
        ("['9', '10'] | sort", "would put '10' before '9'"),
        ("1 / 0", "divide by zero"),
        ("input.items.append(1)", "cannot be called"),
        ("input | lenght", "Did you mean 'length'?"),
        ("nodes[input.text]", "Name a node"),
        ("1 }}{% set a = 1 %}{{ 1", "'set' is not part"),
        ("1 }}{% include 'x' %}{{ 1", "'include' is not part"),
        ("1 }}{% macro m() %}{% endmacro %}{{ 1", "'macro' is not part"),
        ("(" * 5000 + "1" + ")" * 5000, "nested too deeply"),
        ("9 ** (9 ** 9)", "too large"),
        ("1e308 * 10", "too large"),
        ("range(10 ** 30)", "at most 100,000"),
        ("input.big | replace('x', input.big)", "larger than 10 MB"),
        ("range(100000) | join(input.big)", "larger than 10 MB"),
        ("[" + "input, " * 1000 + "]", "larger than 10 MB"),
        ("input.big" + " | upper" * 60, "50 MB of values in all"),
        ("1 }}{% for i in range(99) %}{{ input }}{% endfor %}{{ 1", "larger than 10 MB"),
        ("1 }}" + "{% for i in input.items %}" * 40 + "{% endfor %}" * 40 + "{{ 1", "longer than 1 s"),
    ],
    ids=lambda text: text[:40],
)
def test_a_faulty_expression_names_its_cause(source, cause):
    with pytest.raises(ExpressionError) as error:
        evaluate("{{ " + source + " }}")
    assert cause in str(error.value)


def test_each_kind_of_setting_reads_its_source_in_its_own_way():
    assert evaluate("{{ input.keys }}", Template) == "1"
    assert evaluate("input.keys > 0", Condition) is evaluate(" {{ input.keys }} ", Condition) is True
    assert evaluate("http://h/{{ 'a b' }}/{{ 'a b' | urlencode }}", UrlTemplate) == "http://h/a%20b/a%20b"
    with pytest.raises(ExpressionError, match="must be text"):
        UrlTemplate(5)


def test_random_expressions_give_json_or_an_expression_error():
    from designer.common import jsontext
    from designer.expressions.filters import FILTERS, TESTS

    rng = random.Random(1)
    atoms = ["input.items", "input.text", "input.none", "input.items.0", "-1", "0", "2.5", "true", "''", "'sku'", "[]"]
    operators = ["+", "-", "*", "/", "//", "%", "**", "~", "<", "==", "in", "and"]

    def expression(depth):
        if not depth:
            return rng.choice(atoms)
        left, args = expression(depth - 1), ", ".join(rng.choices(atoms, k=rng.randrange(3)))
        return rng.choice(
            [
                f"({left} {rng.choice(operators)} {expression(depth - 1)})",
                f"({left} | {rng.choice(sorted(FILTERS))}({args}))",
                f"({left} is {rng.choice([name for name in TESTS if name.isalpha()])}({args}))",
                f"({left})[{rng.choice(atoms)}]",
            ]
        )

    values = 0
    for _ in range(4000):
        try:
            value = evaluate("{{ " + expression(rng.randint(1, 2)) + " }}")
        except ExpressionError:
            continue
        assert jsontext.parse_untrusted(jsontext.dump(value)) == value
        values += 1
    assert values > 200


@pytest.mark.parametrize("key", ["items", "keys", "values", "get", "count"])
def test_a_key_named_like_a_method_is_data_or_is_missing(key):
    template = ValueTemplate(f"{{{{ input.{key} }}}}")
    assert template.evaluate(Scope({"input": {key: 7}})) == 7
    with pytest.raises(ExpressionError, match=f"has no key '{key}'"):
        template.evaluate(Scope({"input": {"other": 7}}))


@pytest.mark.parametrize(
    "source",
    [
        "{{ input.new | select('in', input.old) | length }}",
        "{{ input.new | reject('in', input.old) | length }}",
        "{% for x in input.new if x in input.old and x in input.new %}{{ loop.length if loop.last }}{% endfor %}",
    ],
)
def test_two_lists_are_matched_without_comparing_every_pair(source):
    class Counted(str):
        __hash__ = str.__hash__

        def __eq__(self, other):
            compared.append(other)
            return str.__eq__(self, other)

    compared = []
    lists = {"new": [{"id": Counted(n)} for n in range(400)], "old": [{"id": Counted(n)} for n in range(200, 600)]}
    assert Template(source).evaluate(Scope({"input": lists})) == "200"
    assert len(compared) < 20_000


def test_a_list_that_is_searched_often_gives_the_same_answers():
    known = [*range(50), "a", None, 2.5, [], [1, [2]], {"a": 1, "b": {}}]
    wanted = [1.0, 50, "a", "b", None, 2.5, [], {}, [1, [2]], [[2], 1], {"b": {}, "a": 1.0}, [["a", 1], ["b", {}]]] * 4
    scope = Scope({"input": {"known": known, "wanted": wanted, "texts": ["a"] * 30 + ["7"]}})
    found = ValueTemplate("{{ input.wanted | select('in', input.known) }}").evaluate(scope)
    assert found == [each for each in wanted if each in known]
    with pytest.raises(ExpressionError, match="compared with a number"):
        ValueTemplate("{{ input.texts | select('in', input.known) }}").evaluate(scope)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("input.text | int(0)", "int takes no arguments"),
        ("input | tojson(indent=2)", "tojson takes no arguments"),
        ("input.items | map(attribute='a', default=0)", "map takes: name, attribute"),
        ("input.text | replace('a')", "replace takes: old, new"),
        ("input.keys is divisibleby", "divisibleby takes: divisor"),
    ],
)
def test_arguments_that_a_filter_does_not_take_are_found_before_it_runs(source, cause):
    with pytest.raises(ExpressionError, match=cause):
        Condition(source)
