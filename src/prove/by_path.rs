//! One path at a time: its inputs, its scenario, and whether it meets the specification.

use crate::explore::Move;
use crate::logic::{OrderedSet, Set, Stage, Term};
use crate::outcome::{Code, Derivation, Match};
use crate::paths::{Path, Stop};
use crate::program::LinkId;
use crate::prove::Method;
use crate::prove::activity::Analysis;
use crate::prove::contract::Live;
use crate::prove::matching::{Estimate, Inputs, Matching, matching};
use crate::prove::session::{Reason, Session, Status};
use crate::solver::{Answer, Proof, Prover, is_hard};
use crate::symbolic::pre_assertions;
use crate::symbolic::walk::{Kind, Loops, Summary, Walker};
use crate::system::Role;

pub struct Examined {
    pub path: Path,
    /// When a run follows it, over the initial state and the summary's open symbols.
    pub condition: Term,
    pub matching: Matching,
    pub status: Status,
    /// The guards in prose that it passes.
    pub prose: Vec<String>,
    /// Whether it passes prose that may change a result.
    pub informal: bool,
    pub derivations: Vec<Derivation>,
}

impl Session<'_> {
    /// The runs that follow `path`, and the condition that one does.
    pub fn along<'g>(
        &self,
        analysis: &Analysis<'g>,
        path: &Path,
        loops: Loops,
    ) -> (Summary<'g>, Term) {
        let (net, paths) = (analysis.net, self.paths);
        let links: Set<LinkId> = path.links.iter().copied().collect();
        let allows = |next: &Move| next.steps().all(|step| paths.allows(net, &links, step));
        let summary =
            Walker::new(net, analysis.graph, loops, &self.symbols).allowing(&allows).summarise();
        // A run can end inside a fork's box, and then does not follow a path that leaves the box.
        let is_last = |step| {
            net.transitions[step]
                .gives
                .iter()
                .any(|&place| net.places[place].link == path.links.last().copied())
        };
        let arrivals = summary.visits.iter().filter(|visit| visit.passing.steps().any(is_last));
        let condition = match net.skeleton.is_concurrent() && !path.links.is_empty() {
            true => summary.ends().both(&Term::or(arrivals.map(|visit| visit.taken.clone()))),
            false => summary.ends(),
        };
        (summary, condition)
    }

    fn estimate(
        &mut self,
        analysis: &Analysis,
        path: &Path,
        summary: &Summary,
        condition: &Term,
    ) -> Estimate {
        let facts = analysis.facts(summary);
        let at_most = Inputs::new(condition.both(&facts), &summary.open);
        if summary.frames.is_empty() && !analysis.loose {
            return Estimate { at_least: at_most.clone(), at_most };
        }
        // Where every run ends, an input from which none leaves the path is one of the path's.
        let leaves =
            Inputs::new(Term::or(summary.leaves.iter().cloned()).both(&facts), &summary.open);
        let is_single = !self.net.skeleton.is_concurrent() || self.paths.count() == 1u8.into();
        let stays =
            if analysis.always_ends && is_single { leaves.excluded() } else { Term::bool(false) };
        if stays.is(true) {
            return Estimate {
                at_least: Inputs::new(stays.clone(), &[]),
                at_most: Inputs::new(stays, &[]),
            };
        } else if analysis.loose {
            return Estimate { at_least: Inputs::new(stays, &[]), at_most };
        }
        let (unrolled, follows) = self.along(analysis, path, Loops::Unrolled(3));
        Estimate { at_least: Inputs::new(Term::or([follows, stays]), &unrolled.open), at_most }
    }

    /// Matches `path`, and judges it unless `whole` already says that all paths are right.
    pub fn examine(&mut self, analysis: &Analysis, path: Path, whole: Option<Status>) -> Examined {
        let runs = self.along(analysis, &path, Loops::Cut);
        self.examine_runs(analysis, path, runs, whole.filter(|whole| whole.is_proved()))
    }

    /// Examines the `paths` of an activity that has the status `whole`. Where that is no proof, most are still right.
    pub fn examine_all(
        &mut self,
        analysis: &Analysis,
        paths: &[&Path],
        whole: Status,
    ) -> Vec<Examined> {
        const TOGETHER: usize = 100;
        let mut examined = Vec::new();
        let is_worth = !whole.is_proved()
            && self.options.shortcuts.batches
            && self.options.solver != Method::Random
            && analysis.is_safe;
        for paths in paths.chunks(if is_worth { TOGETHER } else { 1 }) {
            let has_failed = |path: &Path| {
                self.failures.iter().any(|failure| failure.path.as_ref() == Some(path))
            };
            let runs: Vec<_> = paths
                .iter()
                .map(|path| (has_failed(path), self.along(analysis, path, Loops::Cut)))
                .collect();

            let faults = runs.iter().map(|(has_failed, (summary, condition))| {
                let any = || {
                    Term::or(
                        self.final_obligations(summary)
                            .into_iter()
                            .map(|obligation| obligation.fails),
                    )
                };
                (is_worth && !has_failed)
                    .then(|| Term::and([condition.clone(), analysis.facts(summary), any()]))
            });
            let proofs = self.prove_most(faults.collect());
            for ((&path, (has_failed, runs)), proof) in paths.iter().zip(runs).zip(proofs) {
                let known = if has_failed {
                    Some(Status::Refuted)
                } else {
                    proof.map(Status::Proved).or(Some(whole).filter(|whole| whole.is_proved()))
                };
                examined.push(self.examine_runs(analysis, path.clone(), runs, known));
            }
        }
        examined
    }

    /// One proof for all the `faults` that cannot happen, once the few that can are set aside.
    fn prove_most(&mut self, mut faults: Vec<Option<Term>>) -> Vec<Option<Proof>> {
        const FEW: usize = 6;
        if faults.iter().all(Option::is_none) {
            return vec![None; faults.len()];
        }
        // A switch for each lets the solver keep the one large formula, and what it has learnt of it.
        let switches: Vec<Term> =
            faults.iter().map(|_| self.symbols.bool("path asked").term().clone()).collect();
        let switched = faults
            .iter()
            .zip(&switches)
            .filter_map(|(fault, switch)| Some(switch.both(fault.as_ref()?)));
        let any = factored(switched.collect());
        // It stands for many probes, so it gets their budget unless Z3 may well lose it.
        let ask = if any.has_data() || is_hard(&any) { Prover::probe } else { Prover::find };
        let proof = self.prover.assuming(&any, |prover| {
            for _ in 0..FEW {
                let model = match ask(prover, &Term::bool(true)) {
                    Answer::Example(model) => model,
                    other => return other.proof(),
                };
                for (fault, switch) in faults.iter_mut().zip(&switches) {
                    if fault.take_if(|fault| model.truth(fault) != Some(false)).is_some() {
                        prover.assume(&switch.negated());
                    }
                }
            }
            None
        });
        faults.iter().map(|fault| fault.as_ref().and(proof)).collect()
    }

    /// The path is judged unless its status is `known`.
    fn examine_runs(
        &mut self,
        analysis: &Analysis,
        path: Path,
        (summary, condition): (Summary, Term),
        known: Option<Status>,
    ) -> Examined {
        let estimate = self.estimate(analysis, &path, &summary, &condition);
        let topic = self.prover.turn_to(None);
        let matching = matching(self.prover, self.contract, &estimate);
        self.prover.turn_to(Some(crate::solver::OBLIGATION));

        let scope = self.prover.open();
        self.prover.assume(&condition.both(&analysis.facts(&summary)));
        let status = match known {
            Some(status) => status,
            _ if self.options.solver == Method::Random => Status::Open(Reason::NotTried),
            _ => self.judge(analysis, &summary, &matching),
        };
        self.prover.turn_to(None);
        let scenarios = matching.scenarios.iter().filter_map(|&at| self.contract.scenarios.get(at));
        let scenarios =
            scenarios.filter(|_| self.options.derivations && analysis.is_straight(&path, &summary));
        let derivations = scenarios
            .collect::<Vec<_>>()
            .into_iter()
            .map(|scenario| self.derivation(&summary, scenario))
            .collect();
        self.prover.turn_to(topic);
        self.prover.close(scope);

        let steps =
            || summary.visits.iter().map(|visit| &analysis.net.transitions[visit.passing.step]);
        let doubted = |code| {
            steps().filter(move |step| step.doubt.as_ref().is_some_and(|doubt| doubt.code == code))
        };
        let is_outer = |step: &&crate::system::Transition| {
            step.gives.iter().any(|&place| {
                self.net.places[place].link.is_some_and(|link| path.links.contains(&link))
            })
        };
        let prose = doubted(Code::InformalGuard).filter(is_outer).filter_map(|step| {
            let (branch, element) = (step.branch()?, &self.net.elements[step.element]);
            Some(if branch.is_answer {
                format!("{} {}", element.label, branch.text)
            } else {
                branch.text.clone()
            })
        });
        let (prose, informal) = (prose.collect(), doubted(Code::InformalAction).next().is_some());
        Examined { path, condition, matching, status, prose, informal, derivations }
    }

    /// INVARIANT: the prover assumes that the run follows the path.
    fn judge(&mut self, analysis: &Analysis, summary: &Summary, matching: &Matching) -> Status {
        let steps = summary
            .obligations
            .iter()
            .filter(|obligation| obligation.kind != Kind::Stuck && !analysis.is_safe);
        let steps: Vec<_> = steps.cloned().collect();
        let safety = self.discharge_all(summary, &steps);
        // The method's implication: the test condition and the path's give its pre-assertion, which
        // `at_end` makes in one substitution where a derivation shows one for each step.
        let scenario = matching
            .scenarios
            .first()
            .and_then(|&at| self.contract.scenarios.get(at))
            .filter(|_| matching.within);
        let goal = match (scenario, matching.kind) {
            (Some(scenario), _) => Some(Term::and(
                [
                    &scenario.guard,
                    &scenario.defining,
                    &self.contract.invariants,
                    &self.contract.types,
                ]
                .map(Term::clone),
            )),
            (None, Match::OutsidePrecondition) => Some(Term::bool(false)),
            _ => None,
        };
        let proof = goal.and_then(|goal| {
            self.prover.probe(&summary.on_ending(&summary.at_end(&goal)).fails).proof()
        });
        // Where scenarios overlap another one may be met, so only the whole postcondition can refute.
        safety.and(proof.map_or_else(|| self.discharge_end(summary), Status::Proved))
    }

    /// Hoare's rules, applied backwards. What is checked is the assertion that they arrive at.
    fn derivation(&mut self, summary: &Summary, scenario: &Live) -> Derivation {
        let (net, process) = (self.net, &self.net.process);
        // The reader sees the condition as it was written, and the solver its total reading.
        let (mut shown, mut total) = (scenario.written.defining.clone(), scenario.defining.clone());
        let mut steps = Vec::new();
        for visit in summary.visits.iter().rev() {
            for id in visit.passing.steps().rev() {
                let (step, element) = (&net.transitions[id], net.element_of(id));
                let read = visit.choices.iter().flat_map(|choice| &choice.symbols).cloned();
                [shown, total] = pre_assertions(&step.statements, read, [shown, total]);
                let label = match step.branch() {
                    _ if step.role == Role::Silent => continue,
                    Some(branch) if !branch.text.is_empty() => {
                        format!("{} [{}]", element.label, branch.text)
                    }
                    _ => element.label.clone(),
                };
                steps.push((label, net.show(&shown)));
            }
        }
        steps.reverse();
        // At the start, every variable that has a value has its initial one.
        let initial = net.initial_values();
        if let Some((_, first)) = steps.first_mut() {
            *first = shown.substitute(&initial).to_string();
        }
        let answer = self.prover.probe(&scenario.guard.both(&total.substitute(&initial).negated()));
        Derivation {
            scenario: scenario.id.clone(),
            test_condition: process.pre.both(&scenario.written.guard).to_string(),
            steps,
            defining: net.show(&scenario.written.defining),
            holds: if answer.is_never() { Some(true) } else { answer.example().map(|_| false) },
        }
    }
}

/// The disjunction of `cases`, with what they all say stated once.
fn factored(cases: Vec<Term>) -> Term {
    let cases: Vec<OrderedSet<Term>> =
        cases.iter().map(|case| case.conjuncts().into_iter().collect()).collect();
    let first = cases.first().into_iter().flatten();
    let common: OrderedSet<&Term> =
        first.filter(|part| cases.iter().all(|case| case.contains(*part))).collect();
    let own = cases
        .iter()
        .map(|case| Term::and(case.iter().filter(|part| !common.contains(part)).cloned()));
    Term::and(common.iter().copied().cloned().chain([Term::or(own)]))
}

impl Analysis<'_> {
    /// Whether `summary`, which is that of `path`, is one line of steps.
    fn is_straight(&self, path: &Path, summary: &Summary) -> bool {
        let mut states =
            summary.visits.iter().map(|visit| visit.passing).collect::<Vec<_>>().into_iter();
        let mut at = self.graph.start;
        let follows = states.all(|passing| {
            self.graph.states[std::mem::replace(&mut at, passing.to)]
                .moves
                .iter()
                .any(|next| std::ptr::eq(next, passing))
        });
        follows
            && summary.frames.is_empty()
            && summary.end.is_some()
            && path.stops.iter().all(|stop| matches!(stop, Stop::Node(_)))
    }
}

impl Examined {
    /// The condition for a reader: simplified, and without what only the prover knows of.
    pub fn shown_condition(&self) -> String {
        let boxed = self.path.stops.iter().any(|stop| matches!(stop, Stop::Box(_)));
        let internal = |var: &crate::logic::Var| {
            matches!(var.stage(), Stage::Fresh(_)) && (boxed || !var.is_named())
        };
        let known =
            self.condition.conjuncts().into_iter().filter(|part| !part.vars().iter().any(internal));
        let formal = crate::logic::simplified_conjunction(&Term::and(known));
        let brackets = formal.conjuncts().len() == 1
            && !self.prose.is_empty()
            && formal.to_string().contains(" or ");
        let formal = (!formal.is(true) || self.prose.is_empty())
            .then(|| if brackets { format!("({formal})") } else { formal.to_string() });
        crate::base::text::joined(
            formal.into_iter().chain(self.prose.iter().map(|words| format!("\"{words}\""))),
            " and ",
        )
    }
}
