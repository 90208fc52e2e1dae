"""Writes a URP profile and its textures. In an existing one, only the user's changes are made."""

from __future__ import annotations

import uuid
import zlib
from collections.abc import Collection
from itertools import count
from pathlib import Path
from typing import Any

from ...files.game_engines import unity_yaml
from ...files.game_engines.unity_yaml import Document
from ...host.errors import PostFXError
from ...stack.fields.file import read_limited
from ..export_plan import is_same
from ..report import Report
from .profile import Component, Profile
from .project import Project, guid_of, meta_of
from .settings import HDRP_SCRIPTS, PROFILE_SCRIPT, URP_SCRIPTS

Settings = dict[str, Any]


class ProfileWriter:
    """Collects the components and textures of an export."""

    def __init__(self, path: Path, in_use: Collection[Path]) -> None:
        """`in_use` are files that the stack reads, which must not be overwritten."""
        self.project = Project(path, [])
        self.components: dict[str, Settings] = {}
        self.textures: dict[str, bytes] = {}
        self._path, self._in_use = path, in_use

    def add(self, component: str, **values: Any) -> None:
        """Sets values of a component. Unity leaves the others at their defaults, not overridden."""
        self.components.setdefault(component, {}).update(values)

    def in_project(self, path: Path) -> Settings | None:
        guid = guid_of(path)
        return _reference(guid) if guid and self.project.find(guid) else None

    def texture(self, path: Path) -> Settings:
        """Returns a texture's reference. One outside the project is copied beside the profile."""
        return self.in_project(path) or self.new_texture(
            "Dirt", path.suffix, path.read_bytes(), True
        )

    def new_texture(self, ending: str, suffix: str, content: bytes, is_srgb: bool) -> Settings:
        stem = f"{self._path.stem}_{ending}"
        names = (f"{stem}_{number}{suffix}" if number > 1 else stem + suffix for number in count(1))
        path = next(filter(self._is_free, map(self._path.with_name, names)))
        guid = guid_of(path) or uuid.uuid4().hex
        meta = _texture_meta(guid, is_srgb, _signature(content))
        self.textures |= {path.name: content, f"{path.name}.meta": meta}
        return _reference(guid)

    def _is_free(self, path: Path) -> bool:
        """Whether the path is unused, or holds an unmodified texture from an earlier export."""
        if not path.exists():
            return True
        is_ours = path.is_file() and _signature(path.read_bytes()) in meta_of(path, 2**16)
        return is_ours and path.resolve() not in self._in_use


def blank(path: Path) -> Profile:
    main = unity_yaml.behaviour("11400000", PROFILE_SCRIPT, path.stem, {"components": []})
    return Profile({"11400000": main}, Report(), Project(path, []))


def existing(path: Path) -> Profile:
    """Opens a profile to merge into, and raises unless it is one of URP."""
    documents = unity_yaml.parse(read_limited(path, unity_yaml.MAX_BYTES))
    profile = Profile(documents, Report(), Project(path, []))
    if profile.pipeline != "urp":
        kind = "HDRP" if profile.pipeline == "hdrp" else "Post Processing v2"
        raise PostFXError(f"it is not a profile of URP but of {kind}; save under another name")
    for name in URP_SCRIPTS.keys() & profile.ids.keys():
        if Component(name, documents[profile.ids[name]].fields).script == HDRP_SCRIPTS.get(name):
            raise PostFXError(f"its {name} is that of HDRP; save under another name")
    return profile


def encode(
    profile: Profile, new: dict[str, Settings], before: dict[str, Settings], report: Report
) -> bytes:
    """Returns the profile with the values that differ from `before`, the export of its content."""
    documents = dict(profile.documents)
    listed = list(documents[profile.main_id].fields["components"])
    for name in dict.fromkeys([*new, *before]):
        values, old = new.get(name, {}), before.get(name, {})
        changes = {
            key: {"m_OverrideState": 1, "m_Value": value}
            for key, value in values.items()
            if not is_same(value, old.get(key))
        }
        if file_id := profile.ids.get(name):
            documents[file_id] = _edited(documents[file_id], changes, values, old)
        elif changes:
            file_id = str(zlib.crc32(name.encode()) << 28)
            fields = {"active": 1} | changes
            documents[file_id] = unity_yaml.behaviour(file_id, URP_SCRIPTS[name], name, fields)
            listed.append({"fileID": file_id})
    if others := [name for name in profile.components if name not in URP_SCRIPTS]:
        report.note(f"the profile keeps its {', '.join(others)}")
    documents[profile.main_id] = documents[profile.main_id].with_fields({"components": listed})
    return unity_yaml.encode(list(documents.values()))


def _edited(document: Document, changes: Settings, new: Settings, before: Settings) -> Document:
    """Applies changes to a component. A removed one is switched off, and keeps its values."""
    if not new:
        return document.with_fields({"active": 0})
    was_active = before and document.fields.get("active") != "0"
    if not (changes or was_active):
        return document
    # Activating a component must not bring its old overrides into effect.
    gone = before.keys() - new.keys() if was_active else Component("", document.fields).overridden()
    released = document.with_replaced(gone, "m_OverrideState: 1", "m_OverrideState: 0")
    return released.with_fields({"active": 1} | changes)


def _reference(guid: str) -> Settings:
    return {"fileID": 2800000, "guid": guid, "type": 3}


def _signature(content: bytes) -> str:
    return f"PostFX {zlib.crc32(content):08x}"


def _texture_meta(guid: str, is_srgb: bool, signature: str) -> bytes:
    """Returns the .meta file of an uncompressed, unscaled, clamped texture with no mipmaps."""
    platform = {"serializedVersion": 3, "buildTarget": "DefaultTexturePlatform"}
    importer = {
        "serializedVersion": 11,
        "mipmaps": {"mipMapMode": 0, "enableMipMap": 0, "sRGBTexture": is_srgb},
        "textureSettings": {"serializedVersion": 2, "filterMode": 1, "wrapU": 1, "wrapV": 1},
        "nPOTScale": 0,
        "textureType": 0,
        "textureShape": 1,
        "platformSettings": [platform | {"maxTextureSize": 8192, "textureCompression": 0}],
        "userData": signature,
    }
    meta = {"fileFormatVersion": 2, "guid": guid, "TextureImporter": importer}
    return unity_yaml.block(meta).encode()
