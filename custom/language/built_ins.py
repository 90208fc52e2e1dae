"""Rewrites calls of GLSL's built-in functions. Metal's convert no argument, and it lacks some."""

from __future__ import annotations

from collections.abc import Sequence

from .constructors import matrix_of
from .glsl_types import Shape, Type, Value, common_base, listed, with_base
from .support import Support

_GENERIC_FUNCTIONS = ("abs", "sign", "min", "max", "clamp")
_COMPARISONS = ("lessThan", "lessThanEqual", "greaterThan", "greaterThanEqual", "equal", "notEqual")
_MEASURES = ("length", "distance", "dot")
_FLOAT_FUNCTIONS = frozenset((
    "radians", "degrees", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh",
    "asinh", "acosh", "atanh", "pow", "exp", "log", "exp2", "log2", "sqrt", "inversesqrt", "floor",
    "trunc", "round", "roundEven", "ceil", "fract", "mod", "modf", "mix", "step", "smoothstep",
    "fma", "normalize", "cross", "reflect", "refract", "faceforward", "dFdx", "dFdy", "fwidth",
    "isnan", "isinf", "floatBitsToInt", "floatBitsToUint", *_MEASURES,
))  # fmt: skip
_RESULT_BASES = {
    "isnan": "bool", "isinf": "bool", "not": "bool", **dict.fromkeys(_COMPARISONS, "bool"),
    "floatBitsToInt": "int", "floatBitsToUint": "uint", "intBitsToFloat": "float",
    "uintBitsToFloat": "float", "bitCount": "int", "findLSB": "int", "findMSB": "int",
}  # fmt: skip
_LIKE_THE_FIRST = ("inverse", "bitfieldReverse", "bitfieldExtract", "bitfieldInsert")
_SIGNATURES = {
    "all": "bool",
    "any": "bool",
    "determinant": "float",
    "textureSize": "ivec2 sampler2D int",
    "texture": "vec4 sampler2D vec2 float",
    "textureLod": "vec4 sampler2D vec2 float",
    "textureLodOffset": "vec4 sampler2D vec2 float ivec2",
    "textureOffset": "vec4 sampler2D vec2 ivec2",
    "textureGrad": "vec4 sampler2D vec2 vec2 vec2",
    "textureGather": "vec4 sampler2D vec2",
    "textureProj": "vec4",
    "texelFetch": "vec4 sampler2D ivec2 int",
    "texelFetchOffset": "vec4 sampler2D ivec2 int ivec2",
}
_OLD_NAMES = {"texture2D": "texture", "texture2DLod": "textureLod", "texture2DProj": "textureProj"}

# What Metal lacks: altogether, for vectors, and for scalars. {0} is the first argument's type.
_MISSING = {
    "roundEven": "mix(round(p0), 2.0 * round(0.5 * p0), step(abs(fract(p0) - 0.5), {0}(0.0)))",
    "textureOffset": "texture(p0, p1 + vec2(p2) / vec2(textureSize(p0, 0)))",
}
_MISSING_FOR_VECTORS = {"radians": "p0 * radians(1.0)", "degrees": "p0 * degrees(1.0)"}
_MISSING_FOR_SCALARS = {
    "length": "abs(p0)",
    "dot": "p0 * p1",
    "normalize": "sign(p0)",
    "reflect": "p0 - 2.0 * p1 * p0 * p1",
    "faceforward": "p2 * p1 < 0.0 ? p0 : -p0",
}


def call(support: Support, name: str, given: Sequence[Value]) -> Value | None:
    """Writes a call of a built-in function. Returns None for any other name."""
    name = _OLD_NAMES.get(name, name)
    if not given:
        return None
    if name in ("transpose", "matrixCompMult", "outerProduct"):
        return _of_matrices(support, name, given)
    returns: Type
    if name in _SIGNATURES:
        returns, *wanted = _SIGNATURES[name].split()
        given = [*map(Value.converted, given, wanted), *given[len(wanted) :]]
    elif name in _FLOAT_FUNCTIONS or name in _GENERIC_FUNCTIONS or name in _COMPARISONS:
        given = _alike(name, given)
        returns = given[0].shape.base if name in _MEASURES else given[0].type
    elif name in _RESULT_BASES or name in _LIKE_THE_FIRST:
        returns = given[0].type
    else:
        return None
    if not all(argument.type for argument in given) and name not in _SIGNATURES:
        return Value(f"{name}({listed(given)})", "")
    returns = with_base(returns, _RESULT_BASES.get(name, ""))
    if formula := _formula(name, given):
        return support.call(returns, given, f"return {formula.format(given[0].type)};")
    return Value(f"{name}({listed(given)})", returns)


def _alike(name: str, given: Sequence[Value]) -> list[Value]:
    """Converts the arguments to one type, but for the last of `refract` or of a selecting `mix`."""
    is_selecting = name == "mix" and given[-1].shape.base == "bool"
    alike = given[:-1] if name == "refract" or is_selecting else given
    floats = ["float"] if name in _FLOAT_FUNCTIONS and not is_selecting else []
    base = common_base([*floats, *(argument.type for argument in alike)])
    if not base or not alike:
        return list(given)
    kind = Shape(base, max(argument.shape.rows for argument in alike)).name
    widened = (argument.widened(base) for argument in alike)
    spread = [x.cast(kind) if x.shape.rows == 1 else x for x in widened]
    return [*spread, *(argument.converted("float") for argument in given[len(alike) :])]


def _formula(name: str, given: Sequence[Value]) -> str | None:
    """The expression that replaces a function which Metal lacks, or None."""
    first = given[0].shape
    if name == "mix" and given[-1].type == "bool":
        return "p2 ? p1 : p0"
    if name == "atan" and len(given) == 2:
        return _angle(first.rows)
    if name == "sign" and first.base == "int":
        return "clamp(p0, {0}(-1), {0}(1))"
    if name == "textureProj":
        return f"texture(p0, p1.xy / p1[{given[:2][-1].shape.rows - 1}])"
    missing = _MISSING_FOR_VECTORS if first.is_vector else _MISSING_FOR_SCALARS
    return _MISSING.get(name) or missing.get(name)


def _angle(rows: int) -> str:
    """`atan(y, x)`, which Metal's fast math leaves undefined on both axes."""
    parts = [f"[{row}]" for row in range(rows)] if rows > 1 else [""]
    return "{0}(" + ", ".join(f"safe_atan(p0{x}, p1{x})" for x in parts) + ")"


def _of_matrices(support: Support, name: str, given: Sequence[Value]) -> Value | None:
    first, last = given[0].shape, given[-1].shape
    if first.rows < 2 or last.rows < 2:
        return None
    if name == "transpose":
        return Value(f"{name}({listed(given)})", Shape(first.base, first.columns, first.rows).name)
    shape = Shape("float", first.rows, last.rows) if name == "outerProduct" else first
    column = "p0 * p1[{0}]" if name == "outerProduct" else "p0[{0}] * p1[{0}]"
    columns = [column.format(index) for index in range(shape.columns)]
    return support.call(shape.name, [x.widened("float") for x in given], matrix_of(shape, columns))
