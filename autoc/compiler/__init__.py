"""Source text in, C text and dependencies out. Knows no cache, toolchain or import hook.

`autoc.compiler.driver.translate` is the way in; `interface` has what it takes and gives.
"""
