"""Makes a viewport's depth buffer fit for effects, by removing overlays and bias."""
