"""Live layers: compiler processes that pause in a parse and fork on request."""
