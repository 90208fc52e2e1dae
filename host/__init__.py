"""Helpers over Blender's API: versions, handlers, threads, scratch data and the console."""
