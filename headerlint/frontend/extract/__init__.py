"""Takes facts other than errors from a syntax tree."""
