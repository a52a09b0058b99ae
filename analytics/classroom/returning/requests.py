"""Students' requests to be let back in, which the teacher answers.

Each has a number that only its browser shows, so the teacher can tell whose it is. The requests
are brief, and are kept in memory only.
"""

import itertools
import math
import secrets
import threading
import time
from dataclasses import dataclass, field
from typing import Literal
from uuid import uuid4

from analytics.classroom.classes import Student
from analytics.classroom.rate_limit import BROWSER, Client, Guesses, RateLimit, TooManyAttempts
from analytics.errors import InputError

LIFETIME_SECONDS = 600
MOST_FROM_AN_ADDRESS, MOST_FOR_A_NAME = 3, 12  # waiting for one name
FROM_AN_ADDRESS = RateLimit(300, 2.0)  # which a whole room may share
CROWDED = (
    "Several requests for that name are waiting already. Ask your teacher to turn them away, or "
    "for your return code."
)


@dataclass
class ReturnRequest:
    student: Student  # as they were, so a new return code undoes the request
    client: Client
    host: str  # the server's address, as the browser has it
    number: int
    id: str = field(default_factory=lambda: uuid4().hex)
    made_at: float = field(default_factory=time.monotonic)
    state: Literal["waiting", "let in", "turned away", "withdrawn"] = "waiting"


class ReturnRequests:
    def __init__(self) -> None:
        self._lock, self._rate = threading.RLock(), Guesses((FROM_AN_ADDRESS, BROWSER))
        self._requests: list[ReturnRequest] = []
        self._latest: dict[str, ReturnRequest] = {}  # by browser

    def ask(self, student: Student, client: Client, host: str) -> ReturnRequest:
        """A browser has one request at a time, and asking again keeps its number."""
        with self._lock:
            own = self.of_browser(client.browser)
            if own and own.state == "waiting" and own.student == student:
                return own
            rivals = [one for one in self._waiting() if one.student.id == student.id]
            near = sum(one.client.address == client.address for one in rivals)
            if near >= MOST_FROM_AN_ADDRESS or len(rivals) >= MOST_FOR_A_NAME:
                raise TooManyAttempts(CROWDED)
            if wait := self._rate.take(*client):
                raise TooManyAttempts(f"Too many requests. Wait {math.ceil(wait)} s.")
            self.withdraw(client.browser)
            number = self._unused_number()
            self._latest[client.browser] = request = ReturnRequest(student, client, host, number)
            self._requests.append(request)
        return request

    def of_browser(self, browser: str) -> ReturnRequest | None:
        with self._lock:
            self._current()
            return self._latest.get(browser)

    def withdraw(self, browser: str) -> None:
        """Also once it has been answered, so that a browser is let in only once."""
        with self._lock:
            if (request := self._latest.pop(browser, None)) and request.state == "waiting":
                request.state = "withdrawn"

    def of_class(self, class_id: str) -> dict[str, list[ReturnRequest]]:
        """By student, in the order of their first requests. Answered ones are among them."""
        found: dict[str, list[ReturnRequest]] = {}
        for request in self._current():
            if request.student.class_id == class_id:
                found.setdefault(request.student.id, []).append(request)
        return found

    def let_in(self, class_id: str, id: str) -> None:
        """Any other request for that name is turned away."""
        with self._lock:
            waiting = {one.id: one for one in self._waiting() if one.student.class_id == class_id}
            if not (request := waiting.get(id)):
                raise InputError("That request is no longer waiting.")
            self.turn_away(class_id, request.student.id)
            request.state = "let in"

    def turn_away(self, class_id: str, student_id: str | None = None) -> None:
        """The requests for one name, or all of the class's."""
        with self._lock:
            for request in self._waiting():
                student = request.student
                if student.class_id == class_id and student_id in (None, student.id):
                    request.state = "turned away"

    def _unused_number(self) -> int:
        """It has three digits unless hundreds are waiting."""
        used = {request.number for request in self._waiting()}
        unused = (number for number in itertools.count(100) if number not in used)
        return secrets.choice(list(itertools.islice(unused, 500)))

    def _waiting(self) -> list[ReturnRequest]:
        return [request for request in self._current() if request.state == "waiting"]

    def _current(self) -> list[ReturnRequest]:
        """Drops those that have lapsed."""
        with self._lock:
            oldest = time.monotonic() - LIFETIME_SECONDS
            while self._requests and self._requests[0].made_at < oldest:
                lapsed = self._requests.pop(0)
                if self._latest.get(lapsed.client.browser) is lapsed:
                    del self._latest[lapsed.client.browser]
            return list(self._requests)
