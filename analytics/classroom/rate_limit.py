"""Slows the guessing of codes, without letting one guesser lock out a room that shares an address."""

import threading
import time
from typing import NamedTuple


class Allowance(NamedTuple):
    at_once: int
    seconds: float  # for each further guess


BROWSER, ADDRESS = Allowance(5, 15.0), Allowance(500, 0.5)


class Guesses:
    """A token bucket for each browser, and a far larger one for each address.

    A guess that its browser is refused costs the address nothing. Clients that keep no cookie
    count as one browser.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._full_at: dict[tuple[str, ...], float] = {}

    def take(self, address: str, browser: str) -> float:
        """Spend a guess and return 0, or return the seconds to wait."""
        buckets, now = _buckets(address, browser), time.monotonic()
        with self._lock:
            self._full_at = {key: when for key, when in self._full_at.items() if when > now}
            after = {key: self._full_at.get(key, now) + it.seconds for key, it in buckets.items()}
            wait = max(after[key] - now - it.at_once * it.seconds for key, it in buckets.items())
            if wait > 0:
                return wait
            self._full_at |= after
        return 0

    def refund(self, address: str, browser: str) -> None:
        """A right code is free."""
        with self._lock:
            for key, allowance in _buckets(address, browser).items():
                if key in self._full_at:
                    self._full_at[key] -= allowance.seconds


def _buckets(address: str, browser: str) -> dict[tuple[str, ...], Allowance]:
    return {(address,): ADDRESS, (address, browser): BROWSER}
