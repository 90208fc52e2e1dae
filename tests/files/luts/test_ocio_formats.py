"""The formats that OpenColorIO parses, drawn on the GPU and held against its own CPU result."""

import random

import bpy
import numpy as np
import PyOpenColorIO as ocio
import pytest
from numpy.testing import assert_allclose

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.files.luts import formats
from bl_ext.user_default.postfx.host import bundled
from support.pictures import effect, flat, preset, run

LINEAR = {"input_space": "linear", "output_space": "same"}


def rows(count):
    numbers = np.random.default_rng(count).uniform(-0.1, 1.2, (count, 3))
    return "".join(f"{r:.5f} {g:.5f} {b:.5f}\n" for r, g, b in numbers)


def node(tag, inner, attributes=""):
    return f'<{tag} inBitDepth="32f" outBitDepth="32f" {attributes}>\n{inner}</{tag}>\n'


def clf(*nodes):
    return f'<ProcessList id="a" compCLFversion="3.0">\n{"".join(nodes)}</ProcessList>\n'


def sop(slope="1.2 0.9 1", offset="0.02 -0.1 0", power="0.8 1.3 1", saturation=1.3):
    return (
        f"<SOPNode><Slope>{slope}</Slope><Offset>{offset}</Offset><Power>{power}</Power></SOPNode>\n"
        f"<SatNode><Saturation>{saturation}</Saturation></SatNode>\n"
    )


def cdl(*corrections):
    each = "<ColorDecision><ColorCorrection>\n{}</ColorCorrection></ColorDecision>\n".format
    return f"<ColorDecisionList>\n{''.join(map(each, corrections))}</ColorDecisionList>\n"


def limits(**ends):
    return node("Range", "".join(f"<{x}Value>{y}</{x}Value>" for x, y in ends.items()))


CUBE = f'<Array dim="3 3 3 3">\n{rows(27)}</Array>'
MATRIX = node("Matrix", '<Array dim="3 4">.8 .3 -.1 .02 .1 .7 .2 0 0 -.2 1.2 -.01</Array>')
CAMERA = 'base="2" logSideSlope=".057" logSideOffset=".555" linSideBreak=".0078125"'
LOG = node("Log", f"<LogParams {CAMERA}/>", 'style="cameraLinToLog"')
HALVES = "\n".join(str(bits ^ 0x8000) for bits in range(2**16))
SPI3D = zip(np.ndindex(3, 3, 3), rows(27).splitlines(), strict=True)
FILES = {
    "shaper.csp": "CSPLUTV100\n3D\n\n" + "4\n0 1 4 16\n0 .5 .8 1\n" * 3 + f"\n3 3 3\n{rows(27)}",
    "curves.csp": "CSPLUTV100\n1D\n\n" + "2\n-1 8\n0 1\n" * 3 + f"\n5\n{rows(5)}",
    "wide.spi1d": f"Version 1\nFrom -0.5 12\nLength 9\nComponents 3\n{{\n{rows(9)}}}\n",
    "cube.spi3d": "SPILUT 1.0\n3 3\n3 3 3\n"
    + "".join(f"{r} {g} {b} {row}\n" for (r, g, b), row in SPI3D),
    "shot.cdl": cdl(sop()),
    "shot.cc": f"<ColorCorrection>\n{sop(saturation=0)}</ColorCorrection>\n",
    "show.clf": clf(MATRIX, LOG, node("LUT3D", CUBE, 'interpolation="tetrahedral"')),
    "trilinear.clf": clf(node("LUT3D", CUBE, 'interpolation="trilinear"')),
    "ranges.clf": clf(
        limits(minIn=-0.2, maxIn=8, minOut=0.1, maxOut=2), limits(maxIn=1.5, maxOut=1.5)
    ),
    "exponent.clf": clf(node("Exponent", '<ExponentParams exponent="2.4"/>', 'style="basicRev"')),
    "huge between.clf": clf(node("Log", "", 'style="antiLog2"'), node("Log", "", 'style="log10"')),
    "more than one pass.clf": clf(
        *[node("ASC_CDL", sop("1 1 1", "0 0 0", "1.02 .98 1", 1), 'style="FwdNoClamp"')] * 16
    ),
    "halves.clf": clf(
        node("LUT1D", f'<Array dim="65536 1">{HALVES}</Array>', 'halfDomain="true" rawHalfs="true"')
    ),
    **{
        f"{style}.clf": clf(node("ASC_CDL", sop(), f'style="{style}"'))
        for style in ("Fwd", "Rev", "FwdNoClamp", "RevNoClamp")
    },
}
SMALL = ["shaper.csp", "wide.spi1d", "cube.spi3d", "shot.cdl", "show.clf"]


@pytest.fixture
def saved(tmp_path):
    def save(name, text=None):
        (tmp_path / name).write_bytes((FILES[name] if text is None else text).encode())
        return str(tmp_path / name)

    return save


def light():
    """Colors from 0 to 1, negative ones, twenty stops up to 64, and black."""
    chance, pixels = np.random.default_rng(0), flat(24, 24, (0, 0, 0, 1))
    pixels[1:, :, :3] = chance.random((23, 24, 3))
    pixels[1:6, :, :3] -= 0.5
    pixels[6:14, :, :3] = 2 ** chance.uniform(-14, 6, (8, 24, 3))
    return pixels


@pytest.mark.parametrize("name", FILES)
def test_the_picture_is_that_of_opencolorio(saved, name):
    path, source = saved(name), light()
    expected = source[..., :3].copy()
    transform = ocio.FileTransform(path, cccId="0", interpolation=ocio.INTERP_BEST)
    processor = ocio.Config.CreateRaw().getProcessor(transform)
    processor.getOptimizedCPUProcessor(ocio.OPTIMIZATION_NONE).applyRGB(expected)
    error = np.abs(run(source, "lut", file=path, **LINEAR)[..., :3] - expected)
    assert (error / np.maximum(np.abs(expected), 1)).max() < 1e-4


@pytest.mark.parametrize("name", SMALL)
def test_a_file_from_windows_with_stray_spaces_gives_the_same_picture(saved, name):
    windows = saved(name.upper(), "\ufeff" + FILES[name].replace("\n", " \r\n\t"))
    result = run(light(), "lut", file=windows, **LINEAR)
    assert np.array_equal(result, run(light(), "lut", file=saved(name), **LINEAR))


def test_a_cdl_with_several_corrections_gives_the_chosen_one(saved):
    path = saved("reel.cdl", cdl(sop(), sop("2 3 4", "0 0 1", "1 2 1", 1)))
    result = run(flat(2, 2, (1, 1, 1, 1)), "lut", file=path, correction=2, **LINEAR)
    assert_allclose(result, flat(2, 2, (2, 9, 5, 1)), rtol=1e-5)
    with pytest.raises(api.PostFXError, match="no correction 3, since it holds 2"):
        run(light(), "lut", file=path, correction=3)


def test_a_cdl_may_name_its_nodes_asc_sop_and_asc_sat(saved):
    renamed = cdl(sop()).replace("SOPNode", "ASC_SOP").replace("SatNode", "ASC_SAT")
    found = run(light(), "lut", file=saved("asc.cdl", renamed), **LINEAR)
    assert np.array_equal(found, run(light(), "lut", file=saved("a.cdl", cdl(sop())), **LINEAR))


def test_the_file_travels_in_the_blend(scene, saved, tmp_path):
    look = preset(effect("lut", file=saved("show.clf"), **LINEAR))
    expected = api.apply(light(), look)
    api.load_preset(scene, look)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    (tmp_path / "show.clf").unlink()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    stored = api.dump_preset(bpy.context.scene)
    stored["effects"][0]["params"]["file"]["path"] = "unseen.clf"  # past the cache of parsed files
    assert np.array_equal(api.apply(light(), stored), expected)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.clf", clf(MATRIX.replace(".7", "x")), r"not a valid \.clf file: .*line 3.*Illegal"),
        ("a.clf", clf(*[MATRIX] * 65), "65 operators are more than the limit of 64"),
        ("a.clf", clf(MATRIX.replace(".7", "1e30")), "it holds a number that is not finite, or"),
        ("a.csp", "CSPLUTV100\n3D\n", r"not a valid \.csp file: \w"),
        ("a.csp", FILES["shaper.csp"].replace("3D", "3d"), 'not a .* must be "1D" or "3D"'),
        ("a.spi3d", FILES["cube.spi3d"][:99], r"not a valid \.spi3d file: .*Not enough entries"),
        ("a.cdl", cdl(sop(slope="1 1")), r"not a valid \.cdl file: .*3 values"),
        ("a.cdl", cdl(), "it has no correction 1"),
    ],
    ids=lambda given: given[:12],
)
def test_a_broken_file_is_refused_with_the_cause(saved, name, text, cause):
    with pytest.raises(api.PostFXError, match=f"{name}: {cause}") as caught:
        run(light(), "lut", file=saved(name, text))
    assert bpy.app.tempdir not in str(caught.value) and "\n" not in str(caught.value)


def test_a_file_that_needs_another_is_refused(saved):
    inner = node("Reference", "", f'path="{saved("show.clf")}"')
    outer = saved("outer.clf", f'<ProcessList id="b" version="1.7">\n{inner}</ProcessList>\n')
    with pytest.raises(api.PostFXError, match="refers to another file"):
        run(light(), "lut", file=outer)


@pytest.mark.parametrize("name", SMALL)
def test_a_file_that_is_cut_short_is_refused_and_other_damage_is_no_crash(name):
    chance, lines = random.Random(3), FILES[name].splitlines(keepends=True)
    for count in range(len(lines) - 1):
        with pytest.raises(api.PostFXError):
            formats.parse(name, "".join(lines[:count]).encode(), "auto", 1)
    refused = 0
    for _ in range(40):
        words = FILES[name].split(" ")
        words[chance.randrange(len(words))] = chance.choice(
            ["", "nan", "-1", "1e39", "é", "<", "\0"]
        )
        try:
            stages = formats.parse(name, " ".join(words).encode(), "auto", 1)
        except api.PostFXError:
            refused += 1
        else:
            assert all(np.isfinite(x).all() for stage in stages for x in vars(stage).values())
    assert refused


@pytest.mark.parametrize("name", SMALL)
def test_without_opencolorio_the_format_is_refused_by_name(monkeypatch, saved, name):
    monkeypatch.setattr(bundled, "_imported", lambda name: None)
    suffix = name.partition(".")[2]
    with pytest.raises(api.PostFXError, match=rf"A \.{suffix} file needs Python's OpenColorIO"):
        run(light(), "lut", file=saved(name))
