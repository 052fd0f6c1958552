"""Step 5: the feedback pages and the class page."""
