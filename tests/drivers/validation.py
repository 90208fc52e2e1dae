"""Reads the messages of Khronos' validation layer from Blender's log."""

import os
import re
from pathlib import Path

_MESSAGE = re.compile(r"(?:ERROR|WARNING) \{0x\w+\}(.*?)(?=^\S|\Z)", re.DOTALL | re.MULTILINE)
_NUMBER = re.compile(r"\b(?:0x\w+|\d+)\b(?<!-\d{5})")  # but not the one that ends a rule's name


class Messages:
    """The layer's messages from now on."""

    def __init__(self):
        self._log = Path(os.environ["POSTFX_LOG"])
        self._position = self._log.stat().st_size

    def take(self):
        """Those since the last call. Each starts with its rule, and has no handle or index."""
        new = self._log.read_bytes()[self._position :]
        self._position += len(new)
        texts = _MESSAGE.findall(new.decode(errors="replace"))
        return {" ".join(_NUMBER.sub("#", text).replace(" | ", " ").split()) for text in texts}
