"""File formats and atomic writing. Nothing here knows the scene."""
