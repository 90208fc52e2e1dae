"""Finds the view layers that a scene's final picture comes from."""

from __future__ import annotations

from bpy.types import Scene

from ...host import compat


def picture_layers(scene: Scene) -> list[str]:
    """The view layers that the compositor's output is made of; none without a compositor."""
    nodes = (node for tree in compat.compositor_trees(scene) for node in tree.nodes)
    pending = [node for node in nodes if node.type in ("COMPOSITE", "GROUP_OUTPUT")]
    upstream = set(pending)
    while pending:
        links = (link for socket in pending.pop().inputs for link in socket.links)
        found = {link.from_node for link in links if not link.is_muted} - upstream
        upstream |= found
        pending += found
    names = {node.layer for node in upstream if node.type == "R_LAYERS" and node.scene == scene}
    return [layer.name for layer in scene.view_layers if layer.name in names]
