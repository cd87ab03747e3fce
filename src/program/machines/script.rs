//! The texts of a machine, parsed, but with their names still to be looked up.

use super::chart::Action;
use super::ensemble::InstanceId;
use crate::base::deep;
use crate::program::code::Line;
use crate::program::questions::parsed;
use crate::program::text::Text;
use crate::sofl::Problem;
use crate::sofl::statement::Statement as Written;
use crate::sofl::syntax::{Expr, Form, Ident};

/// A part of a behaviour.
#[derive(Clone)]
pub enum Piece {
    /// The spans of the line point into the text.
    Line(Text, Line),
    Send(Send),
    If(Condition, Vec<Piece>),
    While(Condition, Vec<Piece>),
    /// One after another.
    Each(Vec<Piece>),
    /// A decision of an activity. Each way has its guard, and what is done if it is taken.
    Decide(Decision, Vec<(Option<Test>, Vec<Piece>)>),
    /// Words, or a call of something unknown.
    Prose(Text),
    /// Formal text that has no meaning.
    Unreadable(Text, Problem),
    Done(Action),
}

#[derive(Clone)]
pub struct Send {
    pub text: Text,
    pub signal: String,
    pub arguments: Vec<Expr>,
    pub to: Address,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Address {
    Instance(InstanceId),
    Outside,
    Named(String),
    /// The one machine that has the trigger.
    Listener,
    /// Each machine that has it.
    All,
    /// As `Named` or `Listener`, if such a machine has the trigger. If none has, the text is a sentence.
    Unsure(Option<String>),
}

/// The spans of the expression point into the text.
#[derive(Clone)]
pub struct Condition {
    pub text: Text,
    pub expr: Expr,
}

/// A guard, a question or an invariant, which may be prose.
#[derive(Clone)]
pub struct Test {
    pub text: Text,
    pub expr: Result<Expr, Problem>,
}

/// A state's invariant.
#[derive(Clone)]
pub struct Demand {
    pub test: Test,
    /// Whether it has `invariant:` before it. Any other constraint may be only a remark.
    pub is_labelled: bool,
}

/// A choice, a junction or an activity's decision.
#[derive(Clone)]
pub struct Decision {
    /// Stands where the decision does.
    pub place: Text,
    pub question: Option<Test>,
}

impl Test {
    pub fn new(text: Text) -> Self {
        match parsed(&text) {
            Ok((text, expr)) => Self { text, expr: Ok(expr) },
            Err(problem) => Self { text, expr: Err(problem) },
        }
    }
}

/// What a walk through a machine's texts meets.
pub enum Item<'s> {
    Piece(&'s mut Piece),
    Test(&'s mut Test),
}

/// Visits each piece of `script`, and then what is inside it.
pub fn walk(script: &mut [Piece], visit: &mut dyn FnMut(Item)) {
    for piece in script {
        visit(Item::Piece(piece));
        deep(|| match piece {
            Piece::If(_, body) | Piece::While(_, body) | Piece::Each(body) => walk(body, visit),
            Piece::Decide(decision, ways) => {
                decision.question.iter_mut().for_each(|test| visit(Item::Test(test)));
                for (guard, way) in ways {
                    guard.iter_mut().for_each(|test| visit(Item::Test(test)));
                    walk(way, visit);
                }
            }
            _ => {}
        });
    }
}

/// What a name is to become, given whether it stands after `this.`.
pub type Renaming<'r> = &'r dyn Fn(&str, bool) -> Option<String>;

fn has_receiver(text: &str, name: &str, span: &crate::sofl::Span) -> bool {
    let source = text.get(span.clone()).unwrap_or_default();
    source != name && (source.starts_with("this") || source.starts_with("sim"))
}

/// Gives each part of `expr` to `change`, the outer ones first.
pub fn rewrite(expr: &mut Expr, change: &mut dyn FnMut(&mut Expr)) {
    change(expr);
    expr.parts.iter_mut().for_each(|part| deep(|| rewrite(part, change)));
}

pub fn rename(text: &str, expr: &mut Expr, renaming: Renaming) {
    let new = |name: &str, span: &_| renaming(name, has_receiver(text, name, span));
    rewrite(expr, &mut |part| match &mut part.form {
        Form::Name(name)
        | Form::Let(Ident { text: name, .. })
        | Form::Bound(Ident { text: name, .. }, _) => {
            if let Some(new) = new(name, &part.span) {
                *name = new;
            }
        }
        _ => {}
    });
}

/// All the expressions of `line`, and the names that it gives values to.
fn parts_of(line: &mut Line) -> (Vec<&mut Expr>, &mut [Ident]) {
    let (mut exprs, targets): (_, &mut [Ident]) = match &mut line.written {
        Written::Assign { variable, target, value } => {
            (vec![target, value], std::slice::from_mut(variable))
        }
        Written::Input(names, _) => (Vec::new(), names),
        Written::Output(values) => (values.iter_mut().collect(), &mut []),
        Written::Assert(condition) => (vec![condition], &mut []),
        Written::Skip => (Vec::new(), &mut []),
    };
    exprs.extend(&mut line.when);
    (exprs, targets)
}

pub fn rename_line(text: &str, line: &mut Line, renaming: Renaming) {
    let (exprs, targets) = parts_of(line);
    exprs.into_iter().for_each(|expr| rename(text, expr, renaming));
    for name in targets {
        if let Some(new) = renaming(&name.text, has_receiver(text, &name.text, &name.span)) {
            name.text = new;
        }
    }
}

impl Item<'_> {
    /// Its own expressions, with the text that they point into.
    pub fn exprs(&mut self) -> Option<(&Text, Vec<&mut Expr>)> {
        match self {
            Self::Test(Test { text, expr: Ok(expr) })
            | Self::Piece(
                Piece::If(Condition { text, expr }, ..) | Piece::While(Condition { text, expr }, _),
            ) => Some((text, vec![expr])),
            Self::Piece(Piece::Line(text, line)) => Some((text, parts_of(line).0)),
            Self::Piece(Piece::Send(send)) => {
                Some((&send.text, send.arguments.iter_mut().collect()))
            }
            _ => None,
        }
    }

    pub fn rename(&mut self, renaming: Renaming) {
        if let Self::Piece(Piece::Line(text, line)) = self {
            rename_line(&text.text, line, renaming);
        } else if let Some((text, exprs)) = self.exprs() {
            exprs.into_iter().for_each(|expr| rename(&text.text, expr, renaming));
        }
    }
}

/// `name := value`, as a line.
pub fn assignment(name: &str, value: Expr) -> Line {
    let variable = Ident { text: name.to_owned(), span: 0..0 };
    let written = Written::Assign { target: Expr::name(&variable), variable, value };
    Line { written, within: 0..0, when: None, declares: None }
}
