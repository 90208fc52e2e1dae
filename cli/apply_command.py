"""`postfx apply`: runs the stack on images and videos, without rendering.

While one frame is processed, a thread reads the next, and a thread or the encoder writes the last.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import bpy
from bpy.types import Scene

from ..color import spaces
from ..files.atomic_write import check_writable, print_saved_line, staged
from ..files.images import image_files
from ..frames.finish import FinishedFrame, finish
from ..frames.footage import footage_input, output_format, video_input
from ..frames.footage.footage_input import Footage
from ..frames.footage.video_input import Clip
from ..frames.frame_state import (
    collect_geometry,
    draw_missing,
    possible_stack,
    read_shot,
    scene_depsgraph,
    selections,
)
from ..frames.output import image_writer, srgb8_fast_path
from ..frames.output.video import CONTAINERS, Video, use_container
from ..frames.processor import FrameProcessor
from ..host import temp_data
from ..host.console import say
from ..host.errors import PostFXError
from ..host.workarounds import gpu_context
from . import farm_frames, targets
from .sequence import find_inputs
from .targets import Inputs
from .tiles import Tiles


@dataclass(frozen=True)
class Options:
    """The command line's --output, --view and --input-space."""

    output: str | None = None
    view: str | None = None
    input_space: str | None = None


def apply_to_files(scene: Scene, names: list[str], options: Options) -> None:
    """Run the scene's stack on the inputs that `names` give, and write the results."""
    tiles = Tiles(find_inputs(names, scene.frame_current))
    inputs = tiles.inputs
    gpu_context.ensure()
    possible_stack(scene)  # asks Blender if shaders are trusted, which it can't between frames
    with ExitStack() as exits:
        application = _Application(scene, options, tiles, exits)
        if videos := [path for _, path in inputs if path.suffix.lower() in video_input.SUFFIXES]:
            if len(inputs) > 1:
                raise PostFXError(f"A video must be the only input, and {videos[0].name} is one")
            inputs = application.open_clip(videos[0])
        application.run(inputs, targets.for_inputs(scene, inputs, options.output, tiles.files))


class _Application:
    """One run of the command. `exits` closes all that it opens."""

    def __init__(self, scene: Scene, options: Options, tiles: Tiles, exits: ExitStack) -> None:
        self._tiles = tiles
        self._scene, self._output, self._exits = scene, options.output, exits
        self._view = options.view and _spelled(scene, options.view)
        self._untagged = spaces.named(options.input_space) if options.input_space else None
        temp_data.hold()
        exits.callback(temp_data.release)
        self._processor = exits.enter_context(closing(FrameProcessor()))
        self._threads = exits.enter_context(ThreadPoolExecutor(2))
        self._writing: Future[None] | None = None
        self._clip: Clip | None = None
        self._video: Video | None = None

    def open_clip(self, path: Path) -> Inputs:
        self._clip = self._exits.enter_context(video_input.opened(path, self._untagged))
        return [(self._scene.frame_start + index, path) for index in range(self._clip.length)]

    def run(self, inputs: Inputs, files: list[Path]) -> None:
        check_writable(files[0].parent)
        is_video, start = targets.is_video(self._scene, files[0]), time.perf_counter()
        step = targets.frame_step(inputs) if is_video else 1
        for index, load in enumerate(self._loaders(inputs)):
            number, source = inputs[index]
            try:
                loaded, picture = self._finish(number, load, files[index], is_video)
            except PostFXError as error:
                raise PostFXError(f"{source.name}: {error}") from error
            if is_video:
                self._video = self._video or self._open_video(files[0], loaded, picture, step)
                self._write_later(partial(self._video.add, number, picture))
            else:
                self._write(picture, loaded, files[index])
            rate = (index + 1) / (time.perf_counter() - start)
            say(f"PostFX: {index + 1}/{len(inputs)} {source.name} ({rate:.1f} frames/s)")
        self._write_later(None)
        if self._video:
            self._video.close()
            print_saved_line(files[0])

    def _loaders(self, inputs: Inputs) -> Iterator[Callable[..., Footage]]:
        scene = self._scene
        if self._clip:
            for index, (number, _) in enumerate(inputs):
                yield partial(footage_input.from_clip, self._clip, index, number, scene)
            return
        reading = self._threads.submit(image_files.read, inputs[0][1])
        for index, (number, path) in enumerate(inputs, start=1):
            parts = reading.result()
            if index < len(inputs):
                reading = self._threads.submit(image_files.read, inputs[index][1])
            yield partial(footage_input.from_file, path, parts, number, scene, self._untagged)

    def _finish(
        self, number: int, load: Callable[..., Footage], target: Path, is_video: bool
    ) -> tuple[Footage, FinishedFrame]:
        scene = self._scene
        scene.frame_set(number)
        depsgraph = scene_depsgraph(scene)
        shot = read_shot(scene, depsgraph)
        stack, needs = shot.stack, shot.stack.needs()
        loaded = self._tiles.join(load(needs), stack)
        raw = loaded.frame
        if farm_frames.is_render_of(scene, loaded):
            farm_frames.complete(scene, loaded, shot, needs)
        elif masks := raw.lacking(selections(needs)):
            draw_missing(raw, masks, collect_geometry(depsgraph, needs))

        image = None if is_video else target
        destination = output_format.destination(scene, loaded, image, self._view)
        if self._clip:
            destination = replace(destination, fps=float(self._clip.rate))
        picture = finish(raw, stack, self._processor, destination)
        is_round_trip = image and output_format.round_trip_original(
            scene, loaded, image, self._view
        )
        return loaded, picture if is_round_trip else footage_input.cropped(picture, loaded)

    def _open_video(self, target: Path, loaded: Footage, first: FinishedFrame, step: int) -> Video:
        with temp_data.scratch_copy(self._scene) as settings:
            if self._output and target.suffix.lower() in CONTAINERS:
                use_container(settings, target.suffix)
                if not (bpy.data.filepath and self._scene.render.is_movie_format):
                    output_format.match_video(settings, loaded)
            if self._clip:
                self._clip.copy_rate_and_sound_to(settings, loaded.frame.number)
            output_format.follow(settings, loaded)
            in_bytes = bool(self._clip) and srgb8_fast_path.suits(first, settings)
            video = self._exits.enter_context(closing(Video(settings, in_bytes)))
        self._exits.callback(self._threads.shutdown)  # first, since a frame may be on its way
        video.open(target, step)
        return video

    def _write(self, picture: FinishedFrame, loaded: Footage, target: Path) -> None:
        if original := output_format.round_trip_original(self._scene, loaded, target, self._view):

            def write_round_trip() -> None:
                with staged(target) as path:
                    original.write(path, picture.views)

            self._write_later(write_round_trip)
            return
        with staged(target) as path, image_writer.output_scene(self._scene) as output:
            output_format.set_format(output, target, loaded)
            output_format.follow(output, loaded)
            output.render.use_multiview = len(picture.views) > 1
            image_writer.write(picture, path, output)

    def _write_later(self, write: Callable[[], None] | None) -> None:
        """Wait for the last write, and start this one on a thread. So at most one frame waits."""
        if self._writing:
            self._writing.result()
        self._writing = self._threads.submit(write) if write else None


def _spelled(scene: Scene, view: str) -> str:
    """Blender's spelling of a view transform."""
    with image_writer.output_scene(scene) as probe:
        probe.display_settings.display_device = scene.display_settings.display_device
        for spelling in (view, view.title(), view.upper(), view.title().replace("gx", "gX")):
            try:
                probe.view_settings.view_transform = spelling
            except TypeError as error:
                known = str(error).partition(" not found in ")[2]
            else:
                return spelling
    raise PostFXError(f'There is no view transform "{view}"; known are {known}')
