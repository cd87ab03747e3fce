//! From the partial reading to the total one: when a term is defined, true or false.

use super::{Binder, Map, Node, Op, Term};
use crate::base::deep;

#[derive(Default)]
pub struct Definedness {
    defined: Map<Term, Term>,
    truth: Map<(Term, bool), Term>,
    is_total: bool,
}

impl Definedness {
    /// For terms that have their total reading already, and so always count as defined.
    pub fn total() -> Self {
        Self { is_total: true, ..Self::default() }
    }

    /// Holds in the total reading exactly when the evaluator gives `term` a value.
    pub fn defined(&mut self, term: &Term) -> Term {
        if self.is_total {
            return Term::bool(true);
        } else if let Some(known) = self.defined.get(term) {
            return known.clone();
        }
        let result = match term.node() {
            Node::Value(_) | Node::Function(_) | Node::App(Op::Exists, _) => Term::bool(true),
            Node::Var(_) => term.as_var().map_or_else(|| Term::bool(true), |var| var.has_value()),
            Node::App(op, args) => deep(|| self.application(term, *op, args)),
        };
        self.defined.insert(term.clone(), result.clone());
        result
    }

    fn application(&mut self, term: &Term, op: Op, args: &[Term]) -> Term {
        let parts: Vec<Term> = args.iter().map(|arg| self.defined(arg)).collect();
        if let Some((binder, var, range, body)) = term.as_binder()
            && !self.defined(body).is(true)
        {
            let throughout = rebound(Binder::ForAll, var, range, self.defined(body));
            return match binder {
                Binder::ForAll | Binder::ForSome if range.is_none() => {
                    Term::or([self.connective(term, true), self.connective(term, false)])
                }
                // Saying first that it is defined throughout spares the solver the harder case.
                Binder::ForAll | Binder::ForSome => {
                    let decided = rebound(
                        Binder::ForSome,
                        var,
                        range,
                        self.gives(body, binder == Binder::ForSome),
                    );
                    Term::and(
                        range
                            .map(|range| self.defined(range))
                            .into_iter()
                            .chain([Term::or([throughout, decided])]),
                    )
                }
                _ => Term::and(
                    range.map(|range| self.defined(range)).into_iter().chain([throughout]),
                ),
            };
        }
        match (op, args, parts.as_slice()) {
            _ if parts.iter().all(|part| part.is(true)) => op.domain(args),
            (Op::And | Op::Or | Op::Implies, ..) => {
                Term::or([self.connective(term, true), self.connective(term, false)])
            }
            (Op::AndThen | Op::OrElse, ..) => {
                args.iter().zip(&parts).rev().fold(Term::bool(true), |rest, (arg, defined)| {
                    let goes_on = if op == Op::AndThen { arg.clone() } else { arg.negated() };
                    defined.both(&goes_on.implies(&rest))
                })
            }
            (Op::If, [test, ..], [defined, then, otherwise]) => {
                Term::and([defined.clone(), test.implies(then), test.negated().implies(otherwise)])
            }
            _ => Term::and(parts.into_iter().chain([op.domain(args)])),
        }
    }

    /// Holds in the total reading exactly when `term` evaluates to `truth`.
    pub fn gives(&mut self, term: &Term, truth: bool) -> Term {
        if self.defined(term).is(true) {
            return if truth { term.clone() } else { term.negated() };
        }
        self.connective(term, truth)
    }

    fn connective(&mut self, term: &Term, truth: bool) -> Term {
        let key = (term.clone(), truth);
        if let Some(known) = self.truth.get(&key) {
            return known.clone();
        }
        let result = deep(|| match term.as_app() {
            Some((Op::Not, [inner])) => self.gives(inner, !truth),
            Some((op @ (Op::And | Op::Or), args)) => {
                let parts: Vec<Term> = args.iter().map(|arg| self.gives(arg, truth)).collect();
                if (op == Op::And) == truth { Term::and(parts) } else { Term::or(parts) }
            }
            Some((Op::Implies, [a, b])) => {
                let parts = [self.gives(a, !truth), self.gives(b, truth)];
                if truth { Term::or(parts) } else { Term::and(parts) }
            }
            Some((
                Op::Bind(binder @ (Binder::ForAll | Binder::ForSome)),
                [var, range @ .., body],
            )) => {
                let binder = if (binder == Binder::ForAll) == truth {
                    Binder::ForAll
                } else {
                    Binder::ForSome
                };
                let quantified = rebound(binder, var, range.first(), self.gives(body, truth));
                Term::and(range.iter().map(|range| self.defined(range)).chain([quantified]))
            }
            _ => self.defined(term).both(&if truth { term.clone() } else { term.negated() }),
        });
        self.truth.insert(key, result.clone());
        result
    }
}

fn rebound(binder: Binder, var: &Term, range: Option<&Term>, body: Term) -> Term {
    Term::app(Op::Bind(binder), [var].into_iter().chain(range).cloned().chain([body]))
}

impl Term {
    /// See [`Definedness::defined`].
    pub fn is_defined(&self) -> Term {
        Definedness::default().defined(self)
    }

    /// Holds in the total reading exactly when this evaluates to true.
    pub fn is_true(&self) -> Term {
        Definedness::default().gives(self, true)
    }
}
