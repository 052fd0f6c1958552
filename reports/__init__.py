"""The report on SVMs and boosting, and the plotting helpers that the notebook shares."""
