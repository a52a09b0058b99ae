"""What one student may use. The teacher, and someone working alone, have no quota."""

from typing import NamedTuple

from analytics.errors import InputError

STUDENT = "student-"  # how every student's id as an owner begins
STORAGE_BYTES = 200 * 2**20
# Merely looking saves settings, such as the open tab. So that a student whose storage is full can
# still look, a setting may always grow by this much, until all of them together are this large.
SMALL_CHANGE_BYTES, SETTINGS_BYTES = 16 * 2**10, 20 * 2**20
UNFINISHED_JOBS = 8
SHARE_OF_WORKERS = 0.5


def is_student(owner: str) -> bool:
    return owner.startswith(STUDENT)


class OverQuota(InputError):
    """Something was not stored, since the student has no room for it."""


class Quota(NamedTuple):
    """A student's storage, in bytes, at one moment."""

    used: int
    limit: int

    def check(self, more: int) -> None:
        if self.used + more > self.limit:
            needed = f"This needs {_megabytes(more)}, which" if more >= 2**20 else "This"
            raise OverQuota(
                f"{needed} would take you past your {_megabytes(self.limit)} of storage, of which "
                f"{_megabytes(self.used)} are used. Delete a data set or some models, or use fewer rows."
            )


def _megabytes(size: int) -> str:
    return f"{size / 2**20:,.0f} MB"


def check_jobs(unfinished: int) -> None:
    if unfinished >= UNFINISHED_JOBS:
        raise InputError(
            f"You have {unfinished} jobs running already. Wait for one to finish, or cancel it."
        )
