//! Statements and conditions as modellers type them, each in its own language's meaning.

pub mod c_family;
mod meaning;
mod plain;

pub use meaning::{Meaning, NULL};
pub use plain::is_equals;

use crate::logic::Type;
use crate::sofl::is_formal;
use crate::sofl::statement::Statement as Written;
use crate::sofl::syntax::{Expr, Ident};
use crate::sofl::{Problem, Span, parse_formula};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Language {
    /// None, or a natural one: SOFL, unless the text is plainly code.
    #[default]
    Unstated,
    /// C, C++, C# or Java, where `/` on whole numbers drops the remainder.
    Typed,
    JavaScript,
    /// One of those, and nothing tells which.
    CFamily,
    /// Of these two, only what they share with SOFL is read.
    Ocl,
    Python,
    Unknown(String),
}

impl Language {
    /// The language that a file calls `name`.
    pub fn named(name: Option<&str>) -> Self {
        let name = name.unwrap_or_default().trim();
        let lower = name.to_lowercase();
        let first = lower.split(|c: char| !c.is_alphabetic() && !"+#".contains(c)).next();
        match first.unwrap_or_default() {
            _ if name.is_empty() => Self::Unstated,
            "sofl" | "english" | "natural" | "text" | "plain" | "informal" | "analysis" => {
                Self::Unstated
            }
            "javascript" | "js" | "ecmascript" | "jscript" | "typescript" => Self::JavaScript,
            "java" if lower.contains("script") => Self::JavaScript,
            "c" | "c++" | "cpp" | "c#" | "csharp" | "java" | "beanshell" => Self::Typed,
            "ocl" => Self::Ocl,
            "python" => Self::Python,
            _ => Self::Unknown(name.to_owned()),
        }
    }

    pub fn is_c_family(&self) -> bool {
        matches!(self, Self::Typed | Self::JavaScript | Self::CFamily)
    }

    /// The language that a text without a stated one shows by its spelling.
    pub fn shown_by(text: &str) -> Option<Self> {
        let starts_word = |start: &str| {
            let is_inside =
                |before: &str| before.ends_with(|c: char| c.is_alphanumeric() || c == '_');
            text.match_indices(start).any(|(at, _)| !is_inside(text.split_at(at).0))
        };
        if starts_word("sim.")
            || starts_word("var ")
            || text.contains("===")
            || text.contains("!==")
        {
            Some(Self::JavaScript)
        } else {
            starts_word("this.").then_some(Self::CFamily)
        }
    }
}

/// One statement of an action.
#[derive(Clone, Debug)]
pub struct Line {
    pub written: Written,
    /// The part of the action's text to which its spans are relative.
    pub within: Span,
    /// The condition of the `if`s around it.
    pub when: Option<Expr>,
    /// Whether it declares its variable.
    pub declares: Option<Declared>,
}

impl Line {
    /// The variables that it gives values to.
    pub fn targets(&self) -> &[Ident] {
        match &self.written {
            Written::Assign { variable, .. } => std::slice::from_ref(variable),
            Written::Input(names, _) => names,
            _ => &[],
        }
    }

    pub fn writes(&self, name: &str) -> bool {
        self.targets().iter().any(|target| target.text == name)
    }

    /// The expressions that it evaluates.
    pub fn evaluated(&self) -> impl Iterator<Item = &Expr> {
        let own = match &self.written {
            Written::Assign { target, value, .. } => {
                [Some(value), target.as_name().is_none().then_some(target)]
            }
            Written::Assert(condition) => [Some(condition), None],
            _ => [None, None],
        };
        own.into_iter().flatten().chain(&self.when)
    }
}

/// The type that a declaration gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Declared {
    Whole,
    Real,
    Bool,
    Inferred,
}

impl Declared {
    pub fn ty(self) -> Option<Type> {
        match self {
            Self::Whole => Some(Type::Int),
            Self::Real => Some(Type::Real),
            Self::Bool => Some(Type::Bool),
            Self::Inferred => None,
        }
    }
}

/// Tries the grammars that `stated` allows, the likeliest first. The first one's problem is the one to show.
fn parsed<T>(
    text: &str,
    stated: &Language,
    plain: impl Fn() -> Result<T, Problem>,
    c_family: impl Fn() -> Result<T, Problem>,
) -> Result<(T, Language), Problem> {
    let with = |language: &Language| {
        let tree = if language.is_c_family() { c_family() } else { plain() };
        tree.map(|tree| (tree, language.clone()))
    };
    match (stated, Language::shown_by(text)) {
        (Language::Unknown(name), _) => {
            Err(Problem::unsupported(&(0..text.len()), &format!("the language {name}")).help(
                "write it in SOFL, JavaScript, Java or C, or say in the glossary what it means",
            ))
        }
        (Language::Python, _) if text.contains("//") || text.contains('%') => {
            Err(Problem::unsupported(&(0..text.len()), "`//` and `%` in Python")
                .help("say in the glossary what it means"))
        }
        (Language::Unstated, Some(shown)) => {
            with(&shown).or_else(|problem| with(stated).map_err(|_| problem))
        }
        (Language::Unstated, None) if is_formal(text) => {
            with(stated).or_else(|problem| with(&Language::CFamily).map_err(|_| problem))
        }
        _ => with(stated),
    }
}

/// All of an action's `text`, and the language that it turned out to be in. `id` is the action's.
pub fn action(text: &str, stated: &Language, id: &str) -> Result<(Vec<Line>, Language), Problem> {
    let (lines, language) =
        parsed(text, stated, || plain::action(text), || c_family::action(text, id))?;
    let is_typed =
        |line: &Line| line.declares.is_some_and(|declared| declared != Declared::Inferred);
    let compares = |line: &Line| {
        matches!(line.written, Written::Assign { .. })
            && !text.get(line.within.clone()).is_some_and(|own| own.contains(":="))
    };
    match language {
        // JavaScript has no `int`.
        Language::JavaScript if lines.iter().any(is_typed) => Ok((lines, Language::CFamily)),
        Language::Ocl if lines.iter().any(compares) => {
            Err(Problem::unsupported(&(0..text.len()), "a condition in OCL as an action")
                .help("say in the glossary what the action does"))
        }
        _ => Ok((lines, language)),
    }
}

pub fn condition(text: &str, stated: &Language) -> Result<(Expr, Language), Problem> {
    let plain = || parse_formula(text).map(plain::without_receivers);
    parsed(text, stated, plain, || c_family::condition(text))
}

/// Whether `text` has nothing but comments.
pub fn is_blank(text: &str) -> bool {
    crate::sofl::statement::is_comment(text)
}

/// Whether some statement of `text` would act if it were read, although the whole may not parse.
pub fn has_statement(text: &str) -> bool {
    let may_have = is_formal(text) || text.contains("assert") || text.contains("input");
    may_have
        && plain::statements(text).any(|(piece, written)| match written {
            Ok(Written::Assign { .. }) => true,
            Ok(Written::Assert(_) | Written::Input(..)) => !is_sentence(piece),
            Ok(Written::Output(_) | Written::Skip) => false,
            Err(_) => is_formal(piece) && c_family::action(piece, "").is_ok(),
        })
}

/// Whether `text` changes a variable by its own value, as `i++` and `i = i + 1` do. No test is written so.
pub fn is_update(text: &str) -> bool {
    let ends_operand = |c: char| c.is_alphanumeric() || c == ']';
    let mut around = text.split("--").zip(text.split("--").skip(1));
    let steps = text.replace("C++", "").contains("++")
        || around.any(|(before, after)| {
            before.ends_with(ends_operand) != after.starts_with(ends_operand)
        });
    let reads_itself = |written: Written| match written {
        Written::Assign { variable, value, .. } => {
            value.free_names().iter().any(|name| *name == variable.text)
        }
        _ => false,
    };
    is_formal(text)
        && (steps || plain::statements(text).any(|(_, written)| written.is_ok_and(reads_itself)))
}

/// Whether all of `text` is statements, of which one acts.
pub fn is_statement(text: &str) -> bool {
    // `a = b = c` is refused for its two meanings, and both are statements.
    let parses = || {
        plain::statements(text).all(|(_, written)| written.is_ok())
            || c_family::action(text, "").is_ok()
    };
    has_statement(text) && parses()
}

/// "Input password" and "Assert ownership" are sentences, unless the names are variables.
pub fn is_sentence(text: &str) -> bool {
    !is_formal(text) && text.trim_start().starts_with(char::is_uppercase)
}

/// Whether `text`, which does not parse, is a call or a `return` rather than words.
pub fn looks_like_code(text: &str, names_variable: impl Fn() -> bool) -> bool {
    let text = text.trim();
    let is_call = text.trim_end_matches(';').ends_with(')')
        && text
            .split_once('(')
            .is_some_and(|(name, _)| !name.is_empty() && !name.contains(char::is_whitespace));
    let returns = text
        .strip_prefix("return ")
        .is_some_and(|rest| parse_formula(rest.trim_end_matches(';')).is_ok());
    returns
        || is_call
            && (text.ends_with(';')
                || text.ends_with("()")
                || Language::shown_by(text).is_some()
                || names_variable())
}

/// Whether `x = 1` after this label can only be an assignment, as after `a1:` or `Set:`.
pub fn announces_assignment(label: &str) -> bool {
    const VERBS: [&str; 10] =
        ["", "a", "action", "assign", "do", "effect", "let", "s", "set", "step"];
    VERBS.contains(
        &label.to_lowercase().trim_end_matches(|c: char| c.is_numeric() || "_-".contains(c)),
    )
}

/// What is wrong with `x = 1` after any other `label`.
pub fn may_compare(label: &str, sign: &Span) -> Problem {
    Problem::error(sign, format!("after `{label}:`, this `=` may compare or assign"))
        .help("write `:=` to assign, or `assert` before a condition that must hold")
}

/// The lines of `code`, less its strings and its comments.
fn bare_lines(code: &str) -> impl Iterator<Item = &str> {
    let lines = code.split('"').step_by(2).flat_map(str::lines);
    lines.map(|line| line.split("//").next().unwrap_or_default())
}

pub fn has_loop(code: &str) -> bool {
    let is_name = |c: char| c.is_alphanumeric() || c == '_';
    bare_lines(code).any(|line| {
        let opens = |word: &str| {
            line.match_indices(word).any(|(at, _)| {
                !line.split_at(at).0.ends_with(is_name)
                    && line.split_at(at + word.len()).1.trim_start().starts_with(['(', '{'])
            })
        };
        let is_pythons = line.trim_start().starts_with("while ") && line.contains(':');
        is_pythons || ["while", "for", "do"].into_iter().any(opens)
    })
}

/// Whether `code` divides by something other than a number.
pub fn has_division(code: &str) -> bool {
    let mut divisors = bare_lines(code).flat_map(|line| line.split(['/', '%']).skip(1));
    divisors.any(|own| {
        own.trim_start_matches([' ', '=']).starts_with(|c: char| c.is_alphabetic() || c == '(')
    })
}
