"""Reads triangles, strands, opacity and motion from the dependency graph."""
