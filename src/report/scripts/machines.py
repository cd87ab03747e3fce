class System:
    """The adapter's machines, which a sequence of events drives."""

    def __init__(self, name, case):
        __tracebackhide__ = True
        self.real, self.freedom = adapter(name)(case), None

    def give(self, machine, event, *arguments):
        self.real.give(machine, event, *arguments)

    def may_differ(self, why):
        self.freedom = self.freedom or why

    def check(self, holds, otherwise):
        __tracebackhide__ = True
        if not holds and self.freedom:
            pytest.skip(f"{otherwise}. That may be right too, since {self.freedom}")
        if not holds:
            pytest.fail(otherwise)

    def is_in(self, machine, states):
        __tracebackhide__ = True
        real = self.real.states(machine)
        real = [real] if isinstance(real, (str, enum.Enum)) else real
        real = sorted(own.name if isinstance(own, enum.Enum) else own for own in real)
        self.check(real == sorted(states), f"`{machine}` is in {real}, and the model in {states}")

    def has_sent(self, signals):
        __tracebackhide__ = True
        real = [(own,) if isinstance(own, str) else tuple(own) for own in self.real.sent()]
        wanted = [(name, *(value for value, _ in typed)) for name, *typed in signals]
        holds = len(real) == len(signals) and all(
            own[0] == name and len(own) == len(typed) + 1 and all(map(is_same, own[1:], typed))
            for own, (name, *typed) in zip(real, signals)
        )
        self.check(holds, f"the system has sent {real}, and the model {wanted}")

    def has(self, name, value, of_type):
        __tracebackhide__ = True
        real = self.real.values().get(name)
        self.check(is_same(real, (value, of_type)), f"`{name}` is {real!r}, and in the model {value!r}")


def is_same(real, typed):
    try:
        return exact(real, typed[1]) == exact(*typed)
    except Misfit:
        return False
