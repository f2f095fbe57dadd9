# size: 20
"""Backtracking over C arrays in a struct, with bit masks."""
from libc.string cimport memset

cdef struct Board:
    int cells[9][9]
    unsigned short rows[9]
    unsigned short columns[9]
    unsigned short boxes[9]
    long tries

cdef inline void toggle(Board *board, int row, int column, int digit):
    board.rows[row] ^= 1 << digit
    board.columns[column] ^= 1 << digit
    board.boxes[row // 3 * 3 + column // 3] ^= 1 << digit

cdef bint solve(Board *board, int position):
    if position == 81:
        return True
    cdef int row = position // 9, column = position % 9, digit
    if board.cells[row][column]:
        return solve(board, position + 1)
    cdef unsigned short used = board.rows[row] | board.columns[column] | board.boxes[row // 3 * 3 + column // 3]
    for digit in range(1, 10):
        if not used & (1 << digit):
            board.tries += 1
            board.cells[row][column] = digit
            toggle(board, row, column, digit)
            if solve(board, position + 1):
                return True
            toggle(board, row, column, digit)
    board.cells[row][column] = 0
    return False

def run(int n):
    cdef Board board
    cdef int k
    puzzle = "800000000003600000070090200050007000000045700000100030001000068008500010090000400"
    for _ in range(n):
        memset(&board, 0, sizeof(board))
        for k, character in enumerate(puzzle):
            if character != "0":
                board.cells[k // 9][k % 9] = int(character)
                toggle(&board, k // 9, k % 9, int(character))
        solve(&board, 0)
    return [board.tries, board.cells]
