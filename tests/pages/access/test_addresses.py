"""The address in links and QR codes, on made-up machines. Nothing connects to these addresses."""

import socket
from types import SimpleNamespace

import psutil
import pytest
import segno

from analytics.classroom.classes import new_class
from app import banner
from components.server.access import private_key
from components.server.hosting import Hosting, adapters
from tests.pages.calling import Caller

REAL = "192.0.2.23"
ANY = Hosting("0.0.0.0", classes=True)


@pytest.fixture
def machine(monkeypatch):
    """Its adapters by name, each with an address and perhaps a hardware address."""
    own = {}

    def listed():
        families = (socket.AF_INET, psutil.AF_LINK)
        return {
            name: [
                SimpleNamespace(family=family, address=address)
                for family, address in zip(families, text.split(), strict=False)
            ]
            for name, text in own.items()
        }

    monkeypatch.setattr(psutil, "net_if_addrs", listed)
    monkeypatch.setattr(
        psutil, "net_if_stats", lambda: {name: SimpleNamespace(isup=name != "off") for name in own}
    )
    return own


@pytest.mark.parametrize(
    ("name", "address"),
    [
        ("vEthernet (WSL (Hyper-V firewall))", "198.51.100.9"),
        ("VirtualBox Host-Only Network", "198.51.100.9"),
        ("VMware Network Adapter VMnet8", "198.51.100.9"),
        ("Ethernet 2", "198.51.100.9 0A-00-27-00-00-0F"),
        ("Local Area Connection* 10", "198.51.100.9"),
        ("OpenVPN Wintun", "198.51.100.9"),
        ("Tailscale", "198.51.100.9"),
        ("bridge100", "198.51.100.9"),
        ("utun3", "198.51.100.9"),
        ("docker0", "198.51.100.9"),
        ("Unheard of", "198.51.100.1"),
    ],
)
def test_a_virtual_adapter_comes_last(machine, name, address):
    machine |= {name: address, "lo": "127.0.0.1", "off": "203.0.113.5"}
    machine["Ethernet"] = f"{REAL} 3C-52-82-11-22-33"
    assert [adapter.host for adapter in adapters()] == [REAL, address.split()[0]]


def test_everything_follows_the_choice_and_a_new_address(machine, serve, saved):
    machine |= {"Ethernet": "198.51.100.9", "Wi-Fi": REAL}
    room, url = new_class(saved), serve(ANY)
    room.admit("Ann")
    teacher, port = Caller(url, f"/teach/{private_key(saved)}"), url.rpartition(":")[2]

    def check(said, host):
        join = f"http://{host}:{port}/join"
        link = f"{join}?i={room.record.invitation}"
        assert link in said
        assert segno.make(link, micro=False).svg_data_uri(scale=8, border=3, light="#fff") in said
        assert f"{host}:{port}/join" in teacher.http.get(f"{url}/class/{room.id}/slips").text
        assert f"{join}?r=" in teacher.http.get(f"{url}/class/{room.id}/codes.csv").text
        assert f"Students join at: {join}" in "".join(banner(saved, ANY, port)[1])

    check(teacher.open("/class"), REAL)
    assert "poster" not in teacher.set("poster-timer", n_intervals=1)
    teacher.set("class-address", value="198.51.100.9 (Ethernet)")
    check(teacher.open("/class"), "198.51.100.9")

    machine["Ethernet"] = "198.51.100.77"
    check(said := teacher.set("poster-timer", n_intervals=1), "198.51.100.77")
    assert "address has changed" in said
    assert teacher.props["class-address"]["value"] == "198.51.100.77 (Ethernet)"
    del machine["Ethernet"]
    check(teacher.set("poster-timer", n_intervals=1), REAL)
    assert "no longer has" in teacher.set("class-address", value="198.51.100.77 (Ethernet)")
    machine["Ethernet"] = "198.51.100.78"
    check(teacher.open("/class"), "198.51.100.78")
    teacher.set("class-address", value="")
    check(teacher.open("/class"), REAL)
    machine.clear()
    assert "on no network" in teacher.set("poster-timer", n_intervals=1)
