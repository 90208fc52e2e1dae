"""Writes finished frames: images, videos, raw frames, LUTs and thumbnails."""
