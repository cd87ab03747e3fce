//! SOFL as written, before names are resolved.

use super::problem::{Problem, Span};
use crate::base::deep;
pub use crate::logic::Collection;
use crate::logic::{Op, Value};

#[derive(Clone, Debug, PartialEq)]
pub struct Ident {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub form: Form,
    pub parts: Vec<Expr>,
    pub span: Span,
    pub depth: usize,
}

/// What an expression is; the comments give its parts.
#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    Literal(Value),
    Char(char),
    Text(String),
    Nil,
    Name(String),
    /// `~x`
    Old(String),
    /// The operands.
    Op(Op),
    /// The three operands of `a < b <= c`.
    Chain(Op, Op),
    /// A value, of which this says that it has the type.
    Typed(Box<TypeExpr>),
    /// Element, set.
    Member,
    /// Value, body.
    Let(Ident),
    /// Subject, then one `Arm` each.
    Case,
    /// Patterns (none for `default`), then the result.
    Arm,
    /// Function, sequence or map, then the arguments.
    Apply,
    /// The record.
    Field(Ident),
    /// The members; those of a map are `Maplet`s.
    Listed(Collection),
    /// Both ends.
    Range(Collection),
    /// Key, value.
    Maplet,
    /// Head, `Bound` variables, condition.
    Comprehension(Collection),
    /// `Bound` variables, body.
    Quantified(Quantifier),
    /// A bound variable with its type, or else with its range as the only part.
    Bound(Ident, Option<Box<TypeExpr>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    All,
    Some,
    One,
    /// `let x: T | C in P`
    Choice,
}

impl Expr {
    pub fn new(form: Form, parts: Vec<Expr>, span: Span) -> Self {
        let depth = 1 + parts.iter().map(|part| part.depth).max().unwrap_or(0);
        Self { form, parts, span, depth }
    }

    pub fn name(name: &Ident) -> Self {
        Self::new(Form::Name(name.text.clone()), Vec::new(), name.span.clone())
    }

    pub fn as_name(&self) -> Option<&str> {
        match &self.form {
            Form::Name(name) => Some(name),
            _ => None,
        }
    }

    /// Whether it is `nil`, or an `if` with such a branch.
    pub fn may_be_nil(&self) -> bool {
        self.form == Form::Nil
            || self.form == Form::Op(Op::If)
                && self.parts.iter().skip(1).any(|branch| deep(|| branch.may_be_nil()))
    }

    pub fn visit<'a>(&'a self, visitor: &mut impl FnMut(&'a Expr)) {
        visitor(self);
        for part in &self.parts {
            deep(|| part.visit(visitor));
        }
    }

    /// The names that it uses and does not bind, those of functions and operators included.
    pub fn free_names(&self) -> Vec<&str> {
        let mut names = Vec::new();
        self.visit_scoped(&mut Vec::new(), &mut |expr, bound| match &expr.form {
            Form::Name(name) | Form::Old(name) if !bound.contains(&name.as_str()) => {
                names.push(name.as_str())
            }
            _ => {}
        });
        names
    }

    /// Visits each part with the names that are `bound` around it.
    pub fn visit_scoped<'a>(
        &'a self,
        bound: &mut Vec<&'a str>,
        visitor: &mut impl FnMut(&'a Expr, &[&str]),
    ) {
        visitor(self, bound);
        let (outer, mut parts) = (bound.len(), self.parts.iter().collect::<Vec<_>>());
        // The head of a comprehension stands before its bindings.
        if matches!(self.form, Form::Comprehension(_)) {
            parts.rotate_left(1);
        }
        for (at, part) in parts.into_iter().enumerate() {
            deep(|| part.visit_scoped(bound, visitor));
            match (&self.form, &part.form) {
                (_, Form::Bound(name, _)) => bound.push(&name.text),
                (Form::Let(name), _) if at == 0 => bound.push(&name.text),
                _ => {}
            }
        }
        bound.truncate(outer);
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct TypeExpr {
    pub form: TypeForm,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TypeForm {
    Named(String),
    /// The values, and whether they were written without `<` and `>`.
    Enum(Vec<Ident>, bool),
    Set(Box<TypeExpr>),
    Seq(Box<TypeExpr>),
    Map(Box<TypeExpr>, Box<TypeExpr>),
    /// The base type, if it has one, and the fields.
    Record(Option<Ident>, Vec<Declared>),
    Product(Vec<TypeExpr>),
    Union(Vec<TypeExpr>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Declared {
    pub name: Ident,
    pub ty: TypeExpr,
}

#[derive(Debug, Default)]
pub struct Module {
    pub name: Option<Ident>,
    pub parent: Option<Ident>,
    pub constants: Vec<(Ident, Expr)>,
    pub types: Vec<Declared>,
    pub stores: Vec<Declared>,
    pub invariants: Vec<Expr>,
    pub processes: Vec<ProcessText>,
    pub functions: Vec<FunctionText>,
    /// Functions that do not parse. They spoil only what calls them.
    pub unread_functions: Vec<(Ident, Problem)>,
    /// Those outside any process.
    pub problems: Vec<Problem>,
}

impl Module {
    /// The expressions that no process or function holds.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.constants.iter().map(|(_, value)| value).chain(&self.invariants)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    /// `wt`: written, and maybe without `~` in the postcondition.
    PaperWrite,
}

#[derive(Clone, Debug)]
pub struct Ext {
    pub access: Access,
    pub name: Ident,
    pub ty: Option<TypeExpr>,
}

/// One `test && defining` of an `FSF:`; `others` has no test, and `undefined` no definition.
#[derive(Clone, Debug)]
pub struct ScenarioText {
    pub test: Option<Expr>,
    pub defining: Option<Expr>,
}

#[derive(Clone, Debug, Default)]
pub struct Contract {
    pub pre: Option<Expr>,
    pub post: Option<Expr>,
    pub scenarios: Vec<ScenarioText>,
    /// Where the token before `post` or `FSF:` ends, since a label may stand before that word.
    pub post_from: Option<usize>,
}

impl Contract {
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let listed = self.scenarios.iter().flat_map(|s| s.test.iter().chain(&s.defining));
        self.pre.iter().chain(&self.post).chain(listed)
    }
}

#[derive(Clone, Debug)]
pub struct ProcessText {
    pub name: Ident,
    /// The process that this one is declared `equal` to.
    pub alias: Option<Ident>,
    /// By port.
    pub inputs: Vec<Vec<Declared>>,
    pub outputs: Vec<Vec<Declared>>,
    pub ext: Vec<Ext>,
    pub locals: Vec<Declared>,
    pub contract: Contract,
    pub problems: Vec<Problem>,
    /// Whether a problem may have swallowed a declaration.
    pub lost_names: bool,
}

#[derive(Clone, Debug)]
pub struct FunctionText {
    pub name: Ident,
    pub parameters: Vec<Declared>,
    pub result: TypeExpr,
    pub pre: Option<Expr>,
    /// Absent from an implicit or `undefined` function.
    pub body: Option<Expr>,
}
