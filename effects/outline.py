"""Outline: ink lines along silhouettes and creases, from depth and normals.

Edges are found between pixels, short straight strokes are fitted to them, and each pixel takes its
nearest stroke. Few pixels have an edge, so the searches go through an index of those that do.
"""

import math

from ..pipeline import (
    Bool,
    Category,
    Color,
    Effect,
    Float,
    Image,
    Input,
    Mask,
    Passes,
    Phase,
    Unit,
    Values,
)
from .algorithms.engine_blur import as_blurred_as_the_picture

_INDEX_REACH = 8  # INDEX_REACH in lib/pixel_index.glsl
_NO_BORDER = 127 / 255  # as `outline_pack_borders` stores it


def run(fx: Passes, image: Image, p: Values) -> Image:
    edges, index = _edges(fx, image, p)
    # A wide line shows a longer step, and hides the detail that a wider fit loses.
    window = min(3.0 + p.width / 2, _INDEX_REACH)
    strokes = fx.half(fx.draw("outline_strokes", edges=fx.half(edges), index=index, window=window))
    ink = _ink(fx, strokes, index, p.width)
    if fx.engine_blur:
        covered = as_blurred_as_the_picture(fx, fx.draw("outline_covered", ink=fx.half(ink)))
        ink = fx.draw("outline_with_covered", ink=ink, covered=covered)
    fx.attach(fx.half(ink), image)
    return fx.draw("outline_ink", picture=image, ink=ink)


def _edges(fx: Passes, image: Image, p: Values) -> tuple[Image, Image]:
    """The edges, and an index of the pixels that may have one."""
    scene, blur = fx.rendered_outlines, fx.engine_blur
    depth = scene["depth"]  # It also stands in for the images that a shader will not read.
    faces = fx.draw("outline_pack_normal", normal=fx.face_normal) if p.use_creases else None
    normal = fx.normal if blur and p.use_creases else depth
    engine = {"is_blurred": bool(blur), "blur": blur or 0.0, "normal": normal}
    borders, excess = fx.draw_several(
        "outline_borders", source=image, faces=fx.half(faces) if faces else depth, **scene, **engine
    )
    size = (math.ceil(fx.size[0] / _INDEX_REACH), fx.size[1])
    index = fx.draw("lib/pixel_index:pixel_index", size, source=fx.byte(borders), empty=_NO_BORDER)
    found = {"borders": borders, "index": fx.precise(index), "excess": fx.half(excess)}
    edges = fx.draw("outline_edges", depth=depth, span=_span(p), **found, **engine)
    if mask := fx.mask(p.source_mask, image):
        edges = fx.draw("outline_chosen", edges=edges, depth=depth, mask=mask)
    return edges, index


def _ink(fx: Passes, strokes: Image, index: Image, width: float) -> Image:
    """Each pixel's ink. A jump flood finds the strokes that lie beyond the index's reach."""
    # A line thinner than a pixel is drawn one wide, and fainter.
    radius = max(width, 1.0, fx.pixel_aspect) / 2
    reach = math.ceil(radius / min(fx.pixel_aspect, 1) + 1)
    is_flooded = reach > _INDEX_REACH
    for jump in reversed(range(reach.bit_length() if is_flooded else 0)):
        strokes = fx.draw("outline_jump_flood", strokes=strokes, jump=2**jump, radius=radius)
    search = {"is_flooded": is_flooded, "reach": 0 if is_flooded else reach, "radius": radius}
    return fx.draw("outline_cover", strokes=strokes, index=index, **search)


def _span(p: Values) -> int:
    """The shortest crease that gets a line, in pixels to either side."""
    return min(round(3 + p.width / 2), _INDEX_REACH)


EFFECT = Effect(
    type="outline",
    label="Outline",
    description="Draw lines along silhouettes and creases, never along textures or shadows",
    category=Category.STYLE,
    phase=Phase.SURFACE,
    params=(
        Color("color", (0.0, 0.0, 0.0), "The color of the lines"),
        Float(
            "width",
            4.0,
            "The width of the lines, which are centered on the edges",
            limits=(0, 128),
            soft=(0, 24),
            unit=Unit.PIXELS,
        ),
        Float(
            "depth_threshold",
            0.02,
            "The smallest step in depth that gets a line, as a share of its distance; with an "
            "orthographic camera, of the frame's width",
            label="Depth Step",
            limits=(0.0005, 10),
            soft=(0.002, 0.5),
        ),
        Bool("use_creases", True, "Draw lines where a surface folds, too", label="Creases"),
        Float(
            "crease_angle",
            0.6,
            "The slightest fold that gets a line",
            limits=(0.05, 3.14),
            unit=Unit.ANGLE,
            shown=lambda p: p.use_creases,
        ),
        Float(
            "crease_width",
            0.6,
            "The width of creases, as a share of that of silhouettes",
            limits=(0, 1),
            unit=Unit.FACTOR,
            shown=lambda p: p.use_creases,
        ),
        Float(
            "fade_distance",
            0.0,
            "Lines thin out to nothing at this distance from the camera; at 0 they never do",
            limits=(0, 1e6),
            soft=(0, 200),
            unit=Unit.DISTANCE,
        ),
        Float(
            "lines_only",
            0.0,
            "Replace the picture with plain paper under the lines",
            limits=(0, 1),
            unit=Unit.FACTOR,
        ),
        Color(
            "paper",
            (1.0, 1.0, 1.0),
            "The color under the lines",
            shown=lambda p: p.lines_only > 0,
        ),
        Mask(
            "source_mask",
            None,
            "Only what this mask covers gets lines; they keep their full width at its edge",
            label="Source",
        ),
    ),
    run=run,
    reach=lambda p: 1.5 * p.width,
    neutral=lambda p: p.width <= 0 and p.lines_only <= 0,
    needs=(Input.DEPTH,),
    main=("color", "width", "use_creases"),
    keywords=("toon", "ink", "line art", "cel"),
    presets={
        "Fine": {"width": 1.5},
        "Toon": {"width": 6, "crease_width": 0.4},
        "Silhouette": {"use_creases": False},
        "Line Drawing": {"width": 2.5, "lines_only": 1},
    },
    why_unseen="No object in this view has an edge to draw",
)
