"""A GLSL-to-GLSL transpiler: rewrites a user's code in the subset that Metal also accepts.

On macOS Blender pastes a shader into a C++ class. Every backend gets the same rewritten text, so
what is tested on OpenGL is what Metal runs.
"""
