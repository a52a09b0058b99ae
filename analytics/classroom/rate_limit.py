"""Slows the guessing of codes, without letting one guesser lock out a room that shares an address."""

import threading
import time
from typing import NamedTuple


class RateLimit(NamedTuple):
    burst: int  # guesses allowed at once
    seconds: float  # for each further guess


BROWSER, ADDRESS = RateLimit(5, 15.0), RateLimit(500, 0.5)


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
        rates, now = _buckets(address, browser), time.monotonic()
        with self._lock:
            self._full_at = {key: when for key, when in self._full_at.items() if when > now}
            after = {key: self._full_at.get(key, now) + rate.seconds for key, rate in rates.items()}
            wait = max(after[key] - now - rate.burst * rate.seconds for key, rate in rates.items())
            if wait > 0:
                return wait
            self._full_at |= after
        return 0

    def refund(self, address: str, browser: str) -> None:
        """Give a guess back, since a right code is free."""
        with self._lock:
            for key, rate in _buckets(address, browser).items():
                if key in self._full_at:
                    self._full_at[key] -= rate.seconds


def _buckets(address: str, browser: str) -> dict[tuple[str, ...], RateLimit]:
    return {(address,): ADDRESS, (address, browser): BROWSER}
