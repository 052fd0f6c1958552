"""The student's own files in the unzipped handout."""
