import pytest

from designer.nodes.errors import NodeError
from designer.nodes.payload import Payload


@pytest.mark.parametrize("number", ["nan", "inf", "-inf"])
def test_no_kind_of_node_can_send_a_number_that_json_lacks(number):
    with pytest.raises(NodeError, match="not JSON numbers"):
        Payload.of({"total": [float(number)]})


def test_the_names_of_such_numbers_are_ordinary_text():
    assert Payload.of(["NaN", "Infinity"]).text == '["NaN","Infinity"]'
