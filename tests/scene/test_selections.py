"""An object's children are in its mask."""

import bpy
import pytest

from bl_ext.user_default.postfx import api
from support import mattes, scenes


@pytest.mark.parametrize("engine", ["CYCLES", "BLENDER_WORKBENCH"])
def test_use_selected_on_a_rig_masks_its_children_and_theirs(scene, tmp_path, engine):
    rig, (_, _, stranger) = mattes.rigged(scenes.stage(scene, (32, 16), engine))
    plain = scenes.rendered(scene, tmp_path)
    item = api.add_effect(scene, "exposure")
    item.params.stops, item.mask.type = 1, "objects"
    rig.select_set(True)
    with bpy.context.temp_override(postfx_mask=item.mask):
        bpy.ops.postfx.mask_use_selected()
    for expected in ([2, 2, 1], [2, 2, 2]):
        found = (scenes.rendered(scene, tmp_path) / plain)[8, [6, 16, 25], 0]
        assert found == pytest.approx(expected, abs=0.01)
        stranger.parent = rig
