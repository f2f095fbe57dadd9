"""fork and sync against plain C and against one worker; an echo server against asyncio streams."""
import argparse
import os
import re
import resource
import select
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import TIMEOUT, Failure, print_table

WORKLOADS = Path(__file__).parent / "workloads" / "concurrency"
KERNEL = "import autoc; autoc.install(wait=True); import forking; assert autoc.is_native(forking); print(forking.{}())"
ROUNDS = 10  # of one message on every connection
MESSAGE_SIZE = 64


def verdict(is_met: bool) -> str:
    return "met" if is_met else "MISSED"


def seconds_of(command: list[str], **environment: str) -> float:
    return float(subprocess.check_output(command, cwd=WORKLOADS, env=os.environ | environment, timeout=TIMEOUT))


def forking(scratch: str, repeats: int) -> list[list[str]]:
    compiler = os.environ.get("CC", "cc").split()
    subprocess.run([*compiler, "-O1", WORKLOADS / "fib.c", "-o", f"{scratch}/fib"], check=True)
    runs = {("C", 0): [f"{scratch}/fib"]} | {(name, workers): [sys.executable, "-c", KERNEL.format(f"run_{name}")]
                                             for name in ("fib", "queens", "merge_sort") for workers in (1, 2)}
    best = dict.fromkeys(runs, float("inf"))
    for _ in range(repeats):
        for key, command in runs.items():
            best[key] = min(best[key], seconds_of(command, AUTOC_THREADS=str(key[1])))
    ratio = best["fib", 1] / best["C", 0]
    rows = [["fib(40), one worker; C at -O1", f"{best['fib', 1]:.3f} s", f"{best['C', 0]:.3f} s",
             f"{ratio:.2f}x the time", "at most 2", verdict(ratio <= 2)]]
    for name, title in (("fib", "fib(40)"), ("queens", "14 queens"), ("merge_sort", "merge sort of 3 million")):
        ratio = best[name, 1] / best[name, 2]
        rows.append([f"{title}, two workers; one", f"{best[name, 2]:.3f} s", f"{best[name, 1]:.3f} s",
                     f"{ratio:.2f}x as fast", "at least 1.8", verdict(ratio >= 1.8)])
    return rows


def exchange(connections: dict[int, socket.socket], poller: select.epoll, label: int) -> None:
    """Send a message of its own on each connection, and check every reply."""
    expected = {number: f"{label} {number}".encode().ljust(MESSAGE_SIZE) for number in connections}
    for number, message in expected.items():
        connections[number].sendall(message)
    while expected:
        events = poller.poll(30)
        if not events:
            raise Failure(f"{len(expected)} replies were lost")
        for number, _ in events:
            reply, wanted = connections[number].recv(4096), expected.pop(number, b"")
            if not reply or not wanted.startswith(reply):
                raise Failure(f"the reply {reply!r} was not asked for")
            if rest := wanted[len(reply):]:
                expected[number] = rest


def load(script: str, count: int) -> tuple[float, float]:
    """A server's replies per second with `count` connections open, and its peak memory in MB."""
    connections: dict[int, socket.socket] = {}
    with subprocess.Popen([sys.executable, script], cwd=WORKLOADS, stdout=subprocess.PIPE) as server:
        try:
            port = int(server.stdout.readline())
            with select.epoll() as poller:
                for _ in range(count):
                    connection = socket.create_connection(("127.0.0.1", port))
                    connections[connection.fileno()] = connection
                    poller.register(connection, select.EPOLLIN)
                exchange(connections, poller, -1)
                start = time.perf_counter()
                for label in range(ROUNDS):
                    exchange(connections, poller, label)
                seconds = time.perf_counter() - start
            peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())
        finally:
            server.kill()
            for connection in connections.values():
                connection.close()
    return ROUNDS * count / seconds, int(peak[1]) * 1024 / 1e6


def echo(count: int, repeats: int) -> list[list[str]]:
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    runs = [[load(f"echo_{engine}.py", count) for engine in ("autoc", "asyncio")] for _ in range(repeats)]
    (speed, memory), (their_speed, their_memory) = (map(max, zip(*results)) for results in zip(*runs))
    title = f"echo, {count:,} connections, no reply lost; asyncio"
    return [[title, f"{speed:,.0f}/s", f"{their_speed:,.0f}/s", f"{speed / their_speed:.2f}x as fast", "at least 1",
             verdict(speed >= their_speed)],
            ["its peak memory", f"{memory:.0f} MB", f"{their_memory:.0f} MB", "", "under 400", verdict(memory < 400)]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["forking", "echo"])
    parser.add_argument("--repeats", type=int, default=5, help="the engines take turns, and the best run counts")
    parser.add_argument("--connections", type=int, default=10_000)
    options = parser.parse_args()
    rows = [["autoc; baseline", "autoc", "baseline", "ratio", "target", ""]]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        os.environ.setdefault("AUTOC_CACHE_DIR", f"{scratch}/cache")
        rows += forking(scratch, options.repeats) if options.only != "echo" else []
        rows += echo(options.connections, options.repeats) if options.only != "forking" else []
    print(f"Python {sys.version.split()[0]}, {len(os.sched_getaffinity(0))} cores, wall time")
    print_table(rows)
    sys.exit(any(row[-1] == verdict(False) for row in rows))


if __name__ == "__main__":
    main()
