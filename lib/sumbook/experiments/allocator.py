"""Keeping freed memory for the next step."""

import ctypes
import platform
from functools import cache

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h
KEPT = 2**30


@cache
def keep_freed_memory() -> None:
    """glibc hands each large tensor back to the system, which must then zero fresh pages for the
    next step's. That took up to a quarter of a step. From now on this process keeps them."""
    if platform.libc_ver()[0] == "glibc":
        for option in (M_MMAP_THRESHOLD, M_TRIM_THRESHOLD):
            ctypes.CDLL(None).mallopt(option, KEPT)
