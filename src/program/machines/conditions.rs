//! What the guards that leave one vertex mean, and a state's invariants.

use super::assemble::Assembler;
use super::behaviours::is_mistake;
use super::chart::Guard;
use super::draft::unsupported;
use super::ensemble::Invariant;
use super::script::{Decision, Demand, Test};
use crate::base::deep;
use crate::base::text::{one_line, quoted};
use crate::logic::{Op, Term, Type, Value, number};
use crate::outcome::{Assumed, Assumption, Code, Finding};
use crate::program::glossary::Section;
use crate::program::guards::NoFormula;
use crate::program::leftovers::shown;
use crate::program::questions::Meaning;
use crate::program::text::Text;
use crate::program::words::{answer, has_formula, is_else};
use crate::program::{Reading, Unguarded};
use crate::sofl::Problem;
use crate::sofl::syntax::{Expr, Form};

const FORMULA: &str = "write it as a formula, there or under [invariants] in the glossary";

/// Whether the guard `word` of a transition means `else`.
fn means_else(word: &str) -> bool {
    let word = word.trim_matches(['(', ')', ':', ';', ' ']);
    is_else(word) || word == "default"
}

impl Assembler<'_> {
    /// Whether `text` compares variables of the machine, and has no other word, as prose would.
    fn is_meant_as_formula(&self, text: &str) -> bool {
        let is_variable = |word: &str| self.reader.variable(self.frame, word).is_some();
        let is_fixed = |word: &str| {
            word.chars().all(char::is_numeric)
                || matches!(word, "and" | "or" | "not" | "true" | "false")
        };
        let words = || text.split(|sign: char| !sign.is_alphanumeric() && sign != '_');
        // These signs may be good code that is only not read.
        let is_code = text
            .replace("&&", "")
            .replace("||", "")
            .contains(['&', '|', '^', '%', '.', '?', '\'', '"']);
        has_formula(text)
            && !is_code
            && words().any(is_variable)
            && words().all(|word| is_variable(word) || is_fixed(word))
    }

    /// In C, a number that stands as a condition holds unless it is 0.
    fn test_numbers(&self, condition: &mut Expr) {
        let var = condition.as_name().and_then(|name| self.reader.variable(self.frame, name));
        if var.is_some_and(|var| *var.ty() == Type::Int) {
            let span = condition.span.clone();
            let zero = Expr::new(Form::Literal(Value::Number(number(0))), Vec::new(), span.clone());
            *condition = Expr::new(Form::Op(Op::Ne), vec![condition.clone(), zero], span);
        } else if matches!(condition.form, Form::Op(op) if op.operand_type() == Some(Type::Bool)) {
            condition.parts.iter_mut().for_each(|part| deep(|| self.test_numbers(part)));
        }
    }

    /// The formula that `test` is, or `None` if it is prose.
    pub fn formula(&mut self, test: &Test) -> Option<Term> {
        if let Some(problem) =
            test.expr.as_ref().err().filter(|problem| is_mistake(&test.text, problem))
        {
            self.reader.errors.push(test.text.diagnostic(problem));
            return None;
        }
        let mut parsed = test.expr.clone().map(|expr| (test.text.clone(), expr));
        if let Ok((text, expr)) = &mut parsed
            && (text.language.is_c_family() || text.text.contains(['!', '&', '|']))
        {
            self.test_numbers(expr);
        }
        let (refused, warned) = (self.reader.refusals.len(), self.reader.notes.warnings.len());
        let term = self.reader.formula_of(self.frame, &test.text, parsed);
        if term == Err(NoFormula::MayAssign) {
            let help = "change the variable in the effect";
            self.reader.refusals.push(unsupported(&test.text, "may change a variable", help));
        }
        if term == Err(NoFormula::Prose)
            && self.reader.refusals.len() == refused
            && self.is_meant_as_formula(&test.text.text)
            && let Err(problem) = self.term(test, &Type::Bool)
        {
            self.reader.notes.warnings.truncate(warned);
            self.reader.refuse_text(&test.text, &problem);
        }
        term.ok().inspect(|term| self.note_read(term))
    }

    fn term(&self, test: &Test, wanted: &Type) -> Result<Term, Problem> {
        self.reader.term(self.frame, &test.text, test.expr.as_ref().map_err(Clone::clone)?, wanted)
    }

    /// The meanings of the guards that leave a state, or with `decision`, a choice or a junction.
    pub fn guards(&mut self, decision: Option<&Decision>, tests: &[Option<&Test>]) -> Vec<Guard> {
        let meanings = self.meanings(decision, tests);
        let is_guarded = tests.iter().any(Option::is_some);
        let described = || decision.map(|own| own.place.owner.clone()).unwrap_or_default();
        let unlisted =
            decision.and_then(|_| self.reader.unlisted(self.frame, described, &meanings, false));
        let mut guards = Vec::new();
        for (test, meaning) in tests.iter().zip(&meanings) {
            let (guard, reading) = match (meaning, self.unguarded) {
                (Meaning::Formula(term), _) => {
                    let open = unlisted
                        .clone()
                        .map_or(term.clone(), |other| Term::or([term.clone(), other]));
                    (Guard::When(open), Reading::Formal(term.to_string()))
                }
                (Meaning::Prose, _) => (Guard::Prose, Reading::Prose),
                (Meaning::Else, _) => {
                    (Guard::Else, Reading::Formal("when no other transition is open".to_owned()))
                }
                (_, Unguarded::Else) if decision.is_some() && is_guarded => {
                    (Guard::Else, Reading::Prose)
                }
                (_, Unguarded::Unsettled) if decision.is_some() && is_guarded => {
                    (Guard::Missing, Reading::Prose)
                }
                _ => (Guard::When(Term::bool(true)), Reading::Prose),
            };
            test.iter().for_each(|test| self.read_as(&test.text, reading.clone()));
            guards.push(guard);
        }
        let prose = tests.iter().zip(&meanings).filter(|(_, meaning)| **meaning == Meaning::Prose);
        let prose: Vec<&Text> = prose.filter_map(|(test, _)| Some(&(*test)?.text)).collect();
        for text in &prose {
            let question = decision.and_then(|own| own.question.as_ref());
            match question.filter(|_| answer(&text.text).is_some()) {
                Some(question) => self.leave_open(Section::Decisions, &question.text),
                None => self.leave_open(Section::Guards, text),
            }
        }
        let texts = prose.iter().map(|text| one_line(&text.text));
        if decision.is_none() {
            self.prose_guards.extend(texts);
        } else if !prose.is_empty() {
            let text = format!(
                "{} has guards in prose ({}), and some transition is always open",
                described(),
                quoted(texts)
            );
            self.reader
                .notes
                .assumptions
                .push(Assumption { about: Assumed::CompleteDecision, text });
        }
        guards
    }

    fn meanings(&mut self, decision: Option<&Decision>, tests: &[Option<&Test>]) -> Vec<Meaning> {
        let words: Vec<String> =
            tests.iter().flatten().map(|test| test.text.text.to_lowercase()).collect();
        let question = decision.and_then(|own| own.question.as_ref());
        let is_answered = words.iter().any(|word| answer(word).is_some());
        let asked = question.filter(|_| is_answered).and_then(|question| self.formula(question));
        if let Some(question) = question.filter(|_| is_answered) {
            let reading = asked.as_ref().map(|term| Reading::Formal(format!("asks {term}")));
            self.read_as(&question.text, reading.unwrap_or(Reading::Prose));
        }
        let subject =
            question.filter(|_| !is_answered).and_then(|own| self.term(own, &Type::Any).ok());
        let subject = subject.filter(|term| term.as_value().is_none() && *term.ty() != Type::Bool);
        subject.iter().for_each(|term| self.note_read(term));
        // Where nothing is asked, `true` or `false` without the other is a formula, and `y` may be a variable.
        let is_pair =
            [true, false].iter().all(|truth| words.iter().any(|word| answer(word) == Some(*truth)));
        let mut meanings = Vec::new();
        for test in tests {
            let Some(test) = test else {
                meanings.push(Meaning::Absent);
                continue;
            };
            let word = test.text.text.to_lowercase();
            let is_bare = question.is_none() && !is_pair && !matches!(word.as_str(), "yes" | "no");
            let may_be_formula = is_bare || test.text.from_glossary;
            meanings.push(match (answer(&word), &asked) {
                _ if means_else(&word)
                    && self.reader.variable(self.frame, &test.text.text).is_none() =>
                {
                    Meaning::Else
                }
                (Some(yes), Some(term)) => {
                    Meaning::Formula(if yes { term.clone() } else { term.negated() })
                }
                (Some(_), None) if !may_be_formula => Meaning::Prose,
                _ => {
                    let value = subject
                        .as_ref()
                        .and_then(|own| self.reader.compared(self.frame, own, &test.text));
                    value.or_else(|| self.formula(test)).map_or(Meaning::Prose, Meaning::Formula)
                }
            });
        }
        if let Some(question) = question.filter(|_| !is_answered) {
            self.account_for_question(question, subject.is_some(), &meanings);
        }
        meanings
    }

    /// Refuses a formal question that has no part in the choice. One beside formal guards only sums them up.
    fn account_for_question(&mut self, question: &Test, is_variable: bool, meanings: &[Meaning]) {
        let has_prose = meanings.contains(&Meaning::Prose);
        let is_decided =
            !has_prose && meanings.iter().any(|own| matches!(own, Meaning::Formula(_)));
        let is_formal = has_formula(&question.text.text) && question.expr.is_ok();
        let predicate = if question.text.from_glossary {
            "has an entry under [decisions] that is not applied, since no transition says `yes` or `no`"
        } else if is_variable && has_prose {
            "asks for a variable, but its guards are no values of that"
        } else if is_formal && !is_decided {
            "has a formula in its name, but no transition says `yes` or `no`"
        } else {
            return;
        };
        let help = "label its transitions `yes` and `no`, or give each a condition as its guard";
        self.reader.refusals.push(unsupported(&question.text, predicate, help));
    }

    /// An invariant is a demand, so one that has no meaning leaves nothing proved.
    pub fn invariant(&mut self, Demand { test, is_labelled }: &Demand) -> Option<Invariant> {
        match self.term(test, &Type::Bool) {
            Ok(condition) => {
                self.note_read(&condition);
                self.read_as(&test.text, Reading::Formal(format!("invariant: {condition}")));
                let text = one_line(&test.text.text);
                return Some(Invariant { code: Code::StateInvariant, condition, text });
            }
            Err(problem) if test.expr.is_err() && is_mistake(&test.text, &problem) => {
                self.reader.errors.push(test.text.diagnostic(&problem));
            }
            Err(problem) if test.text.is_formal() => self.reader.refuse_text(&test.text, &problem),
            Err(_) if *is_labelled => {
                self.read_as(&test.text, Reading::Prose);
                let predicate = format!("is `{}`, which is no formula", shown(&test.text.text));
                self.reader.refusals.push(unsupported(&test.text, &predicate, FORMULA));
            }
            Err(_) => {
                self.read_as(&test.text, Reading::Prose);
                let message = format!("{} is prose, so it is not checked", test.text.owner);
                let warning =
                    Finding::new(Code::BadInvariant, message).at(&test.text.id, test.text.line);
                self.reader.notes.warnings.push(warning.help(FORMULA));
            }
        }
        None
    }
}
