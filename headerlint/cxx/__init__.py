"""C and C++ as text: tokens, directives, conditions, outlines and the index of names."""
