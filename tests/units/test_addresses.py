from ipaddress import ip_address

import pytest

from designer.connections.addresses import is_allowed, is_public

PRIVATE = """
0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 168.63.129.16 169.254.169.254 172.16.0.1 192.0.0.192 192.168.1.1 198.18.0.1
224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::127.0.0.1 ::ffff:10.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2002:7f00:1::
2001::1 fc00::1 fd00:ec2::254 fe80::1 fec0::1 ff02::1
"""


@pytest.mark.parametrize("address", PRIVATE.split())
def test_addresses_that_lead_inside_are_not_public(address):
    assert not is_public(ip_address(address))


@pytest.mark.parametrize("address", ["8.8.8.8", "2606:4700::1111", "::ffff:8.8.8.8", "64:ff9b::808:808"])
def test_ordinary_addresses_are_public(address):
    assert is_public(ip_address(address))


@pytest.mark.parametrize(
    ("entry", "allowed"),
    [
        ("ERP.local", True),
        ("erp.local:80", True),
        ("erp.local:81", False),
        ("10.0.0.0/8", True),
        ("10.0.0.6", False),
        ("local", False),
    ],
)
def test_the_allow_list_takes_names_ports_and_ranges(entry, allowed):
    assert is_allowed("erp.local", 80, ip_address("10.0.0.5"), [entry]) is allowed
