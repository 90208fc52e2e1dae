"""Reads EEVEE Legacy's bloom from a .blend on disk, with Blender Asset Tracer."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...host import temp_files
from ...host.errors import PostFXError
from .excerpt import scenes_only

SETTINGS = ("threshold", "knee", "radius", "color", "intensity", "clamp")

_IS_ON = 1 << 8  # in SceneEEVEE.flag


@dataclass(frozen=True)
class SceneBloom:
    """One scene's bloom, as it was saved."""

    scene: str
    is_active: bool  # the file opens with this scene
    is_on: bool
    height: int  # of its renders, in pixels
    settings: dict[str, Any]


def read(path: Path) -> list[SceneBloom]:
    """The bloom of each scene. There is none in a file from before 2.80, or from 4.3 on."""
    try:  # here, so that all else works where Blender could not install the wheel
        from blender_asset_tracer.blendfile import BlendFile
    except ImportError as error:
        raise PostFXError(
            "Blender Asset Tracer is missing; install PostFX again from its zip"
        ) from error
    try:
        if (excerpt := scenes_only(path)) is None:
            return []
        with temp_files.folder() as folder:
            (folder / "scenes.blend").write_bytes(excerpt)
            with BlendFile(folder / "scenes.blend") as file:
                return _blooms_in(file)
    except (PostFXError, OSError):
        raise
    except Exception as error:  # the library and each decompressor have errors of their own
        raise PostFXError("the file is damaged or incomplete") from error


def _blooms_in(file: Any) -> list[SceneBloom]:
    has_eevee = b"SceneEEVEE" in file.sdna_index_from_id
    if not has_eevee or not file.struct(b"SceneEEVEE").has_field(b"bloom_radius"):
        return []
    active = [block[b"curscene"] for block in file.find_blocks_from_code(b"GLOB")]
    return [
        SceneBloom(
            scene.id_name[2:].decode(errors="replace"),
            scene.addr_old in active,
            bool(scene[b"eevee", b"flag"] & _IS_ON),
            max(scene[b"r", b"ysch"] * scene[b"r", b"size"] // 100, 1),
            {name: scene[b"eevee", f"bloom_{name}".encode()] for name in SETTINGS},
        )
        for scene in file.find_blocks_from_code(b"SC")
    ]
