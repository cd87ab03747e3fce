//! The faults that only the whole graph shows.

use std::collections::BTreeSet;

use pathproof::model::machine::VertexKind;
use petgraph::graphmap::DiGraphMap;

use super::{Edge, Fault, Graph, Rule};

/// A verdict must report some fault if `certain` has one, and only those that are `possible`.
/// The two differ where a stop or a held-back event leaves open what would have come after it.
#[derive(Debug, Default)]
pub struct Faults {
    pub certain: BTreeSet<Fault>,
    pub possible: BTreeSet<Fault>,
    /// Whether a queue fills only because outside events come too fast.
    pub is_cut: bool,
    /// Whether a rule could fail beyond a cut, which only a search of parts can tell.
    pub has_open_rule: bool,
    /// The ids of the states and transitions that no run passes.
    pub dead: BTreeSet<String>,
}

impl Faults {
    fn add(&mut self, fault: Fault, is_certain: bool) {
        self.possible.insert(fault);
        self.certain.extend(is_certain.then_some(fault));
    }
}

impl Graph<'_> {
    pub fn faults(&self, rules: &[Rule]) -> Faults {
        let mut faults = Faults { dead: self.dead(), ..Faults::default() };
        for &fault in &self.faults {
            let is_quiet = |graph: Graph| graph.faults.contains(&fault);
            if fault == Fault::Overflow && !self.system.explore(true).is_some_and(is_quiet) {
                faults.is_cut = true;
            } else {
                faults.add(fault, true);
            }
        }
        // What a run that fails would have gone on to do is not defined.
        let has_failed = faults.certain.iter().any(|&fault| fault != Fault::Unexpected);
        let (traps, all_parts) = (self.traps(), self.parts(&|_| true));
        for who in 0..self.system.machines.len() {
            for trap in traps.iter().filter(|trap| self.is_stuck(trap, who)) {
                let mut held_back = trap.iter().flat_map(|&at| &self.nodes[at].held_back);
                if !held_back.any(|&other| other == who) {
                    faults.add(Fault::Deadlock, self.is_beyond_help(trap, who));
                }
            }
            // Whether what is cut could have helped is not known here.
            let is_cut_trap = |part: &&BTreeSet<usize>| {
                part.iter().all(|&at| self.next(at).all(|to| part.contains(&to)))
                    && part.iter().flat_map(|&at| &self.nodes[at].edges).all(|edge| {
                        edge.to.is_ok() || edge.to == Err(Fault::Overflow) && edge.who != who
                    })
                    && part.iter().any(|&at| self.nodes[at].stops)
            };
            if all_parts.iter().filter(is_cut_trap).any(|part| self.is_stuck(part, who)) {
                faults.add(Fault::Deadlock, false);
            }
            let is_completing = |at: usize| !self.worlds[at].instances[who].completed.is_empty();
            let fails = |at: usize| {
                self.nodes[at].edges.iter().any(|own| {
                    own.who == who && own.to.is_err_and(|fault| fault != Fault::Overflow)
                })
            };
            if traps.iter().any(|trap| trap.iter().all(|&at| is_completing(at)))
                || self.starves(who)
            {
                faults.add(Fault::Livelock, true);
            } else if self
                .reaching(&|_| true, &|at| !is_completing(at) || fails(at))
                .contains(&false)
            {
                faults.add(Fault::Livelock, false);
            }
        }
        for rule in rules {
            if !self.meets(rule) {
                faults.add(Fault::Temporal, true);
            } else if !matches!(rule, Rule::Never(_) | Rule::Always(_)) {
                faults.possible.extend(has_failed.then_some(Fault::Temporal));
                faults.has_open_rule |= faults.is_cut;
            }
        }
        faults
    }

    fn dead(&self) -> BTreeSet<String> {
        let machines = || self.system.machines.iter().map(|drawing| drawing.0);
        let vertices = machines().flat_map(|machine| machine.vertices.rows());
        let states =
            vertices.filter(|own| matches!(own.kind, VertexKind::State | VertexKind::Final));
        let transitions = machines().flat_map(|machine| machine.transitions.rows());
        let ids = states.map(|own| &own.id).chain(transitions.map(|own| &own.id));
        ids.filter(|id| !self.passed.contains(id.as_str())).cloned().collect()
    }

    /// The strongly connected parts of the states that are `kept`.
    fn parts(&self, kept: &dyn Fn(usize) -> bool) -> Vec<BTreeSet<usize>> {
        let mut graph = DiGraphMap::<usize, ()>::new();
        for at in (0..self.nodes.len()).filter(|&at| kept(at)) {
            graph.add_node(at);
            graph.extend(self.next(at).filter(|&to| kept(to)).map(|to| (at, to)));
        }
        petgraph::algo::kosaraju_scc(&graph).into_iter().map(BTreeSet::from_iter).collect()
    }

    pub fn next(&self, at: usize) -> impl Iterator<Item = usize> {
        self.nodes[at].edges.iter().filter_map(|edge| edge.to.ok())
    }

    /// The parts that no run leaves or stops in. Every fair run that does not stop stays in one.
    pub(super) fn traps(&self) -> Vec<BTreeSet<usize>> {
        let mut parts = self.parts(&|_| true);
        parts.retain(|part| {
            part.iter()
                .all(|&at| !self.nodes[at].stops && self.next(at).all(|to| part.contains(&to)))
        });
        parts
    }

    /// For each state, whether a run through states that are `before` comes to a `goal`.
    pub(super) fn reaching(
        &self,
        before: &dyn Fn(usize) -> bool,
        goal: &dyn Fn(usize) -> bool,
    ) -> Vec<bool> {
        let mut found: Vec<bool> = (0..self.nodes.len()).map(goal).collect();
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for at in (0..self.nodes.len()).rev() {
                if !found[at] && self.next(at).any(|to| found[to]) && before(at) {
                    (found[at], has_grown) = (true, true);
                }
            }
        }
        found
    }

    /// Whether `who` takes a transition on a cycle within `part`.
    fn moves(&self, part: &BTreeSet<usize>, who: usize) -> bool {
        let stays = |edge: &Edge| edge.to.is_ok_and(|to| part.contains(&to));
        let mut edges = part.iter().flat_map(|&at| &self.nodes[at].edges);
        edges.any(|edge| edge.who == who && edge.takes_transition && stays(edge))
    }

    fn is_stuck(&self, trap: &BTreeSet<usize>, who: usize) -> bool {
        let (drawing, world) = (self.system.machines[who], &self.worlds[*trap.first().unwrap()]);
        let own = &world.instances[who];
        let mut innermost =
            own.active.iter().filter(|&&state| drawing.regions(Some(state)).is_empty());
        let goes_on = |other: usize| {
            world.instances[other].has_ended
                || self.moves(trap, other)
                || trap.iter().any(|&at| self.nodes[at].held_back.contains(&other))
        };
        let is_at_rest = own.has_ended
            || innermost.clone().any(|&state| drawing.is_tagged(state, "#end"))
                && innermost.all(|&state| {
                    drawing.is_tagged(state, "#end")
                        || drawing.0.vertices[state].kind == VertexKind::Final
                })
            || own.home.as_ref() == Some(&own.active)
                && (0..world.instances.len()).any(|other| other != who && goes_on(other));
        !is_at_rest && !self.moves(trap, who)
    }

    /// Whether `who` surely stays stuck, even if no outside event is held back from here on.
    fn is_beyond_help(&self, trap: &BTreeSet<usize>, who: usize) -> bool {
        let first = trap.iter().take(1).map(|&at| self.worlds[at].clone()).collect();
        self.system.explore_from(first, false).is_some_and(|freed| {
            let mut edges = freed.nodes.iter().flat_map(|node| &node.edges);
            !edges.any(|edge| edge.who == who && edge.takes_transition)
        })
    }

    /// Whether `who` has `#progress` states, and can go on for ever without them.
    fn starves(&self, who: usize) -> bool {
        let drawing = self.system.machines[who];
        let is_progress = |state| drawing.is_tagged(state, "#progress");
        let lacks =
            |at: usize| !self.worlds[at].instances[who].active.iter().any(|&own| is_progress(own));
        drawing.0.vertices.ids().any(is_progress)
            && self.parts(&lacks).iter().any(|part| self.moves(part, who))
    }
}
