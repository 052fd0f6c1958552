"""From bytes to one student's files: folders, archives and text."""
