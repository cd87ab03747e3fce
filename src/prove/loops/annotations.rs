//! Why a user's invariant or variant is not used: a witness, or else that the solver gave up.

use super::invariants::Invariants;
use super::termination::is_no_variant;
use crate::exec::{Machine, Run, Script, initial_values, values_in, values_of};
use crate::logic::{Evaluator, State, Stop, Term, Var};
use crate::outcome::{Code, Finding, Values};
use crate::prove::contract::with_example;
use crate::solver::Prover;
use crate::symbolic::{ControlGraph, CutLoop, Loops, Point, Summary, Symbols, Valuation, Walker};
use crate::system::{Annotation, Net};
use crate::witness::replay::{plan, unknowns};
use crate::witness::shrink::smallest;

const GAVE_UP: &str = "could be neither proved nor refuted, since Z3 gave up";
const GAVE_UP_HELP: &str = "it may well be right: raise `--effort`, or say it without products and divisions of two variables";

/// The loops of one activity, cut at their heads, and what was proved of them.
pub struct Review<'a> {
    pub net: &'a Net,
    pub graph: &'a ControlGraph,
    pub inputs: &'a [Var],
    pub symbols: &'a Symbols,
    pub summary: &'a Summary<'a>,
    pub invariants: &'a Invariants,
    pub prover: &'a mut Prover,
}

impl<'a> Review<'a> {
    fn cuts(&self, note: &'a Annotation) -> impl Iterator<Item = &'a CutLoop<'a>> + use<'a> {
        self.summary.cuts.iter().filter(|cut| cut.marking.has(note.place))
    }

    /// `runs` are at hand already, and may show the invariant to be false.
    pub fn bad_invariant<'r>(
        &mut self,
        note: &'a Annotation,
        mut runs: impl Iterator<Item = &'r Run>,
    ) -> Finding {
        if self.cuts(note).next().is_none() {
            return self.misplaced(note);
        }
        let in_known_run = runs.find_map(|run| {
            self.refuted_by(note, &run.initial, Script::from(&run.witness), run.steps.len())
        });
        if let Some(finding) = in_known_run.or_else(|| self.refuted_early(note)) {
            return finding;
        }
        let holds = note.term.is_true();
        for cut in self.cuts(note) {
            for (arrives, point) in &cut.arrivals {
                let is_back = cut.back.as_ref().is_some_and(|(_, back)| back.reach == point.reach);
                let (mut condition, mut at) = (arrives.both(&point.at(&holds).negated()), point);
                if is_back {
                    at = &cut.inside;
                    condition = Term::and([condition, cut.holds.term().clone(), at.at(&holds)]);
                }
                let Some(state) = self.state_at(cut, at, &condition, &note.term) else {
                    continue;
                };
                let (fault, cause) = if is_back {
                    (
                        "was not shown to survive a pass",
                        format!("a pass from {state} would break it"),
                    )
                } else {
                    (
                        "was not shown to hold when the loop is reached",
                        format!("it is false for {state}"),
                    )
                };
                return self
                    .finding(note, fault)
                    .detail("cause", cause)
                    .help("if no run comes to that state, add to the invariants what rules it out; else correct this one");
            }
        }
        self.finding(note, GAVE_UP).help(GAVE_UP_HELP)
    }

    /// What is wrong with the variant, if anything is.
    pub fn bad_variant(&mut self, note: &'a Annotation) -> Option<Finding> {
        if self.cuts(note).next().is_none() {
            return Some(self.misplaced(note));
        }
        let facts = self.invariants.facts(self.summary);
        for cut in self.cuts(note) {
            let fails = is_no_variant(cut, self.summary, &note.term);
            if self.prover.assuming(&facts, |prover| prover.find(&fails).is_never()) {
                continue;
            }
            return Some(match self.state_at(cut, &cut.inside, &fails, &note.term) {
                Some(state) => self
                    .finding(note, "was not shown to be at least 0 and to fall on each pass")
                    .detail("cause", format!("it fails on a pass from {state}"))
                    .help("correct it, or state an invariant that rules that state out"),
                None => self.finding(note, GAVE_UP).help(GAVE_UP_HELP),
            });
        }
        None
    }

    fn misplaced(&self, note: &Annotation) -> Finding {
        self.finding(note, "is at no decision that every pass of a loop comes by")
            .help("move it to the decision at which the loop is left")
    }

    fn finding(&self, note: &Annotation, fault: &str) -> Finding {
        let element = &self.net.elements[self.net.places[note.place].before];
        let kind = if note.is_variant { "variant" } else { "invariant" };
        let (text, place) = (&note.text, &element.description);
        let message = format!("the {kind} `{text}` of {place} {fault}, so it is not used");
        element.finding(Code::BadInvariant, message)
    }

    /// Looks for a run that breaks the invariant within a few passes.
    fn refuted_early(&mut self, note: &Annotation) -> Option<Finding> {
        const PASSES: usize = 3;
        let unrolled =
            Walker::new(self.net, self.graph, Loops::Unrolled(PASSES), self.symbols).summarise();
        let holds = note.term.is_true();
        let here = unrolled.at_heads.iter().filter(|(marking, _)| marking.has(note.place));
        let broken = Term::or(here.map(|(_, point)| point.reach.both(&point.at(&holds).negated())));
        let model = self.prover.probe(&broken).example()?;
        let model = smallest(self.prover, &broken, &unknowns(self.inputs, &unrolled), model);
        let (initial, script) = plan(self.inputs, &unrolled, &model)?;
        let length = script.steps.len();
        self.refuted_by(note, &initial, script, length)
    }

    /// Performs so many `steps`, and says where the invariant is first false.
    fn refuted_by(
        &self,
        note: &Annotation,
        initial: &State,
        mut script: Script,
        steps: usize,
    ) -> Option<Finding> {
        let (mut machine, mut visits) = (Machine::new(self.net, initial), 0);
        for _ in 0..steps {
            let step = machine.advance(&mut script).ok()?;
            visits += usize::from(self.net.transitions[step].gives.contains(&note.place));
            if !machine.marking.has(note.place) {
                continue;
            }
            match Evaluator::new(&machine.state).truth(&note.term) {
                Ok(true) => continue,
                Err(Stop::Beyond(_)) => return None,
                _ => {}
            }
            let fault = match visits {
                0 | 1 => "is false when the loop is first reached".to_owned(),
                _ => format!("is false on visit {visits} of a run"),
            };
            let given = initial_values(&self.net.process, initial);
            let mut finding = with_example(self.finding(note, &fault), Some(given));
            let here = values_in(&note.term, &machine.state);
            if !here.is_empty() {
                finding = finding.detail("cause", format!("here {here}"));
            }
            return Some(finding.help("correct the invariant, or the action that breaks it"));
        }
        None
    }

    /// What the variables of `term` and of the loop are at `point`, in some state that meets `condition`
    /// and all that was proved. The evaluator has confirmed that state.
    fn state_at(
        &mut self,
        cut: &CutLoop,
        point: &Point,
        condition: &Term,
        term: &Term,
    ) -> Option<Values> {
        let condition = condition.both(&self.invariants.facts(self.summary));
        let symbols = [self.inputs, &self.summary.open].concat();
        let model = self.prover.probe(&condition).example()?;
        let values = smallest(self.prover, &condition, &symbols, model).state(&symbols)?;
        let mut evaluator = Evaluator::new(&values);
        if !evaluator.holds(&condition) {
            return None;
        }
        let written = cut.found.written.iter().filter(|var| var.is_named()).cloned();
        let vars: Vec<Var> = term.vars().into_iter().chain(written).collect();
        let value = |var: &Var| {
            let is_set = evaluator.holds(&point.at(&var.has_value()));
            Some((var.clone(), evaluator.value(&point.value(var)).ok().filter(|_| is_set)?))
        };
        Some(values_of(vars.iter().cloned(), &vars.iter().filter_map(value).collect()))
    }
}
