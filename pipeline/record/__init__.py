"""Records a stack's effects, masks and blend modes as a graph of GLSL calls."""
