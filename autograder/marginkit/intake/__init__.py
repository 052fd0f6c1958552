"""Step 1: from a download, an archive or a folder to each student's code and answers."""
