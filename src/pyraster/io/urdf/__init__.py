"""Reads URDF, the robot descriptions of ROS."""

from pyraster.io.urdf.kinematics import read

__all__ = ["read"]
