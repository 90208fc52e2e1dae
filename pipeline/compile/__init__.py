"""Fuses a graph of GLSL calls into passes, and compiles their shaders."""
