"""How the server is hosted, and the addresses by which others reach it."""

import ipaddress
import socket
from dataclasses import dataclass

import psutil

VIRTUAL = ("docker", "br-", "veth", "virbr", "vmnet", "vbox", "utun", "tun", "tailscale", "wg")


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


def addresses(hosting: Hosting, port: int | str) -> list[str]:
    """Where other people find this server, the likeliest first."""
    if hosting.public_url:
        return [hosting.public_url]
    hosts = [hosting.host]
    if hosting.host in ("0.0.0.0", "::"):
        hosts = _network_hosts() or [socket.gethostname()]
    return [f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}" for host in hosts]


def _network_hosts() -> list[str]:
    """This machine's IPv4 addresses, with those of virtual adapters last."""
    adapters, states = psutil.net_if_addrs(), psutil.net_if_stats()
    hosts = [
        ipaddress.ip_address(address.address)
        for name in sorted(adapters, key=lambda name: name.lower().startswith(VIRTUAL))
        for address in adapters[name]
        if address.family == socket.AF_INET and name in states and states[name].isup
    ]
    return [str(host) for host in hosts if not (host.is_loopback or host.is_link_local)]
