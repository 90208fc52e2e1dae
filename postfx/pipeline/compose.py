"""Records a whole stack: colour spaces, the view transform, mix and masks around each effect."""

from __future__ import annotations

from dataclasses import dataclass

from .effect import CEILING, Layer, Space, Stack
from .frame import ViewTransform
from .graph import Image, Supplied
from .passes import COLOR, Passes, Recording


@dataclass(frozen=True)
class Composition:
    source: Image  # the frame as it entered
    output: Image
    display_referred: bool


def compose(stack: Stack, recording: Recording) -> Composition:
    """Between effects the picture is always linear and premultiplied."""
    frame = recording.frame
    fx = Passes(recording)
    source = image = fx.draw("lib/core:drop_non_finite", color=Supplied(COLOR, frame.size))
    display_referred = False
    for layer in () if stack.is_idle else stack.layers:
        seen = image
        if layer.effect.is_display_referred and not display_referred:
            display_referred = True
            seen = view_transform(fx, image, frame.view)
            if not layer.effect.tone_maps:
                image = seen
        image = _apply(Passes(recording, layer), layer, image, seen)
    if frame.straight_alpha and stack.adds_light and not display_referred:
        image, display_referred = _show_light_in_alpha(fx, source, image, frame.view), True
    return Composition(source, image, display_referred)


def view_transform(fx: Passes, image: Image, view: ViewTransform) -> Image:
    """The picture as the screen shows it, linearised."""
    if view.table is None:
        return fx.draw(
            "lib/view_transform:view_standard", color=image, gain=view.gain, gamma=view.gamma
        )
    return fx.draw(
        "lib/view_transform:view_baked",
        color=image,
        table=view.table,
        gain=view.gain,
        gamma=view.gamma,
    )


def _apply(fx: Passes, layer: Layer, image: Image, without: Image) -> Image:
    """The effect's result on `image`, laid over `without`, the picture if it were off."""
    effect = layer.effect
    if layer.is_neutral and not effect.memory:
        # A slider that passes through neutral must not change which shader runs.
        stays_fused = effect.is_per_pixel and not effect.needs and layer.mask.type == "none"
        if not stays_fused:
            return without
    if effect.spreads_light:
        limited = fx.draw("lib/core:limit_light", color=image, ceiling=CEILING)
        image, without = limited, (limited if without is image else without)
    mask = fx.own_mask(image)
    is_encoded = effect.space is not Space.LINEAR
    if is_encoded:
        image = fx.draw("lib/core:linear_to_srgb", color=image)
    image = effect.run(fx, image, fx.values) if effect.run else fx.draw(effect.type, color=image)
    if is_encoded:
        image = fx.draw("lib/core:srgb_to_linear", color=image)
    amount = 0.0 if layer.is_neutral else layer.mix
    if mask is None:
        return fx.draw("lib/core:blend", before=without, after=image, amount=amount)
    fx.preview("mask", mask)
    return fx.draw("lib/core:blend_masked", before=without, after=image, amount=amount, mask=mask)


def _show_light_in_alpha(fx: Passes, source: Image, image: Image, view: ViewTransform) -> Image:
    """A PNG is laid over its backdrop in display values, so a glow's alpha is found in those."""
    light = fx.draw("lib/view_transform:light_outside", color=image, source=source)
    return fx.draw(
        "lib/view_transform:cover_light",
        color=view_transform(fx, image, view),
        light=view_transform(fx, light, view),
        source=source,
    )
