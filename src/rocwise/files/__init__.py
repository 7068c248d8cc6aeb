"""A user's file to named columns, and output that is written whole or not at all."""

from .dataset import Dataset
from .output import atomic_write, check_target
from .reader import read
from .reshape import pair_by_id, stack_classes

__all__ = ["Dataset", "atomic_write", "check_target", "pair_by_id", "read", "stack_classes"]
