"""Every shader, through Mesa's compiler for the GPU that $POSTFX_GPU names. Nothing is executed."""

import os
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import gpu
import numpy as np
import pytest
from pytest import MonkeyPatch

from bl_ext.user_default.postfx.effects import EFFECTS
from bl_ext.user_default.postfx.host.errors import ShaderError
from bl_ext.user_default.postfx.pipeline.compile.codegen import PIXEL, Program, generate
from bl_ext.user_default.postfx.pipeline.compile.fuse import UNIFORM_SLOTS, FusedPass
from bl_ext.user_default.postfx.pipeline.compile.shader_cache import Shader, shader_for
from bl_ext.user_default.postfx.pipeline.execute import transfer
from bl_ext.user_default.postfx.pipeline.graph import glsl_source
from bl_ext.user_default.postfx.pipeline.graph.nodes import Call, Supplied, Table
from drivers import compilers, workload
from drivers.interception import intercepted


@dataclass(frozen=True)
class Gpu:
    """A GPU, and the bounds on each stage of each shader there. None may spill."""

    renderer: str
    statistics: Callable
    most_kilobytes: int
    least_occupancy: float


# docs/platforms.md states these bounds.
GPU = {
    "rdna2": Gpu("navi21", compilers.radeon, 32, 0.25),
    "rdna3": Gpu("navi33", compilers.radeon, 32, 0.3),
    "xe": Gpu("Xe Graphics", compilers.intel, 56, 1.0),
    "m1": Gpu("Apple M1", compilers.apple, 40, 0.5),
    "ampere": Gpu("NVK", compilers.nvidia, 72, 0.4),
}[os.environ["POSTFX_GPU"]]
# Xe has only two steps, 16 lanes and 8. A pass that calls one of these may take the second.
NARROW_ON_XE = {
    *("depth_verdicts", "dof_collect", "dof_spread", "fog", "ink_marks"),
    *("motion_blur", "occlusion_horizons", "steady_depth"),
    *("mask_background", "shake"),  # only where a look fuses them with a long chain
}

SOURCES = {
    name: EFFECTS[name].source if name in EFFECTS else glsl_source.load(name)
    for path in sorted(glsl_source.SHADERS.rglob("*.glsl"))
    for name in [path.relative_to(glsl_source.SHADERS).with_suffix("").as_posix()]
}


@dataclass(frozen=True)
class Compiled:
    """A shader that the driver has compiled."""

    text: str
    stages: list[compilers.Statistics]

    @property
    def calls(self):
        """The functions of shaders/ that its `main` calls."""
        words = re.findall(r"\b(\w+)\(", self.text.rpartition("void main()")[2])
        return [x for x in dict.fromkeys(words) if x in FUNCTIONS]

    @property
    def switches(self):
        return re.findall(r"#define (WITH_\w+)", self.text)

    def faults(self):
        name = " ".join(self.calls + self.switches)
        may_be_narrow = GPU.statistics is compilers.intel and NARROW_ON_XE & set(self.calls)
        for stage in self.stages:
            if stage.spills:
                yield f"spills {stage.spills}: {name}"
            if stage.size > 1024 * GPU.most_kilobytes:
                yield f"size {stage.size // 1024} KB: {name}"
            if stage.occupancy < GPU.least_occupancy and not may_be_narrow:
                yield f"occupancy {stage.occupancy:.0%}: {name}"


FUNCTIONS = {name: x for source in SOURCES.values() for name, x in source.functions.items()}


@pytest.fixture(scope="module")
def compiled():
    """All shaders that the tests so far have compiled."""
    # Without its driver, Blender takes llvmpipe and says nothing.
    assert GPU.renderer in gpu.platform.renderer_get()
    shaders = []

    def create(recipe):
        reports.clear()
        shader = recipe.create()
        shaders.append(Compiled(recipe.fragment, list(GPU.statistics(reports))))
        return shader

    def blank_texture(size, format, data=None):
        return gpu.types.GPUTexture(size, format=format)

    with compilers.listening() as reports, intercepted(create), MonkeyPatch.context() as patch:
        # Nothing would be executed anyway, and after some thousands of these Mesa's stand-in for
        # the M1's kernel crashes.
        patch.setattr(transfer, "GPUTexture", blank_texture)
        patch.setattr(Shader, "draw", lambda *_: None)
        yield shaders


@pytest.fixture
def faults(compiled):
    """Gives what is wrong with the shaders that this test has compiled."""
    first = len(compiled)
    return lambda: sorted({fault for shader in compiled[first:] for fault in shader.faults()})


def plant(body):
    start = "vec4 x = texelFetch(fx_texture_0, ivec2(gl_FragCoord.xy), 0);"
    shader_for(Program((), f"void main() {{ {start} {body} fx_output = x; }}", ("FLOAT_2D",)))


def holding(count):
    """GLSL that keeps `count` colors alive through a loop."""
    made = (f"vec4 v{i} = tap(fx_texture_0, x.xy + {i}.0);" for i in range(count))
    turned = (f"v{i} = v{i} * v{(i + 1) % count}.yzwx + x;" for i in range(count))
    return f"{' '.join(made)} while (v0.x < x.w) {{ {' '.join(turned)} }} x = v0;"


def test_a_planted_error_is_caught(compiled):
    with pytest.raises(ShaderError):
        plant("x = undeclared;")


@pytest.mark.parametrize(
    ("kinds", "body"),
    [({"spills", "occupancy"}, holding(80)), ({"size"}, "x = sin(x.yzwx * x + 1.0);" * 1500)],
    ids=["registers", "length"],
)
def test_a_planted_fault_is_caught(compiled, kinds, body):
    plant(body)
    assert kinds <= {fault.split()[0] for fault in compiled.pop().faults()}


@pytest.mark.parametrize("topic", workload.TOPICS)
def test_its_shaders_are_within_the_bounds(topic, faults):
    for _, draw in workload.TOPICS[topic]():
        assert list(draw())
    assert not (found := faults()), "\n".join(found)


def test_each_switch_of_the_geometry_pass_was_compiled(compiled):
    texts = (path.read_text() for path in glsl_source.SHADERS.glob("geometry_pass.*"))
    switches = {name for text in texts for name in re.findall(r"WITH_\w+", text)}
    assert switches <= {name for shader in compiled for name in shader.switches}


def choices(argument):
    """What a pass may give for a parameter. A constant number is left open, for all its code."""
    if argument.type == "sampler3D":
        return [Table(np.zeros((2, 2, 2, 4), np.float32))]
    if argument.type == "sampler2D" or argument.name == "color":
        return [Supplied(argument.name, (1, 1))]
    if argument.is_compiled_in:
        unknown = f"int(fx_pass.v[{UNIFORM_SLOTS - 1}].x)"
        return [False, True] if argument.type == "bool" else [unknown]
    return [{"pixel": PIXEL, "uv": "fx_uv"}.get(argument.name, 0.0)]


def test_all_other_shaders_are_within_the_bounds(compiled, faults, capsys):
    """Such as the viewport's: each function that neither a pass so far nor another one calls."""
    mentions = Counter(x for each in SOURCES.values() for x in re.findall(r"(\w+)\(", each.body))
    reached = {name for shader in compiled for name in shader.calls}
    others = [x for name, x in FUNCTIONS.items() if mentions[name] == 1 and name not in reached]
    assert any(function.source.name == "lib/viewport" for function in others)
    for function in others:
        for arguments in product(*map(choices, function.arguments)):
            draw = FusedPass()
            draw.prepend(Call((1, 1), function, arguments, ""))
            shader_for(generate(draw))
    stages = [stage for shader in compiled for stage in shader.stages]
    size, occupancy = max(x.size for x in stages), min(x.occupancy for x in stages)
    with capsys.disabled():
        print(
            f"\n{len(compiled)} shaders; at worst {size / 1024:.0f} KB, {occupancy:.0%} occupancy"
        )
    assert not (found := faults()), "\n".join(found)
