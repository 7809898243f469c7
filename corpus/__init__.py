"""Real wheels: what headerlint must say of them, and how fast it says it."""
