"""What an effect's `run` function is given: a recorder of passes, and facts about the frame."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

from ..graph import glsl_source
from ..graph.frame import Camera, Frame, Lens
from ..graph.nodes import Call, Image, Supplied
from ..graph.params import Values
from . import masks
from .recorder import Author, Recorder, Recording


@dataclass
class Notes:
    """What one effect leaves beside its picture."""

    kept: dict[Hashable, Image] = field(default_factory=dict)  # by history key
    previews: dict[str, Image] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)  # the frame's attributes that it read

    def hold_for(self, frame: Frame) -> bool:
        return not self.facts or all(getattr(frame, x) == value for x, value in self.facts.items())


@dataclass(frozen=True)
class History:
    """A buffer that lasts from one scene frame to the next, however often each is redrawn."""

    previous: Image | None  # None on the first frame, and after a scrub or a cut
    frames: int  # scene frames since `previous`
    _key: Hashable
    _notes: Notes

    def keep(self, image: Image) -> Image:
        """Make `image` the next frame's `previous`."""
        self._notes.kept[self._key] = image
        return image


class Passes(Recorder):
    """Records one effect's passes. Buffers, uniforms and fusion are the pipeline's business."""

    def __init__(
        self, recording: Recording, author: Author | None = None, inked: Image | None = None
    ) -> None:
        super().__init__(recording, author)
        self.notes = Notes()
        self.inked = inked  # the `marks`, once an effect has drawn past the scene's outlines

    @property
    def outlines(self) -> dict[str, Image]:
        """The `depth` and `marks` that lib/sides.glsl takes, for the picture as it is now."""
        return self.rendered_outlines | ({"marks": self.inked} if self.inked else {})

    def attach(self, ink: Image, picture: Image) -> None:
        """Later effects take what this one draws on `picture` for a part of the object beside it.

        `ink` has the offset to that object's edge in RG, and the share that is drawn over in B.
        """
        mask = self.own_mask(picture) or 1.0
        given = {"ink": ink, "mask": mask, "amount": self._author.mix if self._author else 1.0}
        self.inked = self.draw("lib/thin_lines:ink_marks", source=picture, **self.outlines, **given)

    @property
    def lens(self) -> Lens:
        return self._fact("lens")

    @property
    def frame_number(self) -> int:
        """The effect then records again at each frame; a shader has `frame_number()` for free."""
        return self._fact("number")

    @property
    def camera(self) -> Camera:
        """The effect then records again at each move; a shader has the matrices for free."""
        return self._fact("camera")

    @property
    def scene_exposure(self) -> float:
        """In stops. Only an effect that tone-maps has a use for it."""
        return float(self._fact("view").exposure)

    def mask(self, mask: Values, image: Image) -> Image | None:
        """A `Mask` parameter's weight in R, or None where it is the whole frame."""
        if mask.type == "none":
            return None
        return masks.record(self, self.in_real_pixels(masks.PARAMS, mask), image)

    def own_mask(self, image: Image) -> Image | None:
        """The mask that will limit this effect's result."""
        return self.mask(self._author.mask, image) if self._author else None

    def uncleaned(self, image: Image) -> Image:
        """`image` before its broken pixels were mended and its light was limited.

        A shader that does both itself can sample this, and so saves a copy of the frame.
        """
        cleaners = [
            glsl_source.load("lib/core").function(x) for x in ("finite_frame", "limit_light")
        ]
        while isinstance(image, Call) and image.function in cleaners:
            image = image.inputs()[0][0]
        return image

    def history(self, name: str = "") -> History:
        key = (self._uid, name)
        size, frames = self._recording.past.get(key, (None, 0))
        return History(Supplied(key, size) if size else None, frames, key, self.notes)

    def preview(self, name: str, image: Image) -> None:
        """Offer `image` as one of the effect's `previews`. It is computed only while shown."""
        self.notes.previews[name] = image

    def _fact(self, name: str) -> Any:
        return self.notes.facts.setdefault(name, getattr(self._recording.frame, name))
