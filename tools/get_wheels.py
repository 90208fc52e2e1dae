"""Puts the wheels that the manifest names and the repository lacks into wheels/, from PyPI.

Any Python with pip runs it, and so does Blender: `blender -b --python tools/get_wheels.py`.
"""

import hashlib
import subprocess
import sys
import tempfile
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[1] / "wheels"
SHA256 = {
    "blender_asset_tracer-1.23-py3-none-any.whl": (
        "dd176f58ceac43621d7ae1e539604e9859b102cbb6b5106b666953f8b3683998"
    ),
    "polib-1.2.0-py2.py3-none-any.whl": (
        "1c77ee1b81feb31df9bca258cbc58db1bbb32d10214b173882452c73af06d62d"
    ),
}


def is_right(path: Path) -> bool:
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == SHA256[path.name]


def fetch(name: str) -> None:
    project, version = name.split("-")[:2]
    options = ["--quiet", "--no-deps", "--only-binary=:all:", "--python-version=3.11"]
    # Beside its place, so that a build at the same time finds it whole or not at all.
    with tempfile.TemporaryDirectory(prefix=".", dir=FOLDER) as scratch:
        pip = [sys.executable, "-m", "pip", "download", "--dest", scratch, *options]
        if subprocess.run([*pip, f"{project}=={version}"]).returncode:
            sys.exit(f"Can't fetch {name}. Download it from PyPI into {FOLDER}")
        if not is_right(Path(scratch, name)):
            sys.exit(f"{name} does not have the expected SHA-256")
        Path(scratch, name).replace(FOLDER / name)


for wheel in SHA256:
    if not is_right(FOLDER / wheel):
        fetch(wheel)
