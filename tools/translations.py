"""Brings the entries of each .po file up to date: `./run translations [NEW LANGUAGE]`."""

import difflib
import sys
from pathlib import Path

import polib

from bl_ext.user_default.postfx.host.translation import contexts, sentences

ROOT = Path(__file__).parent.parent
sys.path.append(str(ROOT / "tools"))
import interface_text  # noqa: E402


def empty_catalog(language: str) -> polib.POFile:
    made = polib.POFile()
    made.metadata = {
        "Project-Id-Version": "PostFX",
        "Language": language,
        "MIME-Version": "1.0",
        "Content-Type": "text/plain; charset=UTF-8",
        "Content-Transfer-Encoding": "8bit",
    }
    return made


def refresh(path: Path, wanted: dict[tuple[str, str], list[str]]) -> None:
    """Adds new entries and drops unused ones. A reworded one keeps its translation, as fuzzy."""
    file = polib.pofile(str(path)) if path.exists() else empty_catalog(path.stem)
    known = {(x.msgctxt or contexts.GENERAL, x.msgid): x for x in file}
    unused = {key[1]: x.msgstr for key, x in known.items() if key not in wanted and x.msgstr}
    file.clear()
    for (context, english), sources in wanted.items():
        entry = known.get((context, english))
        if entry is None:
            entry = polib.POEntry(msgid=english)
            entry.msgctxt = None if context == contexts.GENERAL else context
            if similar := difflib.get_close_matches(english, unused, 1, 0.8):
                entry.msgstr, entry.fuzzy = unused[similar[0]], True
        entry.occurrences = [(source, "") for source in sources[:3]]
        if sentences.placeholders(english) and "python-brace-format" not in entry.flags:
            entry.flags.append("python-brace-format")
        file.append(entry)
    file.wrapwidth = 0
    file.save(str(path), newline="\n")
    print(f"{path.name}: {len(file) - len(file.translated_entries())} of {len(file)} to translate")


folder, texts = ROOT / "translations", interface_text.collect()
added = [folder / f"{language}.po" for language in sys.argv[sys.argv.index("--") + 1 :]]
for each in sorted({*folder.glob("*.po"), *added}):
    refresh(each, texts)
