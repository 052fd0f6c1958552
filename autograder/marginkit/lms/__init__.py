"""The course systems: their downloads, their rosters and their uploads."""
