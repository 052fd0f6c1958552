"""Known-wrong functions. Each docstring is the hint that a student sees."""
