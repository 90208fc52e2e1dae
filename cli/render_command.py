"""`postfx render`: runs Blender's own render or a playblast, with pre-roll where it is needed."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path

import bpy
from bpy.types import Scene

from ..files.atomic_write import check_writable
from ..files.images.image_formats import format_for
from ..frames.output.video import CONTAINERS, use_container
from ..host.compat import format_settings
from ..host.console import say
from ..host.errors import PostFXError
from ..host.temp_data import assign, set_range
from ..render.frame import preroll
from ..render.frame.paths import frame_path
from ..render.frame.request import RenderRequest
from ..render.playblast import Playblast, saved_view
from ..render.session.session import start_render


def render(
    scene: Scene,
    ranges: list[tuple[int, int]] | None,
    output: str | None,
    raw_only: bool = False,
    viewport: str | None = None,
) -> None:
    """Render these ranges of frames, or the scene's.

    With `viewport` it makes a playblast: in that shading mode, or for "" in the file's own.
    """
    start = preroll.shot_start(scene)
    ranges = ranges or [(scene.frame_start, scene.frame_end)]
    is_one_file = _set_output(
        scene, output, is_one_frame=len(ranges) == 1 and len({*ranges[0]}) == 1
    )
    if raw_only and output and Path(output).suffix.lower() not in ("", ".exr"):
        raise PostFXError("Raw frames are EXR files, so --output must be a folder or end in .exr")
    if raw_only:
        assign(scene.render.image_settings, format_settings("OPEN_EXR", exr_codec="NONE"))
        if scene.render.image_settings.views_format != "MULTIVIEW" and scene.render.use_multiview:
            scene.render.image_settings.views_format = "MULTIVIEW"
    if scene.render.is_movie_format and len(ranges) > 1:
        raise PostFXError("A video takes one range of frames")
    check_writable(frame_path(scene, ranges[0][0]).parent)
    for first, last in ranges:
        set_range(scene, first, last)
        if viewport is None:
            _render_range(scene, start, raw_only, is_one_file)
        else:
            _playblast(scene, viewport, start, is_one_file)


def _render_range(scene: Scene, start: int, raw_only: bool, is_one_file: bool) -> None:
    frames = range(scene.frame_start, scene.frame_end + 1, scene.frame_step)
    path = Path(bpy.path.abspath(scene.render.filepath)) if is_one_file else None
    request = RenderRequest(frames, path=path, raw_only=raw_only, overwrites=is_one_file)
    requests = (
        [request]
        if raw_only
        else preroll.with_prerolls(scene, preroll.split(scene, request), start)
    )
    for part in requests:
        session = start_render(scene, replace(part, is_shown=False))
        if session.error or session.is_cancelled:
            raise session.error or PostFXError("The render was cancelled")


def _playblast(scene: Scene, shading: str, start: int, is_one_file: bool) -> None:
    space, region = saved_view()
    if shading:
        space.shading.type = shading.upper()
    target = Path(bpy.path.abspath(scene.render.filepath)) if is_one_file else None
    playblast = Playblast(scene, space, region)
    try:
        for number in playblast.animation(scene.frame_start, scene.frame_end, start, target):
            say(f"PostFX: frame {number} of {scene.frame_end}")
    finally:
        playblast.processor.close()


def _set_output(scene: Scene, output: str | None, is_one_frame: bool) -> bool:
    """Set the output path, and the format by its extension.

    Returns whether the path is the whole name of a single image.
    """
    if not output:
        return False
    path = Path(bpy.path.abspath(output)).absolute()
    settings, file_format = scene.render.image_settings, format_for(path.suffix)
    is_folder = output.endswith(("/", os.sep)) or path.is_dir()
    if is_folder:
        file_format = None
    elif path.suffix.lower() in CONTAINERS:
        use_container(scene, path.suffix)
    elif file_format and not settings.file_format.startswith(file_format):
        assign(settings, format_settings(file_format))
        if scene.render.film_transparent and file_format in ("PNG", "TIFF", "WEBP", "OPEN_EXR"):
            settings.color_mode = "RGBA"
    has_own = not is_folder and path.suffix.lower() == scene.render.file_extension
    is_known = is_folder or has_own or file_format or path.suffix.lower() in CONTAINERS
    if not is_known and path.suffix[1:].isalnum() and not path.suffix[1:].isdigit():
        raise PostFXError(f'For "{path.suffix}" files, set that format in the scene')
    is_image = bool(file_format or (has_own and not scene.render.is_movie_format))
    is_one_file = is_image and is_one_frame and "#" not in path.name
    if is_image and not is_one_file and "#" not in path.name:
        path = path.with_stem(f"{path.stem}####")
    scene.render.filepath = str(path) + os.sep * is_folder
    return is_one_file
