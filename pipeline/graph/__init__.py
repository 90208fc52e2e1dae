"""The values that describe a frame, an effect's parameters and a graph of GLSL calls."""
