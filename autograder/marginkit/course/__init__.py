"""Grading a class: what changed, who grades it, and recording each result."""
