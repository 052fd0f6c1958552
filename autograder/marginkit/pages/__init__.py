"""The feedback pages and the class page."""
