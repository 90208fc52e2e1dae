"""Applies look strips as adjustment layers: each grades what lies below it, and no more.

The sequencer can't hand a picture over halfway up. So it first renders what is below the lowest
look. A copy of the edit then lays the strips up to the next look on the graded picture, and so on.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from bpy.types import Scene

from ...files.images import image_files
from ...frames.finish import Destination, finish
from ...frames.frame_state import read_shot
from ...frames.processor import FrameProcessor
from ...frames.raw import RawFrame
from ...host import compat, temp_files
from ...host.arrays import PixelArray
from ...host.errors import PostFXError
from ...host.temp_data import assign
from ...host.workarounds import stub_engine
from ...pipeline.record.effect import Stack
from ...stack import look_strips
from ..frame import engine_setup
from ..frame.temp_settings import TempSettings
from .strips import strips_at_frame

Names = frozenset[str]  # of strips
Views = dict[str, PixelArray]
RenderOver = Callable[
    [Names, PixelArray], RawFrame
]  # as `render_strips_over`, of a copy of the edit


class AdjustmentLayer(NamedTuple):
    """A look strip, and the strips that lie directly above it."""

    uid: str  # of a look's effect
    hidden: Names | None  # all but the strips from there up to the next look; None if it has none


@dataclass(frozen=True)
class AdjustmentLayers:
    """The look strips of an edit's current frame, from the bottom up."""

    looks: tuple[AdjustmentLayer, ...] = ()
    hidden_at_first: Names = frozenset()

    @staticmethod
    def of(edit: Scene) -> AdjustmentLayers:
        uids = [item.uid for item in edit.postfx.effects if item.on_strips]
        strips = sorted(strips_at_frame(edit) if uids else (), key=look_strips.channel_path)
        playing = (x for x in strips if look_strips.plays(x, edit.frame_current))
        tops = {uid: x for x in playing if (uid := look_strips.effect_uid(x)) in uids}
        pictures = [x for x in strips if x.type != "META" and not look_strips.effect_uid(x)]
        order = sorted(tops, key=lambda uid: look_strips.channel_path(tops[uid]))
        parts: list[list[Any]] = [[] for _ in range(len(order) + 1)]
        for strip in pictures:
            place = look_strips.channel_path(strip)
            parts[sum(look_strips.channel_path(top) < place for top in tops.values())].append(strip)
        for strip in (strip for part in parts[1:] for strip in part):
            if edit.render.use_multiview and _has_views(strip):
                raise PostFXError(
                    f'"{strip.name}" is in stereo, so it must lie below the look strips'
                )
        names = frozenset(strip.name for strip in strips)
        looks = (
            AdjustmentLayer(uid, names - _with_metas(part) if part else None)
            for uid, part in zip(order, parts[1:], strict=True)
        )
        # A look's strip changes no pixel, and its opacity is read while the first part renders.
        upper = _with_metas(strip for part in parts[1:] for strip in part)
        lower = _with_metas([*parts[0], *filter(look_strips.effect_uid, strips)])
        return AdjustmentLayers(tuple(looks), upper - lower)

    def lay(
        self,
        raw: RawFrame,
        stack: Stack,
        destination: Destination,
        processor_of: Callable[[str], FrameProcessor],
        render_over: RenderOver,
    ) -> tuple[RawFrame, Stack, Destination]:
        """Apply each look and lay the strips above it on top.

        Returns the whole picture, and the stack and destination that are left for `finish`.
        """
        light: Views | None = None  # as it was before a look took the view transform's place
        colors, views = destination.colors, {name: x.color for name, x in raw.views.items()}
        scene_light = Destination(colors, destination.fps)

        def viewed(given: Views) -> Views:
            plain = Stack().with_view_transform()
            return finish(_with_views(raw, given), plain, processor_of(""), scene_light).views

        def over(hidden: Names, given: Views) -> Views:
            return {name: render_over(hidden, x).views[""].color for name, x in given.items()}

        for uid, hidden in self.looks:
            look = replace(stack, layers=tuple(x for x in stack.layers if x.uid == uid))
            if look.layers:
                target = replace(scene_light, colors=colors)
                graded = finish(_with_views(raw, views), look, processor_of(uid), target)
                light = views if graded.colors != colors else light
                views, colors = graded.views, graded.colors
                raw = replace(raw, is_displayed=raw.is_displayed or look.is_display_referred)
            if hidden is not None:
                views = over(hidden, views)
            if hidden is not None and light:
                # A title keeps the view transform that it has without the look, or it would jump.
                without, light = over(hidden, viewed(light)), over(hidden, light)
                views = {name: views[name] + x - without[name] for name, x in viewed(light).items()}
        rest = stack.only(lambda layer: all(layer.uid != tier.uid for tier in self.looks))
        return _with_views(raw, views), rest, replace(destination, colors=colors)


def hide(names: Names, overrides: TempSettings) -> None:
    for name in names:
        overrides.set("strip", name, "mute", True)


def render_strips_over(copy: Scene, hidden: Names, below: PixelArray | None = None) -> RawFrame:
    """Render the current frame of a copy of the edit, without some strips, over `below`."""
    plain = ("use_multiview", "use_stamp", "use_compositing")
    assign(copy.render, dict.fromkeys(plain, False))
    with ExitStack() as held:
        overrides = TempSettings(copy)
        held.callback(overrides.restore)
        hide(hidden, overrides)
        if below is not None:
            path = held.enter_context(temp_files.folder()) / "below.exr"
            image_files.write_exr(path, [image_files.exr_part("RGBA", below, {})])
            held.callback(compat.strips(copy).remove, _add_backdrop(copy, str(path)))
        stub_engine.render_still(copy)
        return engine_setup.raw_frame(
            copy, engine_setup.read_render_result(copy), read_shot(copy), set()
        )


def _add_backdrop(copy: Any, path: str) -> Any:
    strips, channels = compat.strips(copy), copy.sequence_editor.channels
    if channels[1].mute or any(strip.channel == 1 for strip in strips):
        for strip in sorted(strips, key=lambda x: -x.channel):
            strip.channel += 1
            if strip.type == "MULTICAM":
                strip.multicam_source += 1
        for channel, is_muted in zip(channels[1:], [x.mute for x in channels], strict=False):
            assign(channel, {"mute": is_muted})
    backdrop = strips.new_image("PostFX", path, 1, copy.frame_current)
    backdrop.colorspace_settings.name = compat.working_space()
    backdrop.alpha_mode, backdrop.blend_type = "PREMUL", "REPLACE"
    scale = 100 / copy.render.resolution_percentage  # it has the rendered size already
    assign(backdrop.transform, {"scale_x": scale, "scale_y": scale, "filter": "NEAREST"})
    return backdrop


def _has_views(strip: Any) -> bool:
    return strip.type == "SCENE" or getattr(strip, "use_multiview", False)


def _with_metas(strips: Iterable[Any]) -> Names:
    return frozenset(x.name for strip in strips for x in look_strips.with_parents(strip))


def _with_views(raw: RawFrame, views: Views) -> RawFrame:
    return replace(raw, views={x: replace(view, color=views[x]) for x, view in raw.views.items()})
