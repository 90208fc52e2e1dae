"""Keeps what is slow to find between runs, in the folder that `./run` names."""

import hashlib
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy

FOLDER = Path(os.environ["POSTFX_BENCHMARK_CACHE"]) / bpy.app.version_string


def digest(*facts: object) -> str:
    return hashlib.sha1(repr(facts).encode()).hexdigest()


def remembered(kind: str, key: str, find: Callable[[], Any]) -> Any:
    """What `find` gave for this key, as JSON has it."""
    path = FOLDER / kind / f"{key}.json"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        part = path.with_suffix(f".{os.getpid()}")  # another run may want the same
        part.write_text(json.dumps(find()))
        part.replace(path)
    return json.loads(path.read_text())
