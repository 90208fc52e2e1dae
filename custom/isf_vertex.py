"""An ISF file's own vertex shader, run inside the fragment shader.

A host draws one quad. So each pixel runs the vertex shader for the four corners and weighs what
it wrote, as a rasterizer would, and such a pass is like any other to the pipeline.
"""

from __future__ import annotations

from ..host.errors import PostFXError
from .code import Code, Variable
from .language.operations import indexed
from .wrapper import Wrapper

_CORNER = "${own}_isf_FragNormCoord = vec2(float(corner & 1), float(corner >> 1));"
_PLACE = "${own}_gl_Position = vec4(2.0 * ${own}_isf_FragNormCoord - 1.0, 0.0, 1.0);"
_UNMOVED = "vec4 weights = vec4(1.0 - max(uv.x, uv.y), max(uv - uv.yx, 0.0), min(uv.x, uv.y));"
_MOVED = """vec4 corners[4];
for (int corner = 0; corner < 4; corner++) {{ {run} corners[corner] = ${{own}}_gl_Position; }}
vec3 lower = isf_corner_weights(2.0 * uv - 1.0, corners[0], corners[1], corners[3]);
vec3 upper = isf_corner_weights(2.0 * uv - 1.0, corners[0], corners[2], corners[3]);
if (max(min3(lower), min3(upper)) < -1e-5) {{ return vec4(0.0); }}
vec4 weights = min3(lower) > min3(upper) ? vec4(lower.xy, 0.0, lower.z) :
                                           vec4(upper.x, 0.0, upper.yz);"""


def interpolation(wrapper: Wrapper, fragment: Code, vertex: Code) -> str:
    """GLSL that sets every varying for this pixel."""
    if "main" not in vertex.functions:
        raise PostFXError(f"{vertex.name} has no function main")
    varyings = _declared(vertex, {"varying", "out"})
    used = fragment.reached_from(["main"])
    for name, variable in _declared(fragment, {"varying", "in"}).items():
        if name not in varyings and name in used:
            fragment.refuse(variable.lines[0], f"{vertex.name} does not declare {name}")
    wrapper.offer_variable("vec4", "gl_Position")
    for name in ("isf_vertShaderInit", "vv_vertShaderInit"):
        wrapper.offer_function("void", name, "")  # each corner starts with that done

    before, inside, after = ["vec2 coordinate = vec2(0.0);"], [], []
    inside.append("coordinate += weights[corner] * ${own}_isf_FragNormCoord;")
    after.append("${own}_isf_FragNormCoord = coordinate;")
    for index, variable in enumerate(varyings.values()):
        offered = wrapper.offer_variable(variable.type, variable.name, length=variable.length)
        if not variable.type.startswith(("float", "vec", "mat")):
            continue  # whole numbers are flat: the last corner's value stays
        each = f"for (int i = 0; i < {variable.length or 1}; i++)"
        part = (indexed(offered, "i") if variable.length else offered).text
        before.append(f"{variable.type} sum{index}[{variable.length or 1}];")
        before.append(f"{each} {{ sum{index}[i] = {variable.type}(0.0); }}")
        inside.append(f"{each} {{ sum{index}[i] += weights[corner] * {part}; }}")
        after.append(f"{each} {{ {part} = sum{index}[i]; }}")

    run = f"{_CORNER} {_PLACE} {wrapper.callee('main', file=1, times=8)}();"
    weights = _MOVED.format(run=run) if "gl_Position" in vertex.words else _UNMOVED
    loop = ["for (int corner = 0; corner < 4; corner++) {", run, *inside, "}"]
    return "\n".join([weights, *before, *loop, *after, ""])


def _declared(code: Code, qualifiers: set[str]) -> dict[str, Variable]:
    found = {x.name: x for x in code.variables if x.qualifiers & qualifiers}
    found.pop("isf_FragNormCoord", None)
    found.pop("vv_FragNormCoord", None)
    return found
