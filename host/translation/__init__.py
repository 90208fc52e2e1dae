"""Shows the interface in the language of Blender's preferences."""
