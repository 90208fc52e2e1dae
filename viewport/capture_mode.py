"""Which way a viewport's picture takes into a texture."""

from __future__ import annotations

import math
from enum import Enum

import bpy
from bpy.types import Context

from ..scene.engines import Engine, engine_of
from . import zero_copy
from .view import View, has_faded_world

LONGEST_PAUSE = 0.1  # seconds; a longer one is felt


class CaptureMode(Enum):
    DIRECT = "direct"  # the viewport's own textures are sampled
    OFFSCREEN = "offscreen"  # draw_view3d draws the scene again, and the CPU sees no pixel
    GRAB = "grab"  # the viewport's own buffer, through the CPU


class CaptureModeChooser:
    """Without the direct route: after a change, `draw_view3d` takes all its samples in one call.

    So it serves only a view at rest, and only where a sample is known to be quick enough.
    """

    def __init__(self) -> None:
        self._sample_seconds: dict[tuple[str, str], float] = {}

    def choose(
        self, context: Context, view: View, is_at_rest: bool, reads_depth: bool
    ) -> CaptureMode:
        if zero_copy.texture_alias():
            return CaptureMode.DIRECT
        if reads_depth or not (is_at_rest and _looks_the_same(context, view)):
            return CaptureMode.GRAB
        pause = _samples(context) * self._sample_seconds.get(_mode(context), math.inf)
        return CaptureMode.OFFSCREEN if pause <= LONGEST_PAUSE else CaptureMode.GRAB

    def note_sample(self, context: Context, seconds: float) -> None:
        """The time that the viewport took to draw a view that had changed."""
        self._sample_seconds[_mode(context)] = seconds


def _looks_the_same(context: Context, view: View) -> bool:
    space = context.space_data
    engine = engine_of(context.scene, space.shading)
    if space.overlay.show_overlays or engine.is_external or has_faded_world(space.shading):
        return False
    # An older EEVEE ignores the camera view's zoom and pan.
    is_misframed = engine is Engine.EEVEE and bool(view.camera_name) and bpy.app.version < (5, 2)
    return not is_misframed and _samples(context) > 0  # 0 means that the viewport never stops


def _samples(context: Context) -> int:
    scene, shading = context.scene, context.space_data.shading
    if engine_of(scene, shading) is Engine.EEVEE:
        return int(scene.eevee.taa_samples)
    setting = (context.preferences.system if shading.type == "SOLID" else scene.display).viewport_aa
    return int(setting) if setting.isdigit() else 1


def _mode(context: Context) -> tuple[str, str]:
    return (context.space_data.shading.type, context.scene.render.engine)
