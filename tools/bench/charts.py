"""Systems of flat state machines, and their text for Pathproof and for SPIN."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Union

from programs import Let, like_c, sofl

# The one argument that a signal can have.
VALUE = "value"


@dataclass
class Send:
    signal: str
    to: str
    value: str | None = None


@dataclass
class Assert:
    test: str


Statement = Union[Let, Send, Assert]


@dataclass
class Move:
    """It is internal if it has no target. An event that nothing sends comes from outside."""

    source: str
    event: str
    target: str | None
    effect: tuple[Statement, ...]
    guard: str | None


@dataclass
class Machine:
    name: str
    first: str
    variables: dict[str, int] = field(default_factory=dict)
    moves: list[Move] = field(default_factory=list)

    def on(self, sources: str, event: str, target: str | None, *effect: Statement, when: str | None = None) -> None:
        self.moves += [Move(source, event, target, effect, when) for source in sources.split()]

    def states(self) -> list[str]:
        return list(dict.fromkeys([self.first, *(end for move in self.moves for end in (move.source, move.target) if end)]))

    def sends(self) -> list[Send]:
        return [part for move in self.moves for part in move.effect if isinstance(part, Send)]


@dataclass
class System:
    machines: list[Machine]
    queue: int
    # A state for each of some machines. They are never all active at once.
    apart: dict[str, str] = field(default_factory=dict)

    def sends(self) -> list[Send]:
        return [send for machine in self.machines for send in machine.sends()]

    def rules(self) -> str:
        return "never " + " and ".join(f"in({name}.{state})" for name, state in self.apart.items()) + "\n"


def sketch(system: System) -> str:
    """In the notation that `examples/sketch.rs` exports."""

    def statement(part: Statement) -> str:
        if isinstance(part, Send):
            return f"send {part.signal}{f'({sofl(part.value)})' if part.value else ''} to {part.to}"
        return f"{part.name} := {sofl(part.value)}" if isinstance(part, Let) else f"assert {sofl(part.test)}"

    lines = [f"signal {signal}({VALUE})" for signal in sorted({send.signal for send in system.sends() if send.value})]
    for machine in system.machines:
        lines += [f"machine {machine.name}", f"start --> {machine.first}"]
        lines += [f"var {name} = {value}" for name, value in machine.variables.items()]
        for move in machine.moves:
            label = move.event + (f" [{sofl(move.guard)}]" if move.guard else "")
            label += " / " + "; ".join(map(statement, move.effect)) if move.effect else ""
            lines.append(f"{move.source} --{label}--> {move.target}" if move.target else f"on {move.source} : {label}")
    return "\n".join(lines) + "\n"


def promela(system: System) -> str:
    """As fast as one would write it for SPIN: a label for each state, local bytes, indivisible steps and exclusive channels."""
    sends = system.sends()
    signals, wide = sorted({send.signal for send in sends}), {send.to for send in sends if send.value}

    def statement(part: Statement) -> str:
        if isinstance(part, Send):
            return f"to{part.to}!{part.signal}" + f",{part.value or 0}" * (part.to in wide)
        return f"{part.name} = {part.value}" if isinstance(part, Let) else f"assert({like_c(part.test)})"

    def options(machine: Machine, state: str) -> Iterator[str]:
        moves, watched = [move for move in machine.moves if move.source == state], system.apart.get(machine.name)
        forget = [f"{VALUE} = 0"] * (machine.name in wide)

        def body(move: Move) -> list[str]:
            leaves = ["together--"] * (move.target is not None and state == watched)
            enters = ["together++", f"assert(together < {len(system.apart)})"] * (watched is not None and move.target == watched)
            return [like_c(move.guard or "true"), *map(statement, move.effect), *leaves, *enters]

        for move in moves:
            if move.event not in signals:
                yield f"d_step {{ {'; '.join(body(move))} }}; goto {move.target or state}"
        for signal in sorted({send.signal for send in sends if send.to == machine.name}):
            take, takers = f"to{machine.name}?{signal}" + f",{VALUE}" * len(forget), [move for move in moves if move.event == signal]
            if any(move.guard for move in takers):
                ways = [[*body(move), *forget, f"goto {move.target or state}"] for move in takers] + [["else", *forget, f"goto {state}"]]
                yield f"atomic {{ {take}; if {' '.join(':: ' + '; '.join(way) for way in ways)} fi }}"
                continue
            for move in takers:
                yield f"d_step {{ {'; '.join([take, *body(move)[1:], *forget])} }}; goto {move.target or state}"
            if not takers:
                # An unexpected signal, unless the machine has ended.
                yield f"d_step {{ {'; '.join([take, *['assert(false)'] * bool(moves), *forget])} }}; goto {state}"

    lines = [f"mtype = {{ {', '.join(signals)} }};"]
    lines += [f"byte together = {sum(system.apart.get(own.name) == own.first for own in system.machines)};"] * bool(system.apart)
    lines += [f"chan to{own.name} = [{system.queue}] of {{ mtype{', byte' * (own.name in wide)} }};" for own in system.machines]
    for machine in system.machines:
        others = {send.to for other in system.machines if other is not machine for send in other.sends()}
        lines += [f"active proctype {machine.name}() {{", f"xr to{machine.name};", *[f"byte {VALUE};"] * (machine.name in wide)]
        lines += [f"xs to{name};" for name in sorted({send.to for send in machine.sends()} - others)]
        lines += [f"byte {name} = {value};" for name, value in machine.variables.items()]
        for state in machine.states():
            has_ended = all(move.source != state for move in machine.moves)
            lines += [f"{state}: {f'end{state}: ' * has_ended}if", *(f":: {option}" for option in options(machine, state)), "fi;"]
        lines.append("}")
    return "\n".join(lines) + "\n"
