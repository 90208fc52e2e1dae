"""The compositor's fastest way to each picture. Each function adds nodes after a socket."""

from collections.abc import Callable
from typing import Any

import bpy
import numpy as np

from support import scenes

from .timing import median_ms

Nodes = Callable[[Any], Any]

_COPIES = (1, 6, 36)


def add(socket: Any, kind: str, settings: dict[str, Any], **inputs: Any) -> Any:
    tree = socket.id_data
    node = tree.nodes.new(kind if kind.startswith("Shader") else f"CompositorNode{kind}")
    for name, value in settings.items():
        setattr(node, name, value)
    tree.links.new(socket, next(x for x in node.inputs if x.enabled and x.name != "Factor"))
    for name, value in inputs.items():
        target = [x for x in node.inputs if x.enabled and x.name == name.replace("_", " ")][-1]
        if isinstance(value, bpy.types.NodeSocket):
            tree.links.new(value, target)
        else:
            target.default_value = value
    return next(output for output in node.outputs if output.enabled)


def blur(kind: str, radius: float) -> Nodes:
    return lambda image: add(image, "Blur", {}, Type=kind, Size=(radius, radius))


def bloom(image: Any) -> Any:
    return add(image, "Glare", {}, Type="Bloom", Quality="High", Threshold=0.8, Strength=0.3)


def fog_glow(quality: str) -> Nodes:
    """High convolves at full size, and Medium at half size, as our glare does."""
    return lambda image: add(image, "Glare", {}, Type="Fog Glow", Quality=quality, Threshold=4)


def defocus(image: Any) -> Any:
    """A Defocus node with Z as its radius, which varies a little, as a depth pass's would."""
    radius = add(_coordinates(image, "Normalized"), "ShaderNodeVectorMath", {"operation": "LENGTH"})
    radius = add(radius, "ShaderNodeMapRange", {}, To_Min=15.9, To_Max=16)
    return add(image, "Defocus", {"use_zbuffer": False, "blur_max": 16}, Z=radius)


def kuwahara(image: Any) -> Any:
    return add(image, "Kuwahara", {}, Type="Anisotropic", Size=6)


def sobel(image: Any) -> Any:
    return add(image, "Filter", {}, Type="Sobel")


def grade(image: Any) -> Any:
    image = add(image, "BrightContrast", {}, Brightness=2, Contrast=10)
    return add(image, "HueSat", {}, Saturation=1.3)


def six_colors(image: Any) -> Any:
    image = add(image, "Exposure", {}, Exposure=0.5)
    image = add(image, "ColorBalance", {}, Type="White Point")
    image = add(image, "ColorBalance", {}, Gain=(1.15, 1.03, 0.88, 1), Gamma=(1.05, 1, 0.95, 1))
    image = add(grade(image), "HueSat", {}, Hue=0.6)
    return _mix(image, "MULTIPLY", (1, 0.6, 0.6, 1))


def vignette_and_grain(image: Any) -> Any:
    distance = add(_coordinates(image, "Uniform"), "ShaderNodeVectorMath", {"operation": "LENGTH"})
    fade = add(distance, "ShaderNodeMapRange", {}, From_Min=0.5, To_Min=1, To_Max=0.3)
    grain = add(_coordinates(image, "Pixel"), "ShaderNodeTexWhiteNoise", {})
    return _mix(_mix(image, "MULTIPLY", fade), "OVERLAY", grain)


def cinematic(image: Any) -> Any:
    return vignette_and_grain(grade(defocus(bloom(image))))


def _coordinates(image: Any, kind: str) -> Any:
    return add(image, "ImageCoordinates", {}).node.outputs[kind]


def _mix(image: Any, mode: str, other: Any) -> Any:
    return add(image, "ShaderNodeMix", {"data_type": "RGBA", "blend_type": mode}, B=other)


class Compositor:
    """Renders of a scene that has only a compositor tree, on the GPU at full precision."""

    def __init__(self, pixels: np.ndarray) -> None:
        height, width = pixels.shape[:2]
        self._image = bpy.data.images.new("Input", width, height, alpha=True, float_buffer=True)
        self._image.pixels.foreach_set(pixels.ravel())
        self._scene = scenes.stage(bpy.data.scenes.new("Compositor"), (width, height))
        render = self._scene.render
        render.compositor_device, render.compositor_precision = "GPU", "FULL"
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
        tree, layers, result = scenes.compositor(self._scene)
        tree.nodes.remove(layers)
        source = tree.nodes.new("CompositorNodeImage")
        source.image = self._image
        socket = nodes(source.outputs[0])
        for _ in range(copies - 1):
            socket = nodes(add(socket, "Flip", {}, Flip_X=True))  # keeps the copies from fusing
        tree.links.new(socket, result)
        return median_ms(lambda: bpy.ops.render.render(scene=self._scene.name), repeats=5)
