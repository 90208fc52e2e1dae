"""Does what Blender has no API for, by relying on behavior that it does not document."""
