"""Outline: ink lines along silhouettes and creases, from depth and normals.

Edges are found between pixels, short straight strokes are fitted to them, and a jump flood finds
each pixel's nearest stroke.
"""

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


def run(fx: Passes, image: Image, p: Values) -> Image:
    scene = fx.rendered_outlines
    excess = fx.draw("outline_excess", source=image, **scene)
    edges = fx.draw("outline_edges", excess=excess, **scene)
    if blur := fx.engine_blur:
        edges = fx.draw("outline_confirmed", edges=edges, blur=blur, **scene)
    if p.use_creases:
        folded = _with_creases(fx, edges)
        edges = fx.draw("outline_long_creases", gaps=edges, folded=folded, span=_span(p))
    edges = fx.draw("outline_visible", edges=edges, source=image)
    if mask := fx.mask(p.source_mask, image):
        edges = fx.draw("outline_chosen", edges=edges, mask=mask, **scene)
    # A wide line shows a longer step, and hides the detail that a wider fit loses.
    strokes = fx.draw("outline_strokes", edges=edges, window=min(3.0 + p.width / 2, 8.0))
    # A line thinner than a pixel is drawn one wide, and fainter.
    radius = max(p.width, 1.0, fx.pixel_aspect) / 2
    for jump in reversed(range(int(radius / min(fx.pixel_aspect, 1) + 1.25).bit_length())):
        strokes = fx.draw("outline_jump_flood", strokes=strokes, jump=2**jump, radius=radius)
    ink = as_blurred_as_the_picture(fx, fx.draw("outline_cover", strokes=strokes), channel=2)
    fx.attach(ink, image)
    return fx.draw("outline_ink", picture=image, ink=ink)


def _with_creases(fx: Passes, edges: Image) -> Image:
    given = {"edges": edges, **fx.rendered_outlines}
    if blur := fx.engine_blur:
        normals = {"normal": fx.normal, "faces": fx.face_normal}
        return fx.draw("outline_blurred_creases", blur=blur, **normals, **given)
    return fx.draw("outline_creases", normal=fx.face_normal, **given)


def _span(p: Values) -> int:
    """The shortest crease that gets a line, in pixels to either side."""
    return min(round(3 + p.width / 2), 8)


EFFECT = Effect(
    type="outline",
    label="Outline",
    description="Draw lines along silhouettes and creases, never along textures or shadows",
    category=Category.SCENE,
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
    keywords=("toon", "ink", "line art", "cel"),
    presets={
        "Fine": {"width": 1.5},
        "Toon": {"width": 6, "crease_width": 0.4},
        "Silhouette": {"use_creases": False},
        "Line Drawing": {"width": 2.5, "lines_only": 1},
    },
    why_unseen="No object in this view has an edge to draw",
)
