"""Times Blender's compositor. Each function that gives `Nodes` adds them after a socket."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from ...host import compat, handlers, temp_data
from ...host.arrays import PixelArray
from ...host.console import captured_console
from .timing import median_ms

Nodes = Callable[[Any], Any]

_COPIES = (1, 6, 36)
_HAS_SOCKETS = bpy.app.version >= (5, 0)  # before, a node's settings were its properties


def add(socket: Any, kind: str, settings: dict[str, Any], **inputs: Any) -> Any:
    """Add a node after `socket`, and give its output."""
    tree = socket.id_data
    node = tree.nodes.new(kind if kind.startswith("Shader") else f"CompositorNode{kind}")
    temp_data.assign(node, settings)
    tree.links.new(socket, next(x for x in node.inputs if x.enabled and x.name != "Factor"))
    for name, value in inputs.items():
        target = [x for x in node.inputs if x.enabled and x.name == name.replace("_", " ")][-1]
        if isinstance(value, bpy.types.NodeSocket):
            tree.links.new(value, target)
        else:
            target.default_value = value
    return next(output for output in node.outputs if output.enabled)


def blur(kind: str, radius: int) -> Nodes:
    if _HAS_SOCKETS:
        return lambda image: add(image, "Blur", {}, Type=kind, Size=(radius, radius))
    filters = {"Gaussian": "GAUSS", "Fast Gaussian": "FAST_GAUSS", "Flat": "FLAT"}
    settings = {"filter_type": filters[kind], "size_x": radius, "size_y": radius}
    return lambda image: add(image, "Blur", settings)


def gaussians(radius: int) -> tuple[Nodes, ...]:
    return (blur("Gaussian", radius), blur("Fast Gaussian", radius))


def bloom(image: Any) -> Any:
    if _HAS_SOCKETS:
        return add(image, "Glare", {}, Type="Bloom", Quality="High", Threshold=0.8, Strength=0.3)
    return add(image, "Glare", {"glare_type": "BLOOM", "quality": "HIGH", "threshold": 0.8})


def defocus(image: Any) -> Any:
    """A Defocus node with Z as its radius, which varies a little, as a depth pass's would."""
    kind = "ShaderNodeMapRange" if _HAS_SOCKETS else "MapRange"
    radius = add(image, kind, {}, To_Min=15.9, To_Max=16)
    return add(image, "Defocus", {"use_zbuffer": False, "blur_max": 16}, Z=radius)


class Compositor:
    """Renders of a scene that has only a compositor tree, on the GPU at full precision."""

    def __init__(self, scene: Any, image: Any) -> None:
        self._scene, self._image = scene, image
        self._empty: dict[int, float] = {}

    def milliseconds(self, nodes: Nodes) -> float:
        """The time of a render with the nodes, less that of one without.

        Upload and read-back drown a fast node, so it is repeated until it takes as long as they do.
        """
        for copies in _COPIES:
            if copies not in self._empty:
                self._empty[copies] = self._render_ms(lambda image: image, copies)
            added = self._render_ms(nodes, copies) - self._empty[copies]
            if added > self._empty[1]:
                break
        return added / copies

    def _render_ms(self, nodes: Nodes, copies: int) -> float:
        with self.rendering(nodes, copies) as render:
            return median_ms(render, repeats=5)

    @contextmanager
    def rendering(self, nodes: Nodes, copies: int = 1) -> Iterator[Callable[[], object]]:
        """Lend a function that renders the picture through the nodes, so many times in a row."""
        tree, result = compat.new_compositor(self._scene)
        try:
            source = tree.nodes.new("CompositorNodeImage")
            source.image = self._image
            socket = nodes(source.outputs[0])
            for _ in range(copies - 1):
                flip = {"Flip_X": True} if _HAS_SOCKETS else {}
                socket = nodes(add(socket, "Flip", {}, **flip))  # keeps the copies from fusing
            tree.links.new(socket, result)
            with handlers.silenced("render_", "frame_change", "composite_"), captured_console():
                yield lambda: bpy.ops.render.render(scene=self._scene.name)
        finally:
            if not tree.is_embedded_data:
                temp_data.remove(tree)


@contextmanager
def working_on(pixels: PixelArray) -> Iterator[Compositor]:
    """Lend a `Compositor` whose input is this picture."""
    height, width = pixels.shape[:2]
    with (
        temp_data.scratch_scene("compositor") as scene,
        temp_data.scratch_float_image(f"compositor {width}x{height}", width, height) as image,
    ):
        image.pixels.foreach_set(pixels.ravel())
        render = scene.render
        render.engine, render.resolution_x, render.resolution_y = "BLENDER_WORKBENCH", width, height
        render.compositor_device, render.compositor_precision = "GPU", "FULL"
        yield Compositor(scene, image)
