//! Two versions of one activity that are not drawn alike: what may be concluded of them.

use super::findings::differences;
use super::inquiry::{Evidence, Found, Inquiry};
use super::trial::Witness;
use super::versions::{Version, Versions};
use crate::base::Diagnostic;
use crate::commands::Subject;
use crate::exec::{self, Script};
use crate::logic::{OrderedSet, State};
use crate::outcome::{
    Assumed, Assumption, Both, Code, Comparison, Difference, Finding, Likeness, Side, route,
};
use crate::program::{Context, Program, Unguarded, understand};
use crate::prove::Options;
use crate::prove::contract::Contract;
use crate::solver::Prover;
use crate::system::Net;

pub struct Compared {
    pub comparison: Comparison,
    /// The ids of the activities that were compared within their calls.
    pub callees: Both<Vec<String>>,
    pub is_understood: bool,
}

/// One activity in both versions.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub contexts: Both<Context<'a>>,
    pub subjects: Both<Subject<'a>>,
    pub options: &'a Options,
}

fn in_version(side: Side, context: Context, finding: &Finding) -> Difference {
    let mut finding = Finding {
        message: format!("in the {} version, {}", side.name(), finding.message),
        ..finding.clone()
    };
    finding.file.get_or_insert_with(|| context.model.file.clone());
    Difference::plain(side, finding)
}

impl<'a> Job<'a> {
    /// `blank` names the activity, and says nothing yet.
    pub fn compare(self, blank: Comparison) -> Result<Compared, Vec<Diagnostic>> {
        let programs = Both::of(|side| {
            understand(
                self.contexts[side],
                self.subjects[side].activity,
                self.subjects[side].process(),
            )
        });
        let callees = programs.each().map(|own| {
            own.as_ref().map_or_else(|own| own.notes(), |own| &own.notes).callees.clone()
        });
        let Some(programs) = programs.each().map(|own| own.as_ref().ok()).all() else {
            let mut comparison = blank;
            for side in Side::BOTH {
                let Err(refusals) = &programs[side] else { continue };
                if self.subjects[side].contract.is_some() && !refusals.errors.is_empty() {
                    return Err(refusals.errors.clone());
                }
                let errors = refusals
                    .errors
                    .iter()
                    .map(|own| Finding::from_diagnostic(Code::Unsupported, own));
                let reasons = errors.chain(refusals.findings.iter().cloned());
                comparison
                    .findings
                    .extend(reasons.map(|own| in_version(side, self.contexts[side], &own)));
            }
            return Ok(Compared { comparison, callees, is_understood: false });
        };
        let unsettled = Side::BOTH.into_iter().find_map(|side| {
            let warning =
                programs[side].notes.warnings.iter().find(|own| own.code == Code::MissingGuard)?;
            (self.contexts[side].unguarded == Unguarded::Unsettled)
                .then(|| in_version(side, self.contexts[side], warning))
        });
        let comparison = match unsettled {
            Some(reason) => self.both_ways(blank, reason)?,
            None => self.understood(programs, blank)?,
        };
        Ok(Compared { comparison, callees, is_understood: true })
    }

    /// A verdict must hold whether a flow without a guard is always open, or means `else`.
    fn both_ways(
        self,
        blank: Comparison,
        mut reason: Difference,
    ) -> Result<Comparison, Vec<Diagnostic>> {
        let [open, closed] = [Unguarded::Open, Unguarded::Else].map(|unguarded| {
            let contexts = self.contexts.map(|context| Context { unguarded, ..context });
            Self { contexts, ..self }.compare(blank.clone())
        });
        let (open, closed) = (open?.comparison, closed?.comparison);
        if open.likeness == closed.likeness {
            return Ok(closed);
        }
        let verdicts = format!(
            "{} if it is always open, and {} if it means `else`",
            open.likeness.name(),
            closed.likeness.name()
        );
        reason.finding.severity = crate::outcome::Severity::Unknown;
        reason.finding.details.push(("verdict", verdicts));
        Ok(Comparison { findings: vec![reason], ..blank })
    }

    fn understood(
        self,
        programs: Both<&Program<'a>>,
        mut result: Comparison,
    ) -> Result<Comparison, Vec<Diagnostic>> {
        let contract = match self.subjects.new.contract {
            Some((entry, _)) => {
                let mut prover = Prover::new(self.options.effort);
                prover.assume(&programs.new.process.valid_inputs());
                Some(Contract::new(&programs.new.process, entry, &mut prover, true)?)
            }
            None => None,
        };
        let mut versions = match Versions::new(self.contexts, programs, contract.is_some()) {
            Ok(versions) => versions,
            Err(reason) => {
                return Ok(Comparison {
                    findings: vec![Difference::plain(Side::New, *reason)],
                    ..result
                });
            }
        };
        let (mut reasons, lacks_runs) = self.doubts(&mut versions);
        let assumptions = versions.each.iter().flat_map(|own| &own.net.notes.assumptions);
        result.assumptions = assumptions.cloned().collect::<OrderedSet<_>>().into_iter().collect();
        if contract.is_some()
            && !versions.each.each().map(|own| own.net.process.valid_inputs().to_string()).agree()
        {
            let message = "the precondition has changed, and only the inputs that both versions allow were compared";
            reasons.push(Difference::plain(Side::New, Finding::new(Code::Undecided, message)));
        }
        let mut inquiry = Inquiry::new(&versions, self.options);
        let mut found = if lacks_runs { Found::Open } else { inquiry.decide() };
        if let Found::Different(witnesses) = &mut found {
            witnesses.retain(|own| !rests_on_unread(&versions, own));
            if witnesses.is_empty() {
                found = Found::Open;
            }
        }
        if reasons.is_empty() && matches!(found, Found::Open | Found::OnlyIfProseIsIdle) {
            let unread = versions.each.new.net.notes.unread();
            reasons.extend(unread.map(|own| in_version(Side::New, self.contexts.new, own)));
        }
        let reason = match found {
            Found::Different(witnesses) => {
                result.findings = differences(&versions, &mut inquiry, witnesses, contract.as_ref(), self.options);
                if versions.has_open_steps() {
                    let text = "the steps in prose change nothing in the runs that are shown".to_owned();
                    result.assumptions.push(Assumption { about: Assumed::Prose, text });
                }
                return Ok(Comparison { likeness: Likeness::Different, ..result });
            }
            Found::Same(evidence) if reasons.is_empty() => {
                let grounds = match evidence {
                    Evidence::Solver(_) => "for every input",
                    Evidence::Listed => "in every run",
                };
                return Ok(Comparison { likeness: Likeness::Same, grounds: grounds.to_owned(), ..result });
            }
            _ if !reasons.is_empty() => None,
            Found::OnlyIfProseIsIdle if !versions.has_open_steps() => Some(told_values(&versions)),
            Found::OnlyIfProseIsIdle => Some(idle_prose(&versions)),
            Found::TooLarge => Some(
                Finding::new(Code::Limit, "the two versions have too many states to be compared")
                    .help("compare the parallel branches as activities of their own"),
            ),
            Found::Same(_) | Found::Open => Some(
                Finding::new(Code::Undecided, "no difference was found, and no proof that there is none")
                    .help("raise `--effort`, or write `invariant: <what holds before each pass>` in the notes of a loop that has changed"),
            ),
        };
        reasons.extend(reason.map(|own| Difference::plain(Side::New, own)));
        Ok(Comparison { findings: reasons, ..result })
    }

    /// What keeps the two from being the same, and whether it keeps a difference from being one too.
    fn doubts(self, versions: &mut Versions) -> (Vec<Difference>, bool) {
        let said = |own: &Finding| (own.message.clone(), own.details.clone());
        let notes = Both::of(|side| versions.each[side].net.notes.clone());
        let unread =
            notes.each().map(|own| own.unread().map(said).collect::<crate::logic::Set<_>>());
        let reserved = notes.each().map(|own| {
            own.reservations.iter().map(|own| said(&own.finding)).collect::<crate::logic::Set<_>>()
        });
        // Only a step has a moment, at which it can do the same in both.
        let is_unplaced = |Version { net, labels, .. }: &Version| {
            net.transitions.ids().any(|step| net.is_unexplained(step) && labels[step].is_none())
        };
        let is_open = !unread.agree() || versions.each.iter().any(is_unplaced);
        // What is not read could steer a run by them.
        let steps = versions.each.iter().flat_map(|own| own.net.transitions.rows());
        let has_guards = steps.map(|step| &step.guard).any(|guard| guard.as_value().is_none());
        let mut reasons: Vec<_> =
            versions.gaps.drain(..).map(|own| Difference::plain(Side::New, own)).collect();
        for side in Side::BOTH {
            versions.each[side].is_unread = !unread.agree() || has_guards && !unread.new.is_empty();
            let own = notes[side]
                .unread()
                .filter(|_| is_open)
                .chain(notes[side].reservations.iter().map(|own| &own.finding));
            // What both have is said once.
            let own = own.filter(|own| {
                side == Side::New
                    || !unread.new.contains(&said(own)) && !reserved.new.contains(&said(own))
            });
            reasons.extend(own.map(|own| in_version(side, self.contexts[side], own)));
        }
        if reasons.is_empty() && versions.each.iter().any(is_unplaced) {
            reasons.push(Difference::plain(Side::New, idle_prose(versions)));
        }
        (reasons, !reserved.agree())
    }
}

/// Whether something that is not read could undo the change of results that `witness` shows.
fn rests_on_unread(versions: &Versions, witness: &Witness) -> bool {
    let passes = |side: Side| {
        let steps =
            witness.runs[side].steps.iter().map(|&step| &versions.each[side].net.transitions[step]);
        steps.flat_map(|step| &step.doubt).any(|doubt| doubt.code == Code::Unsupported)
    };
    witness.code == Code::ChangedResult
        && !versions.variables.is_empty()
        && Side::BOTH.into_iter().any(passes)
}

fn told_values(versions: &Versions) -> Finding {
    let names: std::collections::BTreeSet<_> = versions.told.iter().map(|(_, name)| name).collect();
    let names = crate::base::text::quoted(names);
    let message = format!("an output or a send may now show another value of {names}");
    Finding::new(Code::Undecided, message).help("compare the steps that compute it by eye")
}

fn idle_prose(versions: &Versions) -> Finding {
    let steps = versions.each.iter().flat_map(|own| &own.net.notes.unexplained);
    let names: OrderedSet<String> =
        steps.filter_map(|own| Some(own.prose.as_ref()?.mention())).take(12).collect();
    let message = "the versions may differ if a step in prose reads or changes a variable";
    let finding = Finding::new(Code::InformalAction, message).help(
        "say in the glossary what the steps do, or pass `--prose skip` if they change nothing",
    );
    if names.is_empty() {
        finding
    } else {
        finding.detail("steps", crate::base::text::listed(names, crate::base::text::SHOWN))
    }
}

/// An activity that only the version `side` has.
pub fn alone(context: Context, subject: Subject, side: Side, blank: Comparison) -> Compared {
    let (code, words) =
        if side == Side::New { (Code::NewRun, "is new") } else { (Code::LostRun, "is gone") };
    let activity = subject.activity;
    let noun = if activity.use_case.is_some() { "use case" } else { "activity" };
    let mut finding =
        Finding::new(code, format!("{noun} `{}` {words}, with all its runs", activity.name));
    (finding.file, finding.line) =
        (Some(context.model.file_of(activity).to_owned()), activity.line);
    let (program, mut callees) =
        (understand(context, activity, subject.process()), Both::<Vec<String>>::default());
    if let Ok(program) = &program {
        callees[side].clone_from(&program.notes.callees);
        let net = Net::of(program);
        let simplest: State =
            net.process.initial().map(|(own, var)| (var.clone(), own.ty.simplest())).collect();
        let mut generator = crate::witness::generator::Generator::new(0, [&net.process.pre]);
        let valid = net.process.valid_inputs();
        let is_valid = crate::logic::Evaluator::new(&simplest).holds(&valid);
        let initial =
            if is_valid { Some(simplest) } else { generator.initial(&net.process, &valid, None) };
        let run = initial
            .map(|own| exec::run(&net, &own, &mut Script::default(), 1_000).trace(&net, 200));
        finding.details.extend(run.iter().map(|run| ("run", route(&run.steps, None, 24))));
        finding.counterexample = run;
    }
    let findings = vec![Difference::plain(side, finding)];
    Compared {
        comparison: Comparison { likeness: Likeness::Different, findings, ..blank },
        callees,
        is_understood: true,
    }
}
