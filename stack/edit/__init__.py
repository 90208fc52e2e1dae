"""Adds, moves, copies and removes effects, with their keyframes and overrides."""
