"""Gives the scene that encodes a video the sound of a clip, in step with its picture."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import bpy
from bpy.types import Scene

from ...host import compat, editors
from ...host.temp_data import overridden, preferring
from ...scene.camera import frame_rate

_CHANNELS: Any = {
    "MONO": "MONO",  # Blender would spread it over two, each 3 dB quieter
    "CHANNELS_4": "SURROUND4",
    "SURROUND_51": "SURROUND51",
    "SURROUND_71": "SURROUND71",
}
_MEASURING_RATE = 2000  # frames a second


def copy_to(scene: Scene, clip: Path, first: int) -> None:
    """Replace a scratch scene's strips by the clip's first sound track, from frame `first` on.

    Further tracks are other languages, not parts of a mix.
    """
    delay, video = _delay(scene, clip), scene.render.ffmpeg
    if delay is None:
        video.audio_codec = "NONE"
        return
    frames = round(delay * frame_rate(scene))
    strip = compat.strips(scene).new_sound("Sound", str(clip), 1, first + frames)
    if hasattr(strip, "sound_offset"):  # since 4.3
        strip.sound_offset = delay - frames / frame_rate(scene)
    # A delay makes Blender seek, and in Matroska that can land a whole packet late.
    strip.sound.use_memory_cache = delay != 0 and clip.suffix.lower() in (".mkv", ".webm")
    if video.audio_codec == "NONE":
        video.audio_codec = "OPUS" if video.format == "WEBM" else "AAC"
    channels = _CHANNELS.get(strip.sound.channels)
    if channels == "MONO" or (channels and video.audio_codec not in ("MP2", "MP3")):
        video.audio_channels = channels


def _delay(scene: Scene, clip: Path) -> float | None:
    """The seconds from a clip's first picture to its first sound, or None if it has no sound.

    Only Add Movie Strip knows them. It moves the sound by whole frames and gets the rest wrong,
    so it is asked at a very high frame rate.
    """
    context: Any = bpy.context
    scene.sequence_editor_clear()
    strips = compat.strips(scene)
    with (
        overridden(scene.render, fps=_MEASURING_RATE, fps_base=1.0),
        preferring(context.preferences.system, sequencer_proxy_setup="MANUAL"),
        editors.inside("SEQUENCE_EDITOR", scene),
        context.temp_override(sequencer_scene=scene),
    ):
        bpy.ops.sequencer.movie_strip_add(
            filepath=str(clip),
            relative_path=False,
            frame_start=0,
            use_framerate=False,
            adjust_playback_rate=False,
            set_view_transform=False,
        )
        sounds: Any = [strip for strip in strips if strip.type == "SOUND"]
        starts = [x.content_start if hasattr(x, "content_start") else x.frame_start for x in sounds]
    scene.sequence_editor_clear()
    return starts[0] / _MEASURING_RATE if starts else None
