"""The assignment's data sets, and the readers of the files that people have."""

from data.dataset import Dataset
from data.loading import load

__all__ = ["Dataset", "load"]
