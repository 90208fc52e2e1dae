"""A stack made ready to draw: compiled passes in order, and when each buffer is done with."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field

from .codegen import generate
from .compiler import Shader, shader_for
from .compose import compose
from .counters import counters
from .effect import Stack
from .fuse import fuse
from .graph import Call, Image
from .inspect import Inspection, inspect
from .passes import Passes, Recording


@dataclass
class Step:
    shader: Shader
    uniforms: bytes
    reads: list[Image]
    result: Call
    precise: bool
    owners: tuple[str, ...]  # the uids of the layers fused into it
    last_reads: list[Call] = field(default_factory=list)


@dataclass
class Plan:
    steps: list[Step]
    output: Call
    kept: dict[Hashable, Call]
    display_referred: bool
    reads_time: bool
    reads_pose: bool


def make_plan(stack: Stack, recording: Recording, inspection: Inspection | None) -> Plan:
    counters.recorded += 1
    picture = compose(stack, recording)
    if inspection:
        picture = inspect(inspection, picture, recording)
    output = _computed(picture.output, recording)
    kept = {key: _computed(image, recording) for key, image in recording.kept.items()}
    lasting = {output, *kept.values()}

    steps = []
    for draw in fuse(lasting):
        precise = recording.frame.precise or draw.result.precise
        program, uniforms = generate(draw, precise)
        owners = tuple(dict.fromkeys(call.owner for call in draw.calls if call.owner))
        steps.append(
            Step(shader_for(program), uniforms, list(draw.reads), draw.result, precise, owners)
        )
    last_reader = {image: step for step in steps for image in step.reads}
    for image, step in last_reader.items():
        if isinstance(image, Call) and image not in lasting:
            step.last_reads.append(image)
    return Plan(
        steps, output, kept, picture.display_referred, recording.reads_time, recording.reads_pose
    )


def _computed(image: Image, recording: Recording) -> Call:
    """An image in a buffer of this frame's own."""
    if not isinstance(image, Call):
        image = Passes(recording).draw("lib/core:unchanged", color=image)
    assert isinstance(image, Call)
    return image
