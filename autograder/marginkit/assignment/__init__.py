"""What is being set: the manifest, and where an assignment keeps its files."""
