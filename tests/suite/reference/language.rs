//! The few expressions and statements that random diagrams use. A truth value is 0 or 1.

use std::collections::BTreeMap;

/// The variables that have a value.
pub type Variables = BTreeMap<String, i64>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    /// Division by zero, or a variable without a value.
    Undefined,
    Assertion,
    Stuck,
}

/// The loosest first.
const OPERATORS: [&[&str]; 5] =
    [&["or"], &["and"], &["=", "<>", "<", "<=", ">", ">="], &["+", "-"], &["*", "div", "mod"]];

pub fn value(text: &str, variables: &Variables) -> Result<i64, Fault> {
    value_with(text, &|name| variables.get(name).copied())
}

type Lookup<'a> = &'a dyn Fn(&str) -> Option<i64>;

pub fn value_with(text: &str, variables: Lookup) -> Result<i64, Fault> {
    let spaced = text.replace('(', " ( ").replace(')', " ) ");
    of_words(&spaced.split_whitespace().collect::<Vec<_>>(), variables)
}

fn of_words(words: &[&str], variables: Lookup) -> Result<i64, Fault> {
    let is_outermost = |at: &usize| {
        let count = |bracket| words[..*at].iter().filter(|word| **word == bracket).count();
        count("(") == count(")")
    };
    let loosest = OPERATORS.iter().find_map(|level| {
        (0..words.len()).filter(|at| level.contains(&words[*at])).rfind(is_outermost)
    });
    let Some(at) = loosest else {
        return match words {
            ["(", inner @ .., ")"] => of_words(inner, variables),
            ["not", inner @ ..] => Ok(1 - of_words(inner, variables)?),
            [truth @ ("true" | "false")] => Ok((*truth == "true").into()),
            [word] => word.parse().ok().or_else(|| variables(word)).ok_or(Fault::Undefined),
            _ => panic!("{words:?} is no expression"),
        };
    };
    let left = of_words(&words[..at], variables)?;
    if words[at] == "and" && left == 0 || words[at] == "or" && left != 0 {
        return Ok(left);
    }
    let right = of_words(&words[at + 1..], variables)?;
    Ok(match words[at] {
        "and" | "or" => right,
        "=" => (left == right).into(),
        "<>" => (left != right).into(),
        "<" => (left < right).into(),
        "<=" => (left <= right).into(),
        ">" => (left > right).into(),
        ">=" => (left >= right).into(),
        "+" => left + right,
        "-" => left - right,
        "*" => left * right,
        "div" => left.checked_div_euclid(right).ok_or(Fault::Undefined)?,
        _ => left.checked_rem_euclid(right).ok_or(Fault::Undefined)?,
    })
}

/// Each way in which the statements of `text` can turn out.
pub fn perform(text: &str, mut variables: Variables) -> Result<Vec<Variables>, Fault> {
    let (statement, rest) = text.split_once(';').unwrap_or((text, ""));
    let statement = statement.trim();
    if statement.is_empty() {
        return Ok(vec![variables]);
    } else if let Some(input) = statement.strip_prefix("input ") {
        let name = input.strip_suffix(": bool").unwrap();
        let given = |truth: u8| perform(&format!("{name} := {truth}; {rest}"), variables.clone());
        return Ok([given(0)?, given(1)?].concat());
    } else if let Some(condition) = statement.strip_prefix("assert ") {
        if value(condition, &variables)? == 0 {
            return Err(Fault::Assertion);
        }
    } else if let Some((name, expression)) = statement.split_once(" := ") {
        variables.insert(name.to_owned(), value(expression, &variables)?);
    } else {
        assert_eq!(statement, "skip");
    }
    perform(rest, variables)
}
