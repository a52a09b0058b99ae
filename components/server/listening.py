"""The socket that the server listens on, and the addresses by which others reach it."""

import ipaddress
import logging
import socket
from typing import Any

import psutil
import waitress
from flask import Flask
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import RequestEntityTooLarge

from analytics.reading.limits import MAX_BYTES
from analytics.storage.quotas import STORAGE_BYTES
from components.server.access import Hosting, recognise

STRANGER_BYTES = 2**16
CONNECTIONS = 4_000  # a browser holds up to six
VIRTUAL = ("docker", "br-", "veth", "virbr", "vmnet", "vbox", "utun", "tun", "tailscale", "wg")


def open_door(hosting: Hosting, port: int) -> socket.socket:
    """Callers queue here until `listen` answers them."""
    family = socket.AF_INET6 if ":" in hosting.host else socket.AF_INET
    return socket.create_server((hosting.host, port), family=family)


def listen(server: Flask, hosting: Hosting, door: socket.socket) -> Any:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    proxy = {"trusted_proxy": "*", "trusted_proxy_headers": {"x-forwarded-for"}}
    listener: Any = waitress.create_server(
        server,
        sockets=[door],
        threads=16,
        connection_limit=_allow_connections(),
        asyncore_use_poll=True,
        channel_timeout=30,
        max_request_body_size=MAX_BYTES + 1,
        outbuf_overflow=MAX_BYTES,  # never to a file, so that a full disk still serves pages
        # Only a proxy on this machine is believed about who is calling.
        **(proxy if hosting.public_url and hosting.is_loopback else {}),
    )
    if hosting.is_guarded:
        listener.channel_class = _wary_channel(server)
    return listener


def addresses(hosting: Hosting, port: int | str) -> list[str]:
    """Where other people find this server, the likeliest first."""
    if hosting.public_url:
        return [hosting.public_url]
    hosts = [hosting.host]
    if hosting.host in ("0.0.0.0", "::"):
        hosts = _network_hosts() or [socket.gethostname()]
    return [f"http://[{it}]:{port}" if ":" in it else f"http://{it}:{port}" for it in hosts]


def _network_hosts() -> list[str]:
    states = psutil.net_if_stats()
    found = [
        (name.lower().startswith(VIRTUAL), ipaddress.ip_address(it.address))
        for name, own in psutil.net_if_addrs().items()
        for it in own
        if it.family == socket.AF_INET and name in states and states[name].isup
    ]
    found.sort(key=lambda it: it[0])
    return [str(it) for _, it in found if not (it.is_loopback or it.is_link_local)]


def _allow_connections() -> int:
    """Each connection is an open file, and systems start with as few as 256 of those."""
    try:
        import resource
    except ImportError:
        return 500  # Windows, where `select` takes 512 sockets
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 2 * CONNECTIONS if hard == resource.RLIM_INFINITY else min(2 * CONNECTIONS, hard)
    if 0 <= soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
    return wanted // 2


def _wary_channel(server: Flask) -> type[HTTPChannel]:
    """waitress stores a whole body before Flask can refuse it, so sizes are judged on arrival."""

    def allowance(cookie: str) -> int:
        with server.test_request_context(headers={"Cookie": cookie}):
            sender = recognise()
        return STRANGER_BYTES if sender is None else STORAGE_BYTES if sender.student else MAX_BYTES

    class Parser(HTTPRequestParser):
        allowed: int | None = None

        def received(self, data: bytes) -> int:
            consumed: int = super().received(data)
            if (size := max(self.content_length, self.body_bytes_received)) > STRANGER_BYTES:
                self.allowed = self.allowed or allowance(self.headers.get("COOKIE", ""))
                if size > self.allowed:
                    self.error, self.completed = RequestEntityTooLarge("Too large."), True
            return consumed

    class Channel(HTTPChannel):
        parser_class = Parser

    return Channel
