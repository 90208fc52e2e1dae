"""Pass fusion: groups the calls of a graph into as few draws as possible."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass, field

from ..graph.glsl_source import Trait
from ..graph.nodes import Call, Computed, Image

UNIFORM_SLOTS = 256  # vec4s in a pass's uniform buffer; every GPU allows 1024
MAX_SAMPLERS = 14  # Metal allows 16
_MOST_REPEATED = 10  # cheap calls that are computed again in each pass, to save storing one image


@dataclass(eq=False)
class FusedPass:
    """The calls of one draw. Only the last call's results are stored."""

    calls: list[Call] = field(default_factory=list)
    reads: dict[Image, None] = field(default_factory=dict)  # an ordered set
    stored: list[Computed] = field(default_factory=list)  # one render target for each
    slots: int = 1
    origin: tuple[int, int] | None = None  # of its image, where that is a part of the framebuffer
    sum: Call | None = None  # a downsample; it and the calls before it run for each of its taps

    @property
    def result(self) -> Call:
        return self.calls[-1]

    @property
    def name(self) -> str:
        """The names of its GLSL functions, without those that only convert, clean or blend."""
        functions = [call.function for call in self.calls]
        own = [x for x in functions if x.source.name not in ("lib/core", "lib/compose")]
        return " + ".join(function.name for function in own or functions)

    @property
    def owners(self) -> tuple[str, ...]:
        """The uids of the layers fused into it."""
        return tuple(dict.fromkeys(call.owner for call in self.calls if call.owner))

    def taps(self) -> float:
        """The most that it costs for one pixel; see graph/cost.py."""
        total = 0.0
        for call in self.calls:
            total += call.taps()
            if call is self.sum:
                total *= math.prod(call.arguments[call.function.argument_names.index("taps")])
        return total

    def can_take(self, call: Call) -> bool:
        """Whether `call` can join it, within the limits on downsamples, samplers and uniforms."""
        if Trait.SUMS in call.function.traits and (self.sum or len(self.reads) > 1):
            return False
        if self.sum and call.owner != self.sum.owner and not _is_trivial(call):
            return False  # another effect's work would be done for each tap
        reads = self.reads.keys() - {call} | {image for image, _ in call.inputs()}
        return len(reads) <= MAX_SAMPLERS and self.slots + _slots(call) <= UNIFORM_SLOTS

    def prepend(self, call: Call) -> None:
        self.calls.insert(0, call)
        if Trait.SUMS in call.function.traits:
            self.sum = call
        self.reads.pop(call, None)
        self.reads.update((image, None) for image, _ in call.inputs())
        self.slots += _slots(call)


def fuse(results: Iterable[Computed]) -> list[FusedPass]:
    """The passes that compute `results`, in order.

    A call joins the pass that reads it, if one pass alone does, and only at its own pixel.
    """
    stored = set(results)
    readers: defaultdict[Computed, set[FusedPass]] = defaultdict(set)
    passes: list[FusedPass] = []
    for call in sorted(_reachable(stored), key=lambda call: -call.serial):
        hosts = readers.get(call, set())
        needed = [x for x in (call, *call.outputs) if x in readers or x in stored]
        if Trait.COUNTS_TURNS in call.function.traits or needed != [call]:
            stored.add(call)
        can_join = call not in stored and (len(hosts) == 1 or _is_trivial(call, readers))
        if not (can_join and all(host.can_take(call) for host in hosts)):
            passes.append(FusedPass(stored=needed))
            hosts = {passes[-1]}
        for host in hosts:
            host.prepend(call)
        for image, sampled in call.inputs():
            if isinstance(image, Computed):
                readers[image].update(hosts)
                if sampled:
                    stored.add(image)
    return passes[::-1]


def _is_trivial(call: Call, read_anyway: Container[Image] = ()) -> bool:
    """Whether it is cheaper to recompute in each pass than to store.

    That is a few cheap calls, on images that are stored or that other calls read anyway.
    """
    found, pending = {call}, [call]
    while pending:
        each = pending.pop()
        if Trait.CHEAP not in each.function.traits or len(found) > _MOST_REPEATED:
            return False
        for image, sampled in each.inputs():
            is_at_hand = sampled or image in found or (each is call and image in read_anyway)
            if isinstance(image, Computed) and not is_at_hand:
                found.add(image.call)
                pending.append(image.call)
    return True


def _reachable(results: set[Computed]) -> set[Call]:
    found = {image.call for image in results}
    pending = list(found)
    while pending:
        for image, _ in pending.pop().inputs():
            if isinstance(image, Computed) and image.call not in found:
                found.add(image.call)
                pending.append(image.call)
    return found


def _slots(call: Call) -> int:
    """An upper bound on a call's uniforms: a vec4 for each argument, or each column of a matrix."""
    return sum(argument.shape[0] for argument in call.function.arguments)
