//! A log against the runs of an activity.

use std::cell::OnceCell;

use super::cells::Reading;
use super::columns::Columns;
use super::comparison::{Comparison, Runs, Wording};
use super::names::Names;
use super::valued::ValuedRuns;
use super::{Log, Tracing, numbers_in};
use crate::base::text::name_key;
use crate::base::{Diagnostic, Table};
use crate::commands::Subject;
use crate::commands::reach::reach;
use crate::explore::{Follower, Position, Watched};
use crate::logic::{Map, Set, Type, Var};
use crate::outcome::{Outcome, Reach};
use crate::program::{Context, Section, untagged};
use crate::system::{Net, Role, TransitionId};

/// What the events of a log stand for.
#[derive(Clone)]
pub struct Steps {
    pub names: Names<TransitionId>,
    /// The steps that the log must name.
    logged: Set<TransitionId>,
}

/// Those of a log without values.
struct ActivityRuns<'n> {
    net: &'n Net,
    follower: Follower<'n>,
    steps: Steps,
}

pub fn trace_activity(
    context: Context,
    subject: Subject,
    whole: Net,
    file: &str,
    log: Log,
    tracing: Tracing,
) -> Result<Outcome, Vec<Diagnostic>> {
    let steps = Steps::new(context, subject, &whole, log, tracing)?;
    let (variables, files) = (named_variables(&whole), [&context.model.file, file]);
    let names = variables.iter().map(|(var, _)| var.name().to_owned()).collect();
    let mut columns =
        Columns::new(file, names, context.glossary.all(subject.activity, Section::Columns));
    let about = (subject.activity.id.clone(), subject.activity.name.clone());

    let net = &whole.clone().sliced(false).loosened();
    let runs = ActivityRuns { net, follower: steps.follower(net), steps: steps.clone() };
    let comparison = Comparison::of(runs, &mut |visit| columns.survey(log, visit), tracing)?;
    let mut outcome = if columns.read.is_empty() {
        comparison.outcome(about, &net.notes, files)?
    } else {
        drop(comparison);
        tracing.require_file("for the values of variables, `trace`", file)?;
        let logged: Vec<_> = columns.logged.iter().filter_map(|&at| variables.get(at)).collect();
        let net =
            whole.sliced_keeping(false, &Vec::from_iter(logged.iter().map(|own| own.0.clone())));
        let is_of_case = |at| columns.read.values().any(|own| own.variable == at && own.is_of_case);
        let watch = |(at, &own): (usize, &&(Var, Type))| {
            Watched::new(&net, at, own.clone(), is_of_case(at))
        };
        let watched: Vec<Watched> = logged.iter().enumerate().map(watch).collect();
        let has_prose = net.transitions.ids().any(|step| net.is_unexplained(step));
        let net = &Watched::prepare(&watched, net, &|step| steps.logged.contains(&step));
        let sources = columns.read.iter().filter_map(|(column, read)| {
            let Watched { var, ty, .. } = watched.get(read.variable)?;
            let mut declared = subject.process().into_iter().flat_map(|own| &own.variables);
            let reading = Reading {
                column,
                variable: var.name(),
                ty,
                is_declared: ty != var.ty() || declared.any(|own| own.name == var.name()),
                decimal_mark: read.decimal_mark,
                declarations: &net.process.declarations,
            };
            Some((reading, read.variable, read.is_of_case))
        });
        let error = OnceCell::new();
        let runs = ValuedRuns::new((net, has_prose), steps, &watched, sources.collect(), &error);
        let comparison =
            Comparison::of(runs, &mut |visit| columns.with_cells(log, visit), tracing)?;
        if let Some(error) = error.get() {
            return Err(error.clone().in_file(file).into());
        }
        comparison.outcome(about, &net.notes, files)?
    };
    columns.account(&mut outcome);
    Ok(Outcome { process: subject.process().map(|own| own.name.clone()), ..outcome })
}

/// Those that a column can name. One of the activity itself hides those of its callees.
fn named_variables(net: &Net) -> Vec<(Var, Type)> {
    let is_own = |var: &Var| var.symbol().scope == 0;
    let own: Set<&str> =
        net.variables.iter().filter(|(var, _)| is_own(var)).map(|(var, _)| var.name()).collect();
    let is_named = |var: &Var| var.is_named() && (is_own(var) || !own.contains(var.name()));
    net.variables.iter().filter(|(var, _)| is_named(var)).cloned().collect()
}

impl Steps {
    pub const WORDING: Wording = Wording {
        noun: "action",
        cut: "too many states fit the log",
        if_cut: "log more of the actions, and each case from its start",
    };

    fn new(
        context: Context,
        subject: Subject,
        net: &Net,
        log: Log,
        tracing: Tracing,
    ) -> Result<Self, Vec<Diagnostic>> {
        // The label of a long step is cut.
        let steps = context.model.use_cases.iter().flat_map(|set| set.steps.rows());
        let texts: Map<&str, &str> =
            steps.map(|step| (step.id.as_str(), step.text.as_str())).collect();
        let actions = net.transitions.iter().filter(|(_, step)| step.role == Role::Action);
        let actions = actions.map(|(id, step)| (id, &net.elements[step.element]));
        let actions = actions.filter(|(_, element)| !element.unnamed).map(|(id, element)| {
            let name = untagged(&element.label).trim().to_owned();
            let whole = texts.get(element.id.as_str()).map(|&text| text.to_owned());
            (
                id,
                name,
                [element.label.clone(), element.id.clone()].into_iter().chain(whole).collect(),
            )
        });
        let is_elsewhere = |key: &str| {
            let mut nodes =
                context.model.activities.iter().flat_map(|own| own.graph.node_weights());
            nodes.any(|node| name_key(&untagged(&node.name)) == key)
        };
        let mut names = Names::new(&actions.collect::<Vec<_>>()).with_glossary(
            context.glossary.all(subject.activity, Section::Events),
            &is_elsewhere,
            &format!("no action of `{}`", net.name),
        )?;
        let logged: Set<TransitionId> = if tracing.hide_unlogged {
            let numbers = numbers_in(log, |name| names.number(name))?;
            numbers.into_iter().flat_map(|number| names.steps(number)).copied().collect()
        } else {
            names.own().flat_map(|(_, steps)| steps).copied().collect()
        };
        Ok(Self { names, logged })
    }

    pub fn follower<'n>(&self, net: &'n Net) -> Follower<'n> {
        // The actions of a callee are what happens; the call itself may be logged or not.
        let unseen: Table<TransitionId, bool> = net
            .transitions
            .iter()
            .map(|(id, step)| !self.logged.contains(&id) || net.elements[step.element].opens_call)
            .collect();
        Follower::new(net, unseen, &|step| self.logged.contains(&step))
    }

    /// The ids of what is drawn for a name.
    pub fn nodes(&self, net: &Net, number: usize) -> Vec<String> {
        self.names.steps(number).iter().map(|&step| net.element_of(step).id.clone()).collect()
    }
}

impl Runs for ActivityRuns<'_> {
    type Position = Position;
    const WORDING: Wording = Steps::WORDING;

    fn number(&mut self, name: &str) -> Option<usize> {
        self.steps.names.number(name)
    }

    fn is_skipped(&self, number: usize) -> bool {
        self.steps.names.steps(number).is_empty()
    }

    fn nodes(&self, number: usize) -> Vec<String> {
        self.steps.nodes(self.net, number)
    }

    fn nearest(&self, name: &str) -> Option<&str> {
        self.steps.names.nearest(name)
    }

    fn start(&mut self, anywhere: bool) -> Option<Position> {
        self.follower.start(anywhere)
    }

    fn after(&mut self, from: &Position, number: usize) -> Option<Position> {
        self.follower.after(from, number, self.steps.names.steps(number))
    }

    fn can_end(&mut self, from: &Position, _: bool) -> bool {
        self.follower.can_end(from)
    }

    fn possible(&mut self, from: &Position) -> Vec<String> {
        let allowed = self.steps.names.own().filter(|(_, steps)| self.follower.allows(from, steps));
        allowed.map(|(name, _)| name.clone()).collect()
    }

    fn take_cut(&mut self) -> bool {
        std::mem::take(&mut self.follower.is_cut)
    }

    fn is_loose(&self) -> bool {
        self.follower.is_loose()
    }

    fn forget(&mut self) {
        self.follower = self.steps.follower(self.net);
    }

    fn reach(&self) -> Reach {
        reach(self.net, &self.follower.passed)
    }
}
