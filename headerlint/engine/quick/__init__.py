"""`--quick`: one pass over all headers picks those that the engine compiles alone."""
