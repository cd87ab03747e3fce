//! The statements in an action's text.

use super::lexer::Kind;
use super::parser::{Doubled, Parsed, Parser};
use super::problem::Span;
use super::syntax::{Expr, Form, Ident, TypeExpr};
use crate::logic::{Op, Value};

#[derive(Clone, Debug)]
pub enum Statement {
    /// `target` is `variable`, or a part of it.
    Assign {
        variable: Ident,
        target: Expr,
        value: Expr,
    },
    Input(Vec<Ident>, Option<TypeExpr>),
    Output(Vec<Expr>),
    Skip,
    Assert(Expr),
}

/// The label that `text` starts with, and the offset of what follows its colon.
pub fn label(text: &str) -> Option<(&str, usize)> {
    let (before, after) = text.split_once([':', '：'])?;
    let word = before.trim();
    let is_word = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    (is_word && !after.starts_with('=') && !after.starts_with("//"))
        .then_some((word, text.len() - after.len()))
}

/// The pieces of `text` between `;` and line ends. A `case`, a string and a comment stay whole.
pub fn pieces(text: &str) -> Vec<Span> {
    let (mut whole, mut cases) = (super::lexer::comments(text), Vec::new());
    for token in super::lexer::tokens(text) {
        match text.get(token.span.clone()).unwrap_or_default() {
            "case" => cases.push(token.span.start),
            "end_case" => whole.extend(cases.pop().map(|start| start..token.span.end)),
            _ if token.kind == Kind::Text => whole.push(token.span),
            _ => {}
        }
    }
    let (mut pieces, mut start) = (Vec::new(), 0);
    for (at, mark) in text.match_indices([';', '；', '\n', '\r']).chain([(text.len(), "")]) {
        if !whole.iter().any(|span| span.contains(&at)) {
            pieces.push(start..at);
            start = at + mark.len();
        }
    }
    pieces.retain(|piece| text.get(piece.clone()).is_some_and(|piece| !piece.trim().is_empty()));
    pieces
}

pub fn is_comment(text: &str) -> bool {
    super::lexer::tokens(text).is_empty()
}

pub fn parse(text: &str) -> Parsed<Statement> {
    Parser::new(text, Doubled::Connectives).whole(Parser::statement)
}

impl Parser<'_> {
    fn statement(&mut self) -> Parsed<Statement> {
        // A variable may be called `input` or `output`.
        let assigns = |kind| {
            matches!(
                kind,
                Kind::Assign
                    | Kind::Eq
                    | Kind::PlusAssign
                    | Kind::MinusAssign
                    | Kind::Plus
                    | Kind::Dot
            )
        };
        let decrements = self.ahead(1).kind == Kind::Minus
            && self.ahead(3).kind == Kind::End
            && self.ahead(2).kind == Kind::Minus;
        if assigns(self.ahead(1).kind) || decrements || self.holds(Kind::Assign) {
            self.assignment()
        } else if self.eat_word(&["input"]) {
            let names = self.list(|this| this.name("a variable"))?;
            let ty = self.eat(Kind::Colon).then(|| self.type_expression()).transpose()?;
            Ok(Statement::Input(names, ty))
        } else if self.eat_word(&["output", "print"]) {
            self.list(Self::expression).map(Statement::Output)
        } else if self.eat_word(&["assert"]) {
            self.expression().map(Statement::Assert)
        } else if self.eat_word(&["skip"]) {
            Ok(Statement::Skip)
        } else {
            self.assignment()
        }
    }

    fn holds(&self, kind: Kind) -> bool {
        (0..)
            .map(|at| self.ahead(at).kind)
            .take_while(|next| *next != Kind::End)
            .any(|next| next == kind)
    }

    fn assignment(&mut self) -> Parsed<Statement> {
        let help =
            "an action is an assignment such as `x := x + 1`, or prose without `=`, `<` and `>`";
        let start = self.at;
        let variable = self.name("a variable").map_err(|problem| problem.help(help))?;
        self.at = start;
        let target = self.postfixed()?;
        let doubled = |this: &Self, kind| this.kind() == kind && this.ahead(1).kind == kind;
        let (op, operand) = if self.eat(Kind::Assign) || self.eat(Kind::Eq) {
            return Ok(Statement::Assign { variable, target, value: self.expression()? });
        } else if self.eat(Kind::PlusAssign) {
            (Op::Add, self.expression()?)
        } else if self.eat(Kind::MinusAssign) {
            (Op::Sub, self.expression()?)
        } else if doubled(self, Kind::Plus) || doubled(self, Kind::Minus) {
            let (op, sign) =
                (if self.kind() == Kind::Plus { Op::Add } else { Op::Sub }, self.span());
            self.at += 2;
            (op, Expr::new(Form::Literal(Value::int(1)), Vec::new(), sign))
        } else {
            return Err(self.unexpected("`:=`").help(help));
        };
        let value = self.node(Form::Op(op), vec![target.clone(), operand], target.span.start)?;
        Ok(Statement::Assign { variable, target, value })
    }
}
