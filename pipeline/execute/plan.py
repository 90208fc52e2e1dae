"""A stack made ready to draw: its fused passes in order, and the lifetime of each image."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property

from ..compile.codegen import generate
from ..compile.counters import counters
from ..compile.fuse import MAX_SAMPLERS, UNIFORM_SLOTS, FusedPass, fuse
from ..compile.shader_cache import Shader, shader_for
from ..compile.uniforms import pack
from ..compile.user_shader_link import UserSource
from ..graph.formats import Format, Precision
from ..graph.glsl_source import Trait
from ..graph.nodes import Call, Computed, Image
from ..record.compose import Stage, compose
from ..record.debug_views import Inspection, inspect
from ..record.effect import Stack
from ..record.pass_builder import Passes, SideOutputs
from ..record.recorder import Recording

_RESERVED_SAMPLERS, _RESERVED_SLOTS = 3, 32  # for the function that follows a `DeferredPass`


@dataclass(eq=False)
class Step:
    """One pass of a plan, with its uniforms and the images that nothing reads after it."""

    draw: FusedPass
    layout: int  # of a panorama
    precision: Precision  # of the frame
    last_reads: list[Computed] = field(default_factory=list)
    uniforms: bytes = field(init=False)
    taps: float = field(init=False)  # for one pixel
    work: float = field(init=False)  # for all

    def __post_init__(self) -> None:
        self.counts_turns = Trait.COUNTS_TURNS in self.draw.result.function.traits
        self.formats = [Format.of(x.type, x.precision or self.precision) for x in self.draw.stored]
        self.read_arguments()

    def read_arguments(self) -> None:
        """Bring the uniforms and the cost up to date with the calls."""
        self.uniforms, self.taps = pack(self.draw, self.precision), self.draw.taps()
        self.work = self.taps * self.draw.result.width * self.draw.result.height

    @cached_property
    def shader(self) -> Shader:
        """The pass's shader. It is compiled on first use, so never for a deferred pass."""
        return shader_for(generate(self.draw, self.layout))


@dataclass(eq=False)
class Plan:
    """The passes of a stack, and the recording that plan_patch.py updates them from."""

    steps: list[Step]
    output: Call
    kept: dict[Hashable, Computed]
    display_referred: bool
    stages: list[Stage]
    derived: dict[Hashable, Image]  # images that the stages share
    side_outputs: SideOutputs  # of what comes after them
    revision: int = 0  # grows whenever its uniforms change

    def compile(self, defers_last: bool) -> list[Shader]:
        """Compile the shaders that have not been yet."""
        return [step.shader for step in self.steps[: len(self.steps) - defers_last]]

    @cached_property
    def can_defer_last_pass(self) -> bool:
        """Whether its last pass can be left to whoever presents the picture."""
        last = self.steps[-1].draw
        is_kept = self.output in self.kept.values()
        return last.stored == [self.output] and not is_kept and _can_move(last)

    @cached_property
    def kept_formats(self) -> dict[Image, Format]:
        """The format of each image that goes into history."""
        pairs = (zip(step.draw.stored, step.formats, strict=True) for step in self.steps)
        return {image: x for pair in pairs for image, x in pair if image in self.kept.values()}

    @cached_property
    def counted_steps(self) -> list[Step]:
        """The steps with a user's loops that count their turns."""
        return [step for step in self.steps if step.counts_turns]

    @cached_property
    def steps_with(self) -> dict[Call, list[Step]]:
        """The steps that have each call. A cheap one may be in several, an unread one in none."""
        found = defaultdict(list)
        for step in self.steps:
            for call in step.draw.calls:
                found[call].append(step)
        return found


def make_plan(stack: Stack, recording: Recording, inspection: Inspection | None) -> Plan:
    """Record a stack and any debug view, and fuse the calls."""
    counters.recorded += 1
    picture, fx = compose(stack, recording), Passes(recording)
    if inspection:
        picture = inspect(inspection, picture, fx, recording.frame.view)
    output = _computed(fx, picture.output)
    kept = {
        key: image if isinstance(image, Computed) else _computed(fx, image)
        for stage in picture.stages
        for key, image in stage.side_outputs.kept.items()
    }
    lasting = {output, *kept.values()}

    layout, precision = recording.frame.camera.layout, Precision.of_frame(recording.frame.precise)
    steps = [Step(draw, layout, precision) for draw in fuse(lasting)]
    last_reader = {image: step for step in steps for image in step.draw.reads}
    for image, step in last_reader.items():
        if isinstance(image, Computed) and image not in lasting:
            step.last_reads.append(image)
    return Plan(
        steps,
        output,
        kept,
        picture.display_referred,
        picture.stages,
        recording.derived,
        fx.side_outputs,
    )


def _can_move(draw: FusedPass) -> bool:
    """Whether a pass can be drawn at another place in another framebuffer, with a call added.

    Users' code can't, since it may read `gl_FragCoord`.
    """
    sources = {call.function.source for call in draw.calls}
    return (
        len(draw.reads) + _RESERVED_SAMPLERS <= MAX_SAMPLERS
        and draw.slots + _RESERVED_SLOTS <= UNIFORM_SLOTS
        and not any(isinstance(x, UserSource) or "gl_FragCoord" in x.text for x in sources)
    )


def _computed(fx: Passes, image: Image) -> Call:
    """The image as a call, which gets an RGBA render target of this frame's own."""
    if not isinstance(image, Call) or image.type in ("float", "vec2"):
        image = fx.draw("lib/core:unchanged", color=image)
    assert isinstance(image, Call)
    return image
