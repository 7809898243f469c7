"""Reads C and C++: libclang, and a preprocessor of our own for what libclang cannot tell."""
