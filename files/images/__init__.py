"""Reads and writes image files and their metadata."""
