"""Running student code in a confined worker, behind a pipe that carries only data."""
