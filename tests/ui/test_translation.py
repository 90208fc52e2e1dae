"""The Chinese interface is whole, and nothing that is stored or printed follows it."""

import re
from collections import Counter

import bpy
import interface_text
import polib
import pytest
from bpy.app.translations import pgettext_iface, pgettext_tip

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.effects import EFFECTS
from bl_ext.user_default.postfx.host.errors import PostFXError, describe
from bl_ext.user_default.postfx.host.translation import contexts
from bl_ext.user_default.postfx.host.translation.sentences import placeholders, translated
from bl_ext.user_default.postfx.host.ui_text import label_of, text_width, wrapped
from bl_ext.user_default.postfx.stack import presets
from bl_ext.user_default.postfx.stack.snapshot import read_layer, read_list
from bl_ext.user_default.postfx.ui import translations
from support.pictures import effect, preset
from support.window import in_language

CHINESE = translations.FOLDER / "zh_HANS.po"


@pytest.fixture
def chinese(scene):
    translations.load()
    with in_language("zh_HANS"):
        yield
    translations.unregister()


def test_every_text_is_translated_and_no_entry_is_left_over():
    entries = polib.pofile(str(CHINESE)).translated_entries()
    done = {(entry.msgctxt or contexts.GENERAL, entry.msgid) for entry in entries}
    assert sorted(done ^ set(interface_text.collect())) == [], "see docs/translating.md"


@pytest.mark.parametrize(
    "path", sorted(translations.FOLDER.glob("*.po")), ids=lambda path: path.stem
)
def test_a_translation_has_the_placeholders_of_its_english(path):
    entries = polib.pofile(str(path)).translated_entries()
    assert [x.msgid for x in entries if placeholders(x.msgid) != placeholders(x.msgstr)] == []


def test_blender_finds_each_label_and_tooltip_and_no_two_in_a_panel_read_alike(scene, chinese):
    for kind in EFFECTS:
        item = api.add_effect(scene, kind)
        for group in (item.params, item.mask):
            shown = [x for x in group.bl_rna.properties[2:] if x.description]
            texts = [*map(label_of, shown), *(pgettext_tip(x.description) for x in shown)]
            assert [x for x in texts if x.isascii() and re.search("[a-z]", x)] == []
        titles = {x.title: pgettext_iface(x.title, x.context) for x in EFFECTS[kind].params}
        assert [x for x, count in Counter(titles.values()).items() if count > 1] == [], kind
    assert len({item.shown_name for item in scene.postfx.effects}) == len(EFFECTS)


def test_blend_mix_and_normal_have_their_own_words(scene, chinese):
    item = api.add_effect(scene, "bloom")
    labels = [label_of(item.bl_rna.properties[name]) for name in ("blend", "mix")]
    assert labels == ["混合模式", "混合"]
    assert bpy.types.UILayout.enum_item_name(item, "blend", "normal") == "正常"


def test_names_are_shown_translated_and_stored_in_english(scene, chinese):
    first, second, own = (api.add_effect(scene, "bloom").name for _ in range(3))
    items = scene.postfx.effects
    items[own].shown_name = "Glow"  # the label of another effect
    items[first].shown_name = items[first].shown_name
    assert [items[name].shown_name for name in (first, second, "Glow")] == [
        "辉光",
        "辉光.001",
        "Glow",
    ]
    bpy.ops.postfx.use_look(name="Cinematic")
    assert items["Cinematic"].shown_name == "电影感"
    stored = presets.dump(read_list(scene))
    assert not re.search("[\u4e00-\u9fff]", presets.encode(stored)) and str(stored).isascii()


def test_the_settings_of_a_users_shader_keep_their_names(scene, chinese):
    source = "uniform float radius = 1.0;\nvec3 effect(vec3 color) { return color * radius; }"
    api.load_preset(scene, preset(effect("glsl", text=source)))
    param = read_layer(scene.postfx.effects[0], is_final=False).effect.by_name["radius"]
    assert pgettext_iface(param.title, param.context) == "Radius"


def test_an_error_is_raised_in_english_and_shown_in_chinese(scene, chinese, tmp_path):
    (tmp_path / "Red.cube").write_text("LUT_3D_SIZE 2\n0 0\n")
    with pytest.raises(PostFXError, match="a row needs 3 finite numbers") as caught:
        api.load_preset(scene, preset(effect("lut", file=str(tmp_path / "Red.cube"))))
    assert "Red.cube：第 2 行：一行数据需要 3 个有限的数" in translated(describe(caught.value))


@pytest.mark.parametrize(
    ("english", "expected"),
    [
        ('There is no look "Red {title}"', "没有名为“Red {title}”的风格"),
        ("Copied Film Grain", "已复制 Film Grain"),
        ("Bloom: it has no type. Its settings are kept", "辉光：它没有类型。它的设置仍会保留"),
        ("Soft: it has no type", "Soft：它没有类型"),
        ("Saved a.cube. Output: Display", "已保存 a.cube。输出：显示"),
        ("Left out: Fog (it has a mask)", "已略去：Fog（它带有遮罩）"),
        ("the default of a vec3 has 2 numbers", "the default of a vec3 has 2 numbers"),
    ],
)
def test_a_message_is_translated_around_its_names(chinese, english, expected):
    assert translated(english) == expected
    with in_language("en_US"):
        assert translated(english) == english


@pytest.mark.parametrize("count", [60, 2000])
def test_a_message_of_many_unknown_sentences_stays_as_it_is(chinese, count):
    text = ". ".join(f"Note {number}" for number in range(count))
    assert translated(text) == text


def test_a_background_blender_reports_in_english(scene):
    with in_language("zh_HANS"), pytest.raises(RuntimeError, match="There is no look"):
        bpy.ops.postfx.use_look(name="none such")


def test_an_unfinished_entry_stays_english(tmp_path):
    entries = ('msgid "A {name}"\nmsgstr "甲 {名}"', '#, fuzzy\nmsgid "B"\nmsgstr "乙"')
    entries += ('msgid "C"\nmsgstr ""', 'msgid "D"\nmsgstr "丁"')
    (tmp_path / "new.po").write_text("\n\n".join(entries), encoding="utf-8-sig", newline="\r\n")
    assert {english for _, english in translations.read(tmp_path / "new.po")} == {"D"}


@pytest.mark.parametrize(
    "text", ["此视图中没有超过“阈值”的光，请用 Bloom。" * 3, "a " + "long" * 20]
)
def test_wrapped_lines_fit_and_start_with_no_punctuation(text):
    for width in range(120, 180, 7):
        lines = wrapped(text, width)
        assert "".join(lines).replace(" ", "") == text.replace(" ", "")
        assert all(text_width(line) <= width and line[0] not in "，。”" for line in lines)
