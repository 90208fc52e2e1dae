"""Final frames: runs a stack on a raw frame, and writes the finished frame to a file."""
