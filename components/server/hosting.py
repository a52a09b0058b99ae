"""How the server is hosted, and the addresses by which others reach it."""

import ipaddress
import re
import socket
from dataclasses import dataclass
from typing import NamedTuple

import psutil

from analytics.storage.store import Store

CHOICE = "adapter"  # the name of the setting that holds the teacher's choice
# Adapters of virtual machines, containers and VPNs: Linux and macOS, and then Windows.
VIRTUAL_NAMES = re.compile(
    r"^(docker|br-|veth|virbr|lx[cd]|cni|podman|vmnet|vbox|u?tun|tap|wg|zt"
    r"|bridge\d{3}|vmenet|vnic|feth|awdl|llw|ipsec|ppp)"
    r"|virtual|vmware|hyper-v|loopback|bluetooth|vpn|tailscale|zerotier|wireguard|nordlynx|hamachi"
    r"|\* ?\d+$",
    re.IGNORECASE,
)
# Windows often calls such an adapter "Ethernet 2", but its hardware address names the maker:
# VirtualBox, VMware, Hyper-V, Parallels, Cisco's VPN, GlobalProtect and OpenVPN.
VIRTUAL_MAKERS = ("0a0027", "005056", "00155d", "001c42", "00059a", "025041", "00ff")
WIRELESS_NAMES = ("wi-fi", "wifi", "wl")


@dataclass(frozen=True)
class Hosting:
    host: str = "127.0.0.1"
    classes: bool = False
    public_url: str = ""  # where a proxy in front of this server answers

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    @property
    def is_guarded(self) -> bool:
        """Whether visitors need a class code or the private link."""
        return self.classes or bool(self.public_url) or not self.is_loopback

    @property
    def uses_adapters(self) -> bool:
        """Whether others may come to any of this machine's addresses."""
        return self.host in ("0.0.0.0", "::") and not self.public_url


class Adapter(NamedTuple):
    name: str
    host: str  # one of its IPv4 addresses
    is_virtual: bool


def url_of(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def addresses(hosting: Hosting, port: int, store: Store) -> list[str]:
    """Where other people find this server: first the teacher's choice, or else the likeliest."""
    if not hosting.uses_adapters:
        return [hosting.public_url or url_of(hosting.host, port)]
    found = adapters()
    chosen = chosen_adapter(store, found)
    hosts = [adapter.host for adapter in sorted(found, key=lambda adapter: adapter != chosen)]
    return [url_of(host, port) for host in hosts or [socket.gethostname()]]


def choose_adapter(store: Store, adapter: Adapter | None) -> None:
    store.save_setting("", CHOICE, adapter and {"name": adapter.name, "host": adapter.host})


def chosen_adapter(store: Store, found: list[Adapter]) -> Adapter | None:
    """The teacher's choice, if it is connected. It goes by name, so it follows a new address."""
    choice = store.setting("", CHOICE) or {}
    named = [adapter for adapter in found if adapter.name == choice.get("name")]
    return max(named, key=lambda adapter: adapter.host == choice["host"], default=None)


def adapters() -> list[Adapter]:
    """This machine's connections as they are now, the likeliest to reach a classroom first."""
    found, states = [], psutil.net_if_stats()
    for name, own in psutil.net_if_addrs().items():
        hardware = next((one.address for one in own if one.family == psutil.AF_LINK), "")
        is_virtual = re.sub("[:-]", "", hardware).lower().startswith(VIRTUAL_MAKERS)
        found += [
            Adapter(name, one.address, is_virtual or bool(VIRTUAL_NAMES.search(name)))
            for one in own
            if one.family == socket.AF_INET and name in states and states[name].isup
            if not ((host := ipaddress.ip_address(one.address)).is_loopback or host.is_link_local)
        ]
    return sorted(found, key=_unlikeliness)


def _unlikeliness(adapter: Adapter) -> tuple[bool, ...]:
    # A machine has the address ".1" on a network that it made itself, as for a virtual machine.
    is_wireless = adapter.name.lower().startswith(WIRELESS_NAMES)
    return adapter.is_virtual, adapter.host.endswith(".1"), not is_wireless
