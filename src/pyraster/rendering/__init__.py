"""Puts a frame together: a snapshot of the scene, then passes that fill named attachments."""
