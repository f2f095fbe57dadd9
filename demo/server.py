"""A server in blocking style, which one `fork` makes concurrent, and its clients. Needs `autoc[io]`."""
# ruff: noqa: B023

import time

import autoc
from autoc import Mutex, fork, future, socket

autoc.install()

CLIENTS = 400
DELAY = 0.5


def handle(connection, log):
    with connection, connection.makefile("rb") as lines:
        for line in lines:
            autoc.sleep(DELAY)  # as if it asked a database
            log.when(lambda entries: entries.append(line))
            connection.sendall(line.upper())


def serve(listener):
    log = Mutex([])
    for _ in range(CLIENTS):
        connection, _ = listener.accept()
        fork(lambda: handle(connection, log))  # without `fork`, one connection at a time
    return log


def ask(address, question):
    with socket.create_connection(address) as connection, connection.makefile("rb") as lines:
        connection.sendall(question)
        return lines.readline()


def main():
    with socket.create_server(("127.0.0.1", 0), backlog=CLIENTS) as listener:
        start = time.perf_counter()
        server = future(lambda: serve(listener))
        answers = [fork(lambda: ask(listener.getsockname(), b"hello %d\n" % number)) for number in range(CLIENTS)]
        print(f"The last answer was {answers[-1].get()}.")
        print(f"{server.get().when(len)} requests of {DELAY} s each took {time.perf_counter() - start:.2f} s.")


if __name__ == "__main__":
    main()
