import random

import numpy as np
import pytest

from bl_ext.user_default.postfx.files.luts import lut_3dl
from bl_ext.user_default.postfx.files.luts.lut import identity_cube
from bl_ext.user_default.postfx.host.errors import PostFXError


def text(size, white, head="", tail="", levels=True):
    steps = np.linspace(0, 1, size)
    lines = [" ".join(str(min(round(1024 * x), 1023)) for x in steps)] * levels
    lines += [
        f"{round(white * r * r)} {round(white * g)} {round(white * b / 2)}"
        for r in steps
        for g in steps
        for b in steps
    ]
    return "\n".join([head, *lines, tail])


def expected(size):
    return identity_cube(size) ** [2, 1, 1] / [1, 1, 2]


@pytest.mark.parametrize("size", [2, 3, 5])
@pytest.mark.parametrize("white", [1023, 4095, 65535])
@pytest.mark.parametrize("levels", [True, False])
def test_blue_changes_fastest_at_any_depth(size, white, levels):
    (stage,) = lut_3dl.parse(text(size, white, levels=levels).encode())
    np.testing.assert_allclose(stage.entries, expected(size), atol=0.51 / white)


def test_lustres_own_header_gives_the_depth_of_a_dark_table():
    dark = text(5, 1023, "# made by\n3DMESH\nMesh 2 12", "\nLUT8\ngamma 1.0")
    (stage,) = lut_3dl.parse(dark.replace(" ", "\t").replace("\n", "\r\n").encode("utf-8-sig"))
    np.testing.assert_allclose(stage.entries, expected(5) / 4, atol=5e-4)


def test_uneven_levels_are_a_shaper():
    shaper, _ = lut_3dl.parse(text(2, 4095, "0 100 400 1023", levels=False).encode())
    np.testing.assert_allclose(shaper.entries[:, 1], np.array([0, 100, 400, 1023]) / 1023)


@pytest.mark.parametrize(
    ("content", "cause"),
    [("", "0 rows"), ("0 1023\n0 0 0\n1 2\n", "line 3"), (text(5, 1023)[:-30], "rows|line")],
)
def test_a_broken_file_is_refused(content, cause):
    with pytest.raises(PostFXError, match=cause):
        lut_3dl.parse(content.encode())


def test_any_damage_gives_a_finite_table_or_a_message():
    chance, words, accepted = random.Random(1), text(3, 1023, "Mesh 1 10").split(" "), 0
    for _ in range(300):
        damaged = words.copy()
        damaged[chance.randrange(len(words))] = chance.choice(["nan", "\n", "", "7", "1e99", "\0"])
        try:
            stages = lut_3dl.parse(" ".join(damaged).encode())
        except PostFXError:
            continue
        accepted += 1
        assert all(np.isfinite(stage.entries).all() for stage in stages)
    assert 0 < accepted < 300
