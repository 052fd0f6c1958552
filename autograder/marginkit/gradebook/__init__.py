"""The record of results, marks and decisions, and the scores that follow from it."""
