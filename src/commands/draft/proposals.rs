//! What the runs of an activity may be said to do, from the most that is worth trying to the least.

use super::closed_forms::ClosedForms;
use super::conditions::Conduct;
use crate::logic::{Op, Term};
use crate::solver::Prover;
use crate::symbolic::{ControlGraph, Loops, Summary, Symbols, Walker};
use crate::system::Net;

/// The passes of a loop that are written out, where it has no more, and where it may have.
const ALL_PASSES: usize = 12;
const FIRST_PASSES: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Proposal {
    /// Each loop by its closed form, if it has one.
    Closed,
    /// Every pass, where there are few.
    Unrolled,
    /// Nothing of what loops compute.
    Loose,
    /// The same, for positive inputs.
    Positive,
    /// Only for the inputs that need few passes.
    Short,
}

impl Proposal {
    pub fn all(graph: &ControlGraph) -> &'static [Self] {
        match graph.has_loops() {
            true => &[Self::Closed, Self::Unrolled, Self::Loose, Self::Positive, Self::Short],
            false => &[Self::Closed],
        }
    }

    /// What the reader of a draft must know of its precondition.
    pub fn caveat(self) -> Option<String> {
        match self {
            Self::Positive => Some("The precondition may exclude more than it must.".to_owned()),
            Self::Short => Some(format!(
                "It covers only the inputs for which each loop makes at most {FIRST_PASSES} passes."
            )),
            _ => None,
        }
    }

    pub fn conduct(self, net: &Net, graph: &ControlGraph, prover: &mut Prover) -> Option<Conduct> {
        let symbols = Symbols::default();
        let summarise = |loops| Walker::new(net, graph, loops, &symbols).summarise();
        let passes = if self == Self::Unrolled { ALL_PASSES } else { FIRST_PASSES };
        let first = summarise(Loops::Unrolled(passes));
        let failing = first.obligations.iter().map(|own| own.fails.clone());
        let (mut fails, beyond) = (Term::or(failing), Term::or(first.beyond.iter().cloned()));
        match self {
            _ if !graph.has_loops() => return Some(conduct(net, &first, fails, &Term::clone)),
            Self::Unrolled if first.truncated || !prover.probe(&beyond).is_never() => return None,
            Self::Unrolled => return Some(conduct(net, &first, fails, &Term::clone)),
            Self::Short => {
                return Some(conduct(net, &first, Term::or([fails, beyond]), &Term::clone));
            }
            Self::Positive => {
                let numbers = net.process.initial().filter(|(_, var)| var.ty().is_numeric());
                let small = numbers.map(|(_, var)| Term::binary(Op::Le, var.term(), &Term::int(0)));
                fails = Term::or(small.chain([fails]));
            }
            Self::Closed | Self::Loose => {}
        }
        let cut = summarise(Loops::Cut);
        let forms = ClosedForms::of(&cut);
        // What follows a loop goes wrong by the state in which it ends.
        let later = cut.obligations.iter().map(|own| &own.fails).chain(&forms.endless);
        let is_known = |term: &Term| !term.vars().iter().any(|var| cut.open.contains(var));
        let fails =
            Term::or([fails].into_iter().chain(later.map(|own| forms.apply(own)).filter(is_known)));
        let own = match self {
            Self::Closed => conduct(net, &cut, fails, &|term| forms.apply(term)),
            _ => conduct(net, &cut, fails, &Term::clone),
        };
        Some(own)
    }
}

fn conduct(net: &Net, summary: &Summary, fails: Term, solved: &dyn Fn(&Term) -> Term) -> Conduct {
    let results = net.process.variables.iter().filter(|own| own.is_result()).map(|own| {
        let at_end = |term: &Term| solved(&summary.at_end(term));
        (own.current.clone(), at_end(&own.current.has_value()), at_end(own.current.term()))
    });
    let unknown = summary.cuts.iter().flat_map(|cut| {
        let state =
            cut.found.written.iter().flat_map(|var| [Some(var.clone()), var.flag()]).flatten();
        let state = state.filter(|var| cut.inside.value(var) != cut.entry.value(var));
        state.filter_map(|var| cut.inside.value(&var).as_var()).chain([cut.holds.clone()])
    });
    Conduct {
        fails,
        ends: solved(&summary.ends()),
        results: results.collect(),
        unknown: unknown.collect(),
    }
}
