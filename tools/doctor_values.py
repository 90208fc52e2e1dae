"""Stores what each effect does here, for `postfx doctor` to compare with.

./run blender -b --python tools/doctor_values.py
"""

import json
from pathlib import Path

from bl_ext.user_default.postfx.cli import self_check
from bl_ext.user_default.postfx.effects import EFFECTS

rows = (f'"{kind}": {json.dumps(self_check.fingerprint(kind))}' for kind in sorted(EFFECTS))
target = Path(__file__).parent.parent / "cli" / self_check.STORED.name
target.write_text("{\n" + ",\n".join(rows) + "\n}\n", encoding="utf-8")
