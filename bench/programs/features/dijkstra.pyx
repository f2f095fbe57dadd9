# size: 150
# distutils: language = c++
"""Shortest paths on a grid graph, with a priority queue and adjacency lists."""
from libcpp.queue cimport priority_queue
from libcpp.utility cimport pair
from libcpp.vector cimport vector

ctypedef pair[double, int] entry

cdef struct Edge:
    int target
    double weight

cdef class Graph:
    cdef vector[vector[Edge]] edges

    def __cinit__(self, int count):
        self.edges.resize(count)

    cpdef add_edge(self, int a, int b, double weight):
        cdef Edge edge
        edge.target, edge.weight = b, weight
        self.edges[a].push_back(edge)
        edge.target = a
        self.edges[b].push_back(edge)

    def distances(self, int source):
        cdef vector[double] best = vector[double](self.edges.size(), 1e300)
        cdef priority_queue[entry] queue
        cdef entry top
        cdef Edge edge
        cdef double through
        best[source] = 0
        queue.push(entry(0, source))
        while not queue.empty():
            top = queue.top()
            queue.pop()
            if -top.first > best[top.second]:
                continue
            for edge in self.edges[top.second]:
                through = edge.weight - top.first
                if through < best[edge.target]:
                    best[edge.target] = through
                    queue.push(entry(-through, edge.target))
        return best

def run(int n):
    graph = Graph(n * n)
    for row in range(n - 1):
        for column in range(n - 1):
            here = row * n + column
            graph.add_edge(here, here + 1, here * 7 % 13 + 1)
            graph.add_edge(here, here + n, here * 5 % 11 + 1)
    return [sum(d for d in graph.distances(source) if d < 1e300) for source in range(min(n - 1, 8))]
