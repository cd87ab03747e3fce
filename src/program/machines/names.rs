//! The names that the texts of one machine use.

use super::draft::Draft;
use super::script::{Item, Piece};
use crate::logic::{OrderedMap, Set, Type};
use crate::program::code::Declared;
use crate::program::text::Text;
use crate::program::undeclared::makes_variables;
use crate::sofl::syntax::{Expr, Form};

#[derive(Default)]
pub struct Names {
    /// With those in a guard that may be prose.
    pub mentioned: Set<String>,
    /// Those that a formal text reads, each with the first such text.
    pub read: OrderedMap<String, Text>,
    pub assigned: OrderedMap<String, Text>,
    /// Those that a statement declares, each with the type that it states.
    pub declared: OrderedMap<String, Option<Type>>,
    /// Those that some text uses without declaring them.
    undeclared: Set<String>,
    /// The names that are declared so far in the text that is being read, and which text that is.
    in_view: (Set<String>, [String; 2]),
}

/// The names in `expr` that are applied to something, as functions and sequences are.
pub fn callees(expr: &Expr) -> Vec<&Expr> {
    let mut found = Vec::new();
    expr.visit(&mut |part| found.extend(part.parts.first().filter(|_| part.form == Form::Apply)));
    found
}

impl Names {
    pub fn of(draft: &mut Draft) -> Self {
        let mut names = Self::default();
        draft.walk(&mut |_, item| names.note(item));
        names
    }

    pub fn note(&mut self, mut item: Item) {
        let (mut is_formal, mut targets, mut declares) = (true, Vec::new(), None);
        match &item {
            Item::Test(test) => is_formal = makes_variables(&test.text),
            Item::Piece(Piece::Line(text, line)) => {
                is_formal = text.must_parse() || line.evaluated().next().is_some();
                (targets, declares) = (line.targets().to_vec(), line.declares);
            }
            Item::Piece(_) => {}
        }
        let Some((text, exprs)) = item.exprs() else { return };
        if self.in_view.1 != [&*text.id, &*text.owner] {
            self.in_view = (Set::default(), [text.id.clone(), text.owner.clone()]);
        }
        for target in &targets {
            if declares.is_some() {
                self.in_view.0.insert(target.text.clone());
                self.declared.entry(target.text.clone()).or_insert(declares.and_then(Declared::ty));
            }
            self.mention(&target.text);
            if !self.assigned.contains_key(&target.text) {
                self.assigned.insert(target.text.clone(), text.clone());
            }
        }
        let is_target = |expr: &Expr| {
            targets.iter().any(|own| expr.as_name() == Some(&own.text) && expr.span == own.span)
        };
        // The value of `x++` has its target in it, at the same place.
        for expr in exprs.iter().enumerate().filter(|(at, expr)| *at > 0 || !is_target(expr)) {
            let applied = callees(expr.1);
            for name in expr.1.free_names() {
                self.mention(name);
                let is_applied = applied.iter().any(|callee| callee.as_name() == Some(name));
                if is_formal && !is_applied && !self.read.contains_key(name) {
                    self.read.insert(name.to_owned(), text.clone());
                }
            }
        }
    }

    fn mention(&mut self, name: &str) {
        if !self.mentioned.contains(name) {
            self.mentioned.insert(name.to_owned());
        }
        if !self.in_view.0.contains(name) && !self.undeclared.contains(name) {
            self.undeclared.insert(name.to_owned());
        }
    }

    /// Whether no value of the assigned `name` outlives the text that gives it.
    pub fn is_local(&self, name: &str) -> bool {
        name.contains(' ') || !self.undeclared.contains(name)
    }
}
