"""Settings that depend on their whole F-Curve: a rate to integrate, or a peak to allow for.

Their values carry the curve, so a frame still depends on no frame before it.
"""

from __future__ import annotations

from dataclasses import dataclass

from ...pipeline import Float


class AnimatedFloat(Float):
    """A number whose value is an `AnimatedValue` if the active action has keyframes for it.

    Drivers and NLA strips give a plain number.
    """


@dataclass(frozen=True)
class SampledCurve:
    """An F-Curve's values at each frame from `first` on. It is constant beyond them."""

    first: int
    values: tuple[float, ...]
    peak: float

    def area(self, frame: int) -> float:
        """The area under the curve from `first` to `frame`."""
        steps = min(max(frame - self.first, 0), len(self.values) - 1)
        last = self.values[steps]
        inside = sum(self.values[:steps]) + (last - self.values[0]) / 2
        return inside + (frame - self.first - steps) * last


Terms = tuple[tuple[float, SampledCurve], ...]


class AnimatedValue(float):
    """A float that carries the weighted curves that it comes from. It equals no plain float."""

    terms: Terms

    def __new__(cls, value: float, terms: Terms = ()) -> AnimatedValue:
        made = super().__new__(cls, value)
        made.terms = terms
        return made

    def __eq__(self, other: object) -> bool:
        """Compares the curves too, since a keyframe at another frame changes this frame."""
        return isinstance(other, AnimatedValue) and (self.real, self.terms) == (
            other.real,
            other.terms,
        )

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = float.__hash__

    def __mul__(self, factor: float) -> AnimatedValue:
        """Scales the curves too, so that a size keeps them when it becomes real pixels."""
        if not isinstance(factor, int | float):
            return NotImplemented
        return AnimatedValue(float(self) * float(factor), _weighted(self, float(factor)))


def lerp(start: float, end: float, weight: float) -> AnimatedValue:
    """Interpolates two values, with their curves."""
    terms = _weighted(start, 1 - weight) + _weighted(end, weight)
    return AnimatedValue(start + (end - start) * weight, terms)


def integral(value: float, frame: int) -> float:
    """The integral over the frames from 0 to `frame`."""
    return sum(weight * (x.area(frame) - x.area(0)) for weight, x in _weighted(value, 1))


def peak(value: float) -> float:
    """The largest of the current value and those from the first keyframe to the last."""
    return max(float(value), sum(weight * x.peak for weight, x in _weighted(value, 1)))


def _weighted(value: float, factor: float) -> Terms:
    terms = (
        value.terms
        if isinstance(value, AnimatedValue)
        else ((1.0, SampledCurve(0, (value,), value)),)
    )
    return tuple((factor * weight, course) for weight, course in terms)
