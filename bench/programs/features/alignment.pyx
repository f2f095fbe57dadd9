# size: 600
"""Needleman-Wunsch alignment of two strings, with a NumPy table and a traceback."""
import numpy as np

cdef inline int score(Py_UCS4 a, Py_UCS4 b):
    return 2 if a == b else -1

def align(str first, str second, int gap=-2):
    cdef int rows = len(first), columns = len(second), i, j
    cdef int[:, :] table = np.zeros((rows + 1, columns + 1), dtype=np.int32)
    for i in range(rows + 1):
        table[i, 0] = i * gap
    for j in range(columns + 1):
        table[0, j] = j * gap
    for i in range(1, rows + 1):
        for j in range(1, columns + 1):
            table[i, j] = max(table[i - 1, j - 1] + score(first[i - 1], second[j - 1]),
                              table[i - 1, j] + gap, table[i, j - 1] + gap)
    moves = []
    i, j = rows, columns
    while i > 0 and j > 0:
        if table[i, j] == table[i - 1, j] + gap:
            moves.append("D")
            i -= 1
        elif table[i, j] == table[i, j - 1] + gap:
            moves.append("I")
            j -= 1
        else:
            moves.append("M")
            i -= 1
            j -= 1
    return table[rows, columns], "".join(reversed(moves))

def run(n):
    words = ["".join("ACGT"[(k * k * seed + k // 3) % 7 % 4] for k in range(n)) for seed in range(1, 5)]
    return [list(align(a, b)) for a in words for b in words]
