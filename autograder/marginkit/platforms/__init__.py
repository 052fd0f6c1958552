"""Adapters for Gradescope and Otter."""
