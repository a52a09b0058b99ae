"""A password that a student may choose, to get back in by name without the teacher."""

import math
import unicodedata

from werkzeug.security import check_password_hash, generate_password_hash

from analytics.classroom.classes import Student
from analytics.classroom.rate_limit import Client, Guesses, RateLimit, TooManyAttempts
from analytics.errors import InputError
from analytics.storage.store import Store

SETTING = "password"
SHORTEST_PASSWORD, LONGEST_PASSWORD = 6, 100
METHOD = "scrypt:8192:8:1"  # a quarter of werkzeug's work, since a whole room signs in at once
OBVIOUS = "01234567890 09876543210 abcdefghij qwertyuiop password1 password123 chalkfit"
# For each student, then each address that tries their name, then each browser there. Each bucket
# outlasts the one within it, so a classmate's guesses leave the student some of their own.
guesses = Guesses((RateLimit(90, 20.0), RateLimit(30, 60.0), RateLimit(5, 120.0)))


def hash_password(password: str, nickname: str) -> str:
    """Refuses one that a classmate would try first."""
    password = _normal(password)
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise InputError(
            f"A password needs from {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} letters or digits."
        )
    plain = password.casefold()
    if len(set(plain)) < 3 or plain in OBVIOUS or plain in nickname.casefold():
        raise InputError("A classmate could guess that password. Choose another.")
    return generate_password_hash(password, METHOD)


def save_password(store: Store, student: Student, hashed: str) -> None:
    """It lapses with the return code, since whoever had that could have chosen it."""
    with store.transaction():
        if store.query("SELECT 1 FROM students WHERE id=?", student.id):  # unless just removed
            store.save_setting(student.id, SETTING, {student.key: hashed})


def saved_password(store: Store, student: Student) -> str | None:
    """The hash, if they have chosen one."""
    saved: dict[str, str] = store.setting(student.id, SETTING, {})
    return saved.get(student.key)


def check_password(store: Store, student: Student, password: str, client: Client) -> None:
    if not (hashed := saved_password(store, student)):
        raise InputError("No password has been chosen for that name.")
    if wait := guesses.take(student.id, *client):
        raise TooManyAttempts(
            f"Too many wrong passwords. Wait {math.ceil(wait)} s, or ask your teacher to let you in."
        )
    if not check_password_hash(hashed, _normal(password)):
        raise InputError("That is not the password for that name.")
    guesses.refund(student.id, *client)


def _normal(password: str) -> str:
    """The same from any keyboard. A phone's may add a space."""
    return unicodedata.normalize("NFKC", password[: 2 * LONGEST_PASSWORD]).strip()
