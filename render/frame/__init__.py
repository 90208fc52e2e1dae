"""Sets Blender up to render one frame, and reads that frame back."""
