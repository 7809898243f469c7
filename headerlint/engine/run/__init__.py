"""Runs the planned compiles, on this machine or on a cluster."""
