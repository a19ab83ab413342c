"""Reads and writes every image and film. Pillow is imported on first use."""
