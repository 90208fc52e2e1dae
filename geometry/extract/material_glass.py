"""Tells clear glass from other materials, by reading their nodes.

Glass is clear if most light goes through it unscattered. Where a texture decides that, or tints it,
the pattern belongs to the surface, and the material counts as solid.
"""

from __future__ import annotations

import operator
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any, NamedTuple

from .node_links import Groups, source_of

_ROUGHEST = 0.1
_DARKEST = 0.1  # the brightest channel of a tint
_REFLECTED = 0.05  # what a Fresnel or Layer Weight node gives a surface that faces the camera
_MATH: dict[str, Any] = {
    "ADD": operator.add,
    "SUBTRACT": operator.sub,
    "MULTIPLY": operator.mul,
    "MINIMUM": min,
    "MAXIMUM": max,
}


class Refraction(Enum):
    """What becomes of a ray after it has entered the glass."""

    TRACED = auto()  # Cycles: the next face bends it again
    SLAB = auto()  # it leaves in the direction that it came from
    SURFACE = auto()  # EEVEE, with a Thickness of 0: it never leaves
    SPHERE = auto()  # EEVEE's default: it turns as far again as it leaves


@dataclass(frozen=True)
class Glass:
    """How a clear material bends rays."""

    ior: float
    refraction: Refraction = Refraction.TRACED


class _Passage(NamedTuple):
    """The shares of a camera ray that a shader lets through."""

    refracted: float = 0.0
    straight: float = 0.0
    ior: float = 1.0
    is_glossy: bool = False


def glass_of(material: Any) -> Glass | None:
    """The material as clear glass in Cycles; None if it is anything else."""
    output = _output(material, "CYCLES")
    return _as_glass(_of_shader(output.inputs["Surface"], ())) if output else None


def glass_in_eevee(material: Any, is_raytraced: bool) -> Glass | None:
    """The material as clear glass in EEVEE, where only ray tracing shows what is behind it."""
    output = _output(material, "EEVEE")
    passage = _of_shader(output.inputs["Surface"], ()) if output else _Passage()
    is_dithered = material.surface_render_method == "DITHERED"
    if not (is_raytraced and is_dithered and material.use_raytrace_refraction):
        passage = passage._replace(refracted=0.0)
    glass = _as_glass(passage)
    if glass is None:
        return None
    thickness = output.inputs["Thickness"]
    if thickness.is_linked and _constant(thickness, ()) == 0:
        return replace(glass, refraction=Refraction.SURFACE)
    return replace(glass, refraction=Refraction[material.thickness_mode])


def _output(material: Any, engine: str) -> Any:
    return material and material.node_tree and material.node_tree.get_output_node(engine)


def _as_glass(passage: _Passage) -> Glass | None:
    if not passage.is_glossy or passage.refracted + passage.straight <= 0.5:
        return None
    return Glass(passage.ior if passage.refracted > passage.straight else 1.0)


def _of_shader(socket: Any, groups: Groups) -> _Passage:
    socket, groups = source_of(socket, groups)
    kind, inputs = socket.node.type if socket.is_output else "", socket.node.inputs
    if kind == "BSDF_TRANSPARENT":
        return _Passage(straight=1.0)
    if kind in ("BSDF_GLOSSY", "BSDF_ANISOTROPIC"):
        return _Passage(is_glossy=True)
    if kind in ("BSDF_GLASS", "BSDF_REFRACTION"):
        return _of_refraction(inputs, inputs["Color"], groups)
    if kind == "BSDF_PRINCIPLED":
        return _of_principled(inputs, groups)
    if kind not in ("MIX_SHADER", "ADD_SHADER"):
        return _Passage()
    first, second = (_of_shader(shader, groups) for shader in inputs[-2:])
    if kind == "ADD_SHADER":  # a reflection may be added, but no light or paint
        is_clear = all(x.is_glossy or x.straight for x in (first, second))
        return _sum(first, 1.0, second, 1.0) if is_clear else _Passage()
    share = _constant(inputs[0], groups)
    return _Passage() if share is None else _sum(first, 1 - min(share, 1), second, min(share, 1))


def _sum(first: _Passage, weight: float, second: _Passage, other_weight: float) -> _Passage:
    parts = (weight * first.refracted, other_weight * second.refracted)
    return _Passage(
        sum(parts),
        weight * first.straight + other_weight * second.straight,
        first.ior if parts[0] > parts[1] else second.ior,
        (first.is_glossy and weight > 0) or (second.is_glossy and other_weight > 0),
    )


def _of_principled(inputs: Any, groups: Groups) -> _Passage:
    transmission = _constant(inputs["Transmission Weight"], groups)
    metallic, alpha = (_constant(inputs[name], groups) for name in ("Metallic", "Alpha"))
    glows = all(_constant(inputs[f"Emission {x}"], groups) != 0 for x in ("Strength", "Color"))
    if transmission is None or metallic is None or alpha is None or glows:
        return _Passage()
    if not transmission:  # many windows are a plain color with a low Alpha
        is_plain = _constant(inputs["Base Color"], groups) is not None
        return _Passage(straight=1 - alpha, is_glossy=True) if is_plain else _Passage()
    glass = _of_refraction(inputs, inputs["Base Color"], groups)
    if "Thin Wall" in inputs and _constant(inputs["Thin Wall"], groups):
        glass = glass._replace(ior=1.0)
    refracted = glass.refracted * transmission * (1 - metallic) * alpha
    return glass._replace(refracted=refracted, straight=1 - alpha)


def _of_refraction(inputs: Any, color: Any, groups: Groups) -> _Passage:
    tint, roughness, ior = (
        _constant(x, groups) for x in (color, inputs["Roughness"], inputs["IOR"])
    )
    if tint is None or roughness is None or not ior or inputs["Normal"].is_linked:
        return _Passage()
    is_clear = tint >= _DARKEST and round(roughness, 6) <= _ROUGHEST
    return _Passage(float(is_clear), 0.0, ior, is_glossy=True)


def _constant(socket: Any, groups: Groups) -> float | None:
    """A number, or a color's brightest channel, for a camera ray. None if it varies."""
    socket, groups = source_of(socket, groups)
    node = socket.node
    if not socket.is_output or node.type in ("VALUE", "RGB"):
        value = socket.default_value
        return float(max(value[:3]) if hasattr(value, "__len__") else value)
    if node.type == "LIGHT_PATH":
        return float(socket.name == "Is Camera Ray")
    if node.type in ("FRESNEL", "LAYER_WEIGHT"):
        return _REFLECTED
    if node.type == "MATH" and node.operation in _MATH:
        first, second = (_constant(x, groups) for x in node.inputs[:2])
        return None if first is None or second is None else _MATH[node.operation](first, second)
    return None
