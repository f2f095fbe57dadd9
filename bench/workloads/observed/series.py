# size: 150
"""No annotations, and the numbers come from a parser."""
import json

DATA = json.loads(json.dumps([[(i * 37 % 101) / 7, (i * 53 % 89) / 3] for i in range(2000)]))


def correlation(xs, ys):
    n = len(xs)
    mean_x, mean_y = sum(xs) / n, sum(ys) / n
    xy = xx = yy = 0
    for i in range(n):
        dx, dy = xs[i] - mean_x, ys[i] - mean_y
        xy += dx * dy
        xx += dx * dx
        yy += dy * dy
    return xy / (xx * yy) ** 0.5


def smooth(values, weight):
    level, out = values[0], []
    for value in values:
        level = level + weight * (value - level)
        out.append(level)
    return out


def run(n):
    xs, ys = zip(*DATA)
    total = 0
    for weight in json.loads(json.dumps([1 / (k + 2) for k in range(n)])):
        total += correlation(smooth(xs, weight), smooth(ys, weight))
    return total
