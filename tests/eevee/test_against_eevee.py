"""PostFX beside what Blender 3.4 rendered. `./run eevee` runs that first, and then these."""

import os
from pathlib import Path

import numpy as np
import pytest
import stills
from contact_sheet import titled

from bl_ext.user_default.postfx import api
from support import scenes
from support.pictures import to_srgb

RENDERS = Path(os.environ["POSTFX_EEVEE_RENDERS"])
PICTURES = os.environ.get("POSTFX_EEVEE_PICTURES")  # a folder for each pair and its difference
CASES = sorted(path.stem for path in RENDERS.glob("*.blend"))


def shown(pixels):
    """In steps of 1 / 255 under the Standard view, top row first."""
    return np.rint(255 * to_srgb(pixels[::-1, :, :3].clip(0, 1)))


def test_there_are_cases_of_several_sizes():
    assert len({name.partition("_")[0] for name in CASES}) >= 4


@pytest.mark.parametrize("name", CASES)
def test_an_old_files_bloom_looks_as_in_blender_3_4(name, capsys):
    plain = scenes.read(RENDERS / f"{name.partition('_')[0]}_plain.exr")
    theirs = shown(scenes.read(RENDERS / f"{name}.exr"))
    ours = shown(api.apply(plain, api.read_preset(RENDERS / f"{name}.blend")))
    error, without = np.abs(ours - theirs), np.abs(shown(plain) - theirs).mean()
    mean, high = error.mean(), np.quantile(error, 0.999)
    with capsys.disabled():
        figures = f"mean {mean:.2f}, 99.9 % within {high:.0f}, most {error.max():.0f}"
        print(f"\n{name}: {figures}; with no bloom, mean {without:.2f}", end=" ")
    if PICTURES:
        panels = {"Blender 3.4": theirs, "PostFX": ours, "Difference, times 16": 16 * error}
        size = (480, 480 * len(ours) // ours.shape[1])
        small = (titled(stills.resized(np.float32(x / 255), size), y) for y, x in panels.items())
        stills.save(Path(PICTURES, f"eevee_{name}.jpg"), np.hstack(list(small)), quality=92)
    assert mean < 1 and high <= 6
    assert mean < 0.1 * without  # a faint bloom must not pass by being faint
