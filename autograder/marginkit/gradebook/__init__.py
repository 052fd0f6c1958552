"""Step 4: the record of results, marks and policy, and the files made from it."""
