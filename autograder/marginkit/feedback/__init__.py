"""Explaining a failure. Nothing here changes a score."""
