"""Slows guessing, without letting one guesser lock out a room that shares an address."""

import threading
import time
from typing import NamedTuple

from analytics.errors import InputError


class RateLimit(NamedTuple):
    burst: int  # guesses allowed at once
    seconds: float  # for each further guess


BROWSER, ADDRESS = RateLimit(5, 15.0), RateLimit(500, 0.5)


class Client(NamedTuple):
    address: str
    browser: str  # from its cookie. Clients that keep none count as one browser


class TooManyAttempts(InputError):
    pass


class Guesses:
    """Token buckets within buckets: by default, one for each browser within each address's.

    A guess that an inner bucket refuses costs the outer ones nothing.
    """

    def __init__(self, rates: tuple[RateLimit, ...] = (ADDRESS, BROWSER)) -> None:
        self._rates, self._lock = rates, threading.Lock()
        self._full_at: dict[tuple[str, ...], float] = {}

    def take(self, *names: str) -> float:
        """Spend a guess and return 0, or return the seconds to wait. Give a name for each rate."""
        rates, now = self._buckets(names), time.monotonic()
        with self._lock:
            self._full_at = {key: when for key, when in self._full_at.items() if when > now}
            after = {key: self._full_at.get(key, now) + rate.seconds for key, rate in rates.items()}
            wait = max(after[key] - now - rate.burst * rate.seconds for key, rate in rates.items())
            if wait > 0:
                return wait
            self._full_at |= after
        return 0

    def refund(self, *names: str) -> None:
        """Give a guess back, since a right one is free."""
        with self._lock:
            for key, rate in self._buckets(names).items():
                if key in self._full_at:
                    self._full_at[key] -= rate.seconds

    def _buckets(self, names: tuple[str, ...]) -> dict[tuple[str, ...], RateLimit]:
        return {names[:depth]: rate for depth, rate in enumerate(self._rates, 1)}
