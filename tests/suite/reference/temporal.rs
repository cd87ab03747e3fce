//! CTL and LTL with their past operators, by the textbook, on a graph that has every run.

use std::collections::{BTreeSet, HashMap};

use indexmap::IndexSet;
use petgraph::graph::{DiGraph, NodeIndex};

pub const START: usize = 0;
pub const END: usize = 1;

/// The start, the end, which leads to itself, and each step in each state.
#[derive(Clone)]
pub struct Positions {
    pub tags: Vec<BTreeSet<String>>,
    pub next: Vec<Vec<usize>>,
}

/// An operator as it is written, such as `AG`, `EU` or `->`, or a tag; and the places of its operands.
type Part = (String, Vec<usize>);

/// Its parts, each after its operands.
pub struct Formula(Vec<Part>);

const PAST: [&str; 6] = ["Y", "Z", "O", "H", "S", "T"];
const FUTURE: [&str; 6] = ["X", "F", "G", "U", "W", "R"];

impl Formula {
    /// Tags are in lower case. All binary operators bind alike, and to the right.
    pub fn parse(text: &str) -> Self {
        let spaced = text.replace(['(', '['], " ( ").replace([')', ']'], " ) ").replace('!', " ! ");
        let (mut formula, mut words) =
            (Self(Vec::new()), spaced.split_whitespace().rev().collect());
        formula.binary(&mut words);
        assert!(words.is_empty(), "{text}");
        formula
    }

    fn add(&mut self, word: &str, operands: Vec<usize>) -> usize {
        self.0.push((word.to_owned(), operands));
        self.0.len() - 1
    }

    fn binary(&mut self, words: &mut Vec<&str>) -> usize {
        let left = self.unary(words);
        let Some(sign) = words.pop_if(|word| *word != ")") else { return left };
        let right = self.binary(words);
        self.add(sign, vec![left, right])
    }

    fn unary(&mut self, words: &mut Vec<&str>) -> usize {
        match words.pop().unwrap() {
            "(" => (self.binary(words), words.pop()).0,
            runs @ ("A" | "E") => {
                let until = self.unary(words);
                self.0[until].0.insert_str(0, runs);
                until
            }
            tag if tag.starts_with(char::is_lowercase) => self.add(tag, Vec::new()),
            operator => {
                let inner = self.unary(words);
                self.add(operator, vec![inner])
            }
        }
    }

    pub fn tags(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|(_, operands)| operands.is_empty()).map(|(tag, _)| tag.as_str())
    }

    pub fn looks_back(&self) -> bool {
        self.0.iter().any(|(word, _)| PAST.contains(&word.as_str()))
    }

    /// The truths of a part's first and last operand.
    fn operands(&self, part: usize, truths: &[bool]) -> (bool, bool) {
        let operands = &self.0[part].1;
        (truths[operands[0]], truths[*operands.last().unwrap()])
    }

    /// What a temporal part is, given the truths `here` and at the neighbour that it looks to, if there is one.
    fn unfolded(&self, part: usize, here: &[bool], there: Option<&[bool]>) -> bool {
        let (a, b) = self.operands(part, here);
        let own = there.map(|there| there[part]);
        let inner = there.map(|there| self.operands(part, there).0);
        match self.0[part].0.as_str() {
            "X" | "Y" => inner == Some(true),
            "Z" => inner != Some(false),
            "F" | "O" => a || own == Some(true),
            "G" | "H" => a && own != Some(false),
            "U" | "W" | "S" => b || a && own == Some(true),
            _ => b && (a || own != Some(false)),
        }
    }

    /// Each choice of truths for all parts that a position with `tags` may have after one with `before`.
    fn truths_after(&self, before: Option<&[bool]>, tags: &BTreeSet<String>) -> Vec<Vec<bool>> {
        let mut all = vec![Vec::new()];
        for (part, (word, operands)) in self.0.iter().enumerate() {
            let is_future = FUTURE.contains(&word.as_str());
            let extended = |here: Vec<bool>| {
                let options = match word.as_str() {
                    _ if operands.is_empty() => vec![tags.contains(word)],
                    _ if is_future => vec![false, true],
                    word if PAST.contains(&word) => vec![self.unfolded(part, &here, before)],
                    word => vec![connected(word, self.operands(part, &here))],
                };
                options.into_iter().map(move |truth| [&here[..], &[truth]].concat())
            };
            all = all.into_iter().flat_map(extended).collect();
            if let Some(before) = before.filter(|_| is_future) {
                all.retain(|here| before[part] == self.unfolded(part, before, Some(here)));
            }
        }
        all
    }

    /// Whether `part` claims here something that it still has to put off.
    fn puts_off(&self, part: usize, here: &[bool]) -> bool {
        let word = self.0[part].0.as_str();
        if !FUTURE[1..].contains(&word) {
            return false;
        }
        let (a, b) = self.operands(part, here);
        match word {
            "F" | "U" => here[part] && !b,
            "W" => !here[part] && a,
            _ => !here[part] && b,
        }
    }
}

/// For a part of CTL, whose truth is found later, any value will do.
fn connected(sign: &str, (a, b): (bool, bool)) -> bool {
    match sign {
        "!" => !a,
        "&" => a && b,
        "|" => a || b,
        _ => !a || b,
    }
}

/// The strongly connected parts that have a cycle.
fn cycles(next: &[Vec<usize>]) -> Vec<BTreeSet<usize>> {
    let edges = (0..).zip(next).flat_map(|(from, to)| to.iter().map(move |&to| (from, to as u32)));
    let parts = petgraph::algo::kosaraju_scc(&DiGraph::<(), ()>::from_edges(edges));
    let parts = parts.into_iter().map(|part| part.into_iter().map(NodeIndex::index).collect());
    parts
        .filter(|part: &BTreeSet<_>| {
            part.iter().any(|&at| part.len() > 1 || next[at].contains(&at))
        })
        .collect()
}

fn is_closed(part: &BTreeSet<usize>, next: &[Vec<usize>]) -> bool {
    part.iter().flat_map(|&at| &next[at]).all(|to| part.contains(to))
}

/// The parts in which a fair run can stay.
fn bottoms(next: &[Vec<usize>]) -> impl Iterator<Item = BTreeSet<usize>> {
    cycles(next).into_iter().filter(|part| is_closed(part, next))
}

/// Each position with each choice of truths that a run can have there.
struct Unfolding {
    nodes: Vec<(usize, Vec<bool>)>,
    next: Vec<Vec<usize>>,
}

impl Positions {
    /// Whether a run can come to where it can no longer end.
    pub fn is_trapped(&self) -> bool {
        bottoms(&self.next).any(|part| !part.contains(&END))
    }

    fn unfolding(&self, formula: &Formula, first: Vec<Vec<bool>>) -> Unfolding {
        let mut truths = IndexSet::<_>::from_iter(first);
        let mut nodes: IndexSet<_> = (0..truths.len()).map(|own| (START, own)).collect();
        let (mut next, mut known) = (Vec::new(), HashMap::new());
        while let Some(&(at, before)) = nodes.get_index(next.len()) {
            let mut targets = Vec::new();
            for &to in &self.next[at] {
                let after = known.entry((before, &self.tags[to])).or_insert_with(|| {
                    let after = formula.truths_after(Some(&truths[before]), &self.tags[to]);
                    after.into_iter().map(|own| truths.insert_full(own).0).collect::<Vec<_>>()
                });
                targets.extend(after.iter().map(|&own| nodes.insert_full((to, own)).0));
            }
            next.push(targets);
        }
        Unfolding {
            nodes: nodes.iter().map(|&(at, own)| (at, truths[own].clone())).collect(),
            next,
        }
    }

    /// Whether each run meets `formula` that, if it stays in a part of the graph, passes all that follows.
    pub fn meets_ltl(&self, formula: &Formula) -> bool {
        let mut first = formula.truths_after(None, &self.tags[START]);
        first.retain(|truths| truths.last() == Some(&false));
        let Unfolding { nodes, next } = self.unfolding(formula, first);
        !cycles(&next).iter().any(|cycle| {
            let is_kept = |part| cycle.iter().any(|&at| !formula.puts_off(part, &nodes[at].1));
            (0..formula.0.len()).all(is_kept)
                && is_closed(&cycle.iter().map(|&at| nodes[at].0).collect(), &self.next)
        })
    }

    pub fn meets_ctl(&self, formula: &Formula) -> bool {
        let Unfolding { nodes, next } =
            self.unfolding(formula, formula.truths_after(None, &self.tags[START]));
        let each = |truth: &dyn Fn(usize) -> bool| (0..nodes.len()).map(truth).collect::<Vec<_>>();
        let not = |truths: &[bool]| each(&|at| !truths[at]);
        let bottoms: Vec<_> = bottoms(&next).collect();
        // Whether some run has `a` until `b`, or, if that is `weak`, for ever.
        let until = |weak: bool, a: &[bool], b: &[bool]| {
            let mut truths = b.to_vec();
            let stays = bottoms.iter().filter(|part| weak && part.iter().all(|&at| a[at]));
            stays.flatten().for_each(|&at| truths[at] = true);
            loop {
                let new = each(&|at| truths[at] || a[at] && next[at].iter().any(|&to| truths[to]));
                if std::mem::replace(&mut truths, new) == truths {
                    return truths;
                }
            }
        };
        let (always, never, mut all) = (each(&|_| true), each(&|_| false), Vec::<Vec<bool>>::new());
        for (part, (word, operands)) in formula.0.iter().enumerate() {
            if operands.is_empty() || PAST.contains(&word.as_str()) {
                all.push(each(&|at| nodes[at].1[part]));
                continue;
            }
            let (a, b) = (&all[operands[0]], &all[*operands.last().unwrap()]);
            let neither = each(&|at| !a[at] && !b[at]);
            all.push(match word.as_str() {
                "EX" => each(&|at| next[at].iter().any(|&to| a[to])),
                "AX" => each(&|at| next[at].iter().all(|&to| a[to])),
                "EF" => until(false, &always, a),
                "EG" => until(true, a, &never),
                "AF" => not(&until(true, &not(a), &never)),
                "AG" => not(&until(false, &always, &not(a))),
                "EU" | "EW" => until(word == "EW", a, b),
                "AU" | "AW" => not(&until(word == "AU", &not(b), &neither)),
                "ER" => until(true, b, &each(&|at| a[at] && b[at])),
                "AR" => not(&until(false, &not(a), &not(b))),
                sign => each(&|at| connected(sign, (a[at], b[at]))),
            });
        }
        all.last().unwrap()[START]
    }

    /// Whether the runs meet `rule`, which begins with `LTL` or `CTL`.
    pub fn meets(&self, rule: &str) -> bool {
        let formula = Formula::parse(&rule[3..]);
        if rule.starts_with("LTL") { self.meets_ltl(&formula) } else { self.meets_ctl(&formula) }
    }
}
