"""A scorer as PMML 4.4 (Data Mining Group, dmg.org/pmml/v4-4)."""

import re
from functools import partial, reduce
from typing import Any
from xml.etree.ElementTree import Element, indent, tostring
from xml.sax.saxutils import unescape

import numpy as np

from analytics.dataset.fields import code_text
from analytics.export.code.equations import Equation
from analytics.export.code.expressions import Call, Expression, Inexpressible, Name, call, names_in
from analytics.export.code.scorer import Scorer
from analytics.export.code.trees import Branch

NAMESPACE = "http://www.dmg.org/PMML-4_4"
NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]")
PMML_NAMES = {  # of the operations that PMML spells otherwise
    "<": "lessThan",
    "<=": "lessOrEqual",
    ">": "greaterThan",
    ">=": "greaterOrEqual",
    "=": "equal",
    "!=": "notEqual",
    "in": "isIn",
    "not in": "isNotIn",
    "is null": "isMissing",
    "is not null": "isNotMissing",
    "length": "stringLength",
    "lower": "lowercase",
}


def pmml_of(scorer: Scorer) -> str:
    model, used = _tree_model(scorer, scorer.tree) if scorer.tree else _regression_model(scorer)
    # PMML's own elements stand in for the last definitions, so only those still needed are kept.
    derived: list[Element] = []
    for name, value in reversed(scorer.program.definitions.items()):
        if name in used:
            used |= names_in(value)
            derived.insert(0, _field("DerivedField", name, _value(value)))
    inputs = [field for field in scorer.program.inputs.values() if field in used]

    target = scorer.model.target.name
    if target in scorer.program.inputs or Name(target) in used or Name(target, True) in used:
        target = scorer.program.new_name(target)
    values = (_node("Value", value=_text(code)) for code in scorer.classes)
    dictionary = [_field("DataField", field) for field in inputs]
    dictionary.append(_field("DataField", Name(target, scorer.prediction.is_text), *values))
    if scorer.classes:
        dictionary[-1].set("optype", "categorical")
    schema = [_node("MiningField", name=field.name) for field in inputs]
    schema.append(_node("MiningField", name=target, usageType="target"))
    model.insert(0, _node("MiningSchema", *schema))
    model.set("functionName", "classification" if scorer.classes else "regression")
    root = _node(
        "PMML",
        _node("Header", _node("Application", name="Chalkfit")),
        _node("DataDictionary", *dictionary),
        _node("TransformationDictionary", *derived),
        model,
        xmlns=NAMESPACE,
        version="4.4",
    )
    indent(root)
    if NOT_IN_XML.search(text := tostring(root, "unicode")):
        raise Inexpressible("Text with a control character")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{_with_cdata(text)}\n'


def _with_cdata(xml: str) -> str:
    """Escaped text as CDATA, since some scorers keep only what follows its last entity."""

    def wrapped(found: re.Match[str]) -> str:
        text = unescape(found[0])
        return found[0] if "]]>" in text else f"<![CDATA[{text}]]>"

    return re.sub(r'(?<=<Constant dataType="string">)[^<&]*&[^<]*', wrapped, xml)


def _node(tag: str, *children: Element, text: str | None = None, **attributes: str) -> Element:
    element = Element(tag, attributes)
    element.extend(children)
    element.text = text
    return element


def _field(tag: str, name: Name, *children: Element, **attributes: str) -> Element:
    optype, kind = ("categorical", "string") if name.is_text else ("continuous", "double")
    return _node(tag, *children, name=name.name, **attributes, optype=optype, dataType=kind)


def _apply(function: str, *operands: Element) -> Element:
    return _node("Apply", *operands, function=PMML_NAMES.get(function, function))


def _text(value: Expression) -> str:
    assert isinstance(value, str | float)
    return code_text(value if isinstance(value, str) else float(value))


def _outputs(scorer: Scorer, prediction: Expression = None) -> Element:
    """`prediction` replaces the model element's own choice."""
    shares = [
        _field("OutputField", p, feature="probability", value=_text(code))
        for p, code in zip(scorer.estimates, scorer.classes, strict=False)
    ]
    own = _field("OutputField", scorer.prediction)
    own.set("feature", "predictedValue" if prediction is None else "transformedValue")
    own.extend([] if prediction is None else [_value(prediction)])
    return _node("Output", *shares, own)


def _tree_model(scorer: Scorer, root: Branch) -> tuple[Element, set[Name]]:
    used, classes = set[Name](), scorer.classes

    def node(branch: Branch) -> Element:
        used.update(names_in(branch.test))
        (predicted,), (shares,) = scorer.model.outputs(np.array([branch.value]))
        score = classes[predicted] if classes else predicted
        element = _node("Node", _predicate(branch.test), id=str(branch.number), score=_text(score))
        element.set("recordCount", _text(branch.weight))
        for code, share in zip(classes, np.atleast_1d(shares), strict=False):
            figures = {"recordCount": _text(share * branch.weight), "probability": _text(share)}
            element.append(_node("ScoreDistribution", value=_text(code), **figures))
        element.extend([node(child) for child in branch.children])
        return element

    return _node("TreeModel", _outputs(scorer), node(root), missingValueStrategy="none"), used


def _predicate(test: Expression) -> Element:
    if not isinstance(test, Call):
        return _node(str(bool(test)))
    if test.operation in ("and", "or"):
        parts = map(_predicate, test.operands)
        return _node("CompoundPredicate", *parts, booleanOperator=test.operation)
    field, *values = test.operands
    assert isinstance(field, Name)
    if test.operation in ("in", "not in"):
        # Scorers differ on how an Array escapes its text, so each value gets a test of its own.
        is_in = test.operation == "in"
        tests = [call("=" if is_in else "!=", field, value) for value in values]
        return _predicate(call("or" if is_in else "and", *tests) if tests[1:] else tests[0])
    value = {"value": _text(values[0])} if values else {}
    return _node("SimplePredicate", field=field.name, operator=PMML_NAMES[test.operation], **value)


def _regression_model(scorer: Scorer) -> tuple[Element, set[Name]]:
    """A model with no element of its own is worked out in derived fields, and passed through."""
    program, equations, prediction = scorer.program, scorer.equations, None
    normalisation = "softmax" if scorer.classes and equations else "none"
    if equations is None:
        equations = []
        for index, estimate in enumerate(scorer.estimates):
            copy = program.define(f"estimate_{index}", program.definitions[estimate])
            equations.append(Equation(0.0, {copy: 1.0}))
        normalisation = "simplemax" if scorer.classes else "none"
    if normalisation == "simplemax" or scorer.model.rule.decides or scorer.uncorrected:
        prediction = _inline(scorer, scorer.prediction)
    tables = []
    for constant, slopes in equations:
        tables.append(table := _node("RegressionTable", intercept=_text(constant)))
        for x, slope in slopes.items():
            table.append(_node("NumericPredictor", name=x.name, coefficient=_text(slope)))
    for table, code in zip(tables, scorer.classes, strict=False):
        table.set("targetCategory", _text(code))
    outputs = _outputs(scorer, prediction)
    model = _node("RegressionModel", outputs, *tables, normalizationMethod=normalisation)
    used = {name for equation in equations for name in equation.slopes}
    return model, used | (names_in(prediction) - set(scorer.estimates))


def _inline(scorer: Scorer, value: Expression) -> Expression:
    """The value in terms of the probabilities alone."""
    if isinstance(value, Call):
        return call(value.operation, *(_inline(scorer, part) for part in value.operands))
    if isinstance(value, Name) and value not in (*scorer.estimates, *scorer.uncorrected):
        return _inline(scorer, scorer.program.definitions[value])
    return value


def _value(value: Expression) -> Element:
    if isinstance(value, Name):
        return _node("FieldRef", field=value.name)
    if value is None:
        return _node("Constant", missing="true")
    if isinstance(value, bool):
        return _node("Constant", text=str(value).lower(), dataType="boolean")
    if not isinstance(value, Call):
        kind = "string" if isinstance(value, str) else "double"
        return _node("Constant", text=_text(value), dataType=kind)
    operation, operands = value.operation, value.operands
    if operation == "case":
        chosen = [] if operands[-1] is None else [_value(operands[-1])]
        for test, then in zip(operands[-3::-2], operands[-2::-2], strict=True):
            chosen = [_apply("if", _test(test), _value(then), *chosen)]
        return chosen[0]
    if operation in ("trim", "substr", "replace"):
        return _edited_text(operation, *operands)
    if operation == "length":  # a double, like the numbers that it meets
        return _apply("*", _apply(operation, _value(operands[0])), _value(1.0))
    parts = list(map(_value, operands))
    if operation in ("+", "*"):
        return reduce(partial(_apply, operation), parts)
    return _apply(operation, *parts)


def _edited_text(operation: str, text: Expression, *constants: Any) -> Element:
    """All by PMML's replace, since scorers differ on substrings that overrun, and on blanks.

    It takes a regular expression, in which the user's characters are written as their codes.
    """
    if operation == "trim":
        pattern, new = r"()(?:\A\x20+|\x20+\z)", "$1"
    elif operation == "substr":
        pattern, new = rf"(?s)\A.{{0,{constants[0] - 1}}}(.{{0,{constants[1]}}}).*", "$1"
    else:
        # An empty group stands round the new text, which a scorer might trim or take as missing.
        pattern = "()" + "".join(c if c.isalnum() else rf"\x{{{ord(c):x}}}" for c in constants[0])
        new = "$1" + re.sub(r"[\\$0-9]", r"\\\g<0>", constants[1]) + "$1"
    return _apply("replace", _value(text), _value(pattern), _value(new))


def _test(test: Expression) -> Element:
    """A test that fails on a missing value, where in PMML it would itself be missing."""
    if not isinstance(test, Call) or test.operation in ("is null", "is not null"):
        return _value(test)
    if test.operation in ("and", "or"):
        return _apply(test.operation, *map(_test, test.operands))
    result = _value(test)
    for name in sorted(names_in(test)):
        result = _apply("if", _value(name.is_missing()), _value(False), result)
    return result
