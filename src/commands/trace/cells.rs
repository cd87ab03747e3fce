//! The value that a cell of a log gives a variable.

use crate::base::Diagnostic;
use crate::base::text::{name_key, nfc, quoted, shortened};
use crate::import::log::{Unread, read_number};
use crate::logic::{Type, Value};
use crate::program::{ANY_OTHER, Section};
use crate::sofl::Declarations;

/// What programs write for an empty cell.
const BLANKS: [&str; 9] = ["null", "nil", "none", "nan", "na", "n/a", "-", "\\n", "<na>"];

/// What a column is read as.
pub struct Reading<'a> {
    pub column: &'a str,
    pub variable: &'a str,
    pub ty: &'a Type,
    /// Whether the type is the user's word, and was not inferred.
    pub is_declared: bool,
    pub decimal_mark: Option<char>,
    pub declarations: &'a Declarations,
}

impl Reading<'_> {
    /// There is none if the cell stands for an empty one. A value may lie outside a declared type.
    pub fn value(&self, cell: &str) -> Result<Option<Value>, Diagnostic> {
        let text = cell.trim();
        let is_among = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
        let value = match self.ty.base() {
            Type::Bool if is_among(&["true", "yes", "y", "t", "1", "1.0"]) => {
                Some(Value::Bool(true))
            }
            Type::Bool if is_among(&["false", "no", "n", "f", "0", "0.0"]) => {
                Some(Value::Bool(false))
            }
            Type::Seq(member) if *member.base() == Type::Char => Some(Value::text(&nfc(cell))),
            Type::Char if text.chars().count() == 1 => text.chars().next().map(Value::Char),
            Type::Enum(names) => {
                let word = text.trim_start_matches('<').trim_end_matches('>');
                let mut like = names.iter().filter(|own| name_key(own) == name_key(word));
                let only = || like.next().filter(|_| like.next().is_none());
                // A diagram that declares nothing names only the words that it cares about.
                let other = || names.iter().find(|own| &***own == ANY_OTHER && !is_among(&BLANKS));
                let exact = names.iter().find(|own| &***own == word);
                exact.or_else(only).or_else(other).cloned().map(Value::Enum)
            }
            ty if ty.is_numeric() => match read_number(text, self.decimal_mark) {
                Err(Unread::Ambiguous) => {
                    return Err(self
                        .error(text, "may have decimals or thousands")
                        .help("add `--decimal-mark point` or `--decimal-mark comma`"));
                }
                number => number.ok().map(Value::Number),
            },
            ty => {
                // JSON writes a set as a list.
                let members = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
                let set =
                    members.filter(|_| matches!(ty, Type::Set(_))).map(|own| format!("{{{own}}}"));
                self.declarations.value_of(set.as_deref().unwrap_or(text), ty).ok()
            }
        };
        match value {
            Some(value) if self.is_declared || self.ty.contains(&value) => Ok(Some(value)),
            None if is_among(&BLANKS) => Ok(None),
            _ => Err(self.misfit(text)),
        }
    }

    fn error(&self, text: &str, predicate: &str) -> Diagnostic {
        let text = shortened(text, 40);
        Diagnostic::new(format!("`{text}` in the column `{}` {predicate}", self.column))
    }

    fn misfit(&self, text: &str) -> Diagnostic {
        let Self { variable, ty, .. } = self;
        let fix = match ty.base() {
            Type::Enum(names) => format!("write one of {}", quoted(names.iter())),
            Type::Int if !self.is_declared && read_number(text, self.decimal_mark).is_ok() => {
                let help = Section::Locals.suggest(variable, "real");
                return self
                    .error(
                        text,
                        &format!("has a fraction, but `{variable}` is taken for a whole number"),
                    )
                    .help(format!("give a specification, or {help}"));
            }
            Type::Bool => "write `true` or `false`".to_owned(),
            ty if ty.is_numeric() => "write a plain number".to_owned(),
            _ => "write it as in a specification".to_owned(),
        };
        self.error(text, &format!("is no value of `{variable}`, which is `{ty}`"))
            .help(format!("{fix}, or {}", Section::Columns.suggest(self.column, "skip")))
    }
}
