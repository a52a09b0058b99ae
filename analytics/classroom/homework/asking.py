"""Makes a question of a teacher's model, once a new fit has shown that its figure can be repeated."""

from analytics.classroom import holdout
from analytics.classroom.homework import variants
from analytics.classroom.homework.assignments import Assignment, new_id
from analytics.classroom.homework.models import attach_models
from analytics.classroom.homework.pointing import Pointer, wordings
from analytics.classroom.homework.preparing import prepare_papers
from analytics.classroom.homework.records import Goal, HomeworkQuestion
from analytics.compose.run import Source
from analytics.errors import InputError
from analytics.jobs import tasks
from analytics.jobs.jobs import Job
from analytics.storage.records import Entry
from analytics.workspace.user import User

Offer = tuple[str, HomeworkQuestion, str]  # its description, the question, and the teacher's answer


def offers(teacher: User, entry: Entry, pointer: Pointer) -> list[Offer]:
    """What can be asked about this figure: the figure itself, a goal, or a written answer."""
    run, found = entry.run.unsealed.but(source=Source()), []
    ways = wordings(teacher.board.report(entry.id), pointer)
    for text, figure, answer in ways:
        asked = HomeworkQuestion(
            id="new",
            kind="figure",
            text=text,
            run=run,
            figure=figure,
            is_label=bool(answer.choices),
        )
        found.append((text, asked, answer.printed or str(answer.value)))
    metrics = holdout.FOR_NUMBERS if entry.kind == "number" else holdout.FOR_CLASSES
    if pointer.score in metrics and entry.run.build().purpose == "predict":
        value = float(ways[0].answer.value)
        bound = float(f"{value:.3g}") if abs(value) < 0.1 else round(value, 3)
        goal = Goal.parse({"target": run.target, "metric": pointer.score, "bound": bound})
        text = f"A goal: reach this {pointer.score} on rows that students never see."
        found.append((text, HomeworkQuestion(id="new", kind="goal", run=run, goal=goal), ""))
    written = HomeworkQuestion(id="new", kind="written", text="What does this model show?", run=run)
    return [*found, ("A written answer about this model.", written, "")]


def suits(assignment: Assignment, entry: Entry) -> bool:
    record = assignment.record
    return entry.run.source.data in (record.origin, record.data.source.data)


def checked(
    job: Job, teacher: User, entry: Entry, offer: Offer, pinned: Source
) -> HomeworkQuestion:
    """The question, unless the assignment's own set-up would not give its figure."""
    _, question, expected = offer
    if not entry.complete:
        raise InputError(f"“{entry.name}” was stopped early, so students could not repeat it.")
    if question.run and entry.run.source.fields != pinned.fields and entry.run.build().takes_inputs:
        # With another target or other roles, the usual inputs would not be the same.
        question = question.but(
            run=question.run.but(inputs=question.run.inputs or entry.inputs or None)
        )
    if not question.figure:
        return question
    source = pinned.but(data=entry.run.source.data)
    table = teacher.workspace.table(source.data)
    key = job.call(tasks.on_table, variants.find_keys, table, source, [question])[question.id]
    if key.prints_as(expected):
        return question
    if source != entry.run.source:
        raise InputError(
            "That assignment pins other measurement levels, another recipe or another partition, and gives "
            "another figure. Ask in a new assignment, or pin the data again in that one."
        )
    if entry.run.sealed:
        raise InputError(
            "This figure changes once the test rows are open. Open them, and ask again."
        )
    raise InputError(f"A new fit does not give this figure. {key.fault or 'Fit the model again.'}")


def ask(job: Job, assignment: Assignment, question: HomeworkQuestion, replaces: str = "") -> int:
    """Add the question, or mend the key of the one that it `replaces`. Gives its number."""
    question = question.but(id=replaces or new_id(), key_basis=new_id())
    if replaces:
        old = assignment.question(replaces)
        question = question.but(points=old.points, solution=old.solution, tolerance=old.tolerance)
        question = question.but(text=old.text) if assignment.record.is_released else question
    number = assignment.put(question)
    if assignment.record.is_released:
        prepare_papers(job, assignment, list(assignment.papers()))
        attach_models(assignment)
    return number
