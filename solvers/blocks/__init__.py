"""The parts that evolutionary solvers are composed of.

Numba's cache notices a change only in the file that holds a kernel, so a kernel never calls one from
another file. Kernels are plain loops over writable, C-ordered float64 and int64 arrays: array
expressions would multiply the time that the first call takes to compile.
"""

from numba import njit

kernel = njit(cache=True, error_model="numpy")
