# size: 300
"""The values are ints and floats by turns, so there is nothing to learn. This shows what the probes cost."""
import json

VALUES = json.loads(json.dumps([i if i % 2 else i / 4 for i in range(3000)]))


def run(n):
    count = 0
    for _ in range(n):
        previous = VALUES[0]
        for value in VALUES:
            if value * value - previous > previous + value:
                count += 1
            previous = value
    return count
