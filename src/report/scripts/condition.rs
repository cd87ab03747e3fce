//! A condition on results as a Python expression. Where a term is undefined, the expression raises.

use super::literal::{exact, string, tuple};
use crate::base::deep;
use crate::base::text::joined;
use crate::logic::{
    Binder, Collection, Data, Function, Node, Op, OrderedSet, Stage, Term, Type, finite_range,
};

/// A shared term can be exponentially long as text, and Python reads only so many nested brackets.
const MOST_PARTS: usize = 5_000;
const MOST_DEPTH: usize = 40;

#[derive(Default)]
pub struct Translation {
    /// The functions that the expressions call. Each is named after its position.
    functions: OrderedSet<Function>,
    /// Their definitions.
    pub definitions: Vec<String>,
    /// The bound variables in view, each named after its position.
    bound: Vec<Term>,
    parts: usize,
    depth: usize,
}

impl Translation {
    /// An expression over the results `r`. There is none if Python cannot compute `term`.
    pub fn of(&mut self, term: &Term) -> Option<String> {
        let known = (self.functions.len(), self.definitions.len());
        (self.bound, self.parts, self.depth) = Default::default();
        let expression = self.expression(term);
        if expression.is_none() {
            self.functions.truncate(known.0);
            self.definitions.truncate(known.1);
        }
        expression
    }

    fn expression(&mut self, term: &Term) -> Option<String> {
        (self.parts, self.depth) = (self.parts + 1, self.depth + 1);
        let text = match term.node() {
            _ if self.parts > MOST_PARTS || self.depth > MOST_DEPTH => None,
            Node::Value(value) => Some(exact(value)),
            Node::Var(symbol) => Some(match (symbol.stage, &symbol.flag_of) {
                (Stage::Bound(_), _) => {
                    format!("x{}", self.bound.iter().rposition(|own| own == term)?)
                }
                (Stage::Current, None) => format!("r[{}]", string(&symbol.name)),
                (Stage::Current, Some(_)) => format!("({} in r)", string(&symbol.name)),
                // Only an input that is `nil` has no value in its place.
                _ => "need(False)".to_owned(),
            }),
            Node::Function(function) => self.function(function),
            Node::App(op, args) => deep(|| self.application(term, *op, args)),
        };
        self.depth -= 1;
        text
    }

    fn function(&mut self, function: &Function) -> Option<String> {
        let (at, is_new) = self.functions.insert_full(function.clone());
        if is_new {
            let body = function.body()?;
            let parameters = function.parameters.iter().map(|(var, _)| var.term().clone());
            let outer = std::mem::replace(&mut self.bound, parameters.collect());
            let names = joined((0..self.bound.len()).map(|own| format!("x{own}")), ", ");
            let (requires, value) =
                (self.expression(&body.requires)?, self.expression(&body.value)?);
            let result = crate::logic::Var::new("the result", &function.result, Stage::Bound(0));
            let name = format!("x{}", self.bound.len());
            self.bound.push(result.term().clone());
            let fits = self.expression(&function.result.admits(result.term()))?;
            self.bound = outer;
            self.definitions.push(format!(
                "def function{at}({names}):  # {}\n    need({requires})\n    {name} = {value}\n    need({fits})\n    return {name}\n",
                super::plain(&function.name)
            ));
        }
        Some(format!("function{at}"))
    }

    fn binder(
        &mut self,
        binder: Binder,
        var: &Term,
        range: Option<&Term>,
        body: &Term,
    ) -> Option<String> {
        let range = match range {
            Some(range) => range.clone(),
            None => finite_range(var, body, binder == Binder::ForSome)?,
        };
        let (mut members, x) = (self.expression(&range)?, format!("x{}", self.bound.len()));
        if *var.ty() == Type::Int && range.ty().member() == Type::Real {
            members = format!("[n for n in {members} if n % 1 == 0]");
        }
        self.bound.push(var.clone());
        let body_text = self.expression(body)?;
        self.bound.pop();
        let each = format!("for {x} in {members}");
        Some(match binder {
            Binder::ForAll => format!("every(*(lambda {x}={x}: {body_text} {each}))"),
            Binder::ForSome => format!("some(*(lambda {x}={x}: {body_text} {each}))"),
            Binder::Filter => format!("frozenset({x} {each} if {body_text})"),
            Binder::Flat => format!("frozenset().union(*({body_text} {each}))"),
            Binder::MapOf => format!("Map({{{x}: {body_text} {each}}})"),
            Binder::SeqOf => format!("tuple({body_text} for {x} in sorted({members}))"),
            Binder::Sorted if body.ty().is_numeric() => {
                format!("tuple(sorted({body_text} {each}))")
            }
            Binder::Sorted => return None,
        })
    }

    fn application(&mut self, term: &Term, op: Op, args: &[Term]) -> Option<String> {
        if let Some((binder, var, range, body)) = term.as_binder() {
            return self.binder(binder, var, range, body);
        } else if let Op::Data(data) = op {
            return self.on_collections(data, args);
        }
        let parts: Vec<String> =
            args.iter().map(|arg| self.expression(arg)).collect::<Option<_>>()?;
        let lazy = || joined(parts.iter().map(|part| format!("lambda: {part}")), ", ");
        let infix = |sign: &str| format!("({})", parts.join(&format!(" {sign} ")));
        Some(match (op, parts.as_slice()) {
            (Op::Not, [a]) => format!("(not {a})"),
            (Op::And, _) => format!("every({})", lazy()),
            (Op::Or, _) => format!("some({})", lazy()),
            (Op::Implies, [a, b]) => format!("some(lambda: not {a}, lambda: {b})"),
            (Op::AndThen, _) => infix("and"),
            (Op::OrElse, _) => infix("or"),
            (Op::If, [test, then, otherwise]) => format!("({then} if {test} else {otherwise})"),
            (Op::Eq | Op::Iff, _) => infix("=="),
            (Op::Ne, _) => infix("!="),
            (Op::Lt, _) => infix("<"),
            (Op::Le, _) => infix("<="),
            (Op::Gt, _) => infix(">"),
            (Op::Ge, _) => infix(">="),
            (Op::Add, _) => infix("+"),
            (Op::Sub, _) => infix("-"),
            (Op::Mul, _) => infix("*"),
            (Op::Neg, [a]) => format!("(-{a})"),
            (Op::Divide, [a, b]) => format!("(Fraction({a}) / {b})"),
            (Op::Div, [a, b]) => format!("euclid({a}, {b})[0]"),
            (Op::Mod, [a, b]) => format!("euclid({a}, {b})[1]"),
            (Op::Power, [a, b]) if *args.last()?.ty() == Type::Int => {
                format!("(Fraction({a}) ** {b})")
            }
            (Op::Abs, [a]) => format!("abs({a})"),
            (Op::Floor, [a]) => format!("({a} // 1)"),
            (Op::IsWhole, [a]) => format!("({a} % 1 == 0)"),
            (Op::NoArm, _) => "need(False)".to_owned(),
            (Op::Listed(Collection::Set), _) => format!("frozenset([{}])", parts.join(", ")),
            (Op::Listed(Collection::Seq), _) => tuple(parts),
            (Op::Listed(Collection::Map), _) => format!("map_of({})", parts.join(", ")),
            (Op::Make, [_, fields @ ..]) => tuple(fields.to_vec()),
            (Op::Field(at), [record]) => format!("{record}[{at}]"),
            (Op::With(at), [record, new]) => format!("put({record}, {}, {new})", at + 1),
            (Op::Call, [name, rest @ ..]) => format!("{name}({})", rest.join(", ")),
            (Op::Returns, [name, rest @ ..]) => {
                format!("defined(lambda: {name}({}))", rest.join(", "))
            }
            _ => return None,
        })
    }

    fn on_collections(&mut self, data: Data, args: &[Term]) -> Option<String> {
        use Data::*;
        let is_direct =
            [Member, Card, Len, Range, Only, Union, Inter, Diff, Subset, Psubset, Dunion]
                .into_iter()
                .chain([Dinter, At, Put, Dconc, Elems, Conc, Slice, Dom, Rng, Override])
                .any(|own| own == data);
        if !is_direct {
            return self.expression(&data.meaning(args)?);
        }
        let parts: Vec<String> =
            args.iter().map(|arg| self.expression(arg)).collect::<Option<_>>()?;
        Some(match (data, parts.as_slice()) {
            (Member, [x, set]) => format!("({x} in {set})"),
            (Card | Len, [a]) => format!("len({a})"),
            (Range, [low, high]) => format!("frozenset(range(whole({low}), whole({high}) + 1))"),
            (Only, [set]) => format!("only({set})"),
            (Union, [a, b]) => format!("({a} | {b})"),
            (Inter, [a, b]) => format!("({a} & {b})"),
            (Diff, [a, b]) => format!("({a} - {b})"),
            (Subset, [a, b]) => format!("({a} <= {b})"),
            (Psubset, [a, b]) => format!("({a} < {b})"),
            (Dunion, [sets]) => format!("frozenset().union(*{sets})"),
            (Dinter, [sets]) => format!("frozenset.intersection(*need({sets}))"),
            (At, [whole, key]) => format!("at({whole}, {key})"),
            (Put, [whole, key, new]) => format!("put({whole}, {key}, {new})"),
            (Dconc, [seqs]) => format!("sum({seqs}, ())"),
            (Elems | Dom, [a]) => format!("frozenset({a})"),
            (Conc, [a, b]) => format!("({a} + {b})"),
            (Slice, [seq, first, last]) => format!("part({seq}, {first}, {last})"),
            (Rng, [map]) => format!("frozenset({map}.values())"),
            (Override, [a, b]) => format!("Map({{**{a}, **{b}}})"),
            _ => return None,
        })
    }
}
