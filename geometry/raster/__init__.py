"""Draws the scene's geometry into depth, normals, masks and motion vectors."""
