"""Structured programs over integers, and their text for each tool."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Union

# Expressions are written as Python's, of which each tool's are a respelling.
Block = list[Union["Let", "Node", "Choice", "Repeat", "Together"]]


@dataclass
class Let:
    name: str
    value: str


@dataclass
class Node:
    """A node as a sketch writes it, such as `call Pay`. Only Pathproof is given these."""

    text: str


@dataclass
class Choice:
    test: str
    yes: Block
    no: Block


@dataclass
class Repeat:
    test: str
    body: Block


@dataclass
class Together:
    branches: list[Block]


@dataclass
class Program:
    name: str
    inputs: list[str]
    outputs: list[str]
    pre: str
    post: str
    body: Block
    locals: list[str] = field(default_factory=list)


def sofl(text: str) -> str:
    return text.replace("==", "=").replace("!=", "<>").replace("%", "mod")


def like_c(text: str) -> str:
    return text.replace(" and ", " && ").replace(" or ", " || ")


def specification(program: Program) -> str:
    inputs, outputs = (", ".join(f"{name}: int" for name in names) for names in (program.inputs, program.outputs))
    return f"process {program.name}({inputs}) {outputs}\npre {sofl(program.pre)}\npost {sofl(program.post)}\nend_process\n"


def sketch(program: Program) -> str:
    """In the notation that `examples/sketch.rs` exports."""
    lines, numbers = [f"activity {program.name}"], itertools.count()

    def node(text: str, *arrows: str) -> str:
        key = f"{text} @{next(numbers)}"
        lines.extend(f"{arrow} {key}" for arrow in arrows)
        return key

    def draw(block: Block, arrow: str) -> str:
        for part in block:
            if isinstance(part, Let):
                arrow = node(f"{part.name} := {sofl(part.value)}", arrow) + " -->"
            elif isinstance(part, Node):
                arrow = node(part.text, arrow) + " -->"
            elif isinstance(part, Choice):
                test = node("<>", arrow)
                yes, no = draw(part.yes, f"{test} --[{sofl(part.test)}]-->"), draw(part.no, f"{test} --[else]-->")
                arrow = node("<>", yes, no) + " -->"
            elif isinstance(part, Repeat):
                head = node("<>", arrow)
                test = node("<>", f"{head} -->")
                lines.append(f"{draw(part.body, f'{test} --[{sofl(part.test)}]-->')} {head}")
                arrow = f"{test} --[else]-->"
            else:
                fork = node("||", arrow)
                arrow = node("||", *[draw(branch, f"{fork} -->") for branch in part.branches]) + " -->"
        return arrow

    node("end", draw(program.body, "start -->"))
    return "\n".join(lines) + "\n"


SIGNS = {"Add": "+", "Sub": "-", "USub": "-", "Mult": "*", "Mod": "mod", "Eq": "=", "Lt": "<", "LtE": "<=",
         "Gt": ">", "GtE": ">=", "And": "and", "Or": "or"}


def lisp(tree: ast.AST, now: dict[str, str]) -> str:
    if isinstance(tree, ast.Name):
        return now.get(tree.id, tree.id)
    if isinstance(tree, ast.Constant):
        return str(tree.value)
    parts = list(ast.iter_child_nodes(tree))
    sign = next(SIGNS[type(part).__name__] for part in parts if not isinstance(part, ast.expr))
    return f"({sign} {' '.join(lisp(part, now) for part in parts if isinstance(part, ast.expr))})"


def smt_lib(program: Program) -> str | None:
    """One query in single-assignment form; none for a loop, or for branches that share a variable."""
    lines, numbers = [f"(declare-const {name} Int)" for name in program.inputs], itertools.count()

    def term(text: str, now: dict[str, str]) -> str:
        return lisp(ast.parse(text, mode="eval").body, now)

    def named(value: str) -> str:
        name = f"v{next(numbers)}"
        lines.append(f"(declare-const {name} Int) (assert (= {name} {value}))")
        return name

    def after(block: Block, now: dict[str, str]) -> dict[str, str]:
        for part in block:
            if isinstance(part, Let):
                now = now | {part.name: named(term(part.value, now))}
            elif isinstance(part, Choice):
                test, yes, no = term(part.test, now), after(part.yes, now), after(part.no, now)
                now = {name: value if value == no[name] else named(f"(ite {test} {value} {no[name]})")
                       for name, value in yes.items() if name in no}
            elif isinstance(part, Together) and not shared_names(part):
                now = after([step for branch in part.branches for step in branch], now)
            else:
                raise NotImplementedError
        return now

    try:
        goal = term(program.post, after(program.body, {}))
    except NotImplementedError:
        return None
    return "\n".join([*lines, f"(assert {term(program.pre, {})})", f"(assert (not {goal}))", "(check-sat)\n"])


def shared_names(fork: Together) -> set[str]:
    written = [{step.name for step in branch if isinstance(step, Let)} for branch in fork.branches]
    return {name for at, own in enumerate(written) for other in written[:at] for name in own & other}


def boogie(program: Program) -> str | None:
    def statements(block: Block) -> Iterator[str]:
        for part in block:
            if isinstance(part, Let):
                yield f"{part.name} := {part.value};"
            elif isinstance(part, Choice):
                yield from (f"if ({like_c(part.test)}) {{", *statements(part.yes), "} else {", *statements(part.no), "}")
            elif isinstance(part, Repeat):
                yield from (f"while ({like_c(part.test)}) {{", *statements(part.body), "}")

    if any(isinstance(part, Together) for part in program.body):
        return None
    inputs, outputs = (", ".join(f"{name}: int" for name in names) for names in (program.inputs, program.outputs))
    return "\n".join([f"procedure {program.name}({inputs}) returns ({outputs})", f"requires {like_c(program.pre)};",
                      f"ensures {like_c(program.post)};", "{", *(f"var {name}: int;" for name in program.locals),
                      *statements(program.body), "}\n"])


def promela(program: Program) -> str | None:
    """Every interleaving of a program that ends with a fork, for one value of the inputs."""
    *before, fork = program.body
    if not isinstance(fork, Together):
        return None

    def steps(block: Block) -> str:
        return "".join(f"{step.name} = {step.value}; " for step in block if isinstance(step, Let))

    shared = shared_names(fork)
    return "\n".join([
        *(f"{'' if name in shared else 'local '}int {name} = 1;" for name in program.inputs + program.outputs + program.locals),
        *(f"proctype b{at}() {{ {steps(branch)}}}" for at, branch in enumerate(fork.branches)),
        f"init {{ {steps(before)}atomic {{ {'; '.join(f'run b{at}()' for at in range(len(fork.branches)))} }};",
        f"_nr_pr == 1; assert({like_c(program.post)}) }}\n"])
