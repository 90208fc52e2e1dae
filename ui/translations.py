"""Reads the .po files of translations/, and hands them to Blender."""

from __future__ import annotations

from pathlib import Path

import bpy

from ..host.errors import PostFXError, print_error
from ..host.translation import contexts, sentences

FOLDER = Path(__file__).parents[1] / "translations"

Catalog = dict[tuple[str, str], str]  # by context and English text


def read(path: Path) -> Catalog:
    """Returns a file's finished entries. One whose placeholders are wrong stays English."""
    import polib

    entries = [
        entry
        for entry in polib.pofile(path.read_text(encoding="utf-8-sig")).translated_entries()
        if sentences.placeholders(entry.msgid) == sentences.placeholders(entry.msgstr)
    ]
    # Blender looks up tooltips, and text that is drawn with no context, in contexts of its own.
    usual = (contexts.GENERAL, contexts.BLENDERS_DEFAULT, contexts.BLENDERS_OPERATORS)
    catalog: Catalog = {}
    for entry in sorted(entries, key=lambda entry: not entry.msgctxt):  # the general sense wins
        for context in (entry.msgctxt, *usual):
            if context:
                catalog[context, entry.msgid] = entry.msgstr
    return catalog


def load() -> None:
    catalogs = {}
    for path in sorted(FOLDER.glob("*.po")):
        try:
            catalogs[path.stem] = read(path)
        except (ImportError, OSError, ValueError) as error:
            print_error(PostFXError(f"Can't read {path}: {error}"))
    bpy.app.translations.register(__name__, catalogs)
    sentences.know({text for catalog in catalogs.values() for _, text in catalog})


def register() -> None:
    if not bpy.app.background:  # what a command prints is the same in every language
        load()


def unregister() -> None:
    bpy.app.translations.unregister(__name__)
    sentences.know(())
