"""Parses and writes Unity's text assets, a YAML document for each object. Scalars stay text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...host.errors import PostFXError

MAX_BYTES = 2**20  # HDRP's profile with every component has 60 kB
MAX_DEPTH = 32

_START = "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n"
# YAML allows neither the word "stripped" there, nor a tag handle that an earlier document declared.
_HEADER = re.compile(r"^--- !u!\d{1,10} &(-?\d{1,20}).*\n?", re.MULTILINE)


@dataclass(frozen=True)
class Document:
    """One object of an asset, kept as text and parsed on demand."""

    text: str  # with its header
    line: int

    @cached_property
    def fields(self) -> dict[str, Any]:
        """The object's fields, which the file has under the name of its class."""
        whole = _load(self.text.partition("\n")[2], self.line + 1)
        inner = next(iter(whole.values()), None) if isinstance(whole, dict) else None
        if not isinstance(inner, dict):
            raise PostFXError(f"line {self.line}: the object has no fields")
        return inner

    def with_fields(self, values: Mapping[str, Any]) -> Document:
        """Returns a copy with these fields set, and the text of all others unchanged."""
        indent, texts = self._field_texts()
        for name, value in values.items():
            texts[name] = "".join(f"{indent}{line}\n" for line in _lines({name: value}))
        return replace(self, text="".join(texts.values()))

    def with_replaced(self, names: Iterable[str], old: str, new: str) -> Document:
        """Returns a copy with `old` replaced by `new` in the text of these fields."""
        texts = self._field_texts()[1]
        texts |= {name: texts[name].replace(old, new) for name in names if name in texts}
        return replace(self, text="".join(texts.values()))

    def _field_texts(self) -> tuple[str, dict[str, str]]:
        """Returns the indentation, and each field's lines. Those before the first are under ""."""
        header, *lines = (f"{line}\n" for line in self.text.rstrip("\n").split("\n"))
        fields = _load("".join(lines), self.line + 1, as_nodes=True).value[0][1]
        if fields.flow_style:
            raise PostFXError(f"line {self.line}: the object is not laid out as Unity saves it")
        starts = {"": 0} | {key.value: key.start_mark.line for key, _ in fields.value}
        spans = zip(starts.items(), [*list(starts.values())[1:], None], strict=True)
        texts = {name: "".join(lines[start:end]) for (name, start), end in spans}
        return " " * fields.start_mark.column, texts | {"": header + texts[""]}


def parse(content: bytes) -> dict[str, Document]:
    """Splits an asset into its documents, by file id."""
    try:
        text = content.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise PostFXError(
            "a binary asset; in Unity's Project Settings, set Asset Serialization to Force Text"
        )
    headers = list(_HEADER.finditer(text))
    if not headers:
        raise PostFXError("not a Unity asset: it has no line such as `--- !u!114 &11400000`")
    documents, line = {}, text.count("\n", 0, headers[0].start()) + 1
    for header, end in zip(headers, [*(x.start() for x in headers[1:]), len(text)], strict=True):
        documents[header[1]] = Document(text[header.start() : end], line)
        line += text.count("\n", header.start(), end)
    return documents


def behaviour(file_id: str, script: str, name: str, fields: Mapping[str, Any]) -> Document:
    """Creates a MonoBehaviour of the script with that GUID. A profile's components are hidden."""
    nothing = {"fileID": 0}
    common = {
        "m_ObjectHideFlags": 0 if "components" in fields else 3,
        "m_CorrespondingSourceObject": nothing,
        "m_PrefabInstance": nothing,
        "m_PrefabAsset": nothing,
        "m_GameObject": nothing,
        "m_Enabled": 1,
        "m_EditorHideFlags": 0,
        "m_Script": {"fileID": 11500000, "guid": script, "type": 3},
        "m_Name": name if re.fullmatch(r"\w[\w .-]*", name) else _quoted(name),
        "m_EditorClassIdentifier": "",
    }
    body = block({"MonoBehaviour": common | dict(fields)})
    return Document(f"--- !u!114 &{file_id}\n{body}", 0)


def encode(documents: list[Document]) -> bytes:
    return (_START + "".join(x.text.rstrip("\n") + "\n" for x in documents)).encode()


def block(fields: Mapping[str, Any]) -> str:
    """Formats fields in Unity's own style, since its reader takes only a subset of YAML."""
    return "".join(f"{line}\n" for line in _lines(fields))


def _lines(fields: Mapping[str, Any]) -> Iterator[str]:
    for name, value in fields.items():
        if isinstance(value, list) and value:
            yield f"{name}:"
            for item in value:
                lines = [_inline(item)] if _is_inline(item) else _lines(item)
                yield from (f"{' ' if index else '-'} {x}" for index, x in enumerate(lines))
        elif _is_inline(value):
            yield f"{name}: {_inline(value)}"
        else:
            yield f"{name}:"
            yield from (f"  {line}" for line in _lines(value))


def _is_inline(value: Any) -> bool:
    return not isinstance(value, dict) or next(iter(value), "x") in ("fileID", "x", "r")


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name}: {_inline(x)}" for name, x in value.items()) + "}"
    if isinstance(value, float):
        return np.format_float_positional(np.float32(value), trim="-")
    return str(int(value) if isinstance(value, bool) else value)


def _quoted(text: str) -> str:
    return "'" + " ".join(text.split()).replace("'", "''") + "'"


def _load(text: str, first_line: int, as_nodes: bool = False) -> Any:
    try:  # here, so that all else works where Blender could not install the wheel
        from ruamel.yaml import YAML, YAMLError
        from ruamel.yaml.composer import MaxDepthExceededError
    except ImportError as error:
        raise PostFXError(
            "ruamel.yaml 0.19 is missing; install PostFX again from its zip"
        ) from error
    reader = YAML(typ="base", pure=True)
    reader.max_depth = MAX_DEPTH
    try:
        return reader.compose(text) if as_nodes else reader.load(text)
    except MaxDepthExceededError as error:
        raise PostFXError(f"nested deeper than the limit of {MAX_DEPTH}") from error
    except (YAMLError, TypeError, ValueError, AssertionError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = " ".join(str(getattr(error, "problem", None) or error).split())[:100]
        line = first_line + (mark.line if mark else 0)
        raise PostFXError(f"line {line}: not valid YAML: {cause}") from error
