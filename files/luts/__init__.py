"""Reads and writes color lookup tables."""
