"""The web server, waitress, and the socket that it listens on."""

import logging
import socket
from typing import Any

import waitress
from flask import Flask
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import RequestEntityTooLarge

from analytics.reading.limits import MAX_BYTES
from analytics.storage.quotas import STORAGE_BYTES
from components.server.access import identify_visitor
from components.server.hosting import Hosting

ANONYMOUS_BYTES = 2**16
CONNECTIONS = 4_000  # a browser holds up to six


def open_socket(hosting: Hosting, port: int) -> socket.socket:
    """Start listening. Connections queue here until `listen` answers them."""
    family = socket.AF_INET6 if ":" in hosting.host else socket.AF_INET
    return socket.create_server((hosting.host, port), family=family)


def listen(server: Flask, hosting: Hosting, sock: socket.socket) -> Any:
    """A server for the app on that socket, ready to `run`."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    proxy = {"trusted_proxy": "*", "trusted_proxy_headers": {"x-forwarded-for"}}
    listener: Any = waitress.create_server(
        server,
        sockets=[sock],
        threads=16,
        connection_limit=_raise_connection_limit(),
        asyncore_use_poll=True,
        channel_timeout=30,
        max_request_body_size=MAX_BYTES + 1,
        outbuf_overflow=MAX_BYTES,  # never to a file, so that a full disk still serves pages
        # Only a proxy on this machine is believed about who is calling.
        **(proxy if hosting.public_url and hosting.is_loopback else {}),
    )
    if hosting.is_guarded:
        listener.channel_class = _size_limited_channel(server)
    return listener


def _raise_connection_limit() -> int:
    """Allow more open files, as each connection is one. Gives the connections now possible."""
    try:
        import resource
    except ImportError:
        return 500  # Windows, where `select` takes 512 sockets
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 2 * CONNECTIONS if hard == resource.RLIM_INFINITY else min(2 * CONNECTIONS, hard)
    if 0 <= soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
    return wanted // 2


def _size_limited_channel(server: Flask) -> type[HTTPChannel]:
    """Refuses a large body as it arrives: waitress would store it all before Flask saw it."""

    def allowance(cookie: str) -> int:
        with server.test_request_context(headers={"Cookie": cookie}):
            sender = identify_visitor()
        return ANONYMOUS_BYTES if sender is None else STORAGE_BYTES if sender.student else MAX_BYTES

    class Parser(HTTPRequestParser):
        allowed: int | None = None

        def received(self, data: bytes) -> int:
            consumed: int = super().received(data)
            if (size := max(self.content_length, self.body_bytes_received)) > ANONYMOUS_BYTES:
                self.allowed = self.allowed or allowance(self.headers.get("COOKIE", ""))
                if size > self.allowed:
                    self.error, self.completed = RequestEntityTooLarge("Too large."), True
            return consumed

    class Channel(HTTPChannel):
        parser_class = Parser

    return Channel
