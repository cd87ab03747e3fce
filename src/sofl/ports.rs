//! Ports: one input port fires a process, and a run sets at most one output port.

use super::problem::{Problem, Span};
use super::process::Variables;
use super::scenario::Scenario;
use super::syntax::Declared;
use crate::logic::{Term, Var};

/// With several input ports, that the variables of exactly one have values.
pub fn one_input_port(ports: &[Vec<Declared>], variables: &mut Variables) -> Term {
    let mut given = Vec::new();
    for (at, port) in ports.iter().enumerate().filter(|_| ports.len() > 1) {
        for input in port {
            if let Some(Ok(variable)) = variables.get_mut(&input.name.text) {
                variable.allow_nil(true);
                given.extend(variable.initial.as_ref().map(|var| (at, var.has_value())));
            }
        }
    }
    let only = |port: usize| {
        Term::and(
            given
                .iter()
                .map(|(at, is_set)| if *at == port { is_set.clone() } else { is_set.negated() }),
        )
    };
    Term::or((0..ports.len().max(1)).map(only))
}

/// The outputs, each with its port. It is empty unless there are several ports.
pub struct Outputs(Vec<(usize, Var)>);

impl Outputs {
    /// Also tells each of the `variables` its port.
    pub fn new(ports: &[Vec<Declared>], variables: &mut Variables) -> Self {
        let mut outputs = Vec::new();
        for (at, port) in ports.iter().enumerate().filter(|_| ports.len() > 1) {
            for output in port {
                if let Some(Ok(variable)) = variables.get_mut(&output.name.text) {
                    variable.port = Some(at);
                    outputs.push((at, variable.current.clone()));
                }
            }
        }
        Self(outputs)
    }

    /// That no output is set whose port is `excluded`.
    fn unset(&self, excluded: impl Fn(usize) -> bool) -> Term {
        let outputs = self.0.iter().filter(|(port, _)| excluded(*port));
        Term::and(outputs.map(|(_, var)| var.has_value().negated()))
    }

    pub fn at_most_one(&self) -> Term {
        let alone =
            |(port, var): &(usize, Var)| var.has_value().implies(&self.unset(|next| next > *port));
        Term::and(self.0.iter().map(alone))
    }

    /// Adds the rule of one port to the defining condition, in the plainest form that it allows.
    pub fn restrict(&self, scenario: &mut Scenario, process: &Span, problems: &mut Vec<Problem>) {
        if self.0.is_empty() {
            return;
        }
        let conjuncts = scenario.defining.conjuncts();
        // A comparison is true only if its sides have values.
        let is_set = |var: &Var| {
            conjuncts.iter().any(|part| {
                part == var.term()
                    || part.as_comparison().is_some_and(|(_, left, _)| left == var.term())
            })
        };
        let mut set = self.0.iter().filter(|(_, var)| is_set(var)).map(|(port, _)| *port);
        let rule = match set.next() {
            None => self.at_most_one(),
            Some(first) => {
                if set.any(|other| other != first) {
                    let message =
                        "a scenario defines outputs of two ports, but a run may set only one";
                    problems.push(
                        Problem::suspicious(process, message)
                            .help("write `,` and not `|` between outputs that come together"),
                    );
                }
                self.unset(|port| port != first)
            }
        };
        scenario.defining = Term::and(conjuncts.into_iter().chain(rule.conjuncts()));
    }
}
