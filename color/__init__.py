"""Color math: transfer curves, primaries, gamuts, log spaces and files' color tags."""
