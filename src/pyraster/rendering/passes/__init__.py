"""The passes of a frame, one a file."""
