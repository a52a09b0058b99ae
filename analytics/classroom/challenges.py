"""A contest to predict rows that students never see.

The teacher and the challenge itself each own a copy of the holdout, so that deleting the teacher's
does not stop the contest. No student ever has a reference to it.
"""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from analytics.classroom import holdout
from analytics.classroom.classes import Classroom, Student, erase
from analytics.classroom.roster import Roster
from analytics.compose.run import Run, Spec
from analytics.errors import InputError
from analytics.jobs.jobs import Job
from analytics.storage.records import SavedData
from analytics.words import count
from analytics.workspace.user import User

LATE = (
    "You joined after the first score was given, so your teacher must let you into this challenge. "
    "Ask them, then submit again. This cost you no try."
)


class Rules(Spec):
    id: str
    name: str
    target: str
    metric: str
    limit: int
    whole: str  # the hash of the table before the holdout was taken out
    held: str
    handout: SavedData
    held_rows: int  # those that have a target, and so are scored
    baseline: tuple[float, float]
    revealed: bool = False
    public_rows: int | None = None  # without it, half of `held_rows`

    def admits(self, run: Run) -> bool:
        """Whether `run` predicts the target from the shared rows. Others could hold the holdout."""
        is_ours = (run.source.data, run.target) == (self.handout.source.data, self.target)
        return is_ours and run.build().purpose == "predict"


class Submission(NamedTuple):
    student_id: str
    run: str
    name: str
    public: float | None  # None when the model could not be scored
    private: float | None


class StudentStanding(NamedTuple):
    """A student's best public score. The private half is None until it is revealed."""

    student_id: str
    nickname: str
    model: str
    run: str
    tries: int
    public: float
    public_rank: int
    private: float | None
    private_rank: int | None


@dataclass(frozen=True)
class Challenge:
    room: Classroom
    id: str

    @property
    def rules(self) -> Rules:
        sql = "SELECT record FROM challenges WHERE id=? AND class_id=?"
        if not (rows := self.room.store.query(sql, self.id, self.room.id)):
            raise InputError("That challenge is no longer here.")
        return Rules.model_validate_json(rows[0][0])

    def submissions(self, student_id: str | None = None) -> list[Submission]:
        """Oldest first, and without private scores until those are revealed."""
        rows = self.room.store.query(
            "SELECT student_id, run, name, public, CASE WHEN ?3 THEN private END FROM submissions "
            "WHERE challenge_id=?1 AND (?2 IS NULL OR student_id=?2) ORDER BY rowid",
            *(self.id, student_id, self.rules.revealed),
        )
        return [Submission(*row) for row in rows]

    def submit(self, job: Job, student: User, entry_id: str) -> Submission:
        """Score a model on the holdout. The try is spent as the score is saved, never before."""
        rules, entry, workspace = self.rules, student.board.get(entry_id), self.room.workspace
        if not rules.admits(entry.run):
            raise InputError(
                f"The challenge needs a model that predicts {rules.target}, fitted to “{rules.handout.name}”."
            )
        if not entry.complete:
            raise InputError(
                f"“{entry.name}” was stopped early, so it cannot be repeated. Refit it."
            )
        run_key = entry.run.unsealed.key  # opening its test rows does not make it another model
        self._check_try(student.owner, run_key)
        tables = map(workspace.table, (rules.handout.source.data, rules.held))
        scoring = holdout.ScoringRules(rules.handout.source, rules.target, rules.metric)
        scores = student.board.ask(job, entry_id, holdout.score, *tables, scoring)
        with workspace.store.transaction():
            self._check_try(student.owner, run_key)
            values = (student.owner, run_key, entry.name, *(scores or (None, None)))
            workspace.store.insert("submissions", self.id, *values)
            if self._entrants() is None:
                self.let_in(*(member.id for member in self.room.students()))
            return self.submissions(student.owner)[-1]

    def latecomers(self) -> list[Student]:
        """Those who joined after the first score. Any could be a second nickname for more tries.

        With a roster there are none: it alone says who may enter.
        """
        if (entrants := self._entrants()) is None or self.room.has_roster:
            return []
        return [student for student in self.room.students() if student.id not in entrants]

    def let_in(self, *student_ids: str) -> None:
        with self.room.store.transaction():
            entrants = sorted({*(self._entrants() or ()), *student_ids})
            self.room.store.save_setting(self.rules.id, "entrants", entrants)

    def standings(self) -> list[StudentStanding]:
        sign = 1 if holdout.METRICS[self.rules.metric].better == "lower" else -1
        tries = defaultdict(list)
        for submission in self.submissions():
            tries[submission.student_id].append(submission)
        nicknames = {student.id: student.nickname for student in self.room.students()}
        best = []
        for id, own in tries.items():
            if id in nicknames and (scored := [one for one in own if one.public is not None]):
                best.append(min(scored, key=lambda one: sign * (one.public or 0)))
        public = _ranks([sign * (one.public or 0) for one in best])
        private = _ranks([sign * (one.private or 0) for one in best])
        standings = [
            StudentStanding(
                one.student_id,
                nicknames[one.student_id],
                one.name,
                one.run,
                len(tries[one.student_id]),
                one.public or 0.0,
                public[index],
                one.private,
                None if one.private is None else private[index],
            )
            for index, one in enumerate(best)
        ]
        return sorted(standings, key=lambda row: row.private_rank or row.public_rank)

    def stamp(self) -> str:
        """Changes whenever the submissions do, and is far quicker to find than the standings."""
        sql = "SELECT count(*), max(rowid) FROM submissions WHERE challenge_id=?"
        return repr(self.room.store.query(sql, self.id))

    def reveal(self) -> None:
        self.room.store.update_record("challenges", self.rules.but(revealed=True))

    def delete(self) -> None:
        erase(self.room.workspace, "challenges", self.rules.id)

    def _entrants(self) -> set[str] | None:
        """None until the first score: anyone in the class may enter."""
        saved = self.room.store.setting(self.id, "entrants")
        return None if saved is None else set(saved)

    def _check_try(self, student_id: str, run: str) -> None:
        rules, earlier = self.rules, self.submissions(student_id)
        self.room.student(student_id)
        Roster(self.room).check_enrolled(student_id)
        if rules.revealed:
            raise InputError("The challenge is over: the private scores have been revealed.")
        if any(late.id == student_id for late in self.latecomers()):
            raise InputError(LATE)
        if any(submission.run == run for submission in earlier):
            raise InputError("You have submitted this model already. It cost you no further try.")
        if len(earlier) >= rules.limit:
            raise InputError(f"You have used your {count(rules.limit, 'try', 'tries')}.")


def challenges_of(room: Classroom) -> list[Challenge]:
    sql = "SELECT id FROM challenges WHERE class_id=? ORDER BY rowid"
    return [Challenge(room, id) for (id,) in room.store.query(sql, room.id)]


def _ranks(losses: list[float]) -> list[int]:
    """Equal scores share a rank."""
    ordered = sorted(losses)
    return [1 + bisect_left(ordered, loss) for loss in losses]
