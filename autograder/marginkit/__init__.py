"""An engine for auto-graded programming assignments."""
