"""HDRP's fog against its formulas, and components that a profile names only by a number."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from bl_ext.user_default.postfx import api
from support import traced
from support.engines import read, write
from support.pictures import effect, preset
from support.unity import Off, profile, rgb

SIZE = (48, 32)
FOG, SKY = "953beb541740ddc499d005ee80c9ff29", "d877ec3e844f2ca46830012e8e79319b"
HDRP_BLOOM, OWN = "24f077503be6ae942a1e1245dbd53ea9", "00000000000000000000000000000e02"


@pytest.fixture
def path(tmp_path):
    (tmp_path / "Assets").mkdir()
    return tmp_path / "Assets" / "Look.asset"


def fog_of(path, exposure=None, **values):
    path.write_text(profile("hdrp", Fog={"enabled": 1} | values, Exposure=exposure or {}))
    look, report = read(path)
    return next((x["params"] for x in look["effects"] if x["type"] == "fog"), None), report


def nameless(script=OWN, pipeline=None, **values):
    """A profile with one component, and with a Tonemapping if it is of a pipeline."""
    text = profile(pipeline or "urp", unlisted=() if pipeline else ["Tonemapping"], Lone=values)
    return text.replace("m_Name: Lone", "m_Name: ").replace(OWN, script)


def test_the_fog_matches_a_march_through_hdrps(path):
    values = {"meanFreePath": 7, "baseHeight": -0.5, "maximumHeight": 6}
    color = {"colorMode": 0, "color": rgb(300, 400, 500)}
    fog, report = fog_of(path, {"fixedExposure": 10, "compensation": 1}, **values, **color)
    assert "Fog" not in report

    slope = traced.Plane((0, 0, -9), (0.1, 0.5, 1), (0.9, 0.2, 0.1))
    shot = traced.trace([slope], SIZE, samples=1, focal_length=24.0)
    position = traced.cast([slope], shot.camera, SIZE, (0, 0, 0, 1))[3]
    heights = ((np.arange(400) + 0.5) / 400)[:, None, None] * position[..., 1]
    density = 0.001 ** (np.maximum(heights + 0.5, 0) / 6.5) / 7
    clear = np.exp(-density.mean(0) * np.linalg.norm(position, axis=-1))[..., None]
    expected = shot.color[..., :3] * clear + np.array([300, 400, 500]) / 1.2 / 2**9 * (1 - clear)
    assert_allclose(shot.run("fog", **fog)[..., :3], expected, atol=3e-3)


def test_the_report_says_what_of_the_fog_is_not_carried(path):
    plain, report = fog_of(path, albedo=rgb(0, 0, 0), anisotropy=0.6)
    assert report.startswith("Approximate: Fog: Sky Color") and "\n" not in report
    assert plain["distance"] == pytest.approx(277.26, abs=0.01)

    tints = {"tint": rgb(1, 0.5, 1), "albedo": rgb(1, 1, 0.25), "enableVolumetricFog": 1}
    fog, report = fog_of(path, **tints, maxFogDistance=400, newInUnity7=1)
    assert_allclose(fog["color"], np.multiply(plain["color"], (1, 0.5, 0.25)))
    assert fog["background"] == pytest.approx(0.632, abs=1e-3)
    named = [line.split(": ")[2].partition(" (")[0] for line in report.splitlines()]
    assert named == ["Sky Color", "Volumetric Fog", "maxFogDistance", "newInUnity7"]

    fog, report = fog_of(path, {"mode": 4}, colorMode=0, color=rgb(1024, 512, 0))
    assert fog["color"] == [1, 0.5, 0] and "does not fix" in report


def test_fog_that_is_not_enabled_is_not_imported(path):
    assert fog_of(path, enabled=0, meanFreePath=5) == (None, "")
    left_out = "Left out: Fog (this profile does not enable it)"
    assert fog_of(path, enabled=Off(1), meanFreePath=5) == (None, left_out)
    path.write_text(profile("urp", Fog={"enabled": 1, "density": 2}))  # a game's own script
    assert read(path)[1] == "Left out: Fog (PostFX does not import it)"


@pytest.mark.parametrize("value", ["0", "-1e29", "1e29"])
def test_extreme_values_give_a_fog_within_its_limits(path, value):
    names = ("meanFreePath", "baseHeight", "maximumHeight", "maxFogDistance")
    color = {"colorMode": 0, "color": rgb(value, value, value)}
    fog, _ = fog_of(path, {"fixedExposure": value}, **dict.fromkeys(names, value), **color)
    assert 0.69 < fog["distance"] <= 1e6 and 0 <= fog["background"] <= 1


def test_a_component_without_a_name_is_known_by_its_script(path):
    path.write_text(nameless(FOG, enabled=1))
    assert read(path)[0]["effects"][0]["type"] == "fog"
    path.write_text(nameless(SKY, exposure=2))
    assert read(path)[1].startswith("Left out: PhysicallyBasedSky (how the scene is lit")

    path.write_text(text := nameless(width=2, ink=1))
    assert read(path)[1].startswith(f"Left out: the script {OWN} that sets width, ink (")
    path.with_name("Toon.cs").write_text("")
    path.with_name("Toon.cs.meta").write_text(f"fileFormatVersion: 2\nguid: {OWN}\n")
    assert read(path)[1].startswith("Left out: Toon (")
    path.write_text(text.replace("Identifier: ", "Identifier: Game::Looks.Sketch"))
    assert read(path)[1].startswith("Left out: Sketch (")
    path.write_text(text + "  - {fileID: 77}\n")
    assert read(path)[1].startswith("Left out: entry 2 of the profile's list")


@pytest.mark.parametrize(
    "text",
    [nameless(FOG, enabled=1), nameless(SKY), nameless(HDRP_BLOOM, "urp", intensity=1)],
    ids=["fog", "sky", "mixed"],
)
def test_saving_leaves_what_is_hdrps_as_it_was(path, text):
    path.write_text(text)
    with pytest.raises(api.PostFXError, match="of HDRP; save under another name"):
        write(path, preset(effect("bloom"), *read(path)[0]["effects"]))
    assert path.read_text() == text and list(path.parent.iterdir()) == [path]


def test_saving_over_a_urp_profile_keeps_a_fog_that_is_left_from_hdrp(path):
    path.write_text(text := nameless(FOG, "urp", enabled=1, meanFreePath=20))
    assert "keeps its Fog" in write(path, preset(effect("bloom"), *read(path)[0]["effects"]))
    assert text.split("--- ")[2] in path.read_text()
