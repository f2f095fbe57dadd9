"""Where the store goes when its usual place is unwritable, or writable by too many."""

import functools
import os

from autoc_cache import Store


def is_personal_group(group_id: int, user_id: int) -> bool:
    """Whether a group is one user's own, as on systems whose umask is 002."""
    import grp
    import pwd

    try:
        group, user = grp.getgrgid(group_id), pwd.getpwuid(user_id)
    except KeyError:
        return False
    return group.gr_name == user.pw_name and set(group.gr_mem) <= {user.pw_name}


def warn_untrusted(store: Store) -> None:
    import warnings

    warnings.warn(
        f"autoc is not using the cache in {store.folder}, since other users can write to it; "
        "it must belong to you or to root, and be writable by its owner alone (chmod -R go-w)",
        RuntimeWarning,
        stacklevel=2,
    )


@functools.cache
def temporary_store() -> Store:
    """A private store in the temporary folder. Its name is fixed, so that later runs find it, unless that is taken."""
    import tempfile

    name = f"autoc-{os.geteuid()}"
    store = Store(os.path.join(tempfile.gettempdir(), name))
    try:
        if not os.path.lexists(store.folder):
            store.create()
        if os.lstat(store.folder).st_uid == os.geteuid():
            store.create()
            if store.is_trusted():
                return store
    except OSError:
        pass
    store = Store(tempfile.mkdtemp(prefix=f"{name}-"))
    store.create()
    return store
