//! Values as a person types them, on a command line or in a log.

use super::declarations::Declarations;
use super::parser::parse_formula;
use crate::logic::{Type, Value};

impl Declarations {
    /// The value of `ty` that a person means by `text`.
    pub fn value_of(&self, text: &str, ty: &Type) -> Result<Value, String> {
        // A shell would take `<gold>` for redirections, so brackets and quotes may be left out.
        let bare = Value::Enum(text.trim().into());
        let read = || self.value(&parse_formula(text).ok()?).ok();
        // No specification declares the records of a capsule.
        let record = || {
            let (Type::Record(_, fields), (name, parts)) = (ty.base(), split_arguments(text))
            else {
                return None;
            };
            let read =
                parts.iter().zip(fields.iter()).map(|(part, ty)| self.value_of(part, ty).ok());
            let is_whole = name.starts_with("mk_") && parts.len() == fields.len();
            let read: Vec<Value> = read.collect::<Option<_>>().filter(|_| is_whole)?;
            Some(ty.labelled(&Value::Record(read.into(), Default::default())))
        };
        let value = [Some(bare), read().or_else(record), Some(Value::text(text))]
            .into_iter()
            .flatten()
            .find(|value| ty.contains(value));
        value.ok_or_else(|| format!("`{text}` is not a value of `{ty}`"))
    }
}

/// `Vote(3, [1, 2])` as `Vote`, and `3` and `[1, 2]`.
pub fn split_arguments(text: &str) -> (&str, Vec<String>) {
    let Some((name, list)) = text.trim().strip_suffix(')').and_then(|rest| rest.split_once('('))
    else {
        return (text.trim(), Vec::new());
    };
    let (mut depth, mut is_quoted) = (0, false);
    let ends_one = |letter: char| {
        match letter {
            '"' => is_quoted = !is_quoted,
            '(' | '[' | '{' if !is_quoted => depth += 1,
            ')' | ']' | '}' if !is_quoted => depth -= 1,
            _ => {}
        }
        letter == ',' && depth == 0 && !is_quoted
    };
    let values = list.split(ends_one).map(|value| value.trim().to_owned());
    (name.trim(), values.filter(|_| !list.trim().is_empty()).collect())
}
