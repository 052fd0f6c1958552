"""Running a task's checks, and turning their verdicts into points."""
