"""Converts Godot's and Unity's files to presets and back. See docs/game-engines.md."""
