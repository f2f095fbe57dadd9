"""Optimisations of loops over C values. None changes a result, or the trip on which an error comes."""
