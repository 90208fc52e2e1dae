"""Stitches raw tiles, the border renders of one frame, before `postfx apply` runs the effects."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..files.images import image_files
from ..frames import memory_check
from ..frames.footage.footage_input import Footage
from ..frames.output import raw_files
from ..frames.raw import RawFrame, RawView
from ..host.arrays import PixelArray
from ..host.errors import PostFXError, describe
from ..pipeline.record.effect import Stack
from .targets import Inputs


class Tiles:
    """Finds the tiles among the inputs. Each says which frame it is of, whatever its name."""

    def __init__(self, inputs: Inputs) -> None:
        frames: dict[int | None, list[Path]] = defaultdict(list)
        for _, path in inputs if len(inputs) > 1 else ():
            frames[raw_files.frame_of_tile(path)].append(path)
        tiles = {number: paths for number, paths in frames.items() if number is not None}
        self._frames = tiles if any(len(paths) > 1 for paths in tiles.values()) else {}
        if self._frames and None in frames:
            raise PostFXError(f"{frames[None][0]} lies among raw tiles, but is not one")
        self.files = [path for paths in self._frames.values() for path in paths]
        # One for each frame.
        self.inputs = sorted((x, paths[0]) for x, paths in self._frames.items()) or inputs

    def join(self, first: Footage, stack: Stack) -> Footage:
        """The whole frame that `first` is a tile of; or `first` itself, if it is no tile."""
        number = first.frame.number
        if number not in self._frames:
            return first
        needs, (_, _, width, height) = stack.needs(), next(iter(first.frame.views.values())).rect
        memory_check.check(stack, (int(width), int(height)), len(first.frame.views))
        views = {name: _Mosaic(view) for name, view in first.frame.views.items()}
        for index, path in enumerate(self._frames[number]):
            tile = _load(path, number, needs) if index else first.frame
            if tile.views.keys() != views.keys() or not all(
                views[name].fits(view) for name, view in tile.views.items()
            ):
                raise PostFXError(
                    f"{path} has another frame size or camera, so it is no tile of it"
                )
            for name, view in tile.views.items():
                views[name].add(view)
        whole = {name: mosaic.whole(number) for name, mosaic in views.items()}
        return replace(first, frame=replace(first.frame, views=whole))


class _Mosaic:
    """One view of a whole frame, filled tile by tile."""

    def __init__(self, first: RawView) -> None:
        width, height = map(int, first.rect[2:])
        self._is_covered = np.zeros((height, width), dtype=bool)

        def like(values: PixelArray) -> PixelArray:
            return np.empty((height, width, *values.shape[2:]), dtype=np.float32)

        inputs = {key: like(values) for key, values in first.inputs.items()}
        self._view = RawView(like(first.color), first.camera, (0, 0, width, height), inputs=inputs)

    def fits(self, tile: RawView) -> bool:
        own, other = self._view.camera, tile.camera
        poses = [np.array((x.view, x.projection)) for x in (own, other)]
        return tile.rect[2:] == self._view.rect[2:] and np.allclose(poses[0], poses[1], atol=1e-4)

    def add(self, tile: RawView) -> None:
        x, y, width, height = tile.box or (0, 0, *tile.size)
        left, bottom = int(x - tile.rect[0]), int(y - tile.rect[1])
        source = np.s_[y : y + height, x : x + width]
        target = np.s_[bottom : bottom + height, left : left + width]
        view = self._view
        view.color[target], self._is_covered[target] = tile.color[source], True
        view.inputs = {key: values for key, values in view.inputs.items() if key in tile.inputs}
        for key, values in view.inputs.items():
            values[target] = tile.inputs[key][source]

    def whole(self, number: int) -> RawView:
        if not self._is_covered.all():
            columns, rows = (np.flatnonzero(~self._is_covered.all(axis=axis)) for axis in (0, 1))
            raise PostFXError(
                f"Frame {number} lacks a tile, within x {columns[0]}-{columns[-1]} and "
                f"y {rows[0]}-{rows[-1]} from the bottom left"
            )
        return self._view


def _load(path: Path, number: int, needs: Collection[Hashable]) -> RawFrame:
    try:
        frame = raw_files.load(image_files.read(path), number, needs)
    except (ValueError, KeyError, TypeError) as error:
        raise PostFXError(f"{path}: {describe(error)}") from error
    assert frame
    return frame
