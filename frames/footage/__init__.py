"""Reads images and videos for `postfx apply`, and chooses the format of its output."""
