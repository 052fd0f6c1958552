"""Grading one submission's code: this drives program, sandbox, checking and feedback."""
