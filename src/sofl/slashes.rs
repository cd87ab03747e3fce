//! `//` starts a comment, but people who know Python write it to divide.

use super::lexer::{Kind, Token, comments, tokens};
use super::parser::RESERVED;
use super::problem::{Problem, Span};
use super::syntax::{Expr, Form, Module};
use crate::logic::Set;

/// Words that make a sentence of the name before them, as in `// fee is in cents`.
const LINKS: [&str; 16] = [
    "is",
    "are",
    "was",
    "were",
    "has",
    "have",
    "must",
    "may",
    "can",
    "cannot",
    "should",
    "will",
    "stays",
    "remains",
    "of",
    "unchanged",
];
/// How the words begin with which people explain a division.
const OF_DIVISION: [&str; 6] = ["round", "floor", "integer", "whole", "trunc", "divi"];

/// Refuses a `//` in `text` that could divide what stands before it by what follows, as in
/// `total // 2` or `total // people  # rounded down`. `is_variable` tells the names that have a value.
pub fn refuse_slashes(text: &str, is_variable: &dyn Fn(&str) -> bool) -> Result<(), Problem> {
    if !text.contains("//") {
        return Ok(());
    }
    let code = words(text);
    for comment in comments(text) {
        let Some(remark) = text.get(comment.clone()).and_then(|all| all.strip_prefix("//")) else {
            continue;
        };
        let before = code.split_at(code.partition_point(|w| w.span.start < comment.start)).0;
        let line = before.split_at(before.iter().rposition(|w| w.starts_line).unwrap_or(0)).1;
        let follows_operand = line.last().is_some_and(|last| {
            last.ends_number()
                && text.get(last.span.end..comment.start).is_some_and(|gap| !gap.contains('\n'))
        });
        if follows_operand && could_divide(line, &words(remark), is_variable) {
            let slashes = comment.start..comment.start + 2;
            return Err(Problem::error(
                &slashes,
                "`//` starts a comment, but here it could divide",
            )
            .help("write `div` to divide, or put the comment in `/* */`"));
        }
    }
    Ok(())
}

/// Adds what `refuse_slashes` finds in the expressions of `modules` to the problems of their owners.
pub(super) fn refuse_in_modules(modules: &mut [Module], text: &str) {
    if !text.contains("//") {
        return;
    }
    let declared: Set<String> = modules.iter().flat_map(declared_names).collect();
    let problem = |expr: &Expr| {
        let after = text.get(expr.span.end..)?;
        let has_comment = after.trim_start_matches([' ', '\t', ')']).starts_with("//");
        let tail = if has_comment { after.find('\n').unwrap_or(after.len()) } else { 0 };
        let start = expr.span.start;
        let mut bound = Set::default();
        expr.visit(&mut |part| {
            if let Form::Let(name) | Form::Bound(name, _) = &part.form {
                bound.insert(name.text.as_str());
            }
        });
        let is_variable = |name: &str| declared.contains(name) || bound.contains(name);
        let problem = refuse_slashes(text.get(start..expr.span.end + tail)?, &is_variable).err()?;
        Some(Problem { span: start + problem.span.start..start + problem.span.end, ..problem })
    };
    for module in modules {
        let own: Vec<Problem> = module.expressions().filter_map(problem).collect();
        module.problems.extend(own);
        for process in &mut module.processes {
            process.problems.extend(process.contract.expressions().filter_map(problem));
        }
        module.functions.retain(|function| {
            let found = function.pre.iter().chain(&function.body).find_map(problem);
            let is_clear = found.is_none();
            module.unread_functions.extend(found.map(|problem| (function.name.clone(), problem)));
            is_clear
        });
    }
}

fn declared_names(module: &Module) -> impl Iterator<Item = String> {
    let processes = &module.processes;
    let ports = processes.iter().flat_map(|p| p.inputs.iter().chain(&p.outputs).flatten());
    let typed = (module.stores.iter().chain(ports))
        .chain(processes.iter().flat_map(|process| &process.locals))
        .chain(module.functions.iter().flat_map(|function| &function.parameters));
    (typed.map(|declared| &declared.name))
        .chain(module.constants.iter().map(|(name, _)| name))
        .chain(processes.iter().flat_map(|process| &process.ext).map(|ext| &ext.name))
        .map(|name| name.text.clone())
}

struct Word<'a> {
    kind: Kind,
    text: &'a str,
    span: Span,
    starts_line: bool,
}

fn words(text: &str) -> Vec<Word<'_>> {
    let word = |Token { kind, span, starts_line }| Word {
        kind,
        text: text.get(span.clone()).unwrap_or_default(),
        span,
        starts_line,
    };
    tokens(text).into_iter().map(word).collect()
}

impl Word<'_> {
    fn is_one_of(&self, words: &[&str]) -> bool {
        words.iter().any(|word| word.eq_ignore_ascii_case(self.text))
    }

    fn is_name(&self) -> bool {
        self.kind == Kind::Word && !self.is_one_of(&RESERVED)
    }

    fn ends_number(&self) -> bool {
        self.is_name() || matches!(self.kind, Kind::Number | Kind::Close | Kind::CloseSquare)
    }

    fn equates(&self) -> bool {
        matches!(self.kind, Kind::Eq | Kind::Assign | Kind::PlusAssign | Kind::MinusAssign)
    }

    fn compares(&self) -> bool {
        use Kind::*;
        matches!(self.kind, Eq | EqEq | Ne | Lt | Le | Gt | Ge)
    }
}

/// Whether `remark` starts with a divisor for `line`, and does not plainly go on as a comment.
fn could_divide(line: &[Word], remark: &[Word], is_variable: &dyn Fn(&str) -> bool) -> bool {
    let opens = |word: &Word| matches!(word.kind, Kind::Open | Kind::Minus | Kind::Tilde);
    let start = remark.iter().position(|word| !opens(word)).unwrap_or(remark.len());
    let [head, rest @ ..] = remark.split_at(start).1 else { return false };
    let is_divisor = head.kind == Kind::Number || head.is_name() && is_variable(head.text);
    let Some((next, further)) = rest.split_first() else { return is_divisor };
    let touches = next.span.start == head.span.end;
    if !is_divisor {
        // A call, or a variable with its owner, as in `len(q)` and `this.n`.
        return head.is_name()
            && touches
            && match next.kind {
                Kind::Open => true,
                Kind::Dot => further.first().is_some_and(|word| is_variable(word.text)),
                _ => false,
            };
    }
    let tells_of_division = rest.iter().any(|word| {
        let lower = word.text.to_lowercase();
        OF_DIVISION.iter().any(|stem| lower.starts_with(stem))
    });
    if tells_of_division {
        true
    } else if next.compares() {
        // In `y := -x // x <= 0`, a division would give y a truth value.
        let last = line.iter().rfind(|word| word.equates() || word.compares());
        head.kind == Kind::Number || !last.is_some_and(Word::equates)
    } else if touches && (next.is_name() || next.text == "%") {
        // `2nd` and `10% off`, but not `10%3`.
        further.first().is_some_and(|word| word.kind == Kind::Number)
    } else if next.is_name() || next.kind == Kind::Colon {
        let is_lone_number = matches!(line, [.., sign, last]
            if last.kind == Kind::Number && (sign.equates() || sign.compares()));
        let explains_line = line.iter().any(|word| word.text == head.text);
        !(is_lone_number || explains_line || head.is_name() && next.is_one_of(&LINKS))
    } else {
        true
    }
}
