"""Turning a job into a stored build. Apart from `client`, `targets` and `faults`, this runs in worker processes only.

    importing process  ->  foreman  ->  one builder per module  ->  its translator, and the C compiler
"""
