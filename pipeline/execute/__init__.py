"""Runs compiled passes on the GPU, with pooled render targets and history."""
