"""Reads Blender's own scene data: cameras, displays, view transforms and animation."""
