"""Rewrites the GLSL operators that Metal lacks, or that mean something else in C++."""

from __future__ import annotations

from .constructors import matrix_of
from .glsl_types import Array, Shape, Type, Value, common_base, element_of
from .support import ITEMS, Support, parameters

_SWIZZLE = str.maketrans("rgbastpq", "xyzwxyzw")


def binary(support: Support, left: Value, sign: str, right: Value) -> Value:
    if sign == ",":
        return Value(f"{left.text}, {right.text}", right.type)
    if sign == "^^":
        return Value(f"({left.text}) != ({right.text})", "bool")
    base = left.shape.base if sign in ("<<", ">>") else common_base([left.type, right.type])
    left, right = left.widened(base), right.widened(base)
    text = f"{left.text} {sign} {right.text}"
    if sign in ("==", "!=") and left.type and left.shape.rows != 1:
        is_equal = _is_equal(support, left, right).text
        return Value(is_equal if sign == "==" else f"!{is_equal}", "bool")
    if sign in ("==", "!=", "<", ">", "<=", ">=", "&&", "||"):
        return Value(text, "bool")
    if not base:
        return Value(text, "")
    a, b = left.shape, right.shape
    larger = max(a, b, key=lambda shape: (shape.columns, shape.rows))
    if not larger.is_matrix or (sign == "*" and min(a.rows, b.rows) == 1):
        return Value(text, larger.name)
    if sign != "*":
        p0, p1 = parameters([left, right])
        columns = [f"{_column(p0, i)} {sign} {_column(p1, i)}" for i in range(larger.columns)]
        return support.call(larger.name, [left, right], matrix_of(larger, columns))
    product = Shape(base, b.columns) if a.is_vector else Shape(base, a.rows, b.columns)
    return Value(text, product.name)


def assignment(support: Support, target: Value, sign: str, value: Value) -> Value:
    if sign != "=" and (target.shape.is_matrix or value.shape.is_matrix):
        enclosed = Value(f"({value.text})", value.type)
        sign, value = "=", binary(support, target, sign[:-1], enclosed)
    return Value(f"{target.text} {sign} {value.widened(target.shape.base).text}", target.type)


def unary(support: Support, sign: str, operand: Value, is_postfix: bool) -> Value:
    if sign in ("++", "--") and operand.shape.rows > 1:
        one = Value("1", "int").cast(operand.shape.base)
        after = Value(f"({assignment(support, operand, f'{sign[0]}=', one).text})", operand.type)
        before = binary(support, after, "-" if sign == "++" else "+", one)
        return Value(f"({before.text})", operand.type) if is_postfix else after
    return Value(f"{operand.text}{sign}" if is_postfix else f"{sign} {operand.text}", operand.type)


def indexed(of: Value, index: str) -> Value:
    items = f".{ITEMS}" if isinstance(of.type, Array) else ""
    return Value(f"{of.text}{items}[{index}]", element_of(of.type), of.shape.is_vector)


def member(support: Support, of: Value, name: str) -> Value:
    if of.type in support.members:
        name = member_name(name)
        return Value(f"{of.text}.{name}", support.members[of.type].get(name, ""))
    letters = name.translate(_SWIZZLE)
    if not of.shape.base or len(name) > 4 or set(letters) - set("xyzw"[: of.shape.rows]):
        return Value(f"{of.text}.{name}", "")
    kind: Type = Shape(of.shape.base, len(name)).name
    return Value(f"{of.text}.{letters}", kind, True) if of.shape.is_vector else of.cast(kind)


def member_name(name: str) -> str:
    return f"${{own}}m_{name}"


def _column(value: Value, index: int) -> str:
    return f"{value.text}[{index}]" if value.shape.is_matrix else value.text


def _is_equal(support: Support, left: Value, right: Value) -> Value:
    if left.shape.is_vector:
        return Value(f"all(equal({left.text}, {right.text}))", "bool")
    pair = parameters([left, right])
    if left.type in support.members:
        kinds = support.members[left.type].items()
        parts = [[Value(f"{x.text}.{name}", kind) for x in pair] for name, kind in kinds]
        same = " && ".join(binary(support, a, "==", b).text for a, b in parts)
        return support.call("bool", [left, right], f"return {same};")
    count = left.type.length if isinstance(left.type, Array) else left.shape.columns
    differs = binary(support, indexed(pair[0], "i"), "!=", indexed(pair[1], "i")).text
    body = (
        f"for (int i = 0; i < {count}; i++) {{ if ({differs}) {{ return false; }} }} return true;"
    )
    return support.call("bool", [left, right], body)
