"""Turns the bloom of a file from before Blender 4.2 into a preset."""

from __future__ import annotations

import re
from pathlib import Path

from ..files.blend import legacy_bloom
from ..host.errors import PostFXError
from .import_builder import ImportBuilder


def is_blend(path: Path) -> bool:
    """Backups count: after the first save in a later Blender, only the .blend1 has the bloom."""
    return bool(re.fullmatch(r"\.blend\d*", path.suffix.lower()))


def read(path: Path, builder: ImportBuilder) -> None:
    """Imports the bloom of the active scene, or else of the first scene that has it on."""
    builder.sources.append(path)
    scenes = legacy_bloom.read(path)
    if not scenes:
        raise PostFXError("only files saved by Blender 2.80 to 4.2 hold EEVEE's bloom")
    blooms = [bloom for bloom in scenes if bloom.is_on]
    if not blooms:
        raise PostFXError("no scene in it has bloom on")
    chosen = max(blooms, key=lambda bloom: bloom.is_active)
    if len(blooms) > 1 or not chosen.is_active:
        builder.report.note(f'this is the bloom of the scene "{chosen.scene}"')
    add(chosen, builder)


def add(bloom: legacy_bloom.SceneBloom, builder: ImportBuilder) -> None:
    builder.reference_height = bloom.height
    builder.add("eevee_bloom", **bloom.settings)
