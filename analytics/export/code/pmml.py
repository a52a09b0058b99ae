"""A scorer as PMML 4.4 (Data Mining Group, dmg.org/pmml/v4-4)."""

import re
from functools import reduce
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
ALWAYS_KNOWN = ("isMissing", "isNotMissing")


def pmml_of(scorer: Scorer) -> str:
    model, used = _tree_model(scorer, scorer.tree) if scorer.tree else _regression_model(scorer)
    # PMML's own elements stand in for the last definitions, so only those still needed are kept.
    derived: list[Element] = []
    for name, value in reversed(scorer.program.definitions.items()):
        if name in used:
            used |= names_in(value)
            derived.insert(0, _node("DerivedField", _value(value), name=name.name, **_typed(name)))
    inputs = [it for it in scorer.program.inputs.values() if it in used]

    target = scorer.model.target.name
    if target in scorer.program.inputs or Name(target) in used or Name(target, True) in used:
        target = scorer.program.unused(target)
    kind = _typed(scorer.prediction) | ({"optype": "categorical"} if scorer.classes else {})
    values = (_node("Value", value=_text(code)) for code in scorer.classes)
    dictionary = [_node("DataField", name=it.name, **_typed(it)) for it in inputs]
    schema = [_node("MiningField", name=it.name) for it in inputs]
    model.insert(
        0, _node("MiningSchema", *schema, _node("MiningField", name=target, usageType="target"))
    )
    model.set("functionName", "classification" if scorer.classes else "regression")
    root = _node(
        "PMML",
        _node("Header", _node("Application", name="Chalkfit")),
        _node("DataDictionary", *dictionary, _node("DataField", *values, name=target, **kind)),
        _node("TransformationDictionary", *derived),
        model,
        xmlns=NAMESPACE,
        version="4.4",
    )
    indent(root)
    if NOT_IN_XML.search(text := tostring(root, "unicode")):
        raise Inexpressible("Text with a control character")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{_in_one_piece(text)}\n'


def _in_one_piece(xml: str) -> str:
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


def _typed(name: Name) -> dict[str, str]:
    if name.is_text:
        return {"optype": "categorical", "dataType": "string"}
    return {"optype": "continuous", "dataType": "double"}


def _text(value: Expression) -> str:
    assert isinstance(value, str | float)
    return code_text(value if isinstance(value, str) else float(value))


def _outputs(scorer: Scorer, prediction: Expression = None) -> Element:
    """`prediction` replaces the model element's own choice."""
    shares = [
        _node("OutputField", name=it.name, feature="probability", value=_text(code), **_typed(it))
        for it, code in zip(scorer.estimates, scorer.classes, strict=False)
    ]
    own = _node("OutputField", name=scorer.prediction.name, **_typed(scorer.prediction))
    own.set("feature", "predictedValue" if prediction is None else "transformedValue")
    own.extend([] if prediction is None else [_value(prediction)])
    return _node("Output", *shares, own)


def _tree_model(scorer: Scorer, root: Branch) -> tuple[Element, set[Name]]:
    used: set[Name] = set()

    def node(branch: Branch) -> Element:
        used.update(names_in(branch.test))
        shares = np.atleast_1d(branch.value)
        score = (
            scorer.classes[scorer.model.decide(shares[None])[0]] if scorer.classes else shares[0]
        )
        spread = (
            _node(
                "ScoreDistribution",
                value=_text(code),
                recordCount=_text(share * branch.weight),
                probability=_text(share),
            )
            for code, share in zip(scorer.classes, shares, strict=False)
        )
        parts = (_predicate(branch.test), *spread, *map(node, branch.children))
        return _node(
            "Node",
            *parts,
            id=str(branch.number),
            score=_text(score),
            recordCount=_text(branch.weight),
        )

    return _node("TreeModel", _outputs(scorer), node(root), missingValueStrategy="none"), used


def _predicate(test: Expression) -> Element:
    if not isinstance(test, Call):
        return _node(str(bool(test)))
    if test.operation in ("and", "or"):
        return _node(
            "CompoundPredicate", *map(_predicate, test.operands), booleanOperator=test.operation
        )
    field, *values = test.operands
    assert isinstance(field, Name)
    if test.operation in ("isIn", "isNotIn"):
        # Scorers differ on how an Array escapes its text, so each value gets a test of its own.
        operator, joiner = ("equal", "or") if test.operation == "isIn" else ("notEqual", "and")
        tests = [call(operator, field, value) for value in values]
        return _predicate(call(joiner, *tests) if len(tests) > 1 else tests[0])
    value = {"value": _text(values[0])} if values else {}
    return _node("SimplePredicate", field=field.name, operator=test.operation, **value)


def _regression_model(scorer: Scorer) -> tuple[Element, set[Name]]:
    """A model with no element of its own is worked out in derived fields, and passed through."""
    program, equations, prediction = scorer.program, scorer.equations, None
    normalisation = "softmax" if scorer.classes and equations else "none"
    if equations is None:
        stand_ins = [Name(program.unused(f"estimate_{at}")) for at in range(len(scorer.estimates))]
        program.definitions |= {
            new: program.definitions[old]
            for new, old in zip(stand_ins, scorer.estimates, strict=True)
        }
        equations = [Equation(0.0, {it: 1.0}) for it in stand_ins]
        if scorer.classes:
            normalisation, prediction = "simplemax", _inlined(scorer, scorer.prediction)
    tables = [
        _node(
            "RegressionTable",
            *(
                _node("NumericPredictor", name=name.name, coefficient=_text(it))
                for name, it in slopes.items()
            ),
            intercept=_text(constant),
        )
        for constant, slopes in equations
    ]
    for table, code in zip(tables, scorer.classes, strict=False):
        table.set("targetCategory", _text(code))
    model = _node(
        "RegressionModel", _outputs(scorer, prediction), *tables, normalizationMethod=normalisation
    )
    return model, {name for equation in equations for name in equation.slopes}


def _inlined(scorer: Scorer, value: Expression) -> Expression:
    """The value in terms of the probabilities alone."""
    if isinstance(value, Call):
        return call(value.operation, *(_inlined(scorer, it) for it in value.operands))
    if isinstance(value, Name) and value not in scorer.estimates:
        return _inlined(scorer, scorer.program.definitions[value])
    return value


def _value(value: Expression) -> Element:
    if isinstance(value, Name):
        return _node("FieldRef", field=value.name)
    if value is None:
        return _node("Constant", missing="true")
    if isinstance(value, bool):
        return _node("Constant", text=str(value).lower(), dataType="boolean")
    if not isinstance(value, Call):
        return _node(
            "Constant", text=_text(value), dataType="string" if isinstance(value, str) else "double"
        )
    operation, operands = value.operation, value.operands
    if operation == "case":
        chosen = [] if operands[-1] is None else [_value(operands[-1])]
        for test, then in zip(operands[-3::-2], operands[-2::-2], strict=True):
            chosen = [_node("Apply", _test(test), _value(then), *chosen, function="if")]
        return chosen[0]
    parts = [_value(it) for it in operands]
    if operation in ("+", "*"):
        return reduce(lambda a, b: _node("Apply", a, b, function=operation), parts)
    return _node("Apply", *parts, function=operation)


def _test(test: Expression) -> Element:
    """In PMML a test of a missing value is itself missing, so each is made to fail outright."""
    if not isinstance(test, Call) or test.operation in ALWAYS_KNOWN:
        return _value(test)
    if test.operation in ("and", "or"):
        return _node("Apply", *map(_test, test.operands), function=test.operation)
    result = _value(test)
    for name in sorted(names_in(test)):
        result = _node(
            "Apply", _value(call("isMissing", name)), _value(False), result, function="if"
        )
    return result
