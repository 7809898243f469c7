"""Tools for developing headerlint. They are not installed."""
