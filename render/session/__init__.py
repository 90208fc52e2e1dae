"""Follows one of Blender's renders from its first handler to its end."""
