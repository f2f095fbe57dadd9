"""C headers as Cython declarations. Nothing here is imported unless a module cimports a header.

`survey` asks the C compiler what a header consists of. `reader` keeps the translations in the cache, and on a miss
has `translate` make them with libclang, helped by `macros` and `spelling`.
"""
