//! The grammar of processes and functions.

use super::lexer::Kind;
use super::parser::{Doubled, Parsed, Parser};
use super::problem::Problem;
use super::syntax::*;

const PARTS: [&str; 9] =
    ["ext", "local", "pre", "post", "fsf", "functional", "decom", "end_process", "end_function"];
pub const ACCESS: [&str; 3] = ["rd", "wr", "wt"];

impl Parser<'_> {
    fn at_part_or_section(&self) -> bool {
        self.at_word(&PARTS) || self.at_line_of_section() || self.at_word(&["end"])
    }

    pub(super) fn process(&mut self, name: Ident) -> ProcessText {
        let mut process = ProcessText {
            name,
            alias: None,
            inputs: Vec::new(),
            outputs: Vec::new(),
            ext: Vec::new(),
            locals: Vec::new(),
            contract: Contract::default(),
            problems: Vec::new(),
            lost_names: false,
        };
        let (mut from, mut declares) = (0, true);
        let mut parsed = self.header(&mut process);
        loop {
            if let Err(problem) = parsed {
                process.lost_names |= declares;
                process.problems.push(problem);
                self.recover(from, Self::at_part_or_section);
            }
            self.skip_separators();
            if self.eat_end("process") {
                break;
            } else if self.kind() == Kind::End || self.at_line_of_section() {
                let message = format!("process `{}` is never closed", process.name.text);
                let problem = Problem::error(&process.name.span, message);
                process.problems.push(problem.help("end it with `end_process`"));
                break;
            }
            (from, declares) =
                (self.at, !self.at_word(&["pre", "post"]) && process.contract.post.is_none());
            parsed = self.part(&mut process);
        }
        process.problems.append(&mut self.warnings);
        process
    }

    fn header(&mut self, process: &mut ProcessText) -> Parsed<()> {
        if self.eat_word(&["equal"]) {
            process.alias = Some(self.qualified_name("a process")?);
            return Ok(());
        }
        self.expect(Kind::Open, "`(` and the inputs")?;
        process.inputs = self.ports()?;
        self.expect(Kind::Close, "`,` or `)`")?;
        let bracket = self.ahead(1).kind != Kind::Colon
            && self.eat_word(&["returns"])
            && self.eat(Kind::Open);
        if !self.at_part_or_section() {
            process.outputs = self.ports()?;
        }
        if bracket { self.expect(Kind::Close, "`)`") } else { Ok(()) }
    }

    fn ports(&mut self) -> Parsed<Vec<Vec<Declared>>> {
        let mut ports = Vec::new();
        while self.kind() == Kind::Word && ports.is_empty() || self.eat(Kind::Bar) {
            ports.push(self.list(Self::declared)?.into_iter().flatten().collect());
        }
        Ok(ports)
    }

    fn part(&mut self, process: &mut ProcessText) -> Parsed<()> {
        if self.eat_keyword(&["ext"]) || self.at_word(&ACCESS) {
            self.ext(&mut process.ext)
        } else if self.eat_keyword(&["local"]) {
            while !self.at_part_or_section() && self.kind() != Kind::End {
                process.locals.extend(self.declared()?);
                let _ = self.eat(Kind::Semicolon) || self.eat(Kind::Comma);
            }
            Ok(())
        } else if self.eat_keyword(&["decom"]) {
            self.skip_reference();
            Ok(())
        } else {
            self.contract_part(&mut process.contract)
        }
    }

    fn ext(&mut self, stores: &mut Vec<Ext>) -> Parsed<()> {
        while !self.at_part_or_section() {
            let access = match self.text_ahead(0).to_lowercase().as_str() {
                "rd" => Access::Read,
                "wr" => Access::Write,
                "wt" => Access::PaperWrite,
                _ => {
                    let help = "write `rd x` for a store that is only read, and `wr x` for one that changes";
                    return Err(self.unexpected("`rd`, `wr`, `pre` or `post`").help(help));
                }
            };
            self.take();
            if self.at_word(&ACCESS) || self.at_part_or_section() {
                let word = self.since(0).end;
                self.warnings.push(
                    Problem::suspicious(&(word.saturating_sub(2)..word), "no store follows this")
                        .help("name one, or remove the word"),
                );
            }
            let mut untyped = stores.len();
            while !self.at_word(&ACCESS) && !self.at_part_or_section() {
                self.eat(Kind::Hash);
                stores.push(Ext { access, name: self.name("a store")?, ty: None });
                if self.eat(Kind::Colon) {
                    let ty = self.type_expression()?;
                    stores.iter_mut().skip(untyped).for_each(|store| store.ty = Some(ty.clone()));
                    untyped = stores.len();
                }
                if !self.eat(Kind::Comma) {
                    break;
                }
            }
            self.skip_separators();
        }
        Ok(())
    }

    fn contract_part(&mut self, contract: &mut Contract) -> Parsed<()> {
        let keyword = self.span();
        if self.at_word(&["post", "fsf", "functional"]) {
            contract.post_from = Some(self.since(0).end);
        }
        let listed = self.at_word(&["post"]) && !contract.scenarios.is_empty();
        let condition = if self.eat_keyword(&["pre"]) {
            &mut contract.pre
        } else if self.eat_keyword(&["post"]) {
            &mut contract.post
        } else if self.eat_keyword(&["fsf"])
            || self.eat_word(&["functional"])
                && self.eat_word(&["scenario"])
                && self.eat_keyword(&["form"])
        {
            if contract.post.is_some() || !contract.scenarios.is_empty() {
                return Err(Problem::error(&keyword, "the postcondition is stated twice")
                    .help("keep either `post` or the list of scenarios"));
            }
            self.doubled = Doubled::Separators;
            let scenarios = self.scenarios();
            self.doubled = Doubled::Loosest;
            contract.scenarios = scenarios?;
            return Ok(());
        } else {
            let problem = self.unexpected("an operator, `pre`, `post` or `end_process`");
            let help =
                "conditions are formulas, joined by `and` or `or`; prose goes after `comment`";
            return Err(match problem.help {
                Some(_) => problem,
                None => problem.suggest(self.text_ahead(0), PARTS, help),
            });
        };
        if condition.is_some() || listed {
            return Err(Problem::error(&keyword, "this condition is stated twice")
                .help("join the two with `and`"));
        }
        *condition = Some(self.expression()?);
        Ok(())
    }

    fn scenarios(&mut self) -> Parsed<Vec<ScenarioText>> {
        let mut scenarios = Vec::new();
        loop {
            let others = self.eat_word(&["others"]);
            let test = if others { None } else { Some(self.condition()?) };
            if !(others && self.eat(Kind::Colon) || self.eat(Kind::AmpAmp)) {
                return Err(self.unexpected("`&&` and the defining condition"));
            }
            let mut defining =
                if self.eat_word(&["undefined"]) { None } else { Some(self.condition()?) };
            while let Some(first) = defining.take_if(|_| self.eat(Kind::AmpAmp)) {
                let (start, parts) = (first.span.start, vec![first, self.condition()?]);
                defining = Some(self.node(Form::Op(crate::logic::Op::And), parts, start)?);
            }
            scenarios.push(ScenarioText { test, defining });
            self.skip_remark();
            let bar = self.span();
            if !self.eat(Kind::BarBar) {
                return Ok(scenarios);
            } else if others {
                return Err(Problem::error(&bar, "`others` must be the last scenario"));
            }
        }
    }

    /// Skips a comma and the words that explain a scenario, if they have no sign of a formula.
    fn skip_remark(&mut self) {
        let line = (1..)
            .take_while(|&at| !self.ahead(at).starts_line && self.ahead(at).kind != Kind::BarBar);
        let is_prose = |at: usize| {
            matches!(self.ahead(at).kind, Kind::Word | Kind::Comma | Kind::Dot)
                && !self.word_ahead(at, &PARTS)
                && !self.word_ahead(at, &["inset", "notin"])
        };
        let words = || crate::base::text::joined(line.clone().map(|at| self.text_ahead(at)), " ");
        let is_sentence = || {
            !self.word_ahead(1, &["not"])
                && !self.word_ahead(2, &["and", "or", "in"])
                && words().split([',', '.']).any(|part| {
                    !part.trim().is_empty()
                        && super::parser::parse_formula(part).ok().is_none_or(|formula| {
                            formula.as_name().is_some_and(|name| self.is_new_to_process(name))
                        })
                })
        };
        if self.kind() == Kind::Comma && line.clone().all(is_prose) && is_sentence() {
            self.at += 1 + line.count();
        }
    }

    /// A condition of an `FSF:`, where a semi-formal process may have prose.
    fn condition(&mut self) -> Parsed<Expr> {
        let start = self.span().start;
        let expr = self.expression()?;
        let goes_on = |this: &Self| this.at_name() && !this.at_part_or_section();
        if expr.as_name().is_some() && goes_on(self) {
            while goes_on(self) {
                self.take();
            }
            let problem = Problem::unsupported(&self.since(start), "conditions in prose");
            self.warnings.push(problem.help("write this one as a formula"));
        }
        Ok(expr)
    }

    pub(super) fn function(&mut self, name: Ident) -> Parsed<FunctionText> {
        self.expect(Kind::Open, "`(` and the parameters")?;
        let parameters = self.ports()?.into_iter().flatten().collect();
        self.expect(Kind::Close, "`,` or `)`")?;
        self.expect(Kind::Colon, "`:` and the result's type")?;
        let result = self.type_expression()?;
        let (mut contract, mut body) = (Contract::default(), None);
        while !self.eat_end("function") {
            if body.is_none() && self.eat(Kind::EqEq) {
                body = (!self.eat_word(&["undefined"])).then(|| self.expression()).transpose()?;
            } else if self.at_word(&PARTS) {
                self.before_value = body.is_none() && self.at_word(&["pre"]);
                let part = self.contract_part(&mut contract);
                self.before_value = false;
                part?;
            } else {
                return Err(self.unexpected("`==` and the function's value, or `end_function`"));
            }
            self.skip_separators();
        }
        Ok(FunctionText { name, parameters, result, pre: contract.pre, body })
    }
}
