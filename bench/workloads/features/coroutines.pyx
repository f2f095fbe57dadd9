# size: 200000
"""await, async for and async with, driven without an event loop."""

class Pause:
    def __await__(self):
        yield

class Guard:
    async def __aenter__(self):
        return 1

    async def __aexit__(self, kind, error, traceback):
        return False

async def leaf(i):
    return i + 1

async def stream(int n):
    for i in range(n):
        yield await leaf(i)

async def main(int n):
    total = 0
    pause, guard = Pause(), Guard()
    async for item in stream(n):
        async with guard as one:
            total += await leaf(item) + one
        await pause
    return total

def run(int n):
    task = main(n)
    try:
        while True:
            task.send(None)
    except StopIteration as stop:
        return stop.value
