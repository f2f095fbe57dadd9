# size: 40000
"""A limit order book of extension objects in dicts, deques and heaps."""
from collections import deque
from heapq import heappop, heappush

cpdef enum Side:
    BUY
    SELL

cdef class Order:
    cdef readonly long number, price
    cdef public long size
    cdef readonly Side side

    def __init__(self, long number, Side side, long price, long size):
        self.number, self.side, self.price, self.size = number, side, price, size

cdef class Half:
    cdef dict levels
    cdef list prices
    cdef int sign

    def __init__(self, int sign):
        self.levels, self.prices, self.sign = {}, [], sign

    cdef add(self, Order order):
        level = self.levels.get(order.price)
        if level is None:
            level = self.levels[order.price] = deque()
            heappush(self.prices, self.sign * order.price)
        level.append(order)

    cdef list take(self, Order order):
        cdef list trades = []
        cdef Order resting
        cdef long price, size
        while order.size and self.prices and self.prices[0] <= self.sign * order.price:
            price = self.sign * self.prices[0]
            level = self.levels[price]
            resting = level[0]
            size = min(order.size, resting.size)
            order.size -= size
            resting.size -= size
            trades.append((resting.number, order.number, price, size))
            if not resting.size:
                level.popleft()
                if not level:
                    del self.levels[price]
                    heappop(self.prices)
        return trades

def run(long n):
    cdef Half bids = Half(-1), asks = Half(1)
    cdef long k, volume = 0
    for k in range(n):
        order = Order(k, BUY if k * 7 % 11 < 5 else SELL, 1000 + k * k % 41, 1 + k % 17)
        for _, _, price, size in (asks if order.side == BUY else bids).take(order):
            volume += price * size
        if order.size:
            (bids if order.side == BUY else asks).add(order)
    return volume
