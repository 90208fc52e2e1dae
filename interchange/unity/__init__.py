"""Imports and exports Unity's post-processing profiles."""
