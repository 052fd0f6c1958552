"""`marginkit review`: marking and settling a class in the browser."""
