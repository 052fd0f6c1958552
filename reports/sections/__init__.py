"""How each section shows its numbers. Captions say what is drawn, never what to conclude."""
