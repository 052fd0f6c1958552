"""Step 3: checks, stand-ins, diagnosis and scores."""
