//! `tests --format pytest`, under a real pytest, and `--format gherkin`.

use crate::support::{Folder, program, run};

/// The last line of pytest on `tests`, without its time, and all that it says.
fn pytest(tests: &str, adapter: Option<&str>) -> Option<(String, String)> {
    let folder = Folder::new();
    folder.write("test_model.py", tests);
    adapter.map(|text| folder.write("pathproof_adapter.py", text));
    let ran = program("pytest")?.args(["-q", "-rs"]).current_dir(folder.path()).output().unwrap();
    let out = String::from_utf8(ran.stdout).unwrap();
    Some((out.lines().last().unwrap().split(" in ").next().unwrap().to_owned(), out))
}

fn assert_ends(tests: &str, adapter: &str, last: &str, says: &str) {
    let Some((found, out)) = pytest(tests, Some(adapter)) else { return };
    assert!(found == last && out.contains(says), "{out}\n{tests}");
}

fn script(sketch: &str, spec: &str, format: &str) -> String {
    Folder::with(sketch, spec).run(&format!("tests d.xml s.sofl --format {format}")).out
}

#[test]
fn the_tests_fail_until_the_adapter_is_right() {
    let tests = run("tests diagrams/buy_ticket.xml specs/buy_ticket.sofl --format pytest").out;
    let Some((last, out)) = pytest(&tests, None) else { return };
    assert!(
        last == "3 failed" && out.contains("write `buy_ticket` in pathproof_adapter.py"),
        "{out}"
    );
    let adapter = |price: &str| {
        format!("def buy_ticket(case):\n    age = case.inputs['age']\n    return {price}")
    };
    assert_ends(&tests, &adapter("{'price': 0 if age <= 6 else 10}"), "3 passed", "");
    assert_ends(
        &tests,
        &adapter("{'price': 0 if age < 6 else 10}"),
        "1 failed, 2 passed",
        "is 10, but must be 0",
    );
    assert_ends(
        &tests,
        &adapter("{'price': age > 6 and 10}"),
        "2 failed, 1 passed",
        "False is no int",
    );
    assert_ends(&tests, &adapter("{}"), "3 failed", "is None, but must be");
}

const KINDS: &str = r#"module M;
type Tier = {<gold>, <basic>}; Item = composed of name: string  sizes: seq of nat end;
process Main(t: Tier, q: real, s: set of Item, m: map string to bool, class: string) all: set of Item, third: real, tier: Tier
ext wr log: seq of string
pre t = <gold> and q = 0.5 and s = {mk_Item("a", [1])} and m = {"k" -> true} and class = "x\ '''  # é" and log = []
post all = s and third = q / 3 and tier = t and log = [class]
end_process; end_module"#;
const COPY: &str = "start --> all := s; third := q / 3; tier := t; log := [class] --> end";

#[test]
fn values_are_native() {
    let adapter = r#"
import enum, dataclasses
from fractions import Fraction
Tier = enum.Enum("Tier", "gold basic")
Item = dataclasses.make_dataclass("Item", ["name", "sizes"], frozen=True)
def main(case):
    given = case.inputs
    assert (given["t"], given["q"], given["m"], given["log"]) == ("gold", Fraction(1, 2), {"k": True}, [])
    assert given["class"] == "x\\ '''  # é"
    return {"all": {Item(own.name, own["sizes"]) for own in given["s"]}, "third": 0.5 / 3, "tier": Tier.gold, "log": [given["class"]]}
"#;
    let tests = script(COPY, KINDS, "pytest");
    assert_ends(&tests, adapter, "1 passed", "");
    assert_ends(&tests, &adapter.replace("0.5 / 3", "0.1667"), "1 failed", "`third` is 0.1667");
    let feature = script(COPY, KINDS, "gherkin");
    for step in [
        r#"Given "t" is "gold""#,
        r#"And "s" is [{"name": "a", "sizes": [1]}]"#,
        r#"And "class" is "x\\ '''  # é""#,
        r#"When "Main" is performed"#,
        r#"And "third" should be 1/6"#,
    ] {
        assert!(feature.lines().any(|line| line.trim() == step), "{step}\n{feature}");
    }
}

#[test]
fn a_condition_is_checked_or_said_not_to_be() {
    let spec = "module M; function sum(s: seq of int): int == if s = [] then 0 else hd(s) + sum(tl(s)) end_function;
        process Main(n: nat) parts: seq of int, spare: nat pre n = 7
        post sum(parts) = n and parts(2) mod 3 = 2 and spare < 9 and forall[i: inds(parts)] | parts(i) <> 0 end_process; end_module";
    let sketch = "start --> parts := [n - 2, 2]; spare := 1 --> end";
    let adapter = |parts: &str, spare: i32| {
        format!("def main(case): return {{'parts': {parts}, 'spare': {spare}}}")
    };
    let tests = script(sketch, spec, "pytest");
    assert_ends(&tests, &adapter("[8, -1]", 3), "1 passed", "");
    for (parts, spare, says) in [
        ("[8, 2]", 3, "`sum(parts) = 7` is not true"),
        ("[7]", 3, "`parts(2) mod 3 = 2` is not true"),
        ("[0, 2, 5]", 3, "`forall"),
        ("[5, 2]", 0, "spare >= 1` is not true"),
    ] {
        assert_ends(&tests, &adapter(parts, spare), "1 failed", says);
    }
    let spec = "process Main(n: nat) r: int pre n = 1 post r > 0 and exists[k: int] | k * k + k = r end_process";
    let tests = script("start --> r := 2 --> end", spec, "pytest");
    assert_ends(
        &tests,
        "def main(case): return {'r': 3}",
        "1 skipped",
        "this is not checked: exists",
    );
    assert_ends(&tests, "def main(case): return {'r': 0}", "1 failed", "`r > 0` is not true");
}

#[test]
fn nested_collections_get_cases_too() {
    let line = "tests diagrams/library.xml specs/library.sofl --process overdue --format pytest";
    let adapter = "def overdue(case):\n    id, today, members = (case.inputs[own] for own in ('id', 'today', 'members'))\n    \
        return {'late': {isbn for isbn, due in members[id].loans.items() if due < today}}";
    let Some((last, out)) = pytest(&run(line).out, Some(adapter)) else { return };
    assert!(last.ends_with(" passed") && !last.contains(','), "{out}");
}

#[test]
fn machines_are_driven_by_their_events() {
    let sketch = "machine Safe\nvar tries = 0\nstart --> Shut --Code(n) [n = 7] / send Opened(n)--> Open\n\
        Shut --Code(n) [n <> 7] / tries := tries + 1--> Shut\nOpen --after(5)--> Shut";
    let adapter = "
class safe:
    def __init__(self, case): self.state, self.tries, self.out = 'Shut', 0, []
    def states(self, machine): return self.state
    def values(self): return {'tries': self.tries}
    def sent(self):
        out, self.out = self.out, []
        return out
    def give(self, machine, event, n=None):
        if event == 'after(5)': self.state = 'Shut'
        elif n == 7: self.state, self.out = 'Open', [('Opened', n)]
        else: self.tries += 1
";
    let folder = Folder::with(sketch, "");
    let tests = folder.run("tests d.xml --format pytest").out;
    assert_ends(&tests, adapter, "1 passed", "");
    for (old, new, says) in [
        ("n == 7", "n == 8", "is in ['Shut']"),
        ("+= 1", "+= 2", "`tries` is 2"),
        ("', n)", "', 0)", "has sent"),
    ] {
        assert_ends(&tests, &adapter.replace(old, new), "1 failed", says);
    }
    let steps = "    When \"Safe\" is given \"Code\" with [7]\n    Then \"Safe\" should be in [\"Open\"]\n    \
        And the system should have sent \"Opened\" with [7]\n";
    let feature = folder.run("tests d.xml --format gherkin").out;
    assert!(feature.contains(steps), "{feature}");
}

#[test]
fn a_use_case_tells_the_adapter_its_steps() {
    let folder = Folder::new();
    let text = "UC1: Pay\n1. The clerk says \"\"\" and \\N.\n2. The till opens.\nExtension: 1a. The card is \"bad\".\n1a1. Use case aborts.\n";
    folder.write("pay.uc", text).write("s.sofl", "process Pay() post true end_process");
    let tests = folder.run("tests pay.uc s.sofl --format pytest").out;
    let adapter = "def pay(case):\n    assert any('says \"\"\" and \\\\N' in step for step in case.steps)\n    return {}";
    assert_ends(&tests, adapter, "2 passed", "");
}
