"""Adds the tags that Blender does not write to its finished videos."""
