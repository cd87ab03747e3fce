//! Terms to Z3's terms.

use num_traits::{Signed, ToPrimitive};
use z3::ast::{Ast, Bool, Dynamic, Int, Real};
use z3::{FuncDecl, Sort};

use crate::base::deep;
use crate::logic::{Map, Name, Node, Op, OrderedSet, Term, Type, Value, Var};

/// A Z3 term of a known sort. An enumeration value is a number that stands for its name.
#[derive(Clone)]
pub enum Encoded {
    Bool(Bool),
    Int(Int),
    Real(Real),
}

impl Encoded {
    pub fn bool(&self) -> Bool {
        match self {
            Self::Bool(truth) => truth.clone(),
            number => number.real().gt(whole_real(0)),
        }
    }

    pub fn int(&self) -> Int {
        match self {
            Self::Int(whole) => whole.clone(),
            Self::Real(real) => real.to_int(),
            Self::Bool(truth) => truth.ite(&Int::from_i64(1), &Int::from_i64(0)),
        }
    }

    pub fn real(&self) -> Real {
        match self {
            Self::Real(real) => real.clone(),
            whole => whole.int().to_real(),
        }
    }

    pub fn dynamic(&self) -> Dynamic {
        match self {
            Self::Bool(term) => term.into(),
            Self::Int(term) => term.into(),
            Self::Real(term) => term.into(),
        }
    }

    /// The same value in the sort of `ty`.
    pub fn carried_by(&self, ty: &Type) -> Self {
        match ty {
            Type::Bool => Self::Bool(self.bool()),
            Type::Real => Self::Real(self.real()),
            _ => Self::Int(self.int()),
        }
    }
}

/// A higher product is left opaque: Z3 would write it out, and squaring doubles its size each time.
const MOST_DEGREE: u64 = 64;

#[derive(Default)]
pub struct Encoder {
    /// Each with whether it is nonlinear or quantified.
    done: Map<Term, (Encoded, bool)>,
    /// Of the terms for which it is above 1.
    degrees: Map<Term, u64>,
    /// Whether some product was left opaque.
    pub hides_products: bool,
    pub names: OrderedSet<Name>,
    /// By the names of their constants.
    pub vars: Map<String, Var>,
}

/// Applies `$body` to two numbers in their common sort.
macro_rules! numeric {
    ($a:ident, $b:ident => $int:path, $real:path, $body:expr) => {
        match ($a, $b) {
            (Encoded::Int($a), Encoded::Int($b)) => $int($body),
            (a, b) => {
                let ($a, $b) = (&a.real(), &b.real());
                $real($body)
            }
        }
    };
}

impl Encoder {
    pub fn condition(&mut self, term: &Term) -> (Bool, bool) {
        let (encoded, hard) = self.encode(term);
        (encoded.bool(), hard)
    }

    pub fn encode(&mut self, term: &Term) -> (Encoded, bool) {
        if let Some(done) = self.done.get(term) {
            return done.clone();
        }
        let result = match term.node() {
            Node::Value(value) => (self.value(value), false),
            Node::Var(symbol) => (self.constant(&symbol.name, term), false),
            Node::App(Op::Opaque, args) => (deep(|| self.opaque(args)), true),
            Node::Function(_) => (self.constant("function", term), true),
            Node::App(op, args) => {
                let (encoded, hard): (Vec<_>, Vec<_>) =
                    deep(|| args.iter().map(|arg| self.encode(arg)).unzip());
                let degree = self.degree_of(*op, args);
                let applied = if degree > MOST_DEGREE {
                    self.hides_products = true;
                    let hidden = opaque(&format!("{op:?}"), &encoded);
                    let is_square = matches!((op, &args[..]), (Op::Mul, [a, b]) if a == b);
                    if is_square { application(Op::Abs, &[], &[hidden]) } else { hidden }
                } else {
                    application(*op, args, &encoded)
                };
                // What is hidden stays high: Z3 gets lost in high powers of it, and counts no work.
                if degree > 1 {
                    self.degrees.insert(term.clone(), degree.min(MOST_DEGREE));
                }
                let hard = hard.contains(&true) || is_hard(*op, args) || degree > MOST_DEGREE;
                (applied.carried_by(term.ty()), hard)
            }
        };
        self.done.insert(term.clone(), result.clone());
        result
    }

    /// How fast an application grows, where a long number counts like a power.
    fn degree_of(&self, op: Op, args: &[Term]) -> u64 {
        let of = |arg: &Term| match arg.as_number() {
            Some(number) => (number.numer().bits() + number.denom().bits()) / 1024,
            None if arg.ty().is_numeric() => self.degrees.get(arg).copied().unwrap_or(1),
            None => 0,
        };
        match (op, args) {
            (Op::Mul | Op::Divide, [a, b]) => of(a) + of(b),
            (Op::Power, [base, exponent]) => {
                let count = exponent.as_number().and_then(|own| own.abs().to_u64());
                of(base) * count.filter(|&count| count <= MOST_DEGREE).unwrap_or(1)
            }
            (Op::Add | Op::Sub | Op::Neg | Op::Abs | Op::If | Op::Floor | Op::Div, _) => {
                args.iter().map(of).max().unwrap_or(0).min(MOST_DEGREE)
            }
            _ => 0,
        }
    }

    fn value(&mut self, value: &Value) -> Encoded {
        match value {
            Value::Bool(truth) => Encoded::Bool(Bool::from_bool(*truth)),
            Value::Number(number) if number.is_integer() => {
                Encoded::Int(Int::from_big_int(number.numer()))
            }
            Value::Number(number) => Encoded::Real(Real::from_big_rational(number)),
            Value::Enum(name) => {
                Encoded::Int(Int::from_u64(self.names.insert_full(name.clone()).0 as u64))
            }
            // Data are lowered before they come here.
            _ => Encoded::Int(Int::fresh_const("data")),
        }
    }

    fn opaque(&mut self, args: &[Term]) -> Encoded {
        let Some((function, args)) = args.split_first() else { return opaque("nothing", &[]) };
        let zero = |ty: &Type| Encoded::Int(Int::from_i64(0)).carried_by(ty).dynamic().get_sort();
        let typed = args.iter().zip(function.ty().parts());
        let args: Vec<Dynamic> =
            typed.map(|(arg, ty)| self.encode(arg).0.carried_by(ty).dynamic()).collect();
        let (sorts, name) = (
            args.iter().map(Ast::get_sort).collect::<Vec<_>>(),
            self.encode(function).0.dynamic().decl().name(),
        );
        let result = FuncDecl::new(
            format!("f{name}"),
            &sorts.iter().collect::<Vec<_>>(),
            &zero(&function.ty().member()),
        );
        let result = result.apply(&args.iter().map(|arg| arg as &dyn Ast).collect::<Vec<_>>());
        let number =
            || result.as_int().map(Encoded::Int).or_else(|| result.as_real().map(Encoded::Real));
        result
            .as_bool()
            .map(Encoded::Bool)
            .or_else(number)
            .unwrap_or_else(|| opaque("nothing", &[]))
    }

    fn constant(&mut self, name: &str, term: &Term) -> Encoded {
        // The number keeps names apart, and the filter keeps them plain in SMT-LIB.
        let plain: String =
            name.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '_').collect();
        let name = format!("v{}_{plain}", self.vars.len());
        self.vars.extend(term.as_var().map(|var| (name.clone(), var)));
        match term.ty() {
            Type::Bool => Encoded::Bool(Bool::new_const(name)),
            Type::Real => Encoded::Real(Real::new_const(name)),
            _ => Encoded::Int(Int::new_const(name)),
        }
    }
}

pub fn is_hard(op: Op, args: &[Term]) -> bool {
    match (op, args) {
        (Op::Mul, [a, b]) => a.as_value().is_none() && b.as_value().is_none(),
        (Op::Divide | Op::Div | Op::Mod, [_, divisor]) => divisor.as_value().is_none(),
        _ => matches!(op, Op::Power | Op::Exists | Op::Bind(_) | Op::Call),
    }
}

fn application(op: Op, terms: &[Term], args: &[Encoded]) -> Encoded {
    use Encoded::{Bool as B, Int as I, Real as R};
    let conditions = || args.iter().map(Encoded::bool).collect::<Vec<_>>();
    let zero = I(Int::from_i64(0));
    match (op, args) {
        (Op::And | Op::AndThen, _) => B(Bool::and(&conditions())),
        (Op::Or | Op::OrElse, _) => B(Bool::or(&conditions())),
        (Op::Not, [a]) => B(a.bool().not()),
        (Op::Implies, [a, b]) => B(a.bool().implies(b.bool())),
        (Op::Eq | Op::Iff, [B(a), B(b)]) => B(a.iff(b)),
        (Op::Ne, _) => B(application(Op::Eq, terms, args).bool().not()),
        (Op::If, [test, B(a), B(b)]) => B(test.bool().ite(a, b)),
        (Op::If, [test, a, b]) => numeric!(a, b => I, R, test.bool().ite(a, b)),
        (Op::Eq, [a, b]) => numeric!(a, b => B, B, a.eq(b)),
        (Op::Lt, [a, b]) => numeric!(a, b => B, B, a.lt(b)),
        (Op::Le, [a, b]) => numeric!(a, b => B, B, a.le(b)),
        (Op::Gt, [a, b]) => numeric!(a, b => B, B, a.gt(b)),
        (Op::Ge, [a, b]) => numeric!(a, b => B, B, a.ge(b)),
        (Op::Add, [a, b]) => numeric!(a, b => I, R, a + b),
        (Op::Sub, [a, b]) => numeric!(a, b => I, R, a - b),
        (Op::Mul, [a, b]) => numeric!(a, b => I, R, a * b),
        (Op::Neg, [a]) => application(Op::Sub, terms, &[zero, a.clone()]),
        (Op::Abs, [a]) => {
            let negative = application(Op::Lt, terms, &[a.clone(), zero]);
            application(Op::If, terms, &[negative, application(Op::Neg, terms, args), a.clone()])
        }
        // SMT-LIB's `div` and `mod` are Euclidean, and its `to_int` rounds down.
        (Op::Divide, [a, b]) => R(a.real() / b.real()),
        (Op::Div, [a, b]) => I(a.int().div(b.int())),
        (Op::Mod, [a, b]) => I(a.int().modulo(b.int())),
        (Op::Floor, [a]) => I(a.int()),
        (Op::IsWhole, [a]) => B(a.real().is_int()),
        (Op::Power, [base, exponent]) => power(base, exponent, terms),
        (Op::NoArm, [any]) => any.clone(),
        (Op::Exists, [vars @ .., body]) => {
            let vars: Vec<Dynamic> = vars.iter().map(Encoded::dynamic).collect();
            B(z3::ast::exists_const(
                &vars.iter().map(|var| var as &dyn Ast).collect::<Vec<_>>(),
                &[],
                &body.bool(),
            ))
        }
        _ => opaque(&format!("{op:?}"), args),
    }
}

/// A function about which Z3 knows nothing, so that what it proves holds for the real one too.
fn opaque(name: &str, args: &[Encoded]) -> Encoded {
    let (sort, args) = (Sort::real(), args.iter().map(Encoded::real).collect::<Vec<_>>());
    let function = FuncDecl::new(name, &vec![&sort; args.len()], &sort);
    let result = function.apply(&args.iter().map(|arg| arg as &dyn Ast).collect::<Vec<_>>());
    Encoded::Real(result.as_real().unwrap_or_else(|| Real::fresh_const(name)))
}

/// Z3's own power makes `2 ** -1` 0, differs between versions and is rarely decided, so small exponents are spelt out.
fn power(base: &Encoded, exponent: &Encoded, terms: &[Term]) -> Encoded {
    const SPELT_OUT: i64 = 64;
    let one = Encoded::Int(Int::from_i64(1));
    let product = |count: u64| {
        (0..count).fold(one.clone(), |so_far, _| application(Op::Mul, &[], &[so_far, base.clone()]))
    };
    let [base_term, exponent_term] = terms else { return opaque("power", &[]) };
    let literal = exponent_term.as_number().filter(|n| n.is_integer()).and_then(|n| n.to_i64());
    if let Some(count) = literal.filter(|count| count.unsigned_abs() <= SPELT_OUT.unsigned_abs()) {
        let product = product(count.unsigned_abs());
        return if count < 0 { application(Op::Divide, &[], &[one, product]) } else { product };
    }
    let mut rest = opaque("power", &[base.clone(), exponent.clone()]);
    let known = base_term.as_number().filter(|base| base.is_positive());
    if let Some(base) = known {
        // The true value is at least 1 here already, so this only tells Z3 so.
        let least = whole_real(1);
        let grows = Bool::and(&[
            exponent.real().ge(&least),
            Real::from_big_rational(base).ge(&least),
            rest.real().lt(&least),
        ]);
        rest = Encoded::Real(grows.ite(&least, &rest.real()));
    }
    (0..=if known.is_some() { SPELT_OUT } else { 3 }).rev().fold(rest, |rest, count| {
        let here = exponent.real().eq(whole_real(count));
        Encoded::Real(here.ite(&product(count.unsigned_abs()).real(), &rest.real()))
    })
}

/// Not `Real::from_rational`, which Z3 4.8 cannot link.
fn whole_real(whole: i64) -> Real {
    Real::from_big_rational(&crate::logic::number(whole))
}
