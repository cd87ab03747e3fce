//! What an edited model must meet to count as repaired.

use crate::base::Diagnostic;
use crate::commands::{Checks, Selection, check, verify};
use crate::outcome::{Assumed, Code, Kind, Outcome, Report, Severity, Verdict};
use crate::program::{Context, Edit, Revision};
use crate::prove::{Method, Options};

/// The command whose verdict must become `proved`. With both, each must.
#[derive(Clone)]
pub struct Standard<'a> {
    pub selection: &'a Selection,
    pub options: Option<Options>,
    pub checks: Option<Checks>,
}

impl<'a> Standard<'a> {
    pub fn verify(selection: &'a Selection, options: &Options) -> Self {
        Self { selection, options: Some(options.clone()), checks: None }
    }

    pub fn check(selection: &'a Selection, checks: &Checks) -> Self {
        Self { selection, options: None, checks: Some(checks.clone()) }
    }

    pub(super) fn effort(&self) -> f64 {
        let of_checks = self.checks.as_ref().map(|checks| checks.effort);
        self.options.as_ref().map(|options| options.effort).or(of_checks).unwrap_or(1.0)
    }

    /// The same with little patience. What it proves is proved all the same.
    pub(super) fn hurried(&self) -> Self {
        let mut this = self.clone();
        if let Some(options) = &mut this.options {
            (options.effort, options.unroll) = (options.effort * 0.02, options.unroll.min(4));
        }
        this.checks.iter_mut().for_each(|checks| checks.effort *= 0.02);
        this
    }

    /// The same without the work that only explains a verdict, or that can give no proof.
    fn terse(&self) -> Self {
        let terse = |options: &Options| Options {
            solver: if options.solver == Method::Auto { Method::Z3 } else { options.solver },
            max_paths: 2,
            derivations: false,
            paths: Vec::new(),
            keep_queries: false,
            ..options.clone()
        };
        Self { options: self.options.as_ref().map(terse), ..self.clone() }
    }

    pub fn judge(
        &self,
        context: Context,
        selection: &Selection,
    ) -> Result<Report, Vec<Diagnostic>> {
        let Some(options) = &self.options else {
            return check(context, selection, &self.checks.clone().unwrap_or_default());
        };
        let mut report = verify(context, selection, options)?;
        let checked = self.checks.as_ref().map(|checks| check(context, selection, checks));
        for other in checked.transpose()?.into_iter().flat_map(|own| own.results) {
            let Some(own) = report.results.iter_mut().find(|own| is_same(own, &other)) else {
                report.results.push(other);
                continue;
            };
            if other.verdict < own.verdict {
                (own.verdict, own.grounds) = (other.verdict, other.grounds);
            }
            for finding in other.findings {
                if !own.findings.iter().any(|known| known.is_same_as(&finding)) {
                    own.findings.push(finding);
                }
            }
            own.arrange_findings(&context.model.file);
        }
        Ok(report)
    }
}

/// What a search may still spend. It counts work and not time, so that its result does not vary.
#[derive(Clone, Copy)]
pub struct Budget {
    /// For reading candidates, each of which costs more the more nodes it has.
    pub reading: usize,
    /// Candidates to judge in full.
    pub judgements: usize,
    /// The most nodes, with those of callees, that are worth a search.
    pub nodes: usize,
    /// Whether only slips are tried, and the first repair is enough.
    pub is_glance: bool,
}

impl Budget {
    pub const GLANCE: Self = Self { reading: 1_500, judgements: 3, nodes: 60, is_glance: true };

    pub fn thorough(effort: f64) -> Self {
        let scaled = |amount: f64| (amount * effort).ceil() as usize;
        Self {
            reading: scaled(6e4),
            judgements: scaled(300.0),
            nodes: usize::MAX,
            is_glance: false,
        }
    }

    pub fn is_spent(&self) -> bool {
        self.reading == 0 || self.judgements == 0
    }

    /// How many repairs are shown.
    pub fn wanted(&self) -> usize {
        if self.is_glance { 1 } else { 3 }
    }
}

/// One failing result, and all that is needed to try edits for it.
pub struct Trial<'t, 'a> {
    pub context: Context<'a>,
    pub revision: &'t mut Revision<'a>,
    pub standard: &'t Standard<'t>,
    /// All the results of the model as it is.
    pub before: &'t [Outcome],
    pub outcome: &'t Outcome,
    pub budget: Budget,
    /// Why no edit could give a proof, once that is known.
    pub obstacle: Option<&'static str>,
}

pub enum Ruling {
    /// Proved, with no harm to another result.
    Mended(Outcome),
    Fails(Outcome),
    Rejected,
}

fn is_same(a: &Outcome, b: &Outcome) -> bool {
    let id = |own: &Outcome| own.activity.as_ref().map(|(id, _)| id.clone());
    (a.kind, id(a), &a.process) == (b.kind, id(b), &b.process)
}

/// The position of the activity that `outcome` is about.
pub fn position(context: Context, outcome: &Outcome) -> Option<usize> {
    let (id, _) = outcome.activity.as_ref()?;
    context.model.activities.iter().position(|own| own.id == *id)
}

/// Whether `new` is got by assuming more of words than `old` did.
fn assumes_more(old: &Outcome, new: &Outcome) -> bool {
    let count = |own: &Outcome| {
        let of_words = |about| matches!(about, Assumed::Prose | Assumed::CompleteDecision);
        own.assumptions.iter().filter(|it| of_words(it.about)).count()
    };
    count(new) > count(old)
}

/// Whether `new` says that something cannot be reached, and `old` does not.
fn loses_a_step(old: &Outcome, new: &Outcome) -> bool {
    let mut dead =
        new.findings.iter().filter(|own| matches!(own.code, Code::DeadNode | Code::DeadTransition));
    dead.any(|own| !old.findings.iter().any(|known| known.is_same_as(own)))
}

impl Trial<'_, '_> {
    /// Judges the model with `edits` made.
    pub fn rule(&mut self, edits: &[Edit]) -> Ruling {
        self.budget.judgements = self.budget.judgements.saturating_sub(1);
        let (standard, narrow) = (self.standard.terse(), self.narrowed());
        let is_alone = narrow.is_none() || self.before.len() == 1 || self.is_local(edits);
        if self.budget.is_glance && self.before.len() > 8 && (!is_alone || narrow.is_none()) {
            return Ruling::Rejected;
        }
        let first = narrow.as_ref().unwrap_or(standard.selection);
        let Ok(mut report) = self.revision.with(edits, |own| standard.judge(own, first)) else {
            return Ruling::Rejected;
        };
        let Some(new) = report.results.iter().find(|own| is_same(own, self.outcome)).cloned()
        else {
            return Ruling::Rejected;
        };
        if new.verdict != Verdict::Proved || new.count(Severity::Error) > 0 {
            // What is left undecided has cost the solver's whole budget.
            if new.findings.iter().all(|own| own.counterexample.is_none()) {
                self.budget.judgements = self.budget.judgements.saturating_sub(15);
            }
            return Ruling::Fails(new);
        }
        if assumes_more(self.outcome, &new) || self.piles_up(edits, first) {
            return Ruling::Rejected;
        }
        if !is_alone {
            match self.revision.with(edits, |own| standard.judge(own, standard.selection)) {
                Ok(whole) => report = whole,
                Err(_) => return Ruling::Rejected,
            }
        }
        let is_harmed = |other: &Outcome| {
            let old = self.before.iter().find(|old| is_same(old, other));
            old.is_some_and(|old| other.verdict < old.verdict || loses_a_step(old, other))
        };
        let mut others = report.results.iter().filter(|other| !is_same(other, self.outcome));
        if others.any(is_harmed) { Ruling::Rejected } else { Ruling::Mended(new) }
    }

    /// The selection of just this result, where that leaves its verdict as it is.
    fn narrowed(&self) -> Option<Selection> {
        let Outcome { kind, activity, process, .. } = self.outcome;
        let has_rules = self.standard.checks.iter().any(|checks| !checks.rules.is_empty());
        let is_paired = process.is_some() || self.context.specification.is_none();
        (*kind == Kind::Activity && is_paired && !has_rules).then(|| Selection {
            activity: activity.as_ref().map(|(id, _)| id.clone()),
            process: process.clone(),
            ..self.standard.selection.clone()
        })
    }

    /// Whether no other result can depend on what `edits` change.
    fn is_local(&self, edits: &[Edit]) -> bool {
        let (model, at) = (self.context.model, position(self.context, self.outcome));
        let Some(own) = at.and_then(|at| model.activities.get(at)) else { return false };
        let mut callees = model
            .activities
            .iter()
            .flat_map(|it| it.graph.node_weights())
            .filter_map(|it| it.callee());
        edits.iter().all(|edit| edit.activity() == at)
            && !own.is_machine_behaviour
            && !callees.any(|callee| {
                callee.id == own.id
                    || own.owner.as_ref() == Some(&callee.id)
                    || own.has_name(&callee.name)
            })
    }

    /// Whether a new kind of node lets tokens pile up, which a specification alone does not mind.
    fn piles_up(&mut self, edits: &[Edit], selection: &Selection) -> bool {
        if self.standard.checks.is_some() || !edits.iter().any(|own| matches!(own, Edit::Kind(..)))
        {
            return false;
        }
        let checks = Checks { effort: self.standard.effort(), ..Checks::default() };
        let report = self.revision.with(edits, |own| check(own, selection, &checks));
        report.is_ok_and(|own| own.findings().any(|it| it.code == Code::LackOfSynchronisation))
    }
}
