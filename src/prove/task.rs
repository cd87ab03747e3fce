//! What is given when one activity is held against its process. No stage changes it.

use super::contract::Contract;
use super::options::Options;
use crate::base::Diagnostic;
use crate::exec::Run;
use crate::logic::{Evaluator, Var};
use crate::model::Activity;
use crate::paths::Paths;
use crate::sofl::Entry;
use crate::solver::{Prover, Scope};
use crate::symbolic::{ControlGraph, Loops, Obligation, Summary, Symbols, Walker};
use crate::system::Net;
use crate::witness::generator::Generator;
use crate::witness::replay::unknowns;

#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub net: &'a Net,
    pub activity: &'a Activity,
    pub options: &'a Options,
    pub paths: &'a Paths,
    pub contract: &'a Contract,
    pub symbols: &'a Symbols,
}

/// Does `work` with a prover that assumes the valid inputs of `net`. Closing the scope that it is
/// given drops the precondition.
pub fn with_task<T>(
    net: &Net,
    activity: &Activity,
    entry: &Entry,
    options: &Options,
    work: impl FnOnce(Task, &mut Prover, Scope) -> T,
) -> Result<T, Vec<Diagnostic>> {
    let mut prover = Prover::new(options.effort);
    if !options.shortcuts.algebra {
        prover.forgo_algebra();
    }
    prover.queries = options.keep_queries.then(Vec::new);
    prover.assume(&net.process.well_formed());
    let valid = prover.open();
    prover.assume(&net.process.pre.is_true());
    let contract = &Contract::new(&net.process, entry, &mut prover, options.shortcuts.examples)?;
    let (paths, symbols) = (&Paths::new(activity, &net.skeleton), &Symbols::default());
    Ok(work(Task { net, activity, options, paths, contract, symbols }, &mut prover, valid))
}

impl<'a> Task<'a> {
    /// All the runs of `graph` as one formula.
    pub fn summarise(&self, graph: &'a ControlGraph, loops: Loops) -> Summary<'a> {
        Walker::new(self.net, graph, loops, self.symbols).summarise()
    }

    pub fn generator(&self) -> Generator {
        let steps = self.net.transitions.rows().flat_map(|step| step.terms());
        Generator::new(
            self.options.seed,
            steps.chain([&self.net.process.pre, &self.net.process.post]),
        )
    }

    pub fn is_valid(&self, run: &Run) -> bool {
        Evaluator::new(&run.initial).holds(&self.net.process.valid_inputs())
    }

    /// The symbols whose values fix a run of `summary`.
    pub fn unknowns(&self, summary: &Summary) -> Vec<Var> {
        unknowns(&self.contract.inputs, summary)
    }

    /// The obligations on the final state of `summary`.
    pub fn final_obligations(&self, summary: &Summary) -> Vec<Obligation> {
        let Contract { post, invariants, types, .. } = self.contract;
        let obligations =
            [post, invariants, types].map(|goal| summary.on_ending(&summary.at_end(goal)));
        obligations.into_iter().filter(|obligation| !obligation.fails.is(false)).collect()
    }
}
