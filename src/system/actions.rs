//! What an action's text means.

use super::glossary::{Section, node_keys};
use super::lower::{FrameId, Lowering, Text};
use super::{Doubt, Reading, Statement};
use crate::base::text::{joined, one_line, quoted};
use crate::logic::{Data, Op, Stage, Term, Type, Value, Var};
use crate::model::{NodeIndex, NodeKind};
use crate::outcome::Code;
use crate::sofl::statement::{self, Statement as Written, is_formal};
use crate::sofl::syntax::{Expr, Form, Ident};
use crate::sofl::{Assigned, Checker, Logic, Problem, Role};

#[derive(Clone)]
pub enum Action {
    Nothing,
    Text(Vec<Piece>),
    Call(FrameId),
    /// A call for which the contract of the frame's process stands.
    Contract(FrameId),
}

/// One statement of an action's text.
#[derive(Clone)]
pub struct Piece {
    pub text: Text,
    pub parsed: Result<Written, Problem>,
    /// Whether it may not be taken for prose.
    pub formal: bool,
    /// What was dropped before the action's text.
    label: Option<String>,
}

impl Action {
    pub fn pieces(&self) -> &[Piece] {
        match self {
            Self::Text(pieces) => pieces,
            _ => &[],
        }
    }

    pub fn writes(&self, name: &str) -> bool {
        self.pieces().iter().any(|piece| piece.writes(name))
    }

    pub fn callee(&self) -> Option<FrameId> {
        match self {
            Self::Call(frame) | Self::Contract(frame) => Some(*frame),
            _ => None,
        }
    }
}

impl Piece {
    pub fn writes(&self, name: &str) -> bool {
        match &self.parsed {
            Ok(Written::Assign { variable, .. }) => variable.text == name,
            Ok(Written::Input(names, _)) => names.iter().any(|input| input.text == name),
            _ => false,
        }
    }

    /// "Input password" and "Assert ownership" are sentences, unless the names are variables.
    pub fn is_sentence(&self) -> bool {
        !self.formal && self.text.text.starts_with(char::is_uppercase)
    }
}

impl Lowering<'_> {
    pub fn read_action(&mut self, frame: FrameId, node: NodeIndex) -> Action {
        let activity = self.frames[frame].activity;
        let drawn = &activity.graph[node];
        let entry = self.context.glossary.lookup(activity, Section::Actions, &node_keys(drawn));
        let own = drawn.body.as_deref().or(drawn.title()).unwrap_or_default();
        let acts = match drawn.kind {
            NodeKind::Action | NodeKind::Call | NodeKind::Group => true,
            NodeKind::Send | NodeKind::Accept | NodeKind::Timer => {
                entry.is_some()
                    || drawn.body.is_some()
                    || [":=", "+=", "-=", "←"].iter().any(|sign| own.contains(sign))
                    || ["++", "--"].iter().any(|sign| own.trim_end().ends_with(sign))
            }
            NodeKind::Other(_) => entry.is_some(),
            _ => false,
        };
        if !acts {
            return Action::Nothing;
        }
        let text = self.text_of(activity, node, &super::untagged(own)).or_entry(entry);
        let is_variable =
            |word: &str| self.net.process.variables.iter().any(|variable| variable.name == word);
        let label = statement::label(&text.text)
            .filter(|(word, _)| !is_variable(word) && !word.eq_ignore_ascii_case("assert"));
        let rest = text.text.split_at(label.map_or(0, |(_, length)| length)).1;
        let piece = |span| {
            let text = text.part(rest.get(span).unwrap_or_default());
            let formal = text.from_glossary || is_formal(&text.text) || drawn.language.is_some();
            // A name that only looks like a comment is still prose about the action.
            let is_comment = (formal || drawn.body.is_some()) && statement::is_comment(&text.text);
            (!is_comment).then(|| Piece {
                parsed: statement::parse(&text.text),
                formal,
                label: label.map(|(word, _)| word.to_owned()),
                text,
            })
        };
        Action::Text(statement::pieces(rest).into_iter().filter_map(piece).collect())
    }

    /// The statements of `node`, and the doubt that its prose raises.
    pub fn statements(
        &mut self,
        frame: FrameId,
        node: NodeIndex,
    ) -> (Vec<Statement>, Option<Doubt>) {
        let (activity, action) =
            (self.frames[frame].activity, self.frames[frame].actions[node].clone());
        let (mut statements, mut readings, mut prose) = (Vec::new(), Vec::new(), Vec::new());
        for piece in action.pieces() {
            let typed = piece.parsed.clone().and_then(|written| self.typed(frame, piece, &written));
            let is_statement = match &piece.parsed {
                Ok(Written::Assert(_)) => !piece.is_sentence(),
                Ok(Written::Input(names, _)) => {
                    !piece.is_sentence() && names.iter().any(|name| self.is_used(frame, &name.text))
                }
                _ => false,
            };
            match typed {
                Ok(Some((reading, more))) => {
                    readings.push(reading);
                    statements.extend(more);
                }
                Err(problem) if (piece.formal || is_statement) && self.must_parse(&piece.text) => {
                    self.refuse(&piece.text, &problem);
                }
                _ => prose.push(piece.text.text.as_str()),
            }
        }
        let drawn = &activity.graph[node];
        if matches!(action, Action::Text(_)) {
            let rest = (!prose.is_empty()).then(|| "(the rest is prose)".to_owned());
            let formal = Reading::Formal(joined(readings.iter().chain(&rest), "; "));
            self.read_as(&drawn.id, if readings.is_empty() { Reading::Prose } else { formal });
        }
        if prose.is_empty() {
            return (statements, None);
        }
        self.net.notes.prose_actions += 1;
        let whole = drawn.body.as_deref().or(drawn.title()).filter(|_| readings.is_empty());
        let words = whole.map_or_else(|| one_line(&prose.join("; ")), one_line);
        self.net.notes.prose.push(words.clone());
        let results = self.net.process.variables.iter().filter(|variable| variable.is_result());
        let named: Vec<&str> =
            results.map(|v| v.name.as_str()).filter(|name| mentions(&words, name)).collect();
        let Some(first) = named.first() else {
            self.net.notes.assumptions.push(format!("`{words}` is prose, and changes nothing"));
            return (statements, None);
        };
        let predicate = format!("is prose that names {}, so it may change it", quoted(&named));
        let line = Section::Actions.suggest(drawn.title().unwrap_or(&drawn.id), "skip");
        let help = format!("{line}, or with its effect, as in \"{first} := ...\"");
        self.report_on(activity, node, Code::InformalAction, &predicate, &help);
        (statements, Some(Doubt { code: Code::InformalAction, when: Term::bool(true) }))
    }

    /// Refuses `x // 2`, in which `//` starts a comment but was surely meant to divide.
    pub fn refuse_slashes(&self, frame: FrameId, text: &str) -> Result<(), Problem> {
        let comment = text
            .split_once("//")
            .and_then(|(before, after)| Some((before, after.split(';').next()?.trim())));
        let is_number = |after| {
            crate::sofl::parse_formula(after)
                .and_then(|divisor| {
                    self.checked(frame, &divisor, Some(&Type::Real), Logic::LeftToRight)
                })
                .is_ok()
        };
        match comment.filter(|&(before, after)| {
            before.split([' ', ':', '=']).next() != Some(after) && is_number(after)
        }) {
            Some((before, _)) => {
                Err(Problem::error(&(before.len()..before.len() + 2), "`//` starts a comment")
                    .help("write `div` to divide"))
            }
            None => Ok(()),
        }
    }

    pub fn checked(
        &self,
        frame: FrameId,
        expr: &Expr,
        wanted: Option<&Type>,
        logic: Logic,
    ) -> Result<Term, Problem> {
        Checker::new(self.declarations(frame), &self.frames[frame].scope, logic)
            .checked(expr, wanted)
    }

    /// How a statement reads and what it does, or `None` if it is prose after all.
    fn typed(
        &mut self,
        frame: FrameId,
        piece: &Piece,
        written: &Written,
    ) -> Result<Option<(String, Vec<Statement>)>, Problem> {
        // Which names are locals was not yet known when the label was dropped.
        if let Some(label) = piece.label.as_ref().filter(|label| {
            piece.formal && !piece.writes(label) && self.frames[frame].names.contains_key(*label)
        }) {
            return Err(Problem::error(
                &(0..piece.text.text.len()),
                format!("`{label}` is a variable, so `{label}:` is no label"),
            )
            .help("choose another label; a local's type goes under `[locals]` in the glossary"));
        }
        self.refuse_slashes(frame, &piece.text.text)?;
        Ok(Some(match written {
            Written::Skip => ("skip".to_owned(), Vec::new()),
            Written::Output(values) => {
                let known = |name: &str| {
                    self.frames[frame]
                        .names
                        .keys()
                        .any(|known| known.to_lowercase() == name.to_lowercase())
                };
                if !piece.formal
                    && !values
                        .iter()
                        .flat_map(Expr::free_names)
                        .all(|name| known(name) || crate::sofl::is_built_in(name))
                {
                    return Ok(None);
                }
                ("output; changes nothing".to_owned(), Vec::new())
            }
            Written::Assert(condition) => {
                let condition =
                    self.checked(frame, condition, Some(&Type::Bool), Logic::LeftToRight)?;
                let text = condition.to_string();
                (
                    format!("assert {text}"),
                    vec![Statement::Require { code: Code::Assertion, condition, text }],
                )
            }
            Written::Input(names, _)
                if piece.is_sentence() && !names.iter().any(|n| self.is_used(frame, &n.text)) =>
            {
                return Ok(None);
            }
            Written::Input(names, ty) => {
                let inputs: Result<Vec<_>, _> =
                    names.iter().map(|name| self.input(frame, name, ty.as_ref())).collect();
                (
                    format!("input {}", joined(names.iter().map(|name| &name.text), ", ")),
                    inputs?.concat(),
                )
            }
            Written::Assign { variable, target, value } => {
                self.assignment(frame, piece, self.target(frame, variable)?, target, value)?
            }
        }))
    }

    fn assignment(
        &self,
        frame: FrameId,
        piece: &Piece,
        var: Var,
        target: &Expr,
        value: &Expr,
    ) -> Result<(String, Vec<Statement>), Problem> {
        let mut statements: Vec<Statement> =
            self.refused_write(frame, var.name()).into_iter().collect();
        if value.form == Form::Nil && target.as_name().is_some() && var.flag().is_some() {
            statements.push(Statement::Unset(var.clone()));
            return Ok((format!("{} := nil", var.name()), statements));
        }
        let checker =
            Checker::new(self.declarations(frame), &self.frames[frame].scope, Logic::LeftToRight);
        let Assigned { choices, value } = checker.assigned(target, value, Some(var.ty()))?;
        // Each action has its own variables for what it chooses, so that parallel ones do not race.
        let own = |chosen: &Var| {
            let is_choice = choices.iter().any(|(known, _)| known == chosen);
            is_choice.then(|| {
                Var::new(
                    &format!("{} at {}", chosen.name(), piece.text.id),
                    chosen.ty(),
                    Stage::Current,
                )
                .optional()
            })
        };
        let mut shown = value.clone();
        for (chosen, set) in choices.iter().rev() {
            shown = shown.substitute(
                &[(chosen.clone(), Term::app(Op::Data(Data::Get), [set.clone()]))]
                    .into_iter()
                    .collect(),
            );
        }
        for (chosen, set) in
            choices.iter().filter_map(|(chosen, set)| Some((own(chosen)?, set.rename(own))))
        {
            let condition = Term::binary(Op::Ne, &set, &Term::value(Value::set([])));
            statements.push(Statement::Require {
                code: Code::Undefined,
                text: condition.to_string(),
                condition,
            });
            let such_that = Data::Member.of([chosen.term(), &set]);
            statements.push(Statement::Choose {
                vars: vec![(chosen.clone(), chosen.ty().clone())],
                such_that,
                skip: Term::bool(false),
            });
        }
        statements.push(Statement::Assign(
            var.clone(),
            if choices.is_empty() { value } else { value.rename(own) },
        ));
        Ok((format!("{} := {shown}", var.name()), statements))
    }

    pub fn target(&self, frame: FrameId, name: &Ident) -> Result<Var, Problem> {
        self.variable(frame, &name.text).ok_or_else(|| {
            Problem::error(
                &name.span,
                format!("`{}` is a constant, and cannot be changed", name.text),
            )
            .help("assign to a variable of another name")
        })
    }

    /// The fault of writing `name`, if it is a store that the process may only read.
    pub fn refused_write(&self, frame: FrameId, name: &str) -> Option<Statement> {
        let slot = &self.slots[*self.frames[frame].names.get(name)?];
        let text = match slot.role? {
            Role::Read => format!("`{name}` is an `rd` store, which the process may only read"),
            Role::Unlisted => format!("`{name}` is a store that the process does not list as `wr`"),
            _ => return None,
        };
        Some(Statement::Require { code: Code::ReadOnlyWrite, condition: Term::bool(false), text })
    }
}

/// Whether `text` has `name` as a whole word, in any case.
fn mentions(text: &str, name: &str) -> bool {
    // Scripts without case are written without spaces, so their letters separate words too.
    let joins = |c: char| c.is_lowercase() || c.is_uppercase() || c.is_numeric() || c == '_';
    let (text, name) = (text.to_lowercase(), name.to_lowercase());
    text.match_indices(&name).any(|(at, _)| {
        let (before, after) = (text.split_at(at).0, text.split_at(at + name.len()).1);
        !before.ends_with(joins) && !after.starts_with(joins)
    })
}
