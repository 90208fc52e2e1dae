"""Imports and exports Godot's Environment resources."""
