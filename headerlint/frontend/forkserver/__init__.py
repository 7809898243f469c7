"""Live layers: compiler processes that pause in a parse and fork on request.

This is the only code that uses libclang's private state. It is optional: without it, the one
module that imports it, `engine/run/live_layers.py`, has the engine use precompiled headers.
"""
