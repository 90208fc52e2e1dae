"""Against OpenImageIO, both ways."""

import numpy as np
import pytest

from bl_ext.user_default.postfx.files.images import exr_fallback, image_files
from bl_ext.user_default.postfx.host.errors import PostFXError

ATTRIBUTES = {"Note": "é" * 300, "multiView": ("left", "right")}


def random_part(seed):
    generator = np.random.default_rng(seed)
    width, height, count = generator.integers(1, 9, 3)
    names = [f"Vue é {'x' * 40}.Pass{i}.{'RGBA'[i % 4]}" for i in generator.permutation(count)]
    return names, generator.normal(size=(height, width, count)).astype(np.float16).astype("f4")


def assert_holds(part, names, pixels):
    assert set(part.channels()) == set(names)
    assert np.array_equal(np.dstack([part.channels()[name] for name in names]), pixels)
    assert part.metadata()["Note"] == ATTRIBUTES["Note"]
    assert part.spec.getattribute("multiView") == ("left", "right")


@pytest.mark.parametrize("seed", range(6))
def test_it_reads_what_openimageio_writes(tmp_path, seed):
    names, pixels = random_part(seed)
    part = image_files.exr_part(names, pixels, ATTRIBUTES, storage=("half", "float")[seed % 2])
    image_files.write_exr(tmp_path / "a.exr", [part])
    assert_holds(image_files.Part(*exr_fallback.read(tmp_path / "a.exr")), names, pixels)


@pytest.mark.parametrize("seed", range(6))
def test_openimageio_reads_what_it_writes_in_one_part_or_several(tmp_path, seed):
    names, pixels = random_part(seed)
    specs = [exr_fallback.Spec(names, ATTRIBUTES | {"name": x}) for x in "abc"[: 1 + seed % 3]]
    exr_fallback.write(tmp_path / "a.exr", [(spec, pixels + i) for i, spec in enumerate(specs)])
    parts = image_files.read(tmp_path / "a.exr")
    assert len(parts) == len(specs)
    for index, part in enumerate(parts):
        assert_holds(part, names, pixels + index)


def test_a_compressed_file_is_refused(tmp_path):
    image_files.write_exr(tmp_path / "a.exr", [image_files.exr_part(*random_part(0), {}, "zip")])
    with pytest.raises(PostFXError, match=r"a\.exr needs Python's OpenImageIO"):
        exr_fallback.read(tmp_path / "a.exr")
