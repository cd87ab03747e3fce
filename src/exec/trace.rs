//! A run in the modeller's own names.

use super::signals::Signals;
use super::waits::waits;
use super::{Machine, Run, Script};
use crate::base::Id;
use crate::logic::{Map, Set, State, Term, Var};
use crate::outcome::{Counterexample, Step, Values};
use crate::sofl;
use crate::system::{Element, Net, Role};

impl Run {
    /// The run with the values after each step. Of a run longer than `most`, the middle is left out.
    pub fn trace(&self, net: &Net, most: usize) -> Counterexample {
        let mut machine = Machine::new(net, &self.initial);
        let mut script = Script::from(&self.witness);
        let shown =
            self.steps.iter().filter(|&&id| net.transitions[id].role != Role::Silent).count();
        let (mut steps, mut number, mut concurrent) = (Vec::<Step>::new(), 0, false);
        let mut tokens: Map<_, usize> = net.start.places().zip(1..).collect();
        let mut made = tokens.len();
        let (mut signals, mut names) = (Signals::default(), Names::of(&net.process));
        for &id in &self.steps {
            let transition = &net.transitions[id];
            let token = transition
                .takes
                .iter()
                .filter_map(|place| tokens.get(place))
                .min()
                .copied()
                .unwrap_or(1);
            for (at, &place) in
                transition.gives.iter().filter(|&&place| net.holds_tokens(place)).enumerate()
            {
                made += usize::from(at > 0);
                tokens.insert(place, if at == 0 { token } else { made });
            }
            if let Some(last) = steps.last_mut().filter(|_| transition.role == Role::Silent) {
                last.drawn.extend(net.all_flows_of(id).map(|(flow, _)| flow.to_owned()));
            }
            concurrent |= net.tokens(&machine.marking) > 1;
            // The last step of a failing run fails again here, after the changes that it did make.
            let completed = machine.fire(id, &mut script).is_ok();
            number += usize::from(transition.role != Role::Silent);
            let peer = signals.follow(net, id, number);
            if number > most / 2 && number + most / 2 <= shown {
                continue;
            }
            let written: crate::logic::OrderedSet<&Var> =
                transition.written().filter(|var| completed && var.is_named()).collect();
            let changes = values(written.iter().copied(), &machine.state);
            let named = written.into_iter().map(|var| names.name(var, net.element_of(id)));
            let news: Vec<_> = named.zip(changes.0.iter().map(|own| own.1.clone())).collect();
            if transition.role != Role::Silent {
                steps.push(Step { changes, token, peer, ..step_shown(net, id, number) });
            }
            steps.last_mut().into_iter().for_each(|last| last.news.0.extend(news.iter().cloned()));
        }
        signals.settle(&mut steps);
        let results = net.process.variables.iter().filter(|variable| variable.is_result());
        Counterexample {
            initial: initial_values(&net.process, &self.initial),
            last: values(results.map(|variable| &variable.current), &self.state),
            steps,
            concurrent,
            witness: self.witness.clone(),
            stops_after: self
                .faults()
                .iter()
                .any(|own| own.trap.is_some())
                .then_some(self.steps.len()),
            waits: waits(net, self, &tokens),
            ..Counterexample::default()
        }
    }
}

/// Tells apart the variables of a caller and a callee that have one name.
struct Names<'n> {
    given: Map<&'n Var, String>,
    used: Set<&'n str>,
}

impl<'n> Names<'n> {
    fn of(process: &'n sofl::Process) -> Self {
        let own = || process.variables.iter().map(|variable| &variable.current);
        let given = own().map(|var| (var, var.name().to_owned())).collect();
        Self { given, used: own().map(Var::name).collect() }
    }

    fn name(&mut self, var: &'n Var, writer: &Element) -> String {
        let new = || match self.used.insert(var.name()) {
            true => var.name().to_owned(),
            false => format!("{} (from {})", var.name(), writer.label),
        };
        self.given.entry(var).or_insert_with(new).clone()
    }
}

/// The step `id` as number `number` of a run, without values.
pub fn step_shown(net: &Net, id: crate::system::TransitionId, number: usize) -> Step {
    let (branch, element) = (net.transitions[id].branch(), net.element_of(id));
    Step {
        turn: None,
        number,
        node: element.id.clone(),
        label: element.label.clone(),
        unnamed: element.unnamed,
        branch: branch.map(|branch| (branch.flow.clone(), branch.text.clone())),
        answers: branch.is_some_and(|branch| branch.is_answer || element.label.ends_with('?')),
        changes: Values::default(),
        news: Values::default(),
        peer: None,
        // The outermost activity's nodes are the first elements.
        drawn: [net.elements[Id::new(element.outermost.index())].id.as_str()]
            .into_iter()
            .chain(net.all_flows_of(id).map(|(flow, _)| flow))
            .map(str::to_owned)
            .collect(),
        lane: element.lane.clone(),
        token: 1,
        signal: element.signal.clone().filter(|_| branch.is_none()),
    }
}

pub fn values<'a>(vars: impl IntoIterator<Item = &'a Var>, state: &State) -> Values {
    Values(
        vars.into_iter()
            .map(|var| {
                (var.name().to_owned(), state.get(var).map(|value| var.ty().labelled(value)))
            })
            .collect(),
    )
}

pub fn initial_values(process: &sofl::Process, initial: &State) -> Values {
    values(process.initial().map(|(_, var)| var), initial)
}

/// The values that `term` depends on, as `b = 1, ~b = 2, r not set`.
pub fn values_in(term: &Term, state: &State) -> Values {
    values_of(term.vars(), state)
}

/// The same for some variables, each once.
pub fn values_of(vars: impl IntoIterator<Item = Var>, state: &State) -> Values {
    let mut seen = Set::default();
    let vars = vars
        .into_iter()
        .map(|var| var.flagged().unwrap_or(var))
        .filter(|var| seen.insert(var.clone()));
    Values(
        vars.take(12)
            .map(|var| {
                (var.term().to_string(), state.get(&var).map(|value| var.ty().labelled(value)))
            })
            .collect(),
    )
}
