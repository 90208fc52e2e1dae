"""All that a render lets anybody see, to compare one with effects and one without."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import bpy
import numpy as np

from bl_ext.user_default.postfx.host.temp_data import plain_settings

from . import scenes

EVENTS = (
    *("render_init", "render_pre", "render_post", "render_write"),
    *("render_complete", "render_cancel", "frame_change_pre", "frame_change_post"),
)
CHANGING = re.compile(
    r".*Date|ImageDescription|.*Time|.*_time|Memory|oiio:.*|Exif:.*|openexr:.*|Software|BlenderMultiChannel|tiff:RowsPerStrip|IPTC:.*|xmp.*"
)


def files_in(folder):
    found = (x for x in Path(folder).rglob("*") if x.is_file())
    return sorted(str(x.relative_to(folder)) for x in found)


def state_of(scene):
    render = scene.render
    cameras = [camera.dof for camera in bpy.data.cameras]
    owners = (scene, render, render.image_settings, render.ffmpeg, *scene.view_layers, *cameras)
    settings = [plain_settings(owner, skip=("use_nodes",)) for owner in (*owners, *scene.objects)]
    blocks = (bpy.data.scenes, bpy.data.objects, bpy.data.cameras, bpy.data.actions)
    images = [image.name for image in bpy.data.images if image.type != "RENDER_RESULT"]
    return [*map(repr, settings), [x.keys() for x in blocks], images, scene.postfx.render_journal]


@dataclass
class Witness:
    """Another add-on, with a handler for every event."""

    scene: bpy.types.Scene
    folder: Path
    events: list = field(default_factory=list)

    def watch(self, events=EVENTS):
        for event in events:
            getattr(bpy.app.handlers, event).append(self._handler(event))
        return self

    def _handler(self, event):
        def handler(scene):
            path = scene.render.filepath.replace(str(self.folder), "")
            sizes = [(x, bool((self.folder / x).stat().st_size)) for x in files_in(self.folder)]
            is_video = scene.render.is_movie_format and event != "render_complete"
            self.events.append((event, scene.frame_current, path, None if is_video else sizes))

        return handler


def tags_of(path):
    spec = scenes.open_image(path).spec()
    tags = {x.name: x.value for x in spec.extra_attribs if not CHANGING.fullmatch(x.name)}
    return spec.channelnames, str(spec.format), {key: repr(np.array(x)) for key, x in tags.items()}


def assert_same_tags(ours, other):
    found, expected = tags_of(ours), tags_of(other)
    assert found == expected, (found[:2], expected[:2], found[2].items() ^ expected[2].items())


def assert_same_files(ours, plain, steps=1):
    assert files_in(ours) == files_in(plain)
    for name in files_in(plain):
        if name.endswith(".mkv"):
            found, expected = (scenes.video_frames(x / name) for x in (ours, plain))
            np.testing.assert_array_equal(found, expected)
        elif (plain / name).stat().st_size:
            assert_same_tags(ours / name, plain / name)
            found, expected = scenes.channels(ours / name), scenes.channels(plain / name)
            assert found.keys() == expected.keys()
            for key in expected:
                np.testing.assert_allclose(found[key], expected[key], atol=steps * 1.001 / 255)
