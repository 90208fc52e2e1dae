"""test_glsl.py tests the driver at hand. These logs are written in each driver's format."""

import pytest

from bl_ext.user_default.postfx.pipeline.compile.driver_log import first_error

LOGS = {
    "Mesa": "0:3(1): warning: unused\n0:12(5): error: no foo",
    "Mesa's preprocessor": "0:12(1): preprocessor error: no foo",
    "NVIDIA": "0(3) : warning C7050: unused\n0(12) : error C1008: no foo",
    "AMD": "Fragment shader failed to compile with the following errors:\nERROR: 0:12: no foo",
    "Metal": "program_source:3:1: warning: unused\nprogram_source:12:5: error: no foo",
    "Blender 5": "ERROR pyGPU_Shader FragShader: \n | a.glsl:12:5: Error: no foo",
    "Blender 5 on Vulkan": "ERROR pyGPU_Shader fragment: \n | a.glsl:12: Error: no foo",
    "Blender 4": "ERROR (gpu.shader): pyGPU_Shader FragShader: \n    3 | float error = 1;\n"
    "      | Warning: unused\n   12 | error: x\n      |   ^\n      | Error: no foo",
}


@pytest.mark.parametrize("driver", LOGS)
def test_the_line_and_the_message_are_found_in_each_drivers_log(driver):
    assert first_error(LOGS[driver]) == (12, "no foo")


def test_a_link_error_has_no_line():
    log = "ERROR pyGPU_Shader fragment: \n | | Error: No function definition found:\n | | g(f1;"
    assert first_error(log) == (None, "No function definition found: g(f1;")
    assert first_error("") == (None, "the driver gave no reason")
