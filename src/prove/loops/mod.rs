//! Loops: proved for any number of passes where that is possible, and searched where it is not.

mod annotations;
mod candidates;
mod horn;
mod houdini;
mod hull;
mod search;
mod template;
mod termination;

pub use template::Invariants;

use self::annotations::Review;
use self::candidates::Stage;
use self::termination::Ends;
use crate::explore::ControlGraph;
use crate::logic::{OrderedMap, Term};
use crate::outcome::{Assumed, Assumption, Code, Finding, LoopRow};
use crate::program::Section;
use crate::prove::Method;
use crate::prove::session::{Reason, Session, Status};
use crate::symbolic::walk::{Frame, Loops, Summary, Walker};
use crate::system::{Element, Net};

pub struct LoopProof {
    /// Of everything but termination.
    pub status: Status,
    pub is_safe: bool,
    pub ends: bool,
    pub invariants: Invariants,
    /// The passes up to which no run fails, where that is all that is known.
    pub bound: Option<usize>,
    /// The scenarios in which no run was completed within that bound.
    pub unreached: Vec<String>,
    pub rows: Vec<LoopRow>,
    pub assumptions: Vec<Assumption>,
    pub findings: Vec<Finding>,
}

impl Default for LoopProof {
    fn default() -> Self {
        Self {
            status: Status::Open(Reason::NotTried),
            is_safe: false,
            ends: false,
            invariants: Invariants::default(),
            bound: None,
            unreached: Vec::new(),
            rows: Vec::new(),
            assumptions: Vec::new(),
            findings: Vec::new(),
        }
    }
}

impl LoopProof {
    pub fn is_total(&self) -> bool {
        self.status.is_proved() && self.ends
    }
}

impl Session<'_> {
    pub fn prove_loops(&mut self, graph: &ControlGraph) -> LoopProof {
        let summary = Walker::new(self.net, graph, Loops::Cut, &self.symbols).summarise();
        let mut proof = LoopProof::default();
        if self.options.solver == Method::Random {
            return proof;
        }
        let topic = self.prover.turn_to(Some("termination"));
        let mut endings: Vec<_> =
            summary.frames.iter().map(|frame| self.counter(&summary, frame)).collect();
        self.prover.turn_to(topic);
        let mut complete = None;
        for stage in Stage::ALL {
            if !self.strengthen(stage, graph, &summary, &mut proof) {
                continue;
            }
            let scope = self.prover.open();
            self.prover.assume(&proof.invariants.facts(&summary));
            if !proof.status.is_proved() {
                let safety = self.discharge_all(&summary, &summary.obligations);
                proof.is_safe = safety.is_proved();
                proof.status = safety.and(self.discharge_end(&summary));
            }
            for (frame, ends) in summary.frames.iter().zip(&mut endings).filter(|(_, ends)| {
                ends.is_none() && (stage != Stage::Counters || !proof.status.is_open())
            }) {
                let topic = self.prover.turn_to(Some("termination"));
                *ends = self.why_it_ends(graph, &summary, frame);
                self.prover.turn_to(topic);
            }
            proof.ends = endings.iter().all(Option::is_some);
            if proof.status.is_proved() && !proof.ends && stage == Stage::Linear {
                self.search_endless(graph, &summary, &endings);
            }
            self.prover.close(scope);
            // Most faults are shallow, and cheaper to find than the later kinds of invariant.
            if stage == Stage::Linear && !proof.is_total() && self.failures.is_empty() {
                complete = self.search(graph, self.options.unroll.min(8), &mut proof);
                if proof.status.is_open() && self.options.solver == Method::Auto {
                    proof.status = self.sweep_constants().unwrap_or(proof.status);
                }
            }
            let settled = (proof.is_total() || complete.is_some())
                && self.unused_invariants(&summary, &proof.invariants).is_empty();
            if settled || !self.failures.is_empty() || !self.doubtful.is_empty() {
                break;
            }
        }
        if complete.is_none()
            && proof.status.is_open()
            && self.failures.is_empty()
            && self.doubtful.is_empty()
        {
            complete = self.search(graph, self.options.unroll, &mut proof);
        }
        if let Some(passes) = complete {
            (proof.is_safe, proof.ends) = (true, true);
            endings
                .iter_mut()
                .filter(|ends| ends.is_none())
                .for_each(|ends| *ends = Some(Ends::Within(passes)));
        }
        self.explain(graph, &summary, &endings, &mut proof);
        proof
    }

    /// The cheap invariants, for work that needs no proof.
    pub fn linear_invariants(&mut self, graph: &ControlGraph) -> Invariants {
        let summary = Walker::new(self.net, graph, Loops::Cut, &self.symbols).summarise();
        let mut proof = LoopProof::default();
        self.strengthen(Stage::Linear, graph, &summary, &mut proof);
        proof.invariants
    }

    /// The positions of the user's invariants that are not among those established.
    fn unused_invariants(&self, summary: &Summary, invariants: &Invariants) -> Vec<usize> {
        let stated = self.net.annotations.iter().enumerate().filter(|(_, note)| !note.is_variant);
        let is_used = |note: &crate::system::Annotation| {
            let mut frames =
                summary.frames.iter().filter(|frame| frame.marking.has(note.place)).peekable();
            frames.peek().is_some()
                && frames.all(|frame| invariants.stated(frame).contains(&note.term.is_true()))
        };
        stated.filter(|(_, note)| !is_used(note)).map(|(at, _)| at).collect()
    }

    fn explain(
        &mut self,
        graph: &ControlGraph,
        summary: &Summary,
        endings: &[Option<Ends>],
        proof: &mut LoopProof,
    ) {
        let net = self.net;
        let mut rows: OrderedMap<String, LoopRow> = OrderedMap::default();
        for (frame, ends) in summary.frames.iter().zip(endings) {
            let decision = decision_of(net, graph, frame);
            let (stated, inferred) = proof.invariants.shown(net, frame);
            let row = LoopRow {
                node: decision.id.clone(),
                label: decision.description.clone(),
                stated,
                inferred,
                ends: ends.as_ref().map(|ends| ends.describe(net)),
            };
            // With parallel branches, one drawn loop can be several here.
            if rows.get(&decision.id).is_some_and(|first| first.ends.is_none() || ends.is_some()) {
                continue;
            }
            let name = format!("the loop at {}", decision.description);
            let advice = |section: Section, word: &str, example: &str| {
                format!(
                    "write `{word}: {example}` in its notes, or {}",
                    section.suggest(decision.key(), example)
                )
            };
            match ends {
                Some(Ends::WayOut) => proof.assumptions.push(Assumption {
                    about: Assumed::WayOut,
                    text: format!(
                        "{name} ends only if the way out that it offers is taken at some time"
                    ),
                }),
                None if proof.status.is_proved() => {
                    let finding = decision
                        .finding(Code::MissingVariant, format!("{name} was not shown to end"));
                    proof.findings.push(finding.help(advice(
                        Section::Variants,
                        "variant",
                        "<a number that falls on each pass, and is at least 0>",
                    )));
                }
                _ => {}
            }
            let loose = self
                .loose_variables(summary, frame)
                .filter(|_| proof.status.is_open() && rows.get(&decision.id).is_none());
            if let Some(names) = loose {
                let finding = decision.finding(
                    Code::MissingInvariant,
                    format!("{name} needs an invariant that says more about {names}"),
                );
                let known = if row.inferred.is_empty() {
                    "nothing".to_owned()
                } else {
                    row.inferred.join(" and ")
                };
                let help =
                    advice(Section::Invariants, "invariant", "<what holds before each pass>");
                proof.findings.push(finding.detail("known", known).help(help));
            }
            rows.insert(decision.id.clone(), row);
        }
        proof.rows = rows.into_values().collect();
        let unused = self.unused_invariants(summary, &proof.invariants);
        let mut review = Review {
            net,
            graph,
            inputs: &self.contract.inputs,
            symbols: &self.symbols,
            summary,
            invariants: &proof.invariants,
            prover: self.prover,
        };
        for note in unused.into_iter().filter_map(|at| net.annotations.get(at)) {
            let runs = self.failures.iter().map(|failure| &failure.run);
            proof.findings.push(review.bad_invariant(note, runs));
        }
        let variants = net.annotations.iter().filter(|note| note.is_variant);
        proof.findings.extend(variants.filter_map(|note| review.bad_variant(note)));
    }

    /// The variables that the loop changes and that some obligation depends on.
    fn loose_variables(&self, summary: &Summary, frame: &Frame) -> Option<String> {
        let checks =
            summary.obligations.iter().filter_map(|obligation| obligation.fails.conjuncts().pop());
        let goals = [&self.contract.post, &self.contract.invariants, &self.contract.types]
            .map(|goal| summary.at_end(goal));
        let later = summary
            .frames
            .iter()
            .flat_map(|other| other.found.written.iter().map(|var| other.entry.value(var)));
        let needed: Vec<Term> = checks.chain(goals).chain(later).collect();
        let needed = Term::subterms(&needed);
        let named = frame.found.written.iter().filter(|var| var.is_named());
        let (used, others): (Vec<_>, Vec<_>) =
            named.partition(|var| needed.contains(&&frame.inside.value(var)));
        let names = if used.is_empty() && summary.frames.len() == 1 { others } else { used };
        (!names.is_empty()).then(|| crate::base::text::quoted(names.iter().map(|var| var.name())))
    }
}

/// The node that a report calls the loop by: the first one at which it can be left.
fn decision_of<'n>(net: &'n Net, graph: &ControlGraph, frame: &Frame) -> &'n Element {
    let found = frame.found;
    let moves = || {
        [&found.head].into_iter().chain(&found.states).flat_map(|&state| &graph.states[state].moves)
    };
    let repeats =
        |element| found.steps.iter().any(|&step| net.transitions[step].element == element);
    let exit = moves()
        .find(|next| !found.holds(next.to) && repeats(net.transitions[next.step].element))
        .map(|next| next.step);
    let step = exit.or(found.steps.first().copied());
    &net.elements
        [step.map_or_else(|| crate::base::Id::new(0), |step| net.transitions[step].element)]
}
