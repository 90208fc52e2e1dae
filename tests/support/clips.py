"""Makes videos that Blender can't write, and reads back what a video stores."""

import importlib.util
import io
import re
import struct
import sys
import wave

import bpy
import numpy as np

from bl_ext.user_default.postfx.files.video import mp4_boxes
from bl_ext.user_default.postfx.host import compat
from support import scenes

BT_601, BT_709, BT_2020 = (0.299, 0.114), (0.2126, 0.0722), (0.2627, 0.0593)  # red, blue in luma
SAMPLE_RATE = 48000
# Matroska's ids, from RFC 9559.
_IDS = {
    "EBML": "1A45DFA3", "DocType": "4282", "Segment": "18538067", "Info": "1549A966",
    "Duration": "4489", "Tracks": "1654AE6B", "TrackEntry": "AE", "TrackNumber": "D7",
    "TrackType": "83", "CodecID": "86", "DefaultDuration": "23E383", "Video": "E0",
    "PixelWidth": "B0", "PixelHeight": "BA", "DisplayWidth": "54B0", "DisplayHeight": "54BA",
    "FlagInterlaced": "9A", "FieldOrder": "9D", "UncompressedFourCC": "2EB524", "Colour": "55B0",
    "MatrixCoefficients": "55B1", "Range": "55B9", "TransferCharacteristics": "55BA",
    "Primaries": "55BB", "Projection": "7670", "ProjectionPoseRoll": "7675", "Audio": "E1",
    "SamplingFrequency": "B5", "Channels": "9F", "BitDepth": "6264", "Tags": "1254C367",
    "Tag": "7373", "SimpleTag": "67C8", "TagName": "45A3", "TagString": "4487",
    "Cluster": "1F43B675", "Timestamp": "E7", "SimpleBlock": "A3",
}  # fmt: skip


def _ebml(**elements):
    """A dict is an element's children, and a list is several elements of that name."""
    content = b""
    for name, values in elements.items():
        for value in values if isinstance(values, list) else [values]:
            match value:
                case dict():
                    value = _ebml(**value)
                case int():
                    value = struct.pack(">Q", value)
                case float():
                    value = struct.pack(">d", value)
            content += bytes.fromhex(_IDS[name]) + struct.pack(">BxxxI", 1, len(value)) + value
    return content


def colors(matrix=1, transfer=1, primaries=1, is_full=False):
    """The `Colour` of `matroska`, by ITU-T H.273's numbers."""
    tags = {"MatrixCoefficients": matrix, "TransferCharacteristics": transfer}
    return tags | {"Primaries": primaries, "Range": 2 if is_full else 1}


def matroska(path, frames, luma=BT_709, bits=8, rate=25, times=(), sound=(), timecode="", **video):
    """Uncompressed Y'CbCr 4:4:4 of R'G'B' frames from 0 to 255, top row first.

    `times` are the frames' and `sound` is its start and its samples; times are in milliseconds.
    """
    rgb, (red, blue) = np.asarray(frames) / 255, luma
    y = rgb @ (red, 1 - red - blue, blue)
    planes = np.stack([y, (rgb[..., 2] - y) / (1 - blue), (rgb[..., 0] - y) / (1 - red)], 1)
    is_full = video.get("Colour", {}).get("Range") == 2
    gain, zero = ((255, 127.5, 127.5), 0) if is_full else ((219, 112, 112), 16)
    codes = planes * np.reshape(gain, (3, 1, 1)) + np.reshape((zero, 128, 128), (3, 1, 1))
    codes = np.round(codes * 2 ** (bits - 8)).astype("u1" if bits == 8 else "<u2")

    times = times or [round(1000 * n / rate) for n in range(len(codes))]
    blocks = [(time, 1, frame.tobytes()) for time, frame in zip(times, codes, strict=True)]
    video |= {"PixelWidth": rgb.shape[2], "PixelHeight": rgb.shape[1]}
    video["UncompressedFourCC"] = b"444P" if bits == 8 else b"Y3\0" + bytes([bits])
    picture = {"CodecID": b"V_UNCOMPRESSED", "DefaultDuration": round(1e9 / rate), "Video": video}
    tracks = [{"TrackNumber": 1, "TrackType": 1} | picture]
    if sound:
        audio = {"SamplingFrequency": float(SAMPLE_RATE), "Channels": 1, "BitDepth": 16}
        tracks += [{"TrackNumber": 2, "TrackType": 2, "CodecID": b"A_PCM/INT/LIT", "Audio": audio}]
        pieces = (32767 * sound[1]).astype("<i2").reshape(-1, SAMPLE_RATE // 100)
        blocks += [(sound[0] + 10 * n, 2, piece.tobytes()) for n, piece in enumerate(pieces)]
    tag = {"SimpleTag": {"TagName": b"TIMECODE", "TagString": timecode.encode()}}
    segment = {
        "Info": {"Duration": times[-1] + 1000 / rate},
        "Tracks": {"TrackEntry": tracks},
        "Tags": [{"Tag": tag}] if timecode else [],
        "Cluster": [
            {"Timestamp": time, "SimpleBlock": struct.pack(">BxxB", 0x80 | track, 0x80) + data}
            for time, track, data in sorted(blocks)
        ],
    }
    path.write_bytes(_ebml(EBML={"DocType": b"matroska"}, Segment=segment))
    return path


def jittered(path):
    """Make every other frame of an MP4 a twentieth of a frame late. Its index must come last."""
    from_blender = path.read_bytes()
    start, movie = mp4_boxes.find(io.BytesIO(from_blender), b"moov")
    samples = (b"trak", b"mdia", b"minf", b"stbl")

    def uneven(times):
        count, step = struct.unpack_from(">2I", times, 8)
        runs = [(1, step + (-1) ** n * (step // 20)) for n in range(count)]
        return struct.pack(">4xI", count) + np.array(runs, ">u4").tobytes()

    movie = mp4_boxes.edited(movie, (*samples, b"stts"), uneven)
    path.write_bytes(from_blender[:start] + mp4_boxes.box(b"moov", movie))
    return path


def transport_stream(path, avi, times=()):
    """An AVI's H.264 at 25 frames a second in packets of 192 bytes, as AVCHD cameras write."""
    frames = avi.read_bytes().partition(b"movi")[2].rpartition(b"idx1")[0]
    packets = []
    for number, chunk in enumerate(re.finditer(rb"00dc(....)", frames, re.DOTALL)):
        time = 90000 + 90 * (times[number] if times else 40 * number)
        stamp = struct.pack(">B2H", 0x21, time >> 14 | 1, (time << 1 | 1) & 0xFFFF)
        data = frames[chunk.end() :][: int.from_bytes(chunk[1], "little")]
        data = b"\0\0\1\xe0\0\0\x80\x80\5" + stamp + data
        for start in range(0, len(data), 184):
            head = (0x47, 0x10 if start else 0x50, 0x11, 0x10 | len(packets) % 16)
            packets.append(bytes(4) + bytes(head) + data[start : start + 184].ljust(184, b"\0"))
    null = bytes(4) + b"\x47\x1f\xff\x10" + bytes(184)
    path.write_bytes(b"".join(packets) + 32 * null)  # FFmpeg won't recognize a few packets
    return path


def levels(path):
    """Each frame's stored R'G'B' from 0 to 255, top row first, by the file's matrix and range."""
    image = bpy.data.images.load(str(path))
    image.colorspace_settings.is_data = True
    (width, height), frames = image.size, []
    for number in range(1, image.frame_duration + 1):
        image.scale(width, height, frame=number)
        frames.append(np.empty((height, width, 4), np.float32))
        image.pixels.foreach_get(frames[-1].reshape(-1))
    bpy.data.images.remove(image)
    return 255 * np.array(frames)[:, ::-1, :, :3]


def sound_of(video):
    """The first channel's samples. Debian's 4.3 lacks `aud`, but its mixdown is no job yet."""
    if "aud" in sys.modules or importlib.util.find_spec("aud"):
        return importlib.import_module("aud").Sound(str(video)).data()[:, 0]
    edit, path = scenes.stage(bpy.data.scenes.new("Listening")), video.with_suffix(".wav")
    compat.strips(edit).new_sound("Sound", str(video), 1, 1)
    edit.frame_end = 24
    with bpy.context.temp_override(scene=edit, view_layer=edit.view_layers[0]):
        bpy.ops.sound.mixdown(filepath=str(path), container="WAV", codec="PCM", format="S16")
    with wave.open(str(path)) as file:
        return np.frombuffer(file.readframes(-1), "<i2")[:: file.getnchannels()] / 32768
