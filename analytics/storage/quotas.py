"""What one student may use. The teacher, and someone working alone, have no quota."""

from analytics.errors import InputError

STUDENT = "student-"  # how every student's id as an owner begins
STORAGE_BYTES = 200 * 2**20
UNFINISHED_JOBS = 8
SHARE_OF_WORKERS = 0.5


def is_student(owner: str) -> bool:
    return owner.startswith(STUDENT)


def check_storage(used: int, more: int) -> None:
    if used + more > STORAGE_BYTES:
        raise InputError(
            f"This would take you past your {STORAGE_BYTES / 2**20:.0f} MB of storage, of which "
            f"{used / 2**20:.0f} MB are used. Delete a data set or some models, or use fewer rows."
        )


def check_jobs(unfinished: int) -> None:
    if unfinished >= UNFINISHED_JOBS:
        raise InputError(
            f"You have {unfinished} jobs running already. Wait for one to finish, or cancel it."
        )
