"""Reads what Blender no longer loads from its own old files."""
