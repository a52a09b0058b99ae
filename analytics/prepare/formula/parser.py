"""Parses a formula into a tree. Nothing that a user types is ever run as Python."""

import re
from typing import NamedTuple, NoReturn

from analytics.errors import InputError

MAX_TOKENS = 400
MAX_DEPTH = 40
TOKEN = re.compile(
    r"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)
      | (?P<text>"(?:[^"]|"")*"|'(?:[^']|'')*')
      | (?P<field>\[(?:[^\]]|\]\])*\])
      | (?P<word>[^\W\d][\w.]*)
      | (?P<sign><=|>=|<>|!=|/=|==|\*\*|[-+*/^%<>=(),])
      | (?P<stray>\S)""",
    re.VERBOSE,
)
SPELLINGS = {"==": "=", "<>": "!=", "/=": "!=", "**": "^", "%": "mod"}
KEYWORDS = {"if", "then", "elseif", "else", "endif", "and", "or", "not", "in", "mod", "missing"}
COMPARISONS = ("=", "!=", "<", "<=", ">", ">=")
# How tightly each operator holds its operands.
PRECEDENCE = {"or": 1, "and": 2, "+": 5, "-": 5, "*": 6, "/": 6, "mod": 6, "^": 8}
PRECEDENCE |= dict.fromkeys((*COMPARISONS, "in"), 4)
NOT, NEGATE = 3, 7


class FormulaNode(NamedTuple):
    kind: str  # "number", "text", "field", "operator" or "function"
    value: str
    operands: tuple["FormulaNode", ...] = ()

    def fields(self) -> tuple[str, ...]:
        if self.kind == "field":
            return (self.value,)
        return tuple(dict.fromkeys(name for operand in self.operands for name in operand.fields()))


class Token(NamedTuple):
    kind: str
    text: str
    position: int


def parse(formula: str) -> FormulaNode:
    parser = _Parser(formula)
    tree = parser.expression()
    if parser.next.kind != "end":
        parser.fail("an operator such as + or and")
    return tree


def quoted(name: str) -> str:
    """A field's name as a formula must spell it."""
    plain = re.fullmatch(r"[^\W\d][\w.]*", name) and name.lower() not in KEYWORDS
    return name if plain else f"[{name.replace(']', ']]')}]"


def _tokens(formula: str) -> list[Token]:
    tokens = []
    for match in TOKEN.finditer(formula):
        kind, text, position = str(match.lastgroup), match.group(), match.start() + 1
        if kind == "stray":
            fault = "is never closed" if text in "\"'[" else "has no meaning in a formula"
            raise InputError(f"The {text} at character {position} {fault}.")
        if kind in ("text", "field"):
            text = text[1:-1].replace(text[-1] * 2, text[-1])
        elif kind == "sign" or text.lower() in KEYWORDS:
            kind, text = "sign", SPELLINGS.get(text, text.lower())
        tokens.append(Token(kind, text, position))
        if len(tokens) > MAX_TOKENS:
            raise InputError(f"The formula has over {MAX_TOKENS} parts. Split it into steps.")
    if not tokens:
        raise InputError("Type a formula.")
    return [*tokens, Token("end", "", len(formula) + 1)]


class _Parser:
    """Precedence climbing: read an operand, then every operator that binds tightly enough."""

    def __init__(self, formula: str) -> None:
        self.tokens, self.depth = _tokens(formula)[::-1], 0

    @property
    def next(self) -> Token:
        return self.tokens[-1]

    def expression(self, above: int = 0) -> FormulaNode:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise InputError(f"The formula is nested over {MAX_DEPTH} deep. Split it into steps.")
        left, compared = self._operand(), False
        while self.next.kind == "sign" and PRECEDENCE.get(self.next.text, 0) > above:
            sign = self.tokens.pop().text
            if compared and sign in COMPARISONS:
                raise InputError("Join two comparisons with and, as in 1 < x and x < 5.")
            compared = sign in COMPARISONS
            if sign == "in":
                left = FormulaNode("operator", sign, (left, *self._list()))
            else:  # powers group from the right, and all else from the left
                right = self.expression(PRECEDENCE[sign] - (sign == "^"))
                left = FormulaNode("operator", sign, (left, right))
        self.depth -= 1
        return left

    def fail(self, wanted: str) -> NoReturn:
        if self.next.kind == "end":
            raise InputError(f"The formula ends where it needs {wanted}.")
        hint = " Put a name with spaces in [brackets]." if self.next.kind == "word" else ""
        raise InputError(
            f"The formula needs {wanted} at character {self.next.position}, not “{self.next.text}”.{hint}"
        )

    def _operand(self) -> FormulaNode:
        if self.next.kind in ("number", "text", "field"):
            return FormulaNode(*self.tokens.pop()[:2])
        if self.next.kind == "word":
            word = self.tokens.pop().text
            if self.next[:2] == ("sign", "("):
                return FormulaNode("function", word.lower(), self._list())
            return FormulaNode("field", word)
        if self._accept("missing"):
            if self.next[:2] == ("sign", "("):
                return FormulaNode("function", "missing", self._list())
            return FormulaNode("number", "nan")
        if self._accept("-"):
            return FormulaNode("operator", "negate", (self.expression(NEGATE),))
        if self._accept("+"):
            return self.expression(NEGATE)
        if self._accept("not"):
            return FormulaNode("operator", "not", (self.expression(NOT),))
        if self._accept("if"):
            choice = self._if_then_else()
            self._accept("endif")
            return choice
        self._expect("(", "a number, a field or some text")
        inner = self.expression()
        self._expect(")")
        return inner

    def _if_then_else(self) -> FormulaNode:
        condition = self.expression()
        self._expect("then")
        value = self.expression()
        if self._accept("elseif"):
            return FormulaNode("operator", "if", (condition, value, self._if_then_else()))
        self._expect("else")
        return FormulaNode("operator", "if", (condition, value, self.expression()))

    def _list(self) -> tuple[FormulaNode, ...]:
        self._expect("(")
        items = [self.expression()]
        while self._accept(","):
            items.append(self.expression())
        self._expect(")")
        return tuple(items)

    def _accept(self, sign: str) -> bool:
        return self.next[:2] == ("sign", sign) and bool(self.tokens.pop())

    def _expect(self, sign: str, wanted: str = "") -> None:
        if not self._accept(sign):
            self.fail(wanted or f"“{sign}”")
