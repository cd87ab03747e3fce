"""The workloads. `random` varies their constants, operators and nesting; `bug` plants one rare fault."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from random import Random

from programs import Block, Choice, Let, Program, Repeat, Together


def below(random: Random, name: str, limit: int, yes: Block, no: Block) -> Choice:
    """`name < limit`, in one of its spellings."""
    spellings = [(f"{name} < {limit}", yes, no), (f"{name} >= {limit}", no, yes),
                 (f"{name} <= {limit - 1}", yes, no), (f"{limit} > {name}", yes, no)]
    return Choice(*random.choice(spellings))


def table(size: int, bug: bool, random: Random) -> list[Program]:
    """A lopsided decision tree with a scenario for each leaf."""
    edges = list(itertools.accumulate((random.randint(2, 30) for _ in range(size)), initial=0))
    fares = [f"{random.randint(2, 900)} * km + extra" for _ in range(size)]

    def tree(first: int, last: int) -> Block:
        if first == last:
            return [Let("fare", fares[first])]
        cut = first + 1 + int((last - first) * random.uniform(0.3, 0.7))
        return [below(random, "km", edges[cut] + (bug and cut == size // 3), tree(first, cut - 1), tree(cut, last))]

    post = " or ".join(f"({low} <= km and km < {high} and fare == {fare})" for low, high, fare in zip(edges, edges[1:], fares))
    return [Program("Fare", ["km", "extra"], ["fare"], f"km >= 0 and km < {edges[-1]}", post, tree(0, size - 1))]


def diamonds(size: int, bug: bool, random: Random) -> list[Program]:
    """Decisions in a row, each of which adds or takes a capped amount."""
    caps, signs = [random.randint(3, 60) for _ in range(size)], [random.choice("++-") for _ in range(size)]
    signs[0] = "+"
    body: Block = [Let("load", "0")]
    for at, (cap, sign) in enumerate(zip(caps, signs)):
        capped = Let("load", f"load {sign} {cap + (bug and at == 0)}")
        body.append(below(random, f"w{at}", cap, [Let("load", f"load {sign} w{at}")], [capped]))
    most, least = (sum(cap for cap, own in zip(caps, signs) if own == sign) for sign in "+-")
    inputs = [f"w{at}" for at in range(size)]
    return [Program("Load", inputs, ["load"], " and ".join(f"{name} >= 0" for name in inputs), f"load <= {most} and load + {least} >= 0", body)]


def chain(size: int, bug: bool, random: Random) -> list[Program]:
    """Assignments that each read their variable twice."""
    steps = [Let("gap", random.choice(["gap + gap - base", "3 * gap - gap - base", "gap - (base - gap)"])) for _ in range(size)]
    steps[size // 2].value += " - 1" * bug
    return [Program("Widen", ["first", "base"], ["gap"], "first >= base", "gap >= first", [Let("gap", "first"), *steps])]


def parallel(size: int, bug: bool, random: Random) -> list[Program]:
    """Independent branches of ten actions. With the bug, two of them use one local."""
    branches: list[Block] = []
    goals = []
    for at in range(size):
        amounts, scratch = [random.randint(1, 9) for _ in range(9)], f"t{0 if bug and at == size - 1 else at}"
        branches.append([Let(scratch, f"base + {at}"), *(Let(f"r{at}", f"{f'r{at}' if k else scratch} + {amount}") for k, amount in enumerate(amounts))])
        goals.append(f"r{at} == base + {at + sum(amounts)}")
    return [Program("Tune", ["base"], [f"r{at}" for at in range(size)], "base >= 0", " and ".join(goals), [Together(branches)], [f"t{at}" for at in range(size)])]


def shared(size: int, bug: bool, random: Random) -> list[Program]:
    """Branches that add to one sum. With the bug, one of them wraps round at the very top."""
    factors, inputs = [random.randint(1, 3) for _ in range(size)], [f"n{at}" for at in range(size)]
    parts = [f"{factor} * {name}" for factor, name in zip(factors, inputs)]
    steps = [Let("sum", f"sum + {part}") for part in parts]
    steps[1].value = f"({steps[1].value}) % {5 * sum(factors)}" if bug else steps[1].value
    pre = " and ".join(f"{name} >= 0 and {name} <= 5" for name in inputs)
    return [Program("Gather", inputs, ["sum"], pre, f"sum == {' + '.join(parts)}", [Let("sum", "0"), Together([[step] for step in steps])])]


def loops(size: int, bug: bool, random: Random) -> list[Program]:
    """Loops in a row that count up or down. With the bug, one makes a pass too many."""
    amounts = [random.randint(1, 7) for _ in range(size)]
    body: Block = [Let("sum", "0")]
    for at, amount in enumerate(amounts):
        first, test, step = random.choice([("0", "k < n", "+"), ("n", "k > 0", "-"), ("1", "k <= n", "+")])
        test = "k <= n and k >= 0" if bug and at == size // 2 and first != "1" else "k <= n + 1" if bug and at == size // 2 else test
        body += [Let("k", first), Repeat(test, [Let("k", f"k {step} 1"), Let("sum", f"sum + {amount}")])]
    return [Program("Count", ["n"], ["sum"], "n >= 0", f"sum == {sum(amounts)} * n", body, ["k"])]


def project(size: int, bug: bool, random: Random) -> list[Program]:
    """Ordinary activities of about 25 nodes, with seven paths and seven scenarios."""
    def booking(at: int) -> Program:
        group, rate, young, old = random.randint(5, 40), random.randint(4, 30), random.randint(6, 18), random.randint(60, 70)
        by_age = below(random, "age", young, [Let("fee", "0")], [below(random, "age", old, [Let("fee", "9")], [Let("fee", "4")])])
        by_size = below(random, "seats", group + (bug and at == size // 2), [Let("net", f"{rate} * seats")], [Let("net", f"{rate - 1} * seats")])
        booked: Block = [Let("left", "room - seats"), by_size, by_age, Let("price", "net + fee"), Let("price", "price + 2"), Let("done", "1")]
        cases = [f"(seats <= room and {many} and {ages} and price == {each} * seats + {fee + 2} and left == room - seats and done == 1)"
                 for many, each in ((f"seats < {group}", rate), (f"seats >= {group}", rate - 1))
                 for ages, fee in ((f"age < {young}", 0), (f"age >= {young} and age < {old}", 9), (f"age >= {old}", 4))]
        post = " or ".join([*cases, "(seats > room and price == 0 and left == room and done == 0)"])
        body: Block = [Choice("seats <= room", booked, [Let("price", "0"), Let("left", "room"), Let("done", "0")])]
        return Program(f"Book{at}", ["seats", "room", "age"], ["price", "left", "done"], "seats > 0 and room >= 0", post, body, ["net", "fee"])

    return [booking(at) for at in range(size)]


FAMILIES: dict[str, Callable[[int, bool, Random], list[Program]]] = {
    family.__name__: family for family in (table, diamonds, chain, parallel, shared, loops, project)}


def process_model(nodes: int, sound: bool, random: Random) -> str:
    """A sketch in prose: nested blocks, with links across parallel branches. One that is not sound has a wrong node."""
    lines: list[str] = []
    numbers, closers = itertools.count(), []

    def node(text: str, *arrows: str) -> str:
        key = f"{text} @{next(numbers)};"
        lines.extend(f"{arrow} {key}" for arrow in arrows)
        return key

    def block(arrow: str, size: int) -> str:
        kind = random.choice(["row", "row", "fork", "fork", "choice", "loop"]) if size > 5 else "tasks"
        if kind == "tasks":
            for _ in range(max(size, 1)):
                arrow = node(f"Do task {next(numbers)}", arrow) + " -->"
            return arrow
        if kind == "row":
            return block(block(arrow, size // 2), size - size // 2)
        if kind == "loop":
            head = node("<>", arrow)
            test = node("<>", block(f"{head} -->", size - 2))
            lines.append(f"{test} --[once more]--> {head}")
            return f"{test} --[all done]-->"
        count, text = random.randint(2, min(8, size // 3)), "||" if kind == "fork" else "<>"
        split, share = node(text, arrow), (size - 2) // count
        ends = [f"{split} -->" if kind == "fork" else f"{split} --[case no. {at}]-->" for at in range(count)]
        if kind == "fork" and share > 3:
            signal = node("||", block(ends[0], share // 2))
            ends[:2] = f"{signal} -->", node("||", block(ends[1], share // 2), f"{signal} -->") + " -->"
            ends = [block(end, share // 2 if at < 2 else share) for at, end in enumerate(ends)]
        else:
            ends = [block(end, share) for end in ends]
        closers.append(node(text, *ends))
        return closers[-1] + " -->"

    node("end", block("start -->", nodes))
    text, wrong = "\n".join(lines), random.choice(closers)
    return text if sound else text.replace(wrong, ("<>" if wrong.startswith("||") else "||") + wrong[2:])


def branches(count: int, actions: int) -> str:
    rows = (" --> ".join(f"Step {branch}.{at}" for at in range(actions)) for branch in range(count))
    return "start --> || fork\n|| join --> end\n" + "".join(f"|| fork --> {row} --> || join\n" for row in rows)


def valued_log(events: int, random: Random) -> str:
    """Runs of diagrams/check_out.xml, each with values of its own, as CSV."""
    rows = ["case,activity,amount,credit"]
    for case in range(events // 2):
        amount, left = random.randrange(1, 10**6), random.randrange(10**6)
        rows += [f"{case},credit := credit - amount,{amount},{left}", f"{case},paid := true,{amount},{left}"]
    return "\n".join(rows)


def log(events: int, open_cases: int, random: Random) -> str:
    """Interleaved runs of `branches(4, 5)`, as CSV."""
    rows, cases, running = ["case,activity"], itertools.count(), dict[int, list[int]]()
    for _ in range(events):
        while len(running) < open_cases:
            running[next(cases)] = [0] * 4
        case, done = random.choice(list(running.items()))
        branch = random.choice([at for at, count in enumerate(done) if count < 5])
        rows.append(f"{case},Step {branch}.{done[branch]}")
        done[branch] += 1
        if sum(done) == 20:
            del running[case]
    return "\n".join(rows)
