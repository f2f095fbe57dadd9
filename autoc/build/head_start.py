"""A kept worker builds the commonest parts of the runtime at once, while its user is still writing the first cell."""

import os
from concurrent.futures import ThreadPoolExecutor

from autoc.build.runtime import Runtime
from autoc.build.toolchain import Toolchain
from autoc_cache import Store, key_of
from autoc_cache.locks import scratch, try_lock

COMMONEST = ("core", "objects")


def build_runtime(store: Store) -> None:
    """A build that needs a part meanwhile waits for its lock, and reports any fault for itself."""
    with try_lock(store, key := key_of("head start")) as is_first:
        if is_first:
            with scratch(store, key) as folder, ThreadPoolExecutor() as pool:
                runtime = Runtime(store, Toolchain(store, os.environ.get("AUTOC_ARCH") or "native"), folder, True)
                runtime.header_flags("c")
                list(pool.map(lambda group: runtime.build(group, runtime.check_header), COMMONEST))
