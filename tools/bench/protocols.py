"""The workloads of state machines. `bug` plants one fault."""

from __future__ import annotations

from collections.abc import Callable

from charts import VALUE, Assert, Machine, Send, System
from programs import Let


def philosophers(size: int, bug: bool) -> System:
    """Diners around a table, with a fork between each two. The last reaches right first, unless there is the bug."""
    diners, forks = [Machine(f"Diner{at}", "Thinks") for at in range(size)], [Machine(f"Fork{at}", "Lies") for at in range(size)]
    for at, diner in enumerate(diners):
        asks = [Send("AskLeft", forks[at].name), Send("AskRight", forks[(at + 1) % size].name)]
        first, second = reversed(asks) if diner is diners[-1] and not bug else asks
        diner.on("Thinks", "Hunger", "HasNone", first)
        diner.on("HasNone", "Yours", "HasOne", second)
        diner.on("HasOne", "Yours", "Eats")
        diner.on("Eats", "after(20)", "Thinks", Send("Back", first.to), Send("Back", second.to))
        for ask, fork in zip(asks, (forks[at], forks[(at + 1) % size])):
            fork.on("Lies", ask.signal, "Used", Send("Yours", diner.name))
            fork.on("Used", ask.signal, f"Owed{at}")
            fork.on(f"Owed{at}", "Back", "Used", Send("Yours", diner.name))
        forks[at].on("Used", "Back", "Lies")
    return System([machine for pair in zip(diners, forks) for machine in pair], queue=3)


def election(size: int, bug: bool) -> System:
    """Chang and Roberts' election on a ring. With the bug, the lowest node puts its own number in place of a higher one."""
    nodes = [Machine(f"Node{number}", "Sleeps") for number in range(1, size + 1)]
    for number, node in enumerate(nodes, 1):
        own, onward = str(number), nodes[number - 2].name
        node.on("Sleeps", "Alarm", "Stands", Send("Bid", onward, own))
        node.on("Sleeps", "Bid", "Stands", Send("Bid", onward, VALUE), when=f"{VALUE} > {own}")
        node.on("Sleeps", "Bid", "Stands", Send("Bid", onward, own), when=f"{VALUE} <= {own}")
        node.on("Stands", "Bid", None, Send("Bid", onward, own if bug and number == 1 else VALUE), when=f"{VALUE} > {own}")
        node.on("Stands", "Bid", "HasWon", Send("Result", onward, own), when=f"{VALUE} == {own}")
        node.on("Stands", "Result", "Follows", Assert(f"{VALUE} == {size}"), Send("Result", onward, VALUE))
        node.on("HasWon", "Result", "Leads", Assert(f"{VALUE} == {own}"))
    return System(nodes, queue=size + 1)


def lossy_wire(name: str, writer: str, signal: str, reader: str) -> Machine:
    wire = Machine(name, "Clear", {"load": 0})
    wire.on("Clear", "Put", "Loaded", Let("load", VALUE))
    wire.on("Loaded", "Loss", "Clear", Let("load", "0"), Send("Cleared", writer))
    wire.on("Loaded", "after(1)", "Handing", Send(signal, reader, "load"), Let("load", "0"))
    wire.on("Handing", "Got", "Clear", Send("Cleared", writer))
    return wire


def window(size: int, bug: bool) -> System:
    """Go-back-N needs one sequence number more than its window, which the bug saves. The assertion sees one more bit of each."""
    numbers = size + (not bug)
    span = 2 * numbers
    sender, receiver = Machine("Sender", "Ready", {"oldest": 0, "open": 0}), Machine("Receiver", "Ready", {"awaited": 0})
    sender.on("Ready", "Offer", "Waits", Send("Put", "Forth", f"(oldest + open) % {span}"), Let("open", "open + 1"), when=f"open < {size}")
    sender.on("Ready", "after(50)", "Ready", Let("open", "0"), when="open > 0")
    confirmed = f"({VALUE} + {span} - oldest) % {numbers}"
    for left, test in ((f"open - {confirmed}", f"{confirmed} <= open"), ("0", f"{confirmed} > open")):
        sender.on("Ready Waits", "Receipt", None, Let("open", left), Let("oldest", f"(oldest + {confirmed}) % {span}"), Send("Got", "Back"), when=test)
    receiver.on("Ready", "after(10)", "Waits", Send("Put", "Back", f"awaited % {numbers}"))
    fits, got = f"{VALUE} % {numbers} == awaited % {numbers}", Send("Got", "Forth")
    receiver.on("Ready Waits", "Frame", None, Assert(f"{VALUE} == awaited"), Let("awaited", f"(awaited + 1) % {span}"), got, when=fits)
    receiver.on("Ready Waits", "Frame", None, got, when=fits.replace("==", "!="))
    for end in (sender, receiver):
        end.on("Waits", "Cleared", "Ready")
    return System([sender, lossy_wire("Forth", "Sender", "Frame", "Receiver"), receiver, lossy_wire("Back", "Receiver", "Receipt", "Sender")], queue=2)


def exchange(size: int, bug: bool) -> System:
    """Each telephone calls the next, over one of three trunks. With the bug, the first is not ready for a call while it hangs up."""
    phones, switch = [Machine(f"Phone{at}", "OnHook") for at in range(size)], Machine("Switch", "Works", {"trunks": 3})
    release = Send("Release", switch.name)
    switch.on("Works", release.signal, "Works", Assert("trunks < 3"), Let("trunks", "trunks + 1"))
    for at, phone in enumerate(phones):
        called, caller = phones[(at + 1) % size].name, phones[at - 1].name
        switch.on("Works", f"Request{at}", None, Let("trunks", "trunks - 1"), Send("Line", phone.name), when="trunks > 0")
        switch.on("Works", f"Request{at}", None, Send("NoLine", phone.name), when="trunks == 0")
        phone.on("OnHook", "Dial", "Requests", Send(f"Request{at}", switch.name))
        phone.on("Requests", "NoLine", "OnHook")
        phone.on("Requests", "Line", "Calls", Send("Call", called))
        phone.on("Calls", "Busy", "OnHook", release)
        phone.on("Calls", "Hello", "Speaks")
        phone.on("Speaks", "Finish", "HangsUp", Send("Bye", called))
        phone.on("HangsUp", "Gone", "OnHook", release)
        phone.on("OnHook", "Call", "Rings")
        phone.on("Rings", "PickUp", "Listens", Send("Hello", caller))
        phone.on("Rings", "after(60)", "OnHook", Send("Busy", caller))
        phone.on("Listens", "Bye", "OnHook", Send("Gone", caller))
        phone.on("Requests Calls Speaks" + " HangsUp" * (at > 0 or not bug), "Call", None, Send("Busy", caller))
    return System([*phones, switch], queue=size + 3)


def lights(size: int, bug: bool) -> System:
    """Crossings along a street, each of which warns the next of its cars. With the bug, that turns the last one green."""
    machines: list[Machine] = []
    for at in range(size):
        is_last = at == size - 1
        main, side = Machine(f"Main{at}", "Green", {} if is_last else {"warned": 0}), Machine(f"Side{at}", "Red")
        for light, other in ((main, side), (side, main)):
            light.on("Green", "after(40)", "Amber")
            light.on("Amber", "after(4)", "Red", Send("Turn", other.name))
        side.on("Red", "Turn", "Green")
        main.on("Red", "Turn", "Green", when=None if is_last else "warned == 1")
        if not is_last:
            main.on("Red", "Turn", "Green", Let("warned", "1"), Send("Cars", f"Main{at + 1}"), when="warned == 0")
            main.on("Green Amber Red", "Noted", None, Let("warned", "0"))
        if at > 0:
            noted = Send("Noted", f"Main{at - 1}")
            main.on("Green Amber", "Cars", None, noted)
            main.on("Red", "Cars", "Green" if bug and is_last else None, noted)
        machines += [main, side]
    return System(machines, queue=3, apart={light.name: "Green" for light in machines[-2:]})


FAMILIES: dict[str, Callable[[int, bool], System]] = {family.__name__: family for family in (philosophers, election, window, exchange, lights)}
