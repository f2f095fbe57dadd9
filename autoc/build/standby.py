"""A kept worker forks the next job's builder and translator while it is idle, and they warm up and wait.

A fresh fork runs at half speed until it has its own copy of each page that it touches.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from autoc.build import foreman
from autoc.build.channel import Receiver, send
from autoc_cache import Store, key_of

if TYPE_CHECKING:
    from autoc.build.foreman import Request


class Standby:
    """A child that runs `work(store, descriptor to hear from, descriptor to send to)`. It ends when its parent does."""

    def __init__(self, work: Callable[[Store, int, int], None], store: Store) -> None:
        reading, self.orders = os.pipe()
        self.process, self.results = foreman.fork(work, store, reading, keep=reading)
        os.close(reading)

    def start(self, request: Request) -> tuple[int, Receiver] | None:
        """As `fork` would give; None if the child has been killed meanwhile."""
        try:
            send(self.orders, request)
        except BrokenPipeError:
            os.close(self.results.descriptor)
            os.waitpid(self.process, 0)
            return None
        finally:
            os.close(self.orders)
        return self.process, self.results


def _await_request(orders: int) -> Request:
    receiver = Receiver(orders)
    while (messages := receiver.read()) == []:
        pass
    if not messages:
        os._exit(0)
    request: Request = messages[0]
    return request


def _translate(store: Store, orders: int, output: int) -> None:
    foreman.preload(store, rehearse=True)
    request = _await_request(orders)
    os.chdir(request["working_directory"])
    foreman.Translator(*foreman.adopt(request)).run(output)


def build(store: Store, orders: int, output: int) -> None:
    translator = Standby(_translate, store)
    with suppress(Exception):  # the build itself reports it
        from autoc_cache.locks import try_lock

        with try_lock(store, key_of("standby")):
            pass
    request = _await_request(orders)
    foreman.serve(request, False, output, translator.start(request))
