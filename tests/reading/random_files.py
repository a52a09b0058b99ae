"""Seeded text files: mostly clean columns, with a few of the cells that a quick reader gets wrong."""

import csv
import io
from random import Random


def _date(random):
    return f"{random.randint(1990, 2030)}-{random.randint(1, 12):02}-{random.randint(1, 28):02}"


def _time(random):
    return f"{random.randint(0, 23):02}:{random.randint(0, 59):02}"


CELLS = {
    "count": lambda random: str(random.randint(0, 999)),
    "change": lambda random: str(random.randint(-50, 50)),
    "flag": lambda random: str(random.randint(0, 1)),
    "zip": lambda random: f"{random.randint(0, 99_999):05}",
    "card": lambda random: str(random.randint(10**14, 10**15 * random.choice((1, 1, 10**4)))),
    "price": lambda random: f"{random.gauss(0, 50):.2f}",
    "whole": lambda random: f"{random.randint(0, 9)}.0",
    "exact": lambda random: repr(random.lognormvariate(0, 9)),
    "three": lambda random: f"{random.uniform(1, 999):.3f}",
    "comma": lambda random: f"{random.uniform(0, 99):.1f}".replace(".", ","),
    "grouped": lambda random: f"{random.randint(1_000, 5_000_000):,}",
    "money": lambda random: f"${random.randint(1, 500)}",
    "share": lambda random: f"{random.randint(0, 100)}%",
    "day": _date,
    "minute": lambda random: f"{_date(random)} {_time(random)}",
    "moment": lambda random: f"{_date(random)}T{_time(random)}:07.{random.randint(0, 999)}",
    "utc": lambda random: f"{_date(random)}T{_time(random)}:00Z",
    "british": lambda random: "/".join(reversed(_date(random).split("-"))),
    "answer": lambda random: random.choice(("Yes", "No")),
    "region": lambda random: random.choice(("North", "South, far", "Zoë's", 'the "East"')),
    "level": lambda random: f"level {random.randint(1, 70)}",
    "customer_id": lambda random: f"C{random.randint(0, 10**7)}",
    "comment": lambda random: f"It was {random.choice(('late', 'good'))} on day {random.random()}",
    "part": lambda random: random.choice(("Training", "Test")),
    "band": lambda random: random.choice(("< 5", "5 to 10", "≥ 10")),
    "empty": lambda random: "",
}
ODD_CELLS = (
    *("", " ", "NA", "n/a", "NaN", "nan(1)", "null", "?", ".", "-", "#N/A", "$null$", "unknown"),
    *("007", "00", "-0", "-07", "+5", "0x1F", "1e3", "inf", "-Infinity", "1_0", " 7", "7\xa0"),
    *("9007199254740993", "-9007199254740993", "123456789012345678901", "-99", "4,5", "1,234"),
    *("1.234", "1.234,5", "(12)", "12-", "USD 4", "oops", "YES", "yes ", "e\u0301", "'=1", '="01"'),
    *("2024-02-30", "2024-02-01 09", "2024-02-01T09Z", "0000-01-01", "0001-01-01", "9999-12-31"),
    *("2024-02-01 09:30+01:00", "2024-02-01T09:30:00.123456789", "2024-2-1", "two\nlines"),
)
OPTIONS = (
    *[{}] * 8,
    {"missing": ["-99", "1", "Yes"]},
    {"decimal": ","},
    {"decimal": "."},
    {"as_text": True},
    {"header": 0},
    {"keep": ["titles", "totals"]},
    {"merge": ["answer"], "na_missing": ["answer", "region"]},
    {"date_order": "mdy", "encoding": "utf-8"},
)


def _column(random, kind, rows):
    cells = [CELLS[kind](random) for _ in range(rows)]
    if random.random() < 0.25:
        gap = random.choice(("", "", "NA"))
        cells = [gap if random.random() < 0.2 else cell for cell in cells]
    for _ in range(random.choice((0, 0, 1, 2))):
        cells[random.choice((0, -1, random.randrange(rows)))] = random.choice(ODD_CELLS)
    return cells


def _total(cells):
    return str(sum(int(cell) for cell in cells if cell.isdecimal()) or "")


def random_file(seed, sizes=(3, 30, 300)):
    """The bytes of a file with one of these numbers of rows, and the options to read it with."""
    random = Random(seed)
    names, size = random.sample(list(CELLS), random.randint(1, 6)), random.choice(sizes)
    columns = [_column(random, name, size) for name in names]
    rows = [names, *zip(*columns, strict=True)]
    extras = (
        (0, ["Sales in the North"]),
        (1, ["(kg)"] * len(names)),
        (size // 2 + 1, names),
        (size // 2 + 1, []),
        (size + 5, [random.choice(("Total", "All", "")), *map(_total, columns[1:])]),
        (size + 6, []),
        (size + 7, ["Source: our own survey"]),
    )
    for place, row in extras:
        if random.random() < 0.07:
            rows.insert(place, row)
    text = io.StringIO()
    quoting = random.choice((csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_ALL))
    csv.writer(text, delimiter=random.choice(",,,;\t"), quoting=quoting).writerows(rows)
    ending = random.choice(("\n", "\n", "\r\n", "\r\n", "\r"))
    content = text.getvalue().replace("\r\n", ending) + random.choice([""] * 20 + ["\x1a", "\0"])
    encoding = random.choice(["utf-8"] * 6 + ["utf-8-sig", "utf-16", "cp1252"])
    return content.encode(encoding, "replace"), random.choice(OPTIONS)
