"""Kernels: copies of Python functions that touch only numbers and buffers, and so need no GIL.

Each step of a kernel is written twice, in C and in Python. The C form does the step exactly or not at all, and then the
Python form takes over from that very step. So ints stay exact, and exceptions are CPython's own.
"""
