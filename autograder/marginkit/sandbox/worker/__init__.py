"""The student's side of the pipe. It shares a process with student code, so it is not trusted."""
