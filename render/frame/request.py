"""What PostFX asks of Blender when it starts a render itself."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class RenderRequest:
    """The frames of a render, and where they go."""

    frames: range | None = None  # None: a still of the current frame
    writes_still: bool = True
    layer: str = ""  # the one view layer to render
    path: Path | None = None  # the whole name of a video, or of a single image
    raw_only: bool = False
    is_preroll: bool = False  # it only builds up history: no file, and no event for handlers
    overwrites: bool = False  # whatever the scene says
    is_shown: bool = True  # in the Render Result
