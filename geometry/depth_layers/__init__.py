"""Depth layers: the surfaces that share a pixel of a final frame, and the share of each."""
