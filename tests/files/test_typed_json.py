"""JSON as people type it, in the reader and in each place that uses it."""

import json
import random
import re

import bpy
import pytest
from numpy.testing import assert_allclose

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.files import typed_json
from support.pictures import effect, noise, preset, run

TEXTS = ["", ",]", ", }", '",]', "\\", '\\",}', "[,", "é"]


def random_value(chance, depth=0):
    kind = chance.randrange(4 if depth < 4 else 2)
    if kind < 2:
        return chance.choice((TEXTS, [1, -2.5, None, True])[kind])
    items = [random_value(chance, depth + 1) for _ in range(chance.randrange(4))]
    return items if kind == 2 else dict(zip(chance.sample(TEXTS, 3), items, strict=False))


def test_trailing_commas_change_no_value_and_strings_keep_theirs():
    chance = random.Random(1)
    for _ in range(300):
        value = [random_value(chance)]
        text = re.sub(r"(?=\n\t*[]}])", ",", json.dumps(value, indent="\t", ensure_ascii=False))
        saved = text.replace("\n", "\r\n").encode(chance.choice(["utf-8", "utf-8-sig", "utf-16"]))
        assert text.endswith(",\n]")
        assert typed_json.parse(text) == typed_json.parse(saved) == value


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[\n,]", "line 2: .*Expecting value at ',]'"),
        ("{ ,}", "line 1: .*Expecting property name"),
        ("[1,,]", "line 1: "),
        ('{"a": [1,],\n"b": 2\n"c": 3}', "line 3: .*Expecting ',' delimiter at '\"c\": 3}'"),
        ('{\n// warmer\n"a": 1}', "line 2: .* at '// warmer'"),
        ('["a,]', "line 1: .*Unterminated string starting at '\"a"),
        ("[1,\n", "line 2: .* at the end"),
        ('[\n"é"]'.encode("cp1252"), "line 2: .*UTF-8"),
    ],
)
def test_an_error_names_the_line_and_the_cause(text, message):
    with pytest.raises(api.PostFXError, match=message):
        typed_json.parse(text)


def test_a_preset_may_have_trailing_commas_also_as_a_shared_look(scene, tmp_path):
    path = tmp_path / "look.json"
    path.write_text('{"effects": [{"type": "exposure", "params": {"stops": 1,},},\n],}')
    assert api.read_preset(path)["effects"] == [{"type": "exposure", "params": {"stops": 1}}]
    api.load_preset(scene, preset(effect("look", file=str(path))))
    api.override(scene, scene.postfx.effects[0], **{"Exposure.stops": 3})
    bpy.ops.postfx.apply_to_look(index=0)
    assert json.loads(path.read_text())["effects"][0]["params"] == {"stops": 3}


def test_an_isf_header_may_have_trailing_commas_and_repeated_keys(scene):
    scene.view_settings.view_transform = "Standard"
    text = """/*{"CREDIT": "a", "CREDIT": "b", "CATEGORIES": ["Color",],
      "INPUTS": [{"NAME": "inputImage", "TYPE": "image",},
    ],}*/
    void main() { gl_FragColor = IMG_THIS_PIXEL(inputImage).bgra; }"""
    source = noise(4, 4)
    assert_allclose(run(source, "isf", text=text), source[..., [2, 1, 0, 3]], atol=1e-3)
    with pytest.raises(api.PostFXError, match="line 4: not valid JSON"):
        run(source, "isf", text="\n\n" + text.replace('"NAME":', '"NAME"'))
