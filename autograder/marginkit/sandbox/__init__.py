"""Step 2: student code runs in a confined worker, behind a pipe that carries only data."""
