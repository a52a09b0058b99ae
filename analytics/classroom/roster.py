"""A class's roster: who its students are in the school's own records.

Each line of the roster belongs to a student, who is made when the line is, so that their return
code can be handed out before they first sign in.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from analytics.classroom.classes import (
    MAX_STUDENTS,
    Classroom,
    Student,
    erase_marked,
    mark_erased,
    tidy_name,
)
from analytics.compose.run import Spec
from analytics.errors import InputError
from analytics.words import quoted, unique_name
from analytics.workspace.practice import Practice
from analytics.workspace.user import User

LONGEST_CELL = 200
IDENTIFIERS = ("number", "canvas_id", "login", "email")  # the most trusted first
NOT_ENROLLED = (
    "This class has a roster, and your nickname is not on it. Ask your teacher to link it to "
    "your name, or sign in with your personal return code."
)


class RosterEntry(Spec):
    """One line of a roster. All of it is text, since 007 is not 7."""

    name: str = ""
    number: str = ""
    email: str = ""
    login: str = ""
    section: str = ""
    canvas_id: str = ""

    @property
    def label(self) -> str:
        """Tells apart two students of one name."""
        tag = self.number or self.email or self.login
        return f"{self.name} ({tag})" if tag and tag != self.name else self.name

    @property
    def identifiers(self) -> dict[str, str]:
        return {kind: text.casefold() for kind in IDENTIFIERS if (text := getattr(self, kind))}

    def may_be(self, other: "RosterEntry") -> bool:
        """The most trusted identifier that both have decides, unless another and the name agree."""
        own, theirs = self.identifiers, other.identifiers
        agree = [own[kind] == theirs[kind] for kind in own if kind in theirs]
        is_renumbered = any(agree) and _name_key(self.name) == _name_key(other.name)
        return not agree or agree[0] or is_renumbered

    def tidied(self) -> "RosterEntry":
        filled = self.model_dump(exclude_defaults=True)
        cells = {
            field: tidy_name(text, quoted(text), LONGEST_CELL)
            for field, text in filled.items()
            if text.strip()
        }
        if not cells.keys() - {"section"}:
            raise InputError("A student needs a name or a number.")
        return RosterEntry(**cells)

    def updated(self, newer: "RosterEntry") -> "RosterEntry":
        """With whatever `newer` fills in. A line with no name is called by its number."""
        entry = self.but(**newer.model_dump(exclude_defaults=True))
        return entry.but(name=entry.name or entry.number or next(iter(entry.identifiers.values())))


class Enrolment(NamedTuple):
    """What a list of students does to a roster. The dictionaries are by student id."""

    new: list[RosterEntry]
    known: dict[str, RosterEntry]  # on the roster already
    linked: dict[str, RosterEntry]  # joined earlier, under their name or number as a nickname
    absent: dict[str, RosterEntry]  # on the roster but not in the list. They stay


@dataclass(frozen=True)
class Roster:
    room: Classroom

    def entries(self) -> dict[str, RosterEntry]:
        """By student id, in the order of `Classroom.students`."""
        rows = self.room.store.query(
            "SELECT id, record FROM roster JOIN students USING (id) WHERE class_id=? "
            "ORDER BY nickname COLLATE NOCASE",
            self.room.id,
        )
        return {id: RosterEntry.model_validate_json(record) for id, record in rows}

    def everyone(self) -> dict[str, RosterEntry]:
        """A line for every student. One who is not on the roster has only their nickname."""
        entries = self.entries()
        return {
            student.id: entries.get(student.id) or RosterEntry(name=student.nickname)
            for student in self.room.students()
        }

    def find(self, typed: str) -> Student | None:
        """Who has this number, email, login or name on the roster, or else this nickname."""
        if not typed.strip():
            return None
        text, entries = tidy_name(typed, "A name", LONGEST_CELL).casefold(), self.entries()
        found = [id for id, entry in entries.items() if text in entry.identifiers.values()]
        key = _name_key(text)
        found = found or [id for id, entry in entries.items() if _name_key(entry.name) == key]
        if len(found) == 1:
            return self.room.student(found[0])
        if found and all(entries[id].identifiers for id in found):
            raise InputError("Several students have that name. Enter your student number or email.")
        return next((one for one in self.room.students() if one.nickname.casefold() == text), None)

    def check_enrolled(self, student_id: str) -> None:
        sql = "SELECT 1 FROM roster JOIN students USING (id) WHERE id=? AND class_id=?"
        if not self.room.store.query(sql, student_id, self.room.id) and self.room.has_roster:
            raise InputError(NOT_ENROLLED)

    def plan(self, lines: Sequence[RosterEntry]) -> Enrolment:
        """What `enrol` would do."""
        lines, entries = _without_repeats([line.tidied() for line in lines]), self.entries()
        students = self.room.students()
        places = _match_entries(lines, entries)
        known = {id: entries[id].updated(lines[place]) for id, place in places.items()}
        taken = set(places.values())
        rest = [RosterEntry().updated(line) for at, line in enumerate(lines) if at not in taken]
        nicknames = {one.id: one.nickname for one in students if one.id not in entries}
        absent = {id: entry for id, entry in entries.items() if id not in known}
        places = _match_nicknames(rest, nicknames, [*known.values(), *absent.values()])
        taken = set(places.values())
        new = [line for place, line in enumerate(rest) if place not in taken]
        if (size := len(students) + len(new)) > MAX_STUDENTS:
            raise InputError(
                f"That would make {size:,} students, and a class holds {MAX_STUDENTS:,}. "
                "Divide them between two classes."
            )
        return Enrolment(new, known, {id: rest[place] for id, place in places.items()}, absent)

    def enrol(self, lines: Sequence[RosterEntry]) -> Enrolment:
        """Add the students who are new, and update the others. Nobody is removed."""
        with self.room.store.transaction():
            plan = self.plan(lines)
            added = self.room.add_students([""] * len(plan.new))  # `_save` names them
            new = {student.id: entry for student, entry in zip(added, plan.new, strict=True)}
            self._save(plan.known | plan.linked | new)
        return plan

    def add(self, name: str, number: str) -> RosterEntry:
        """Enrol one student, who must be new: a slip in a number should rename nobody."""
        line = RosterEntry(name=name, number=number)
        with self.room.store.transaction():
            for same in self.plan([line]).known:
                raise InputError(f"{self.entries()[same].label} is on the roster already.")
            self.enrol([line])
        return RosterEntry().updated(line.tidied())

    def edit(self, student_id: str, name: str, number: str) -> RosterEntry:
        """Correct a student's name and number. This puts a nickname on the roster."""
        with self.room.store.transaction():
            self.room.student(student_id)
            others = self.entries()
            line = others.pop(student_id, RosterEntry()).but(name=name, number=number).tidied()
            for other in others.values():
                if line.number and line.number.casefold() == other.number.casefold():
                    raise InputError(f"{other.name} has the number {line.number} already.")
            self._save({student_id: (entry := RosterEntry().updated(line))})
        return entry

    def link(self, nickname_id: str, line_id: str) -> None:
        """Give a line of the roster, and its return code, to someone who joined by nickname."""
        with self.room.store.transaction():
            joined, entries = self.room.student(nickname_id), self.entries()
            if joined.id in entries or line_id not in entries:
                raise InputError("Choose a nickname that is not on the roster, and a line that is.")
            if self._has_work(line_id):
                raise InputError(
                    f"{entries[line_id].label} has work of their own, which cannot be merged with "
                    f"that of “{joined.nickname}”. Both are unchanged."
                )
            key = self.room.student(line_id).key  # which may be printed already
            mark_erased(self.room.workspace, "students", line_id)
            self.room.replace_key(joined.id, key)
            self._save({joined.id: entries[line_id]})
        erase_marked(self.room.workspace)

    def clear(self) -> None:
        """Do without a roster. Students who have any work stay, under their names."""

        def delete() -> None:
            for id in self.entries():
                self.room.store.query("DELETE FROM roster WHERE id=?", id)
                if not self._has_work(id):
                    mark_erased(self.room.workspace, "students", id)

        self.room.workspace.delete(delete)
        erase_marked(self.room.workspace)

    def _save(self, entries: dict[str, RosterEntry]) -> None:
        """Students go by their names. Others see those, so namesakes get "(2)" and not a number."""
        store, before = self.room.store, self.entries()
        nicknames = {student.id: student.nickname for student in self.room.students()}
        renamed = {id for id in entries if id not in before or before[id].name != entries[id].name}
        taken = {nickname for id, nickname in nicknames.items() if id not in renamed}
        for id, entry in entries.items():
            store.query("INSERT OR REPLACE INTO roster VALUES (?, ?)", id, entry.model_dump_json())
            if id in renamed:
                taken.add(nickname := unique_name(entry.name, taken))
                store.query("UPDATE students SET nickname=? WHERE id=?", nickname, id)

    def _has_work(self, student_id: str) -> bool:
        """Whether they have anything but the handouts as they were given."""
        user = User(self.room.workspace, student_id)
        sql = (
            "SELECT 1 FROM entries WHERE owner=?1 "
            "UNION SELECT 1 FROM papers WHERE owner=?1 AND json_extract(record, '$.responses') <> '' "
            "UNION SELECT 1 FROM report_items WHERE owner=?1 "
            "UNION SELECT 1 FROM submissions WHERE student_id=?1"
        )
        given = [handout.source for handout in self.room.handouts.all()]
        has_data = any(data.source not in given for data in user.datasets.all())
        return has_data or bool(user.query(sql) or Practice(user).attempts())


def _name_key(name: str) -> str:
    """The same for "Lee, Zoë" and "zoe lee"."""
    plain = re.sub("[\\u0300-\\u036f]", "", unicodedata.normalize("NFKD", name.casefold()))
    return " ".join(sorted(re.findall(r"[^\s,._-]+", plain)))


def _without_repeats(lines: list[RosterEntry]) -> list[RosterEntry]:
    """A student in two sections may be listed twice. Two students may not share a number."""
    distinct: dict[object, RosterEntry] = {}
    for place, line in enumerate(lines):
        first = distinct.setdefault(next(iter(line.identifiers.items()), place), line)
        if _name_key(first.name) != _name_key(line.name):
            shared = getattr(line, next(iter(line.identifiers)))
            raise InputError(
                f"{quoted(first.name)} and {quoted(line.name)} both have {quoted(shared)}, which "
                "should tell students apart. Check the columns, or correct the file."
            )
    return list(distinct.values())


def _match_entries(lines: list[RosterEntry], entries: dict[str, RosterEntry]) -> dict[str, int]:
    """The place in `lines` of each student who is in both: by each identifier, and then by name."""
    places: dict[str, int] = {}
    unmatched = dict(enumerate(lines))
    for field in (*IDENTIFIERS, "name"):
        key = _name_key if field == "name" else str.casefold
        groups: dict[str, tuple[list[str], list[int]]] = defaultdict(lambda: ([], []))
        for id, entry in entries.items():
            if id not in places:
                groups[key(getattr(entry, field))][0].append(id)
        for place, line in unmatched.items():
            groups[key(getattr(line, field))][1].append(place)
        groups.pop("", None)
        for ids, found in groups.values():
            pairs = [(id, at) for id in ids for at in found if entries[id].may_be(lines[at])]
            is_clear = len({id for id, _ in pairs}) == len({at for _, at in pairs}) == len(pairs)
            # Among namesakes, any pairing will do if it changes nobody's line.
            if not is_clear and any(
                entries[id].updated(lines[at]) != entries[id] for id, at in pairs
            ):
                raise InputError(
                    f"Several students have {quoted(getattr(lines[found[0]], field))}, and nothing "
                    "says which is which. Give each their number, on the roster and in the list."
                )
            for id, place in pairs:
                if id not in places and place in unmatched:
                    places[id] = place
                    del unmatched[place]
    return places


def _match_nicknames(
    lines: list[RosterEntry], nicknames: dict[str, str], others: list[RosterEntry]
) -> dict[str, int]:
    """The place of the line that a nickname spells out, where neither could be anyone else's."""

    def spellings(line: RosterEntry) -> set[str]:
        return {_name_key(line.name), _name_key(line.number)} - {""}

    uses = Counter(key for line in [*lines, *others] for key in spellings(line))
    place_of = {
        key: at for at, line in enumerate(lines) for key in spellings(line) if uses[key] == 1
    }
    keys = {id: _name_key(nickname) for id, nickname in nicknames.items()}
    places = {id: place_of[key] for id, key in keys.items() if key in place_of}
    claims = Counter(places.values())
    return {id: place for id, place in places.items() if claims[place] == 1}
