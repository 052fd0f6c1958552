"""Written answers: finding them, and judging those that have one plain reading."""
