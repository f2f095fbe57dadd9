"""An echo server in blocking style. It prints its port."""
# ruff: noqa: B023
import autoc
from autoc import fork, socket

autoc.install(wait=True)


def echo(connection):
    with connection:
        while data := connection.recv(4096):
            connection.sendall(data)


def serve():
    with socket.create_server(("127.0.0.1", 0), backlog=4096) as listener:
        print(listener.getsockname()[1], flush=True)
        while True:
            connection, _ = listener.accept()
            fork(lambda: echo(connection))


serve()
