"""Views for judging a stack. Only the viewport asks for them, so none reaches a final frame."""

from __future__ import annotations

from dataclasses import dataclass

from ..errors import PostFXError
from .compose import Composition, view_transform
from .passes import Passes, Recording


@dataclass(frozen=True)
class Inspection:
    view: str = "result"  # or "depth", "false_color", "mask", or one of an effect's previews
    uid: str = ""  # the layer whose mask or preview is meant
    wipe: float | None = None  # left of this share of the width, the picture is unprocessed


def inspect(inspection: Inspection, picture: Composition, recording: Recording) -> Composition:
    fx = Passes(recording)
    image, display_referred = picture.output, picture.display_referred
    preview = recording.previews.get((inspection.uid, inspection.view))
    if inspection.view == "depth":
        image = fx.draw("lib/inspect:show_depth", depth=fx.depth, middle=fx.lens.focus_distance)
        display_referred = True
    elif inspection.view == "false_color":
        image, display_referred = fx.draw("lib/inspect:show_false_color", color=image), True
    elif inspection.view == "mask":
        image = fx.draw("lib/inspect:show_mask", weight=preview or 1.0)
        display_referred = True
    elif inspection.view != "result":
        if preview is None:
            raise PostFXError("The effect that this view shows is off or does nothing")
        image, display_referred = preview, False
    if inspection.wipe is not None:
        before = picture.source
        if display_referred:
            before = view_transform(fx, before, recording.frame.view)
        image = fx.draw("lib/inspect:wipe", before=before, after=image, position=inspection.wipe)
    return Composition(picture.source, image, display_referred)
