"""Depth, normals, masks and motion vectors, where the render engine gives none or faulty ones.

The geometry pass reads the scene's shapes (extract/) and draws them (raster/). Where a viewport's
engine knows more, it guides the repair of the engine's own depth buffer (depth_repair/).
"""
