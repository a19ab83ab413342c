"""Reads 3MF packages, with the Materials and the Production extensions."""

from pyraster.io.three_mf.build_items import read

__all__ = ["read"]
