"""Depth layers: the surfaces that share a pixel of a final frame, and how much of it each covers."""
