"""Applies effects to the sequencer's scene strips and adjustment layers."""
