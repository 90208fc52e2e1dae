"""What an effect's `run` function is given: a recorder of passes, and facts about the frame."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..errors import PostFXError
from . import glsl, masks
from .effect import Input, Layer
from .frame import Camera, Frame, Lens, Rect
from .graph import Call, Image, Size, Supplied
from .params import Choice, Number, Param, Unit, Values

COLOR = "color"
_PER_PIXEL_ARGUMENTS = {"uv": "fx_uv", "pixel": "gl_FragCoord.xy", "texel": "fx_pass.v[0].xy"}


@dataclass
class Recording:
    """What all the effects of one stack share while they record."""

    frame: Frame
    scale: float
    past: Mapping[Hashable, tuple[Size, int]]  # by history key: its size, and frames since
    derived: dict[Hashable, Image] = field(default_factory=dict)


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


class Passes:
    """Records one effect's passes. Buffers, uniforms and fusion are the pipeline's business."""

    def __init__(self, recording: Recording, layer: Layer | None = None) -> None:
        self._recording = recording
        self._layer = layer
        self._uid = layer.uid if layer else ""
        self.size: Size = recording.frame.size
        self.frame_rect: Rect = recording.frame.rect  # the camera frame, in pixels
        self.scale: float = recording.scale  # real pixels per reference pixel
        self.fps: float = recording.frame.fps
        self.notes = Notes()
        self.values = self.in_real_pixels(layer.effect.params, layer.values) if layer else Values()

    def draw(
        self, function: str | glsl.Function, size: Size | None = None, /, **given: Any
    ) -> Image:
        """Call a GLSL function for each pixel of a new image.

        `function` is in the effect's shader, or is "lib/<file>:<name>". Its parameters are bound
        by name: to `given`; to `uv`, `pixel`, `texel`, `<sampler>_texel` or `<sampler>_size`; or
        to the effect's own values. An image goes to a sampler, or to a float or vector, which
        reads this pixel alone and so can fuse. `size` is by default that of such an image, else
        the frame's.
        """
        found = self._find(function)
        arguments = tuple([self._bind(found, argument, given) for argument in found.arguments])
        if unknown := given.keys() - found.argument_names:
            raise PostFXError(f"The GLSL function '{found.name}' has no parameter {min(unknown)!r}")
        call = Call(size or self.size, found, arguments, self._uid)
        sizes = {image.size for image, sampled in call.inputs() if not sampled}
        if size is None and sizes:
            call.size = min(sizes)
        if sizes - {call.size}:
            raise PostFXError(f"'{found.name}' reads an image of another size without a sampler")
        return call

    def precise(self, image: Image) -> Image:
        """Store `image` in 32-bit floats even in the viewport: for depth, sums and positions."""
        if isinstance(image, Call):
            image.precise = True
        return image

    @property
    def depth(self) -> Image:
        """Distance along the view axis in R; FAR on the background."""
        return self.supplied(Input.DEPTH, "depth")

    @property
    def normal(self) -> Image:
        """View-space shading normals in RGB; zero on the background."""
        return self._if_supplied(Input.NORMAL) or self.face_normal

    @property
    def face_normal(self) -> Image:
        """The same from depth alone: faceted, but free of bump and normal maps."""
        return self._from_depth("lib/geometry:normal_from_depth")

    @property
    def velocity(self) -> Image:
        """Pixels moved per frame in RG."""
        return self._if_supplied(Input.VELOCITY) or self._from_depth(
            "lib/geometry:velocity_from_camera"
        )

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

    def supplied(self, key: Hashable, what: str) -> Image:
        texture = self._recording.frame.inputs.get(key)
        if texture is None:
            name = self._layer.name if self._layer else "This view"
            raise PostFXError(f"{name} needs {what}, which this picture does not have")
        return Supplied(key, (texture.width, texture.height))

    def mask(self, mask: Values, image: Image) -> Image | None:
        """A `Mask` parameter's weight in R, or None where it is the whole frame."""
        return masks.record(self, self.in_real_pixels(masks.PARAMS, mask), image)

    def own_mask(self, image: Image) -> Image | None:
        """The mask that will limit this effect's result."""
        return self.mask(self._layer.mask, image) if self._layer else None

    def history(self, name: str = "") -> History:
        key = (self._uid, name)
        size, frames = self._recording.past.get(key, (None, 0))
        return History(Supplied(key, size) if size else None, frames, key, self.notes)

    def preview(self, name: str, image: Image) -> None:
        """Offer `image` as one of the effect's `previews`. It is computed only while shown."""
        self.notes.previews[name] = image

    def in_real_pixels(self, params: tuple[Param, ...], values: Values) -> Values:
        scaled = Values(values)
        for param in params:
            if isinstance(param, Number) and param.unit is Unit.PIXELS:
                value = values[param.name]
                scaled[param.name] = (
                    tuple(part * self.scale for part in value)
                    if isinstance(value, tuple)
                    else value * self.scale
                )
        return scaled

    def _fact(self, name: str) -> Any:
        return self.notes.facts.setdefault(name, getattr(self._recording.frame, name))

    def _if_supplied(self, kind: Input) -> Image | None:
        return self.supplied(kind, kind.value) if kind in self._recording.frame.inputs else None

    def _from_depth(self, function: str) -> Image:
        derived = self._recording.derived
        if function not in derived:
            derived[function] = self.draw(function, depth=self.depth)
        return derived[function]

    def _find(self, function: str | glsl.Function) -> glsl.Function:
        if isinstance(function, glsl.Function):
            return function
        file, _, name = function.rpartition(":")
        source = glsl.load(file) if file or not self._layer else self._layer.effect.source
        return source.function(name)

    def _bind(self, function: glsl.Function, argument: glsl.Argument, given: dict[str, Any]) -> Any:
        name = argument.name
        if name in given:
            return self._as_number(name, given[name])
        if name in _PER_PIXEL_ARGUMENTS:
            return _PER_PIXEL_ARGUMENTS[name]
        sampler, _, suffix = name.rpartition("_")
        image = given.get(sampler) or self.values.get(sampler)
        if isinstance(image, Image) and suffix in ("size", "texel"):
            return image.size if suffix == "size" else (1 / image.width, 1 / image.height)
        if name in self.values:
            return self._as_number(name, self.values[name])
        raise PostFXError(f"Nothing is given for '{name}' of the GLSL function '{function.name}'")

    def _as_number(self, name: str, value: Any) -> Any:
        """Only the pipeline writes GLSL expressions, so text must be a choice."""
        if not isinstance(value, str):
            return value
        param = self._layer.effect.by_name.get(name) if self._layer else None
        if not isinstance(param, Choice):
            raise PostFXError(f"A shader can't take text for '{name}'")
        return list(param.options).index(value)
