# size: 78000
"""Match limit orders by price and time, with cancellations and per-trader positions."""

import heapq
import random
from collections import defaultdict
from dataclasses import dataclass
from enum import Enum


class Side(Enum):
    BUY = 1
    SELL = 2


@dataclass
class Order:
    ident: int
    trader: str
    side: Side
    price: int
    quantity: int

    def accepts(self, price: int) -> bool:
        return price <= self.price if self.side is Side.BUY else price >= self.price


class Book:
    def __init__(self) -> None:
        self.bids: list[tuple[int, int]] = []
        self.asks: list[tuple[int, int]] = []
        self.live: dict[int, Order] = {}
        self.positions: defaultdict[str, int] = defaultdict(int)
        self.turnover = 0

    def best(self, queue: list[tuple[int, int]]) -> Order | None:
        while queue:
            order = self.live.get(queue[0][1])
            if order is not None:
                return order
            heapq.heappop(queue)
        return None

    def cancel(self, ident: int) -> bool:
        return self.live.pop(ident, None) is not None

    def submit(self, order: Order) -> None:
        buying = order.side is Side.BUY
        while order.quantity:
            resting = self.best(self.asks if buying else self.bids)
            if resting is None or not order.accepts(resting.price):
                self.live[order.ident] = order
                if buying:
                    heapq.heappush(self.bids, (-order.price, order.ident))
                else:
                    heapq.heappush(self.asks, (order.price, order.ident))
                return
            amount = min(order.quantity, resting.quantity)
            buyer, seller = (order, resting) if buying else (resting, order)
            self.positions[buyer.trader] += amount
            self.positions[seller.trader] -= amount
            self.turnover += amount * resting.price
            order.quantity -= amount
            resting.quantity -= amount
            if not resting.quantity:
                del self.live[resting.ident]


def run(n: int) -> tuple[int, int, int]:
    rng = random.Random(77)
    traders = [f"desk{i:02d}" for i in range(24)]
    book = Book()
    cancelled = 0
    for ident in range(n):
        side = Side.BUY if rng.random() < 0.5 else Side.SELL
        price = 990 + int(rng.random() * 20)
        book.submit(Order(ident, traders[ident % len(traders)], side, price, 1 + rng.getrandbits(6)))
        if book.cancel(ident - 200):
            cancelled += 1
    return book.turnover, cancelled, sum(abs(held) for held in book.positions.values())
