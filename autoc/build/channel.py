"""Plain values over a pipe: each message is its length, then its marshalled bytes."""

import marshal
import posix  # see autoc.build.client

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

HEADER_SIZE = 8


def encode(message: "Any") -> bytes:
    data = marshal.dumps(message)
    return len(data).to_bytes(HEADER_SIZE) + data


def send(descriptor: int, message: "Any") -> None:
    rest = memoryview(encode(message))
    while rest:
        rest = rest[posix.write(descriptor, rest) :]


class Receiver:
    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        self.buffer = bytearray()

    def read(self) -> "list[Any] | None":
        """Read once. Returns the messages that this completes, or None at the end of the stream."""
        data = posix.read(self.descriptor, 1 << 20)
        if not data:
            return None
        self.buffer += data
        messages = []
        while len(self.buffer) >= (end := HEADER_SIZE + int.from_bytes(self.buffer[:HEADER_SIZE])):
            messages.append(marshal.loads(self.buffer[HEADER_SIZE:end]))
            del self.buffer[:end]
        return messages
