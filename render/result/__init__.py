"""Shows the finished frame in the Render Result, and grades it again after F12."""
