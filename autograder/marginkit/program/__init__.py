"""Reading a student's Python without running it: what each task's function needs."""
