import random
import re

import numpy as np
import pytest

from bl_ext.user_default.postfx.files.luts import cube
from bl_ext.user_default.postfx.files.luts.lut import identity_cube
from bl_ext.user_default.postfx.host.errors import PostFXError

ROWS = "0 0 0\n1 1 1\n"
TITLES = ['TITLE "A # B"', "TITLE Kodak 2383 D65", 'TITLE "Été 夏"', "TITLE", 'Title"x"']


def parse(text):
    return cube.parse(text.encode())


def random_file(rng):
    """A file in a random mix of the spellings in use, and the stages that it stands for."""
    length, side = rng.choice([(rng.randint(2, 20), 0), (0, rng.randint(2, 4)), (5, 3)])
    header, stages = [], []
    for name, size, shape in (("1D", length, (length, 3)), ("3D", side, (side,) * 3 + (3,))):
        if not size:
            continue
        header.append([f"LUT_{name}_SIZE", size])
        low, high = [0.0] * 3, [1.0] * 3
        form = rng.choice(["none", "range"] + ["domain"] * (not stages))
        if form == "range":
            low, high = [rng.uniform(-2, 0)] * 3, [rng.uniform(0.5, 9)] * 3
            header.append([f"LUT_{name}_INPUT_RANGE", low[0], high[0]])
        elif form == "domain":
            low, high = ([rng.uniform(*span) for _ in "rgb"] for span in ((-2, 0), (0.5, 9)))
            header += [["DOMAIN_MIN", *low], ["DOMAIN_MAX", *high]]
        entries = np.reshape([rng.uniform(-2, 20) for _ in range(np.prod(shape))], shape)
        stages.append((entries, low, high))
    header.append([rng.choice(TITLES)])
    rng.shuffle(header)

    def spell(word):
        is_real = isinstance(word, float)
        return format(word, rng.choice([".7f", ".8e", "+.8E", ".9g"])) if is_real else str(word)

    lines = []
    for words in header + [row for x, *_ in stages for row in x.reshape(-1, 3).tolist()]:
        lines += rng.choices(["", " \t", "# LUT_3D_SIZE 9", "  #ü"], k=rng.choice([0, 0, 0, 2]))
        text = rng.choice([" ", "\t", "   "]).join(map(spell, words))
        lines.append(rng.choice(["", " ", "\t"]) + text + rng.choice(["", "", " ", " # 1 2 3"]))
    ending = rng.choice(["\n", "\r\n", "\r"])
    text = ending.join(lines) + rng.choice(["", ending])
    return text.encode(rng.choice(["utf-8", "utf-8-sig", "cp1252"]), errors="replace"), stages


@pytest.mark.parametrize("seed", range(4))
def test_every_spelling_gives_the_same_tables(seed):
    rng = random.Random(seed)
    for _ in range(60):
        content, expected = random_file(rng)
        for stage, (entries, low, high) in zip(cube.parse(content), expected, strict=True):
            np.testing.assert_allclose(stage.entries, entries, atol=1e-5)
            np.testing.assert_allclose((stage.low, stage.high), (low, high), atol=1e-5)


@pytest.mark.parametrize("seed", range(4))
def test_a_damaged_file_gives_finite_tables_or_one_line_that_says_where(seed):
    rng = random.Random(seed)
    for _ in range(200):
        content = random_file(rng)[0]
        start = rng.randrange(len(content))
        patch = rng.choice([b"", rng.randbytes(3), b" nan ", b"e99", b"\n", b",", b"-", b"9" * 50])
        content = content[:start] + patch + content[start + rng.choice([0, 1, 30, 10**6]) :]
        try:
            stages = cube.parse(content)
        except PostFXError as error:
            line = re.fullmatch(r"line (\d+): .{10,300}", str(error))[1]
            assert 1 <= int(line) <= max(len(content.splitlines()), 1)
        else:
            assert all(
                np.isfinite(x.entries).all() and np.less(x.low, x.high).all() for x in stages
            )


def test_red_changes_fastest():
    rows = "".join(f"{i & 1} {i >> 1 & 1} {i >> 2}\n" for i in range(8))
    assert np.array_equal(parse("LUT_3D_SIZE 2\n" + rows)[0].entries, identity_cube(2))


def test_a_lone_table_takes_its_range_under_either_keyword():
    (stage,) = parse("LUT_3D_SIZE 2\nLUT_1D_INPUT_RANGE -1 3\n" + ROWS * 4)
    assert (stage.low, stage.high) == ((-1,) * 3, (3,) * 3)


def test_video_range_is_64_to_940_of_1023():
    flags = "LUT_IN_VIDEO_RANGE\nLUT_OUT_VIDEO_RANGE\n"
    (stage,) = parse(f"LUT_1D_SIZE 2\n{flags}{ROWS}")
    ends = [[-64 / 876] * 3, [959 / 876] * 3]
    np.testing.assert_allclose((stage.low, stage.high), ends, atol=1e-6)
    np.testing.assert_allclose(stage.entries, ends, atol=1e-6)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: the file ends with no LUT_3D_SIZE"),
        (ROWS, "line 1: LUT_3D_SIZE or LUT_1D_SIZE must come before"),
        ("LUT_3D_SIZE 2\n" + ROWS, "line 3: the file ends after 2 of 8 rows"),
        ("LUT_1D_SIZE 2\n" + ROWS * 2, "line 4: more rows than the 2"),
        ("LUT_1D_SIZE 2\n\n0 0 0 1\n", "line 3: a row needs 3 finite numbers, not '0 0 0 1'"),
        ("LUT_1D_SIZE 2\n0,5 0,5 0,5\n", "line 2: .* a point for decimals"),
        ("LUT_1D_SIZE 2\nNaN 0 0\n", "line 2: a row needs 3 finite"),
        ("LUT_1D_SIZE 2\n0 1e39 0\n", "line 2: a row needs 3 finite"),
        ("#\nLUT_3D_SIZE 130\nunread", "line 2: LUT_3D_SIZE must be .* 2 to 129, not '130'"),
        ("LUT_1D_SIZE 65537\nunread", "line 1: .* 2 to 65536"),
        ("LUT_3D_SIZE 1", "line 1: .* 2 to 129"),
        ("LUT_3D_SIZE 2.5", "line 1: .* whole number"),
        ("LUT_3D_SIZE", "line 1: LUT_3D_SIZE needs 1 number"),
        ("LUT_3D_SIZE 2\nLUT_3D_SIZE 3", "line 2: LUT_3D_SIZE differs from that of line 1"),
        (f"LUT_1D_SIZE 2\n{ROWS}LUT_3D_SIZE 2", "line 4: LUT_3D_SIZE must come before"),
        (f"LUT_1D_SIZE 2\nDOMAIN_MAX 1 0 1\n{ROWS}", "line 2: the input's maximum must be above"),
        ("LUT_2D_SIZE 2", "line 1: unknown keyword 'LUT_2D_SIZE'"),
    ],
)
def test_a_broken_file_is_refused_with_its_line(text, message):
    with pytest.raises(PostFXError, match=message):
        parse(text)


def test_what_is_written_is_read_back_whatever_the_title():
    table = np.random.default_rng(1).random((4, 4, 4, 3), dtype=np.float32)
    (stage,) = cube.parse(cube.encode(table, 'a "b"\n0 0 0', ["one\nLUT_1D_SIZE 2"]))
    np.testing.assert_allclose(stage.entries, table, atol=1e-6)
