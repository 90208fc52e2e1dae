"""Groups the calls of a graph into as few passes as possible."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from ..graph.glsl_source import Trait
from ..graph.nodes import Call, Image

UNIFORM_SLOTS = 256  # vec4s in a pass's uniform buffer; every GPU allows 1024
MAX_SAMPLERS = 14  # Metal allows 16


@dataclass(eq=False)
class Pass:
    """One draw. The last call's result is stored; the others stay in registers."""

    calls: list[Call] = field(default_factory=list)
    reads: dict[Image, None] = field(default_factory=dict)  # an ordered set
    slots: int = 1
    origin: tuple[int, int] | None = None  # of its image, where that is a part of the framebuffer

    @property
    def result(self) -> Call:
        return self.calls[-1]

    @property
    def name(self) -> str:
        """Its GLSL functions, without those that only convert, clean or blend."""
        functions = [call.function for call in self.calls]
        own = [x for x in functions if x.source.name not in ("lib/core", "lib/compose")]
        return " + ".join(function.name for function in own or functions)

    @property
    def owners(self) -> tuple[str, ...]:
        """The uids of the layers fused into it."""
        return tuple(dict.fromkeys(call.owner for call in self.calls if call.owner))

    def has_room_for(self, call: Call) -> bool:
        reads = self.reads.keys() - {call} | {image for image, _ in call.inputs()}
        return len(reads) <= MAX_SAMPLERS and self.slots + _slots(call) <= UNIFORM_SLOTS

    def prepend(self, call: Call) -> None:
        self.calls.insert(0, call)
        self.reads.pop(call, None)
        self.reads.update((image, None) for image, _ in call.inputs())
        self.slots += _slots(call)


def fuse(results: Iterable[Call]) -> list[Pass]:
    """The passes that compute `results`, in order.

    A call joins the pass that reads it, if one pass alone does, and only at its own pixel.
    """
    stored = set(results)
    readers: dict[Call, set[Pass]] = {call: set() for call in stored}
    passes: list[Pass] = []
    for call in sorted(_reachable(stored), key=lambda call: -call.serial):
        hosts = readers[call]
        can_join = call not in stored and (len(hosts) == 1 or _is_trivial(call))
        if not (can_join and all(host.has_room_for(call) for host in hosts)):
            passes.append(Pass())
            hosts = {passes[-1]}
        for host in hosts:
            host.prepend(call)
        for image, sampled in call.inputs():
            if isinstance(image, Call):
                readers.setdefault(image, set()).update(hosts)
                if sampled:
                    stored.add(image)
    return passes[::-1]


def _is_trivial(image: Image) -> bool:
    """Cheaper to compute again in each pass than to store: the frame, cleaned as it enters."""
    if not isinstance(image, Call):
        return True
    is_cheap = Trait.CHEAP in image.function.traits
    return is_cheap and all(_is_trivial(source) for source, _ in image.inputs())


def _reachable(results: set[Call]) -> set[Call]:
    found, pending = set(results), list(results)
    while pending:
        for image, _ in pending.pop().inputs():
            if isinstance(image, Call) and image not in found:
                found.add(image)
                pending.append(image)
    return found


def _slots(call: Call) -> int:
    """An upper bound: one vec4 for each argument, or each column of a matrix."""
    return sum(argument.shape[0] for argument in call.function.arguments)
