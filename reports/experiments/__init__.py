"""The numbers of each section. Nothing here draws, and every result comes from the submission."""
