"""Reads and writes the syntax of Godot's and Unity's files."""
