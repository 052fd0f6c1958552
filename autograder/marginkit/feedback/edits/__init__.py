"""Small edits to Python code, of the kinds that undo learners' slips.

An edit's cost says how far-fetched it is: 1 for one wrong token, about 2 for something left out,
and 3 or more for an edit that mends more by accident than by design.
"""
