"""Who may have copied, and the evidence. Nothing here runs student code or changes a score."""
