import json
import re

import bpy
import numpy as np
import pytest

from bl_ext.user_default.postfx import cli
from bl_ext.user_default.postfx.cli import doctor, self_check
from bl_ext.user_default.postfx.effects import EFFECTS

STORED = json.loads(self_check.STORED.read_text())


def test_the_doctor_reports_the_machine_and_every_effect_gives_its_stored_values(capfd):
    advice = "after changing an effect: ./run docs TYPE"
    assert sorted(STORED) == sorted(EFFECTS), advice
    assert cli.main(["doctor"]) == 0, advice
    report = capfd.readouterr().out
    assert f"Blender: {bpy.app.version_string}" in report
    assert f"Effects: {len(EFFECTS)} of {len(EFFECTS)} " in report
    assert re.search(r"GPU: \w.*\nBackend: (OPENGL|VULKAN|METAL) .*\nViewport route: \w", report)
    assert re.search(r"Cinematic at 1920x1080: \d+\.\d ms", report)


@pytest.mark.parametrize("kind", STORED)
def test_the_doctor_would_notice_an_effect_that_does_nothing_or_is_upside_down(kind):
    stored = STORED[kind]
    assert max(map(abs, stored)) > 1e-3
    assert self_check.difference([0.0] * len(stored), stored)
    assert self_check.difference([np.nan] * len(stored), stored)
    assert self_check.difference(np.reshape(stored, (2, -1))[::-1].ravel(), stored)


def test_the_doctor_names_an_effect_that_is_wrong_and_fails(monkeypatch, tmp_path, capfd):
    halved = {"exposure": [value / 2 for value in STORED["exposure"]], "fog": STORED["fog"]}
    (tmp_path / "other.json").write_text(json.dumps(halved))
    monkeypatch.setattr(self_check, "STORED", tmp_path / "other.json")
    monkeypatch.setattr(doctor, "_TIMED_SIZE", (64, 36))  # the first test has the real one
    assert cli.main(["doctor"]) == 1
    printed = capfd.readouterr()
    assert "  exposure: off by 100%" in printed.out and "Effects: 1 of 2 " in printed.out
    assert printed.err == "PostFX: These effects are wrong on this machine: exposure\n"
    assert bpy.ops.postfx.copy_diagnostics() == {"FINISHED"}
    assert "Diagnostics copied. These effects are wrong" in capfd.readouterr().out
