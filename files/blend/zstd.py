"""Reads Zstandard with whatever this Blender has for it.

Python has a module from 3.14 on, and blender.org's builds ship another. A distribution's build may
have neither, but then Blender itself uses the system's library.
"""

from __future__ import annotations

import ctypes
import importlib
import io
import struct
from contextlib import suppress
from typing import IO, Any

from ...host.errors import PostFXError

MAGIC = b"\x28\xb5\x2f\xfd"

_SEEK_FOOTER = struct.Struct("<IBI")  # the number of frames, flags, and the next constant
_SEEKABLE = 0x8F92EAB1
_HAS_CHECKSUMS = 0x80


def reader(file: IO[bytes]) -> Any:
    """A stream of all frames from the file's position on. Closing it leaves the file open."""
    with suppress(ImportError):
        return importlib.import_module("compression.zstd").ZstdFile(file)
    with suppress(ImportError):
        decompressor = importlib.import_module("zstandard").ZstdDecompressor()
        return decompressor.stream_reader(file, read_across_frames=True, closefd=False)
    return io.BufferedReader(_LibraryReader(file))


def start_of_last(file: IO[bytes], count: int) -> int:
    """Where to start reading for the last `count` bytes: by Blender's seek table, or else at 0."""
    footer = file.seek(-_SEEK_FOOTER.size, io.SEEK_END)
    frames, flags, magic = _SEEK_FOOTER.unpack(file.read())
    entry = struct.Struct("<II4x" if flags & _HAS_CHECKSUMS else "<II")
    if magic != _SEEKABLE or frames * entry.size > footer:
        return 0
    file.seek(footer - frames * entry.size)
    sizes = list(entry.iter_unpack(file.read(frames * entry.size)))
    while sizes and count > 0:
        count -= sizes.pop()[1]
    return sum(stored for stored, _ in sizes)


class _Buffer(ctypes.Structure):
    """libzstd's ZSTD_inBuffer and ZSTD_outBuffer."""

    _fields_ = (("data", ctypes.c_void_p), ("size", ctypes.c_size_t), ("used", ctypes.c_size_t))


class _LibraryReader(io.RawIOBase):
    """Decompresses with the system's libzstd."""

    _stream = None

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._library = file, _library()
        self._stream = self._library.ZSTD_createDStream()
        self._bytes = ctypes.create_string_buffer(2**16)
        self._input = _Buffer(ctypes.addressof(self._bytes), 0, 0)

    def readable(self) -> bool:
        return True

    def readinto(self, target: Any) -> int:
        given = self._input
        output = _Buffer(ctypes.addressof(ctypes.c_char.from_buffer(target)), len(target), 0)
        while True:
            if given.used == given.size:
                data = self._file.read(len(self._bytes))
                self._bytes.raw, given.size, given.used = data, len(data), 0
            status = self._library.ZSTD_decompressStream(self._stream, output, given)
            if self._library.ZSTD_isError(status):
                raise ValueError("not valid Zstandard")
            if output.used or not given.size:
                return int(output.used)

    def close(self) -> None:
        if self._stream:
            self._library.ZSTD_freeDStream(self._stream)
            self._stream = None
        super().close()


def _library() -> ctypes.CDLL:
    try:
        library = ctypes.CDLL("libzstd.so.1")
    except OSError as error:
        raise PostFXError("it is compressed, and Python's zstandard module is missing") from error
    buffer = ctypes.POINTER(_Buffer)
    library.ZSTD_createDStream.restype = ctypes.c_void_p
    library.ZSTD_freeDStream.argtypes = (ctypes.c_void_p,)
    library.ZSTD_decompressStream.argtypes = (ctypes.c_void_p, buffer, buffer)
    library.ZSTD_decompressStream.restype = ctypes.c_size_t
    library.ZSTD_isError.argtypes = (ctypes.c_size_t,)
    return library
