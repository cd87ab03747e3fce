//! The names that the texts of one machine use.

use super::draft::Draft;
use super::script::{Item, Piece, Test};
use crate::base::deep;
use crate::base::text::name_key;
use crate::logic::{Map, Op, OrderedMap, OrderedSet, Set, Type};
use crate::program::code::{Declared, is_sentence};
use crate::program::text::Text;
use crate::program::undeclared::makes_variables;
use crate::program::words::{answer, is_else};
use crate::sofl::is_built_in;
use crate::sofl::statement::Statement as Written;
use crate::sofl::syntax::{Expr, Form};

#[derive(Default)]
pub struct Names {
    /// With those in a guard that may be prose.
    pub mentioned: Set<String>,
    /// Those that a formal text reads, each with the first such text.
    pub read: OrderedMap<String, Text>,
    /// Those that it applies to something, or takes a field of.
    pub applied: OrderedSet<String>,
    pub assigned: OrderedMap<String, Text>,
    /// Those that are all that some assignment gives.
    pub stored: Set<String>,
    /// Those that a statement declares, each with the type that it states.
    pub declared: OrderedMap<String, Option<Type>>,
    /// The conditions that are only words with `not`, `and` and `or`, each with its words.
    truths: Vec<(Text, Vec<(String, bool)>)>,
    /// Those that some text uses without declaring them.
    undeclared: Set<String>,
    /// The names that are declared so far in the text that is being read, and which text that is.
    in_view: (Set<String>, [String; 2]),
}

/// The parts of `expr` that apply something, as a call or an index does.
pub fn calls(expr: &Expr) -> Vec<&Expr> {
    let mut found = Vec::new();
    expr.visit(&mut |part| found.extend((part.form == Form::Apply).then_some(part)));
    found
}

/// Whether `expr` calls something that is not built in, and of which `is_known` is false.
pub fn has_unknown_call(expr: &Expr, is_known: impl Fn(&str) -> bool) -> bool {
    let mut callees = calls(expr).into_iter().filter_map(|call| call.parts.first());
    callees.any(|callee| match (&callee.form, callee.parts.first().and_then(Expr::as_name)) {
        (Form::Name(name), _) => !is_known(name) && !is_built_in(name),
        (Form::Field(method), Some(whole)) => {
            whole != "Math"
                && !(is_known(whole) && matches!(method.text.as_str(), "size" | "length"))
        }
        (form, _) => *form != Form::Apply,
    })
}

/// The words of `expr`, each with whether it is denied, if it only joins words with `not`, `and` and `or`.
fn words_of(expr: &Expr, is_denied: bool) -> Option<Vec<(String, bool)>> {
    match &expr.form {
        Form::Name(word) if answer(word).is_none() && !is_else(word) => {
            Some(vec![(word.clone(), is_denied)])
        }
        Form::Op(op) if op.operand_type() == Some(Type::Bool) => {
            let is_denied = is_denied != (*op == Op::Not);
            let parts = expr.parts.iter().map(|part| deep(|| words_of(part, is_denied)));
            Some(parts.collect::<Option<Vec<_>>>()?.concat())
        }
        _ => None,
    }
}

impl Names {
    pub fn of(draft: &mut Draft) -> Self {
        let mut names = Self::default();
        draft.walk(&mut |_, item| names.note(item));
        names.read_truths();
        names
    }

    /// A bare word may be prose. It is a variable where conditions ask for it and for its opposite,
    /// as `hot` and `not hot` do, and then so are the words beside it.
    fn read_truths(&mut self) {
        let all: Set<&(String, bool)> = self.truths.iter().flat_map(|(_, words)| words).collect();
        let mut spellings: Map<String, Set<&String>> = Map::default();
        for (word, _) in &all {
            spellings.entry(name_key(word)).or_default().insert(word);
        }
        let is_variable = |(word, is_denied): &(String, bool)| {
            all.contains(&(word.clone(), !is_denied))
                && spellings.get(&name_key(word)).is_some_and(|own| own.len() == 1)
        };
        for (text, words) in self.truths.iter().filter(|(_, words)| words.iter().any(is_variable)) {
            for (word, _) in words {
                self.read.entry(word.clone()).or_insert_with(|| text.clone());
            }
        }
    }

    pub fn note(&mut self, mut item: Item) {
        let (mut is_formal, mut targets, mut declares) = (true, Vec::new(), None);
        // The condition of an `if` is kept in a variable.
        let kept = match &item {
            Item::Piece(Piece::Line(_, line)) => line.when.as_ref(),
            Item::Piece(Piece::If(condition, _)) => Some(&condition.expr),
            _ => None,
        };
        self.declared
            .extend(kept.and_then(Expr::as_name).map(|name| (name.to_owned(), Some(Type::Bool))));
        match &item {
            Item::Test(Test { text, expr }) => {
                is_formal = makes_variables(text);
                let words = expr.iter().filter(|_| !is_formal).find_map(|own| words_of(own, false));
                self.truths.extend(words.map(|words| (text.clone(), words)));
            }
            Item::Piece(Piece::Line(text, line)) => {
                is_formal = text.must_parse()
                    || line.evaluated().next().is_some() && !is_sentence(&text.text);
                (targets, declares) = (line.targets().to_vec(), line.declares);
                if let Written::Assign { value, .. } = &line.written {
                    self.stored.extend(value.as_name().map(str::to_owned));
                }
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
            let mut applied = Vec::new();
            expr.1.visit(&mut |part| {
                let whole = part
                    .parts
                    .first()
                    .filter(|_| matches!(part.form, Form::Apply | Form::Field(_)));
                applied.extend(whole.and_then(Expr::as_name));
            });
            for name in expr.1.free_names() {
                self.mention(name);
                if applied.contains(&name) {
                    self.applied.insert(name.to_owned());
                } else if is_formal && !self.read.contains_key(name) {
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
