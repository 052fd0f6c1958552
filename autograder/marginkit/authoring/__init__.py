"""Tools for whoever sets the assignment: templates, handout, verification and release."""
