"""Sets of textual use cases. The built-in rules hold in every order, unless `bug` plants one fault."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from random import Random

Branch = tuple[str, str, list[str]]

# With `--orders each`, what one use case opens or creates need not be closed or used, so these replace the built-in rules.
SLICE_RULES = "".join(
    f'Annotations: {first}, {second}\nLTL G({second} -> O {first}) "in this order"\nCTL AG({first} -> AX AG !{first}) "only once"\n'
    for first, second in (("open", "close"), ("create", "use"))
)


def text(number: int, random: Random, tags: dict[int, str], after: Iterable[int] = (), branches: Iterable[Branch] = (), primary: bool = True) -> str:
    """A use case with `tags` among its first four steps, and with a retry and a shortcut after those."""

    def step(label: object, notes: str) -> str:
        return f"{label} The {random.choice(['clerk', 'system'])} goes on with task {number}." + "".join(f" #({note})" for note in notes.split())

    length = random.randint(7, 9)
    blocks = [f"UC{number}: Task {number}", *["Primary: false"] * (not primary)]
    if earlier := sorted(set(after)):
        blocks.append("Preceding: " + ", ".join(f"UC{own}" for own in earlier))
    blocks.append("\n".join(["Main scenario:", *(step(at, tags.get(at, "")) for at in range(1, length + 1))]))
    plain = random.sample([("Extension", "5a", ["", "goto:5"]), ("Variation", "6a", ["", f"goto:{length}"])], random.randint(1, 2))
    for kind, label, steps in [*branches, *plain]:
        blocks.append("\n".join([f"{kind}: {label} It turns out otherwise.", *(step(f"{label}{at}", own) for at, own in enumerate(steps, 1))]))
    return "\n\n".join(blocks) + "\n"


def teams(size: int, bug: bool, random: Random) -> list[str]:
    """Four use cases to a subject. An included one gives the first tag, or fails and leaves that to its includer."""
    texts: list[str] = []
    for team in range(size // 4):
        lookup, begin, review, end = range(4 * team + 1, 4 * team + 5)
        first, second = (f"{name}:file{team}" for name in random.choice([("open", "close"), ("create", "use")]))

        def others() -> list[int]:
            return [4 * random.randrange(team) + random.randint(2, 4)] if team and random.random() < 0.5 else []

        texts += [
            text(lookup, random, {3: first}, branches=[("Extension", "1a", [f"mark:missed{team}", "abort"])], primary=False),
            text(begin, random, {1: f"include:UC{lookup}"}, others(), [("Variation", "2a", [f"guard:missed{team}", first])]),
            text(review, random, {}, [begin, *others()]),
            text(end, random, {4: second}, [review] * (not bug or team != size // 8) + others(), [("Variation", "4a", [second, ""])]),
        ]
    return texts


def account(size: int, bug: bool, random: Random) -> list[str]:
    """One subject, which the first use case creates and every other uses."""
    users = (text(number, random, {2: "use:account"}, [1] * (not bug or number != size // 2)) for number in range(2, size + 1))
    return [text(1, random, {3: "create:account"}), *users]


def aborts(size: int, bug: bool, random: Random) -> list[str]:
    """Pairs that create and use a subject. Each use case takes a lock for a while, and nine in ten may end the run."""
    texts = []
    for number in range(1, size + 1):
        creates, is_spoilt = number % 2 == 1, bug and number == size // 2 + 1
        tags = {1: f"{'create' if creates else 'use'}:form{(number + 1) // 2}", 2: f"open:lock{number}", 3: f"close:lock{number}"}
        gives_up = [("Extension", "2a" if is_spoilt else "3a", ["", "abort"])] * (is_spoilt or number % 10 != 0)
        texts.append(text(number, random, tags, [number - 1] * (not creates), gives_up))
    return texts


def switch(size: int, bug: bool, random: Random) -> list[str]:
    """One mark, which two use cases set and clear at any time, and by which every other chooses how to close its subject."""
    texts = [text(1, random, {2: "mark:offline"}), text(2, random, {2: "unmark:offline"})]
    for number in range(3, size + 1):
        close = f"close:job{number}"
        offline = ("Variation", "3a", ["guard:offline", "" if bug and number == size // 2 else close])
        texts.append(text(number, random, {1: f"open:job{number}", 3: close}, branches=[offline]))
    return texts


def relay(size: int, bug: bool, random: Random) -> list[str]:
    """A chain, in which each use case closes the one subject that the use case before has opened, and opens it again."""
    texts = []
    for number in range(1, size + 1):
        tags = {2: "close:baton" * (number > 1), 3: "open:baton" * (number < size)}
        keeps = [("Variation", "2a", [""])] * (bug and number == size // 2)
        texts.append(text(number, random, tags, [number - 1] * (number > 1), keeps))
    return texts


FAMILIES: dict[str, Callable[[int, bool, Random], list[str]]] = {family.__name__: family for family in (teams, account, aborts, switch, relay)}
