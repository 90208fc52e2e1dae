"""Takes a small copy of what a viewport shows before its effects, for the thumbnails of looks."""

from __future__ import annotations

from bpy.types import SpaceView3D

from ..frames.output import thumbnails
from ..frames.raw import RawView
from ..pipeline import Input
from ..pipeline.execute.transfer import read_texture
from ..pipeline.graph.frame import Frame
from ..scene.view_transform import ViewSettings


class ViewSampler:
    """Hands one picture from a viewport's next redraw to whoever has asked for it."""

    def __init__(self) -> None:
        self.taken: tuple[RawView, ViewSettings] | None = None
        self._space = 0
        self._needs: frozenset[Input] = frozenset()

    def ask(self, space: SpaceView3D, with_depth: bool) -> None:
        self.taken, self._space = None, space.as_pointer()
        self._needs = frozenset({Input.DEPTH} if with_depth else ())

    def cancel(self) -> None:
        self.taken, self._space = None, 0

    def needs_of(self, space: SpaceView3D) -> frozenset[Input] | None:
        """The inputs that this viewport is asked for beside its color, or None if it is not."""
        return self._needs if self._space and space.as_pointer() == self._space else None

    def take(self, frame: Frame, colors: ViewSettings) -> None:
        self._space, box = 0, thumbnails.middle_square(frame.size)
        rect = (frame.rect[0] - box[0], frame.rect[1] - box[1], *frame.rect[2:])
        view = RawView(read_texture(frame.color, box), frame.camera, rect)
        if depth := frame.inputs.get(Input.DEPTH):
            view.inputs[Input.DEPTH] = read_texture(depth, box)[..., 0]
        self.taken = (thumbnails.shrunk(view), colors)


sampler = ViewSampler()
