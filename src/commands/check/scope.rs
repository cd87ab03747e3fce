//! Which activities, use cases and machines a written rule is about. It must be about something.

use super::written;
use crate::base::Diagnostic;
use crate::commands::outermost::{Understood, outside_machines};
use crate::commands::pairing::Selection;
use crate::logic::{OrderedSet, Set};
use crate::model::{Model, Origin};
use crate::outcome::{Assumed, Assumption, Evidence, Outcome};
use crate::program::machines::rules_about;
use crate::program::{BoundRule, Context, Letter, Names, WrittenRule};

/// The rules about one activity, each by its position and with its meanings there.
pub type Bound = Vec<(usize, Vec<BoundRule>)>;

/// The rules about each of the activities that were `read`; for each rule, a variable that one of
/// them lacks; and the conditions that are wrong.
fn of_activities(
    rules: &[WrittenRule],
    read: &[Understood],
) -> (Vec<Bound>, Vec<Option<Diagnostic>>, Vec<Diagnostic>) {
    let (mut all, mut missing, mut errors) = (Vec::new(), vec![None; rules.len()], Vec::new());
    if rules.iter().all(WrittenRule::names_machine) {
        return (vec![Bound::new(); read.len()], missing, errors);
    }
    let programs = || {
        read.iter().map(|(subject, program)| {
            (subject.activity, program.as_ref().unwrap_or_else(|refusals| &refusals.draft))
        })
    };
    let called: Set<&String> = programs().flat_map(|(_, own)| &own.notes.callees).collect();
    for (activity, program) in programs() {
        let (names, mut own) = (Names::of_program(program), Bound::new());
        let is_use_case = activity.origin == Origin::UseCase;
        // What a callee or a use case lacks may happen before it starts, or after it ends.
        let is_whole = !is_use_case && !called.contains(&activity.id);
        for ((at, rule), missing) in rules.iter().enumerate().zip(&mut missing) {
            let found = names.found(rule);
            let has_steps = found == rule.steps() || is_whole && rule.applies_without_some(found);
            if rule.names_machine() || !has_steps || is_use_case && rule.names_only_steps() {
                continue;
            }
            match rule.bound(program, &names) {
                Ok(bound) if bound.iter().all(|own| program.is_beside(own)) => {}
                Ok(bound) => own.push((at, bound)),
                Err(unbound) if !unbound.is_missing => errors.push(unbound.error),
                Err(unbound) => *missing = missing.take().or(Some(unbound.error)),
            }
        }
        all.push(own);
    }
    (all, missing, errors)
}

/// The positions of the rules about the model's set of use cases.
fn of_set(model: &Model, rules: &[WrittenRule]) -> Vec<usize> {
    let Some(set) = model.use_cases.as_ref().filter(|_| !rules.is_empty()) else {
        return Vec::new();
    };
    let names = Names::of_set(set);
    let is_about = |rule: &WrittenRule| {
        let found = names.found(rule);
        rule.names_only_steps() && (found == rule.steps() || rule.applies_without_some(found))
    };
    rules.iter().enumerate().filter(|(_, rule)| is_about(rule)).map(|(at, _)| at).collect()
}

/// The rules that the machines get: those that name one, and those over their variables.
pub fn of_machines(context: Context, rules: &[WrittenRule]) -> Vec<WrittenRule> {
    let model = context.model;
    let has_only_machines = model.activities.iter().all(|own| own.is_machine_behaviour);
    let mut own: Vec<WrittenRule> =
        rules.iter().filter(|rule| rule.steps() == 0).cloned().collect();
    if has_only_machines && !model.machines.is_empty() || own.iter().all(|own| own.names_machine())
    {
        return own;
    }
    let about: Vec<WrittenRule> = rules_about(context, &own, None).into_iter().cloned().collect();
    own.retain(|rule| rule.names_machine() || about.contains(rule));
    own
}

/// Whether each of the `rules` is about something in the model.
fn is_about(context: Context, rules: &[WrittenRule], machine: Option<&str>) -> Vec<bool> {
    let of_machines = rules_about(context, rules, machine);
    let mut about: Vec<bool> = rules.iter().map(|rule| of_machines.contains(&rule)).collect();
    let mut positions = of_set(context.model, rules);
    if !rules.iter().all(WrittenRule::names_machine) {
        match outside_machines(context, &Selection::default(), &[]) {
            Ok((read, _)) => {
                let (bound, _, errors) = of_activities(rules, &read);
                positions.extend(bound.iter().flatten().map(|(at, _)| at));
                let is_wrong = |rule: &WrittenRule| {
                    errors.iter().any(|own| rule.atoms.iter().any(|at| at.place.line == own.line))
                };
                positions.extend((0..).zip(rules).filter(|own| is_wrong(own.1)).map(|own| own.0));
            }
            // Its check will say why it cannot be used.
            Err(_) => {
                let names = Names::of_model(context.model);
                let may_be = |rule: &WrittenRule| {
                    !rule.names_machine() && (rule.steps() == 0 || names.found(rule) != 0)
                };
                positions.extend((0..).zip(rules).filter(|own| may_be(own.1)).map(|own| own.0));
            }
        }
    }
    positions.into_iter().for_each(|at| about.get_mut(at).into_iter().for_each(|own| *own = true));
    about
}

/// The steps of each rule that some of the `models` has.
fn steps_found(models: &[&Model], rules: &[WrittenRule]) -> Vec<Letter> {
    let mut found: Vec<Letter> = rules.iter().map(|rule| rule.known_steps).collect();
    for model in models.iter().filter(|_| rules.iter().any(|rule| rule.steps() != 0)) {
        let (nodes, steps) = (Names::of_model(model), model.use_cases.as_ref().map(Names::of_set));
        for (found, rule) in found.iter_mut().zip(rules) {
            *found |= nodes.found(rule) | steps.as_ref().map_or(0, |steps| steps.found(rule));
        }
    }
    found
}

/// An error for each rule that names a step which is nowhere.
pub fn unknown_steps(model: &Model, rules: &[WrittenRule]) -> Vec<Diagnostic> {
    let found = rules.iter().zip(steps_found(&[model], rules));
    found.filter_map(|(rule, found)| rule.unknown_step(found, model)).collect()
}

/// The rules of one model, shared out among what is checked of it.
pub struct Shares<'r> {
    rules: &'r [WrittenRule],
    pub of_activities: Vec<Bound>,
    pub of_set: Vec<&'r WrittenRule>,
    /// Those about something that was not asked for.
    left_out: Vec<&'r WrittenRule>,
}

impl<'r> Shares<'r> {
    /// Fails if a rule is about nothing in the model.
    pub fn new(
        context: Context,
        rules: &'r [WrittenRule],
        read: &[Understood],
        has_set: bool,
        of_machines: &[WrittenRule],
    ) -> Result<Self, Vec<Diagnostic>> {
        let (of_activities, missing, mut errors) = of_activities(rules, read);
        let of_set = if has_set { of_set(context.model, rules) } else { Vec::new() };
        let taken: Set<&usize> =
            of_activities.iter().flatten().map(|(at, _)| at).chain(&of_set).collect();
        let rest = rules.iter().zip(missing).enumerate();
        let rest =
            rest.filter(|(at, (rule, _))| !taken.contains(at) && !of_machines.contains(rule));
        let (left_out, missing): (Vec<_>, Vec<_>) = rest.map(|(_, own)| own).unzip();
        if errors.is_empty() && !left_out.is_empty() {
            let own: Vec<WrittenRule> = left_out.iter().copied().cloned().collect();
            let all = own.iter().zip(missing).zip(is_about(context, &own, None));
            errors.extend(all.filter(|(_, is_about)| !is_about).map(|((rule, missing), _)| {
                missing.unwrap_or_else(|| about_nothing(context.model, rule))
            }));
        }
        if !errors.is_empty() {
            return Err(errors.into_iter().collect::<OrderedSet<_>>().into_iter().collect());
        }
        let of_set = of_set.into_iter().filter_map(|at| rules.get(at)).collect();
        Ok(Self { rules, of_activities, of_set, left_out })
    }

    /// Says in the `results` which rules were left out, and gives each requirement its evidence.
    pub fn account(&self, results: &mut [Outcome]) {
        let evidence = results.iter().flat_map(|own| &own.evidence);
        let attested: Set<_> =
            evidence.map(|own| (own.requirement.clone(), own.what.clone())).collect();
        let Some(first) = results.first_mut() else { return };
        for rule in &self.left_out {
            let text =
                format!("the rule `{}` is about another diagram, and is not checked", rule.text);
            first.assumptions.push(Assumption { about: Assumed::LeftOut, text });
        }
        for rule in self.rules {
            let evidence = match self.left_out.contains(&rule) {
                true => written::evidence(rule, None, false),
                false => written::undecided(rule),
            };
            let is_new =
                |own: &Evidence| !attested.contains(&(own.requirement.clone(), own.what.clone()));
            first.evidence.extend(evidence.filter(is_new));
        }
    }
}

/// The error for a rule whose steps are all there, and that is about nothing.
fn about_nothing(model: &Model, rule: &WrittenRule) -> Diagnostic {
    let place = rule.atoms.first().map(|atom| atom.place.clone()).unwrap_or_default();
    let message = format!("no activity of {} has all that this rule names", model.file);
    Diagnostic { message, ..place }.help(
        "each activity is checked on its own, with those that it calls, and not while it runs within a machine; name the steps and variables of one",
    )
}

/// The rules for each of several models that share them. One that is about none goes to all,
/// whose checks then say why.
pub fn rules_for(
    contexts: &[(Context, &Selection)],
    rules: &[WrittenRule],
) -> Vec<Vec<WrittenRule>> {
    if contexts.len() == 1 || rules.is_empty() {
        return vec![rules.to_vec(); contexts.len()];
    }
    let models: Vec<&Model> = contexts.iter().map(|(own, _)| own.model).collect();
    let known =
        |(rule, known_steps): (&WrittenRule, _)| WrittenRule { known_steps, ..rule.clone() };
    let shared: Vec<WrittenRule> =
        rules.iter().zip(steps_found(&models, rules)).map(known).collect();
    let about: Vec<Vec<bool>> = contexts
        .iter()
        .map(|&(own, selection)| is_about(own, &shared, selection.machine.as_deref()))
        .collect();
    let is_stray: Vec<bool> =
        (0..rules.len()).map(|at| about.iter().all(|own| own.get(at) != Some(&true))).collect();
    let kept = |own: &Vec<bool>| {
        let marked = shared.iter().zip(own.iter().zip(&is_stray));
        marked.filter(|(_, (own, stray))| **own || **stray).map(|(rule, _)| rule.clone()).collect()
    };
    about.iter().map(kept).collect()
}
