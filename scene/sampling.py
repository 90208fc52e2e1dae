"""How an engine spreads a pixel's samples over the pixel, the lens and the shutter."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, cast

from bpy.types import Object, Scene, ViewLayer

from ..pipeline import Lens
from .camera import camera_data
from .engines import Engine, engine_of

_OPENS = {"START": 0.0, "CENTER": -0.5, "END": -1.0}  # in shutter times from the frame
_EEVEE_ORTHO = 0.04  # its orthographic blur grows by this much of the aperture for each unit


@dataclass(frozen=True)
class Sampling:
    """A render's pixel filter, depth of field and motion blur."""

    filter_width: float  # in pixels
    widest_bokeh: float  # the largest radius in pixels; 0 without depth of field
    opens: float  # when the shutter opens, in frames after the current one
    shutter: float  # how many frames it is open; 0 without motion blur
    blurs_passes: bool  # as Cycles does; EEVEE blurs only the finished picture

    @property
    def middle(self) -> float:
        """The middle of the shutter time, in frames after the current one."""
        return self.opens + self.shutter / 2

    @property
    def adds_blur(self) -> bool:
        """Whether the picture has a blur that the passes lack."""
        return bool(self.widest_bokeh or self.shutter) and not self.blurs_passes

    def aperture(self, lens: Lens) -> float:
        """The aperture's radius in scene units; 0 without depth of field."""
        radius = 0.5 / max(lens.f_stop, 1e-5) if self.widest_bokeh else 0.0
        if not lens.ortho_width:
            return radius * lens.focal_length / 1000
        return radius if self.blurs_passes else radius * _EEVEE_ORTHO * lens.focus_distance


def sampling_of(scene: Scene, layer: ViewLayer, camera: Object | None) -> Sampling | None:
    """The sampling of Cycles or EEVEE; None for any other engine."""
    engine, render = engine_of(scene), scene.render
    lens = camera_data(camera)
    if engine not in (Engine.CYCLES, Engine.EEVEE) or lens is None:
        return None
    shutter = render.motion_blur_shutter if render.use_motion_blur and layer.use_motion_blur else 0
    opens = _OPENS[render.motion_blur_position] * shutter
    if engine is Engine.CYCLES:
        widest = math.inf if lens.dof.use_dof else 0
        return Sampling(
            cast(Any, scene).cycles.filter_width, widest, opens, shutter, blurs_passes=True
        )
    # A jittered camera moves over the lens, so its passes have that blur already.
    is_added = lens.dof.use_dof and not scene.eevee.use_bokeh_jittered
    widest = scene.eevee.bokeh_max_size if is_added else 0
    return Sampling(render.filter_size, widest, opens, shutter, blurs_passes=False)
