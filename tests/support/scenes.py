"""Small scenes that render in a moment, and running Blender's real command line on them."""

import ctypes
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np

from bl_ext.user_default.postfx.host import handlers
from bl_ext.user_default.postfx.host.bundled import open_image_io
from bl_ext.user_default.postfx.host.compat import format_settings, new_compositor
from bl_ext.user_default.postfx.host.temp_data import assign
from bl_ext.user_default.postfx.scene import fcurves

EEVEE = "BLENDER_EEVEE" if bpy.app.version >= (5, 0) else "BLENDER_EEVEE_NEXT"


def glowing(color, strength=1.0):
    material = bpy.data.materials.new("Glow")
    material.diffuse_color = (*color, 1)
    if material.node_tree is None:
        material.use_nodes = True
    tree = material.node_tree
    emission = tree.nodes.new("ShaderNodeEmission")
    emission.inputs["Color"].default_value = (*color, 1)
    emission.inputs["Strength"].default_value = strength
    tree.links.new(emission.outputs[0], tree.get_output_node("ALL").inputs["Surface"])
    return material


def card(scene, name, x, y, distance, half_size, color, strength=1.0):
    """A glowing square that faces the camera of `stage`."""
    mesh = bpy.data.meshes.new(name)
    corners = [(a * half_size, b * half_size, 0) for a, b in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    mesh.from_pydata(corners, [], [(0, 1, 2, 3)])
    mesh.materials.append(glowing(color, strength))
    made = bpy.data.objects.new(name, mesh)
    made.location = (x, y, -distance)
    scene.collection.objects.link(made)
    return made


def spare_eevee(scene):
    """Shadows and the world's probe take a software driver 5 s a frame, however small that is."""
    scene.eevee.use_shadows, scene.eevee.shadow_pool_size = False, "16"
    scene.eevee.gi_cubemap_resolution = scene.world.probe_resolution = "128"


def stage(scene, size=(64, 48), engine="CYCLES"):
    """Only a grey world, and a camera at the origin that sees 1 unit across per unit away."""
    for old in list(scene.objects):
        bpy.data.objects.remove(old)
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.camera.data.lens = 36
    scene.collection.objects.link(scene.camera)
    scene.world = bpy.data.worlds.new("Grey")
    if scene.world.node_tree is None:
        scene.world.use_nodes = True
    scene.world.color = (0.05, 0.05, 0.05)
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (0.05, 0.05, 0.05, 1)
    render = scene.render
    render.engine, (render.resolution_x, render.resolution_y) = engine, size
    render.resolution_percentage, render.dither_intensity = 100, 0
    scene.cycles.samples = scene.cycles.preview_samples = 4
    scene.eevee.taa_render_samples = scene.eevee.taa_samples = 4
    scene.cycles.use_denoising = False
    spare_eevee(scene)
    scene.display.shading.light = "FLAT"
    scene.view_settings.view_transform = "Standard"
    scene.frame_start, scene.frame_end = 1, 3
    return scene


def with_moving_card(scene, strength=1.0, frames=3):
    moving = card(scene, "Card", -1, 0, 5, 0.6, (0.4, 0.2, 0.05), strength)
    scene.frame_end = frames
    for frame in range(0, frames + 2):
        moving.location.x = -1.5 + 3 * frame / (frames + 1)
        moving.keyframe_insert("location", frame=frame)
    return moving


def jump(mover, frame):
    """One unit to the right, between constant keys."""
    for key in (frame - 2, frame):
        mover.keyframe_insert("location", frame=key)
        mover.location.x += 1
    for curve in fcurves.curves_of(mover, "location"):
        curve.keyframe_points[0].interpolation = "CONSTANT"


def set_format(scene, file_format, **others):
    assign(scene.render.image_settings, format_settings(file_format, **others))


def compositor(scene):
    """A tree with its Render Layers node and the socket that takes the result."""
    tree, result = new_compositor(scene)
    source = tree.nodes.new("CompositorNodeRLayers")
    source.scene = scene
    return tree, source, result


def save(folder):
    path = Path(folder, "shot.blend")
    bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True, relative_remap=False)
    return path


def write_preset(folder, preset):
    Path(folder, "preset.json").write_text(json.dumps(preset))
    return Path(folder, "preset.json")


def command_line(*arguments):
    with_wheel = [sys.executable, str(Path(__file__).parents[1] / "wheels" / "blender.py")]
    program = [bpy.app.binary_path] if bpy.app.binary_path else with_wheel
    return [*program, "-b", "-noaudio", *map(str, arguments)]


def blender(*arguments, status=0, **options):
    done = subprocess.run(
        command_line(*arguments), capture_output=True, text=True, timeout=500, **options
    )
    output = done.stdout[-500:] + done.stderr[-2500:]
    assert done.returncode == status, f"status {done.returncode}: {output}"
    assert "Traceback" not in done.stderr, output
    return done


def flush_console():
    ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).fflush(None)


def refused(*arguments, **options):
    """The one line with which Blender fails."""
    errors = blender(*arguments, status=1, **options).stderr.splitlines()
    (line,) = (line for line in errors if line.startswith("PostFX: "))
    return line


def open_image(path):
    hints = open_image_io().ImageSpec()
    hints.attribute("oiio:UnassociatedAlpha", 1)
    file = open_image_io().ImageInput.open(str(path), hints)
    assert file, open_image_io().geterror()
    return file


def read(path):
    """A file's stored values as floats, bottom row first."""
    file = open_image(path)
    return file.read_image("float")[::-1]


def channels(path):
    file, found, index = open_image(path), {}, 0
    while file.seek_subimage(index, 0):
        view = file.spec().get_string_attribute("view")
        pixels = file.read_image(index, 0, 0, file.spec().nchannels, "float")[::-1]
        for i, name in enumerate(file.spec().channelnames):
            found[f"{name} {view}".strip()] = pixels[..., i]
        index += 1
    return found


def write(path, pixels, kind="uint8", **attributes):
    spec = open_image_io().ImageSpec(pixels.shape[1], pixels.shape[0], pixels.shape[2], kind)
    for name, value in {"oiio:UnassociatedAlpha": 1, **attributes}.items():
        spec.attribute(name, value)
    file = open_image_io().ImageOutput.create(str(path))
    assert file.open(str(path), spec), file.geterror()
    assert file.write_image(np.ascontiguousarray(pixels[::-1])) and file.close()
    return path


def names(folder):
    return sorted(path.name for path in Path(folder).iterdir()) if Path(folder).exists() else []


def rendered(scene, folder):
    """The current frame's final picture, in linear floats."""
    set_format(scene, "OPEN_EXR", color_depth="32", color_mode="RGBA")
    scene.render.filepath = str(Path(folder, "still.exr"))
    bpy.ops.render.render(write_still=True, scene=scene.name)
    return read(scene.render.filepath)


def video_frames(path):
    """Decoded by Blender's own FFmpeg: each frame's display values."""
    scene = bpy.data.scenes.new("Player")
    editor = scene.sequence_editor_create()
    strips = editor.strips if hasattr(editor, "strips") else editor.sequences
    strip = strips.new_movie("Video", str(path), 1, 1)
    stage(scene, (strip.elements[0].orig_width, strip.elements[0].orig_height))
    scene.frame_end = bpy.data.movieclips.load(str(path)).frame_duration
    folder = Path(tempfile.mkdtemp(dir=bpy.app.tempdir))
    scene.render.filepath = f"{folder}/"
    with handlers.silenced("render_", "frame_change"):
        bpy.ops.render.render(animation=True, scene=scene.name)
    bpy.data.scenes.remove(scene)
    return np.array([read(file)[..., :3] for file in sorted(folder.iterdir())])
