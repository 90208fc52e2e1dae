"""Reports which ISF files of a folder run.

./run blender -b --python tools/isf_report.py -- FOLDER [--all] [--sheet FILE.png]
"""

from __future__ import annotations

import argparse
import re
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from bl_ext.user_default.postfx import api

WIDTH, HEIGHT = 160, 90
FRAMES = 3  # so that persistent buffers are read too
COLUMNS = 12


def test_card() -> Any:
    """A blue sky over green ground, with a red letter F, which shows any flip."""
    y, x = np.mgrid[0 : 1 : HEIGHT * 1j, 0 : 1 : WIDTH * 1j]
    card = np.ones((HEIGHT, WIDTH, 4), dtype=np.float32)
    sky = np.stack([0.1 + 0.4 * x, 0.3 + 0.3 * x, 0.5 + 0.5 * y], axis=-1)
    squares = (np.floor(x * 16) + np.floor(y * 9)) % 2
    card[..., :3] = np.where(
        y[..., None] > 0.33, sky, np.multiply.outer(0.3 + squares, (0.05, 0.3, 0.02))
    )
    card[20:78, 40:50, :3] = card[68:78, 40:84, :3] = card[46:55, 40:72, :3] = (0.8, 0.03, 0.02)
    card[np.hypot((x - 0.78) * WIDTH, (y - 0.72) * HEIGHT) < 10, :3] = (1.0, 0.95, 0.7)
    return card


def kind_of(path: Path) -> str:
    """By ISF's conventions. It reads the bare text, so that a file that is refused still counts."""
    inputs = re.findall(rb'"NAME"\s*:\s*"(\w+)"', path.read_bytes())
    if b"inputImage" in inputs:
        return "image filters"
    return "transitions" if b"startImage" in inputs else "generators"


def run(path: Path, card: Any) -> Any:
    processor = api.Processor({"effects": [{"type": "isf", "params": {"file": str(path)}}]})
    try:
        return [processor.process(card, frame=frame + 1) for frame in range(FRAMES)][-1]
    finally:
        processor.free()


def save_sheet(pictures: list[Any], path: Path) -> None:
    """Left to right and top to bottom, in the order of the report."""
    blank = np.zeros_like(pictures[0])
    tiles = [
        np.pad(x, ((1, 1), (1, 1), (0, 0))) for x in pictures + [blank] * (-len(pictures) % COLUMNS)
    ]
    rows = [np.hstack(tiles[i : i + COLUMNS]) for i in range(0, len(tiles), COLUMNS)]
    sheet = np.vstack(rows[::-1])
    sheet[..., 3] = 1
    image = bpy.data.images.new("Sheet", sheet.shape[1], sheet.shape[0], float_buffer=True)
    image.pixels.foreach_set(sheet.ravel())
    image.save_render(str(path))
    bpy.data.images.remove(image)


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="isf_report", description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--all", action="store_true", help="also transitions and generators")
    parser.add_argument("--sheet", type=Path, help="save the results as one PNG")
    options = parser.parse_args(arguments)
    kinds = {path: kind_of(path) for path in sorted(options.folder.rglob("*.fs")) if path.is_file()}
    kinds = {path: kind for path, kind in kinds.items() if options.all or kind == "image filters"}
    if not kinds:
        parser.error(f"{options.folder} holds no ISF image filters")

    bpy.context.scene.view_settings.view_transform = "Standard"
    card = test_card()
    pictures = []
    working: Counter[str] = Counter()
    for path, kind in kinds.items():
        try:
            pictures.append(run(path, card))
        except api.PostFXError as error:
            print(f"FAILS {str(error).removeprefix('effect 1 (isf): ')}", flush=True)
        else:
            working[kind] += 1
            print(f"{len(pictures):5} {path.name}", flush=True)
    for kind, total in sorted(Counter(kinds.values()).items()):
        print(f"{working[kind]} of {total} {kind} run ({working[kind] / total:.1%})")
    if options.sheet and pictures:
        save_sheet(pictures, options.sheet.absolute())


if __name__ == "__main__":
    main(sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else [])
