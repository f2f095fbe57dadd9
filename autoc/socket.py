"""The interface of the standard `socket` module. A task that blocks here lets the others run."""

from typing import TYPE_CHECKING

import autoc.tasks.blocking  # noqa: F401

if TYPE_CHECKING:
    from socket import *  # noqa: F403
else:
    import socket as _standard
    from functools import wraps

    from gevent import socket as _cooperative

    __all__ = list(_standard.__all__)
    globals().update({name: getattr(_cooperative, name, getattr(_standard, name)) for name in __all__})

    @wraps(_standard.create_server)
    def create_server(*arguments, **options):  # gevent's is the standard one, whose socket would block the thread
        return _cooperative.socket(fileno=_standard.create_server(*arguments, **options).detach())

    def __getattr__(name):
        return getattr(_standard, name)
