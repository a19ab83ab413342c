"""Revisions: numbers that stand for prepared geometries and shaders, which never change, without keeping them alive."""

import itertools

next_revision = itertools.count(1).__next__  # atomic, so no two threads get the same
