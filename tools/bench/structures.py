"""Workloads with loops, forks, calls and collections, each as a sketch and a specification. No loop is annotated."""

from __future__ import annotations

from collections.abc import Callable
from random import Random

from families import below
from programs import Block, Choice, Let, Node, Program, Repeat, Together, sketch

Texts = tuple[str, str]


def drawn(name: str, body: Block) -> str:
    return sketch(Program(name, [], [], "", "", body))


def typed(names: list[str], kind: str) -> str:
    return ", ".join(f"{name}: {kind}" for name in names)


def sorter(size: int, bug: bool, random: Random) -> Texts:
    """A loop that puts each parcel into one of several bins. With the bug, one weight fits no bin."""
    bins, limits = [f"bin{at}" for at in range(size)], sorted(random.sample(range(5, 50 * size), size - 1))
    chute: Block = [Let(bins[-1], f"{bins[-1]} + 1")]
    if bug:
        chute = [Choice(f"weight > {limits[-1]}", chute, [])]
    for name, limit in reversed(list(zip(bins, limits))):
        chute = [below(random, "weight", limit, [Let(name, f"{name} + 1")], chute)]
    loop = Repeat("left > 0", [Node("input weight: nat"), *chute, Let("left", "left - 1")])
    body: Block = [*(Let(name, "0") for name in bins), Let("left", "parcels"), loop]
    return drawn("Sort", body), f"process Sort(parcels: nat0) {typed(bins, 'nat0')}\npost {' + '.join(bins)} = parcels\nend_process\n"


def crews(size: int, bug: bool, random: Random) -> Texts:
    """Parallel loops that each load crates from one yard. With the bug, one crew counts the yard before it takes its crate."""
    loads, branches = [random.randint(1, 6) for _ in range(size)], list[Block]()
    for at, load in enumerate(loads):
        take: Block = [Let("counted", "yard"), Let("yard", f"counted - {load}")] if bug and at == 0 else [Let("yard", f"yard - {load}")]
        branches.append([Let(f"due{at}", f"trips{at}"), Repeat(f"due{at} > 0", [Let(f"due{at}", f"due{at} - 1"), *take])])
    taken = " - ".join(f"{load} * trips{at}" for at, load in enumerate(loads))
    inputs = typed([f"trips{at}" for at in range(size)], "nat0")
    return drawn("Load", [Together(branches)]), f"process Load({inputs})\next wr yard: int\npost yard = ~yard - {taken}\nend_process\n"


def tolls(size: int, bug: bool, random: Random) -> Texts:
    """A tree of calls, whose leaves take a toll from a card, or else bill it. With the bug, one takes it from a card that is 1 short."""
    sketches = []

    def road(first: int, last: int) -> str:
        name, toll = f"Road{first}to{last}", random.randint(2, 30)
        paid: Block = [Let("card", f"card - {toll}"), Let("till", f"till + {toll}")]
        billed: Block = [Let("debt", f"debt + {toll}"), Let("till", f"till + {toll}")]
        body: Block = [below(random, "card", toll - (bug and first == size // 2), billed, paid)]
        if first < last:
            cut = random.randrange(first, last) if last - first < 8 else (first + last) // 2
            body = [Node(f"call {road(first, cut)}"), Node(f"call {road(cut + 1, last)}")]
        sketches.append(drawn(name, body))
        return name

    sketches.append(drawn("Drive", [Let("debt", "0"), Node(f"call {road(0, size - 1)}")]))
    post = "card >= 0 and card + till - debt = ~card + ~till"
    return "".join(sketches), f"process Drive() debt: int\next wr card: int wr till: int\npre card >= 0\npost {post}\nend_process\n"


def holds(size: int, bug: bool, random: Random) -> Texts:
    """Seats are held where a flag is set, and given back in another order. With the bug, one is given back by a test that is not quite its flag."""
    limits = [random.randint(1, 90) for _ in range(size)]
    body: Block = []
    for at, limit in enumerate(limits):
        body.append(below(random, f"age{at}", limit, [Let(f"held{at}", "0")], [Let(f"held{at}", "1"), Let("free", f"free - party{at}")]))
    for at in random.sample(range(size), size):
        test = f"age{at} > {limits[at]}" if bug and at == size // 2 else random.choice([f"held{at} = 1", f"{limits[at]} <= age{at}"])
        body.append(Choice(test, [Let("free", f"free + party{at}")], []))
    inputs = typed([f"{name}{at}" for at in range(size) for name in ("age", "party")], "nat")
    flags = typed([f"held{at}" for at in range(size)], "int")
    return drawn("Hold", body), f"process Hold({inputs}) {flags}\next wr free: int\npost free = ~free\nend_process\n"


def zones(size: int, bug: bool, random: Random) -> Texts:
    """One decision over an enumeration of zones, each with two rates. With the bug, one zone's limit is 1 off."""
    lines, arms = ["activity Post", "start --> <> @zone"], []
    for at in range(size):
        limit, low, high = random.randint(2, 99), random.randint(1, 9), random.randint(10, 19)
        lines.append(f"<> @zone --[zone = <z{at}>]--> <> @{at} --[grams < {limit + (bug and at == size // 2)}]--> cost := {low} * grams @a{at} --> end")
        lines.append(f"<> @{at} --[else]--> cost := {high} * grams @b{at} --> end")
        arms.append(f"<z{at}> -> if grams < {limit} then {low} * grams else {high} * grams")
    names, cases = ", ".join(f"<z{at}>" for at in range(size)), ";\n".join(arms)
    return "\n".join(lines) + "\n", f"process Post(zone: {{{names}}}, grams: nat) cost: nat\npost cost = case zone of {cases} end_case\nend_process\n"


def shelves(size: int, bug: bool, random: Random) -> Texts:
    """Picks from a map of stock, each noted in a set if it falls short. With the bug, one takes the stock below 0."""
    body: Block = [Let("short", "{}")]
    for at in range(size):
        item, count = random.choice(["a", "b"]), random.randint(1, 9)
        enough = f"stock({item}) >= {count - (bug and at == size - 1)}"
        body.append(Choice(enough, [Let(f"stock({item})", f"stock({item}) - {count}")], [Let("short", f"union(short, {{{item}}})")]))
    sound = "stock(a) >= 0 and stock(b) >= 0"
    return drawn("Pick", body), (f"process Pick(a: nat, b: nat) short: set of nat\next wr stock: map nat to int\n"
                                 f"pre a inset dom(stock) and b inset dom(stock) and {sound}\n"
                                 f"post {sound} and dom(stock) = dom(~stock) and subset(short, {{a, b}})\nend_process\n")


def clip(size: int, bug: bool, random: Random) -> Texts:
    """A loop that cuts each of at most so many readings down to a limit. With the bug, it skips the first."""
    limit = random.randint(10, 99)
    step = below(random, "out(k)", limit, [], [Let("out(k)", str(limit))])
    body: Block = [Let("out", "readings"), Let("k", "len(readings)"), Repeat(f"k > {int(bug)}", [step, Let("k", "k - 1")])]
    post = f"len(out) = len(readings) and (forall[j: inds(out)] | out(j) <= {limit} and out(j) <= readings(j))"
    return drawn("Clip", body), f"process Clip(readings: seq of int) out: seq of int\npre len(readings) <= {size}\npost {post}\nend_process\n"


# Each with its usual size.
FAMILIES: dict[Callable[[int, bool, Random], Texts], int] = {sorter: 4, crews: 2, tolls: 20, holds: 10, zones: 30, shelves: 3, clip: 10}
