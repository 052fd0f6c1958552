"""Right functions, written in other ways. Each must get full marks."""
