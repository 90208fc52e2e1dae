"""Writes the project in which `./run benchmark` has Godot run godot.gd, and reads the results."""

import json
import os
from pathlib import Path

import numpy as np

from bl_ext.user_default.postfx.cli.diagnostics.timing import DEPTH, picture
from bl_ext.user_default.postfx.interchange.godot.settings import BLUR_RADIUS

from .tables import JUDGED_SIZE

PROJECT = Path(os.environ.get("POSTFX_GODOT_PROJECT", ""))
GLOW, BOKEH = "glow", "circle bokeh at medium quality"
_WORK = {
    GLOW: {"glow_enabled": True},
    BOKEH: {
        "dof_blur_far_enabled": True,
        "dof_blur_far_distance": 1,
        "dof_blur_far_transition": 1,
        "dof_blur_amount": 16 / BLUR_RADIUS,
    },
}


def write_project(heights: list[int]) -> None:
    sizes = sorted({JUDGED_SIZE, *((height * 16 // 9, height) for height in heights)})
    PROJECT.mkdir()
    (PROJECT / "project.godot").write_text("config_version=5\n")
    (PROJECT / "plan.json").write_text(json.dumps({"sizes": sizes, "depth": DEPTH, "work": _WORK}))
    for width, height in sizes:
        picture(width, height).tofile(PROJECT / f"picture {height}.bin")


def about() -> str:
    """Godot's version and device, or "" if it has not run."""
    report = PROJECT / "report.json"
    return json.loads(report.read_text())["about"] if report.exists() else ""


def milliseconds(work: str, height: int) -> float:
    return json.loads((PROJECT / "report.json").read_text())["times"][f"{work} {height}"]


def result(work: str) -> np.ndarray:
    """Godot's picture, at `JUDGED_SIZE`."""
    width, height = JUDGED_SIZE
    return np.fromfile(PROJECT / f"{work} {height}.bin", np.float32).reshape(height, width, 3)
