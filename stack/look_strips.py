"""Look strips: adjustment strips in the sequencer that fade an effect by their opacity."""

from __future__ import annotations

import uuid
from collections.abc import Iterator
from itertools import count
from typing import Any

from bpy.types import Scene

from ..host import compat
from ..host.errors import PostFXError
from ..pipeline.record.effect import Layer, Stack

_EFFECT = "postfx_effect"  # a strip's custom property: the uid of its effect


def add(scene: Scene, item: Any, start: int, end: int, above: int | None = None) -> Any:
    """Ties `item` to a new adjustment strip from `start` to its last frame `end`, and returns it.

    It takes the first free channel `above` that one, so titles further up stay as they are.
    """
    if end < start:
        raise PostFXError(f"A strip can't end at frame {end}, before its start at {start}")
    beside = (x for x in compat.strips(scene) if span(x)[0] <= end and start < span(x)[1])
    taken = {strip.channel for strip in beside}
    lowest = (max(taken, default=0) if above is None else above) + 1
    channel = next(number for number in count(lowest) if number not in taken)
    item.uid = item.uid or uuid.uuid4().hex  # a script's `effects.add()` gives none
    strip = compat.new_effect_strip(scene, item.name, "ADJUSTMENT", channel, (start, end + 1))
    strip.blend_type, strip.color_tag = "CROSS", "COLOR_06"
    strip[_EFFECT], item.on_strips = item.uid, True
    return strip


def check(layer: Layer) -> None:
    """Refuses a look that needs depth or objects, since the sequencer provides only color."""
    for each in Stack((layer,)).flattened:
        if Stack((each,)).needs(even_if_neutral=True):
            raise PostFXError(
                f"{each.name} needs a scene's depth or objects, which a look strip does not have. "
                "Put that look on the shots"
            )


def always_on(scene: Scene) -> dict[int, Any]:
    """Returns the items that are not tied to strips, by index."""
    return {index: item for index, item in enumerate(scene.postfx.effects) if not item.on_strips}


def effect_uid(strip: Any) -> str:
    """Returns the uid of a look strip's effect, or "" for any other strip."""
    return str(strip.get(_EFFECT, "")) if strip.type == "ADJUSTMENT" else ""


def strips_of(scene: Scene, uid: str) -> list[Any]:
    """Returns an effect's strips. A strip that is split or duplicated keeps its effect."""
    return [strip for strip in compat.all_strips(scene) if effect_uid(strip) == uid]


def without_looks(scene: Scene, stack: Stack) -> Stack:
    """Returns the effects that apply to the sequencer's result: those not tied to strips."""
    tied = {item.uid for item in scene.postfx.effects if item.on_strips}
    return stack.only(lambda layer: layer.uid not in tied)


def opacity(scene: Scene, uid: str) -> float:
    """Returns the highest opacity among an effect's strips at the current frame."""
    strips = strips_of(scene, uid) if scene.render.use_sequencer else ()
    return max((_opacity(strip, scene.frame_current) for strip in strips), default=0.0)


def span(strip: Any) -> tuple[int, int]:
    """Returns the strip's first frame, and the one after its last."""
    if hasattr(strip, "left_handle"):
        return strip.left_handle, strip.right_handle
    return strip.frame_final_start, strip.frame_final_end


def with_parents(strip: Any) -> Iterator[Any]:
    """Yields the strip, and then the meta strips around it."""
    while strip:
        yield strip
        strip = strip.parent_meta()


def channel_path(strip: Any) -> list[int]:
    """Returns the channels from the outermost meta strip inward. An upper strip sorts later."""
    return [each.channel for each in with_parents(strip)][::-1]


def is_channel_off(strip: Any) -> bool:
    channels = (strip.parent_meta() or strip.id_data.sequence_editor).channels
    return bool(strip.channel < len(channels) and channels[strip.channel].mute)


def plays(strip: Any, frame: int) -> bool:
    """Whether the strip covers `frame` and is not muted. Meta strips around it are not checked."""
    first, after = span(strip)
    return first <= frame < after and not (strip.mute or is_channel_off(strip))


def _opacity(strip: Any, frame: int) -> float:
    if strip is None:
        return 1.0
    return strip.blend_alpha * _opacity(strip.parent_meta(), frame) if plays(strip, frame) else 0.0
