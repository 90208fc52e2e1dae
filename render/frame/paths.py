"""Works out the names that Blender gives a render's files."""

from __future__ import annotations

import re
from pathlib import Path

from bpy.types import Scene

from ...files.images.image_formats import with_view_suffix
from ...frames.frame_state import active_views
from ...host.errors import PostFXError


def frame_path(scene: Scene, frame: int) -> Path:
    """The path of an animation's frame, or of its video."""
    try:
        return Path(scene.render.frame_path(frame=frame))
    except RuntimeError as error:  # an unknown {template}
        raise PostFXError(f"The output path is not valid: {error}") from error


def possible_still_paths(scene: Scene) -> list[Path]:
    """The paths that a still may get. Blender's versions name one in different ways."""
    numbered, name = frame_path(scene, scene.frame_current), output_name(scene)
    stems = {name, name.rpartition(".")[0] or name, name or "Untitled"}
    names = {stem + end for stem in stems for end in ("", scene.render.file_extension)}
    return [numbered.parent / each for each in names if each]


def output_name(scene: Scene) -> str:
    return re.split(r"[/\\]", scene.render.filepath)[-1]


def view_files(scene: Scene, path: Path) -> list[Path]:
    """The files for a path: one, or one for each view."""
    return [with_view_suffix(path, suffix) for suffix in view_suffixes(scene)]


def view_suffixes(scene: Scene) -> list[str]:
    views = active_views(scene) if scene.render.image_settings.views_format == "INDIVIDUAL" else []
    return [view.file_suffix for view in views] if len(views) > 1 else [""]
