class Results(dict):
    """What the adapter returns for a case. A result that is None has no value."""

    def __init__(self, name, case, types):
        __tracebackhide__ = True
        self.types, self.returned = types, adapter(name)(case)
        if not isinstance(self.returned, Mapping):
            pytest.fail(f"`{name}` must return a dict of {list(types)}, not {self.returned!r}")
        for result, value in self.returned.items():
            if result not in types:
                pytest.fail(f"`{name}` returns `{result}`, but the results are {list(types)}")
            try:
                self.update({} if value is None else {result: exact(value, types[result])})
            except Misfit as misfit:
                pytest.fail(f"in `{result}`, {misfit}")

    def expect(self, result, value):
        __tracebackhide__ = True
        if self.get(result) != exact(value, self.types[result]):
            pytest.fail(f"`{result}` is {self.returned.get(result)!r}, but must be {value!r}")

    def require(self, text, condition):
        __tracebackhide__ = True
        if not (defined(condition) and condition()):
            pytest.fail(f"`{text}` is not true of {self.returned!r}")


# The operators of SOFL. Where one is undefined, it raises one of these.
UNDEFINED = (LookupError, ZeroDivisionError)


def need(truth):
    if not truth:
        raise LookupError
    return truth


def defined(term):
    try:
        term()
    except UNDEFINED:
        return False
    return True


def some(*terms):
    """True if one term is, even if others are undefined."""
    are_defined = True
    for term in terms:
        try:
            if term():
                return True
        except UNDEFINED:
            are_defined = False
    return not need(are_defined)


def every(*terms):
    return not some(*(lambda term=term: not term() for term in terms))


def whole(number):
    need(number % 1 == 0)
    return int(number)


def euclid(dividend, divisor):
    rest = whole(dividend) % abs(whole(divisor))
    return (dividend - rest) // divisor, rest


def only(members):
    need(len(members) == 1)
    return next(iter(members))


def part(sequence, first, last):
    need(1 <= first <= last + 1 <= len(sequence) + 1)
    return sequence[whole(first) - 1 : whole(last)]


def at(collection, key):
    return collection[key] if isinstance(collection, Map) else part(collection, key, key)[0]


def put(collection, key, new):
    if isinstance(collection, Map):
        return Map({**collection, key: new})
    return part(collection, 1, key - 1) + (new,) + part(collection, key + 1, len(collection))


def map_of(*parts):
    pairs = set(zip(parts[::2], parts[1::2]))
    need(len(dict(pairs)) == len(pairs))
    return Map(pairs)
