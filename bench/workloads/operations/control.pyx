"""Calls, closures, exceptions, generators, coroutines and imports."""
import functools

COUNTER = 0

def nothing():
    pass

def first(a, b):
    return a

def blend(a, b, weight=2, *, offset=0):
    return weight

def typed(long a, double b):
    return a + b

def gather(*args, **options):
    return len(args) + len(options)

def forward(*args, **options):
    return blend(*args, **options)

cpdef double clamp(double x, double low=0.0, double high=1.0):
    return min(max(x, low), high)

@functools.cache
def loop_of(statement):
    scope = dict(globals())
    exec(f"def loop(n):\n    for _ in range(n):\n        r = {statement}\n    return r", scope)
    return scope["loop"]

def op_interpreted_call_empty(n):
    return loop_of("nothing()")(n)

def op_interpreted_call_positional(n):
    return loop_of("first(1, 2)")(n)

def op_interpreted_call_typed(n):
    return loop_of("typed(1000, 2.5)")(n)

def op_interpreted_call_defaults(n):
    return loop_of("clamp(0.5)")(n)

def op_interpreted_call_keywords(n):
    return loop_of("clamp(0.25, high=0.125)")(n)

def op_interpreted_call_variadic(n):
    return loop_of("gather(1, 2, key=3)")(n)

def op_call_positional(int n):
    for _ in range(n):
        r = first(n, None)
    return r

def op_call_keywords(int n):
    for _ in range(n):
        r = blend(b=1, a=1, offset=5)
    return r

def op_call_defaults(int n):
    for _ in range(n):
        r = blend(1, 2)
    return r

def op_call_star(int n, int size):
    items = tuple(range(size))
    for _ in range(n):
        r = gather(*items)
    return r

def op_call_double_star(int n, int size):
    options = {f"key{i}": i for i in range(size)}
    for _ in range(n):
        r = gather(**options)
    return r

def op_call_forwarded(int n):
    for _ in range(n):
        r = forward(1, 2, offset=3)
    return r

def op_call_partial(int n):
    bound = functools.partial(blend, 1, offset=2)
    for _ in range(n):
        r = bound(2)
    return r

def op_call_from_map(int n, int size):
    items = list(range(size))
    for _ in range(n):
        r = list(map(first, items, items))
    return r

def op_call_builtin_keywords(int n):
    for _ in range(n):
        r = int("17", base=8)
    return r

def adder(amount):
    def add(value):
        return value + amount
    return add

def typed_adder(int amount):
    return lambda value: value + amount

def op_closure_make(int n):
    for _ in range(n):
        f = adder(1)
    return f(2)

def op_closure_make_typed(int n):
    for _ in range(n):
        f = typed_adder(1)
    return f(2)

def op_closure_call(int n):
    f = adder(1)
    for _ in range(n):
        r = f(2)
    return r

def op_lambda_make(int n):
    for _ in range(n):
        f = lambda value, step=1: value + step
    return f(2)

def op_nonlocal_update(int n):
    count = 0
    def bump():
        nonlocal count
        count += 1
    for _ in range(n):
        bump()
    return count

def op_global_update(int n):
    global COUNTER
    COUNTER = 0
    for _ in range(n):
        COUNTER += 1
    return COUNTER

def op_import_module(int n):
    for _ in range(n):
        import math
    return math.pi

def op_import_from(int n):
    for _ in range(n):
        from os.path import sep
    return sep

class Refused(Exception):
    pass

class Guard:
    def __enter__(self):
        return 1

    def __exit__(self, kind, error, traceback):
        return True

    async def __aenter__(self):
        return 1

    async def __aexit__(self, kind, error, traceback):
        return False

def refuse(int depth):
    if depth:
        return refuse(depth - 1)
    raise Refused(depth)

cdef int c_refuse() except -1:
    raise ValueError("refused")

def op_raise_and_discard(int n):
    r = 0
    for _ in range(n):
        try:
            raise ValueError
        except ValueError:
            r += 1
    return r

def op_raise_and_bind(int n):
    for _ in range(n):
        try:
            raise Refused(1)
        except Refused as error:
            r = error.args
    return r

def op_raise_from_cdef(int n):
    for _ in range(n):
        try:
            c_refuse()
        except (KeyError, ValueError):
            pass
    return n

def op_raise_through_calls(int n, int size):
    cdef int depth = min(size, 100)
    for _ in range(n):
        try:
            refuse(depth)
        except Refused:
            pass
    return n

def op_raise_again(int n):
    for _ in range(n):
        try:
            try:
                c_refuse()
            except ValueError:
                raise
        except Exception:
            pass
    return n

def op_raise_chained(int n):
    for _ in range(n):
        try:
            try:
                c_refuse()
            except ValueError as error:
                raise Refused from error
        except Refused:
            pass
    return n

def op_missing_key(int n):
    table = {1: 2}
    for _ in range(n):
        try:
            r = table[0]
        except KeyError:
            r = None
    return r

def op_missing_attribute(int n):
    guard = Guard()
    for _ in range(n):
        try:
            r = guard.missing
        except AttributeError:
            r = None
    return r

def op_missing_index(int n):
    items = []
    for _ in range(n):
        try:
            r = items[0]
        except IndexError:
            r = None
    return r

def op_try_without_error(int n):
    for _ in range(n):
        try:
            r = nothing()
        except KeyError:
            r = 1
        finally:
            nothing()
    return r

def op_with_block(int n):
    guard = Guard()
    for _ in range(n):
        with guard as r:
            pass
    return r

def op_with_block_raising(int n):
    guard = Guard()
    for _ in range(n):
        with guard:
            c_refuse()
    return n

def count(int size):
    cdef int i
    for i in range(size):
        yield i

def relay(items):
    yield from items

def echo():
    value = None
    while True:
        value = yield value

def guarded():
    try:
        yield 1
    finally:
        nothing()

def op_generator_loop(int n, int size):
    for _ in range(n):
        for r in count(size):
            pass
    return r

def op_generator_to_list(int n, int size):
    for _ in range(n):
        r = list(count(size))
    return r

def op_generator_delegation(int n, int size):
    for _ in range(n):
        r = sum(relay(relay(count(size))))
    return r

def op_generator_expression(int n, int size):
    items = list(range(size))
    for _ in range(n):
        r = first((item for item in items), None)
        r = tuple(r)
    return r

def op_generator_send(int n):
    task = echo()
    next(task)
    for _ in range(n):
        r = task.send(1)
    return r

def op_generator_abandoned(int n):
    for _ in range(n):
        r = next(count(5))
    return r

def op_generator_closed(int n):
    for _ in range(n):
        task = guarded()
        r = next(task)
        task.close()
    return r

async def leaf(value):
    return value

async def awaits(int size):
    for _ in range(size):
        r = await leaf(1)
    return r

async def stream(int size):
    for i in range(size):
        yield i

async def consume(int size):
    async for item in stream(size):
        pass
    return item

async def enters(int size):
    guard = Guard()
    for _ in range(size):
        async with guard as r:
            pass
    return r

def finish(task):
    try:
        task.send(None)
    except StopIteration as stop:
        return stop.value

def op_coroutine_finish(int n):
    for _ in range(n):
        r = finish(leaf(1))
    return r

def op_coroutine_await(int n, int size):
    for _ in range(n):
        r = finish(awaits(size))
    return r

def op_async_for(int n, int size):
    for _ in range(n):
        r = finish(consume(size))
    return r

def op_async_with(int n, int size):
    for _ in range(n):
        r = finish(enters(size))
    return r
