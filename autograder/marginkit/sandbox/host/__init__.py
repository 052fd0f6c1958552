"""The grader's side of the pipe. It is trusted, and believes nothing that a worker says."""
