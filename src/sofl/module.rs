//! The grammar of modules, processes and functions, with recovery after each mistake.

use super::Problem;
use super::lexer::Kind;
use super::parser::{Doubled, Parsed, Parser};
use super::syntax::*;

const SECTIONS: [&str; 13] = [
    "module",
    "const",
    "consts",
    "type",
    "types",
    "var",
    "inv",
    "behav",
    "process",
    "function",
    "class",
    "end_module",
    "end",
];
const PARTS: [&str; 9] =
    ["ext", "local", "pre", "post", "fsf", "functional", "decom", "end_process", "end_function"];
const ACCESS: [&str; 3] = ["rd", "wr", "wt"];

/// The modules of a file. Declarations outside any module form one without a name.
pub fn parse_modules(text: &str) -> Vec<Module> {
    let mut parser = Parser::new(text, Doubled::Loosest);
    let mut modules = Vec::new();
    while parser.kind() != Kind::End {
        modules.push(parser.module());
    }
    modules
}

impl Parser<'_> {
    /// Takes a keyword and the colon that people put after it.
    fn eat_keyword(&mut self, words: &[&str]) -> bool {
        let found = self.eat_word(words);
        if found {
            self.eat(Kind::Colon);
        }
        found
    }

    /// Takes `end_process`, `end process` or a bare `end`.
    fn eat_end(&mut self, what: &str) -> bool {
        let spaced = self.word_ahead(1, &[what]) && !self.ahead(1).starts_line;
        let bare = self.ahead(1).starts_line || self.ahead(1).kind == Kind::Semicolon;
        self.eat_word(&[&format!("end_{what}")])
            || (spaced || bare) && self.eat_word(&["end"]) && (bare || self.eat(Kind::Word))
    }

    fn skip_separators(&mut self) {
        while self.eat(Kind::Semicolon) || self.eat(Kind::Dot) {}
    }

    fn at_section(&self) -> bool {
        let used = matches!(self.ahead(1).kind, Kind::Eq | Kind::Comma);
        self.kind() == Kind::End || self.at_word(&SECTIONS) && !used
    }

    /// Skips past the mistake that was made since token `from`, to where `stop` holds.
    fn recover(&mut self, from: usize, stop: impl Fn(&Self) -> bool) {
        if self.at == from {
            self.take();
        }
        while self.kind() != Kind::End && !stop(self) {
            self.take();
        }
    }

    fn at_line_of_section(&self) -> bool {
        self.at_section() && !self.at_word(&["end"]) && self.ahead(0).starts_line
            || self.at_word(&["end_module"])
    }

    fn module(&mut self) -> Module {
        let mut module = Module::default();
        let first = self.at;
        loop {
            self.skip_separators();
            if self.kind() == Kind::End || self.at > first && self.at_word(&["module"]) {
                return module;
            }
            // A bare `end` may have been meant for an `if`, and would cut the module off from its invariants.
            let next = (1..)
                .find(|&at| !matches!(self.ahead(at).kind, Kind::Semicolon | Kind::Dot))
                .unwrap_or(1);
            let is_stray = self.at_word(&["end"])
                && self.ahead(next).kind != Kind::End
                && !self.word_ahead(next, &["module"]);
            if !is_stray && self.eat_end("module") {
                self.skip_separators();
                return module;
            }
            let from = self.at;
            if let Err(problem) = self.section(&mut module) {
                module.problems.push(problem);
                self.recover(from, Self::at_line_of_section);
            }
            module.problems.append(&mut self.warnings);
        }
    }

    fn section(&mut self, module: &mut Module) -> Parsed<()> {
        if self.eat_keyword(&["module"]) {
            module.name = Some(self.name("the module's name")?);
            if self.eat(Kind::Slash) {
                module.parent = Some(self.name("the parent module's name")?);
            }
        } else if self.eat_keyword(&["const", "consts"]) {
            self.entries(module, |this, module| {
                let name = this.name("a constant")?;
                this.expect(Kind::Eq, "`=`")?;
                module.constants.push((name, this.expression()?));
                Ok(())
            });
        } else if self.eat_keyword(&["type", "types"]) {
            self.entries(module, Self::type_declaration);
        } else if self.eat_keyword(&["var"]) {
            self.entries(module, |this, module| {
                if this.eat_word(&["ext"]) {
                    this.eat_word(&ACCESS);
                }
                module.stores.extend(this.declared()?);
                Ok(())
            });
        } else if self.eat_keyword(&["inv"]) {
            self.entries(module, |this, module| {
                module.invariants.push(this.expression()?);
                Ok(())
            });
        } else if self.eat_keyword(&["behav"]) {
            self.skip_reference();
        } else if self.eat_keyword(&["process"]) {
            let name = self.name("the process's name")?;
            module.processes.push(self.process(name));
        } else if self.eat_keyword(&["function"]) {
            let (name, from) = (self.name("the function's name")?, self.at - 1);
            match self.function(name.clone()) {
                Ok(function) => module.functions.push(function),
                Err(problem) => {
                    module.unread_functions.push((name, problem));
                    self.recover(from, |this| {
                        this.at_line_of_section() || this.at_word(&["end_function"])
                    });
                    self.eat_word(&["end_function"]);
                }
            }
        } else if self.at_word(&["end"]) {
            return Err(Problem::error(&self.span(), "this `end` closes nothing")
                .help("remove it: an `if` has none, and a module ends with `end_module`"));
        } else if self.eat_word(&["class"]) {
            self.recover(0, |this| this.at_word(&["end_class"]));
            self.expect_word("end_class")?;
        } else {
            let help = "a specification consists of modules and processes; put prose in `/* */`";
            let problem = self.unexpected("a section such as `type`, `var` or `process`");
            return Err(problem.suggest(self.text_ahead(0), SECTIONS, help));
        }
        Ok(())
    }

    /// Skips the name of a data-flow diagram or module, such as `CDFD_No.1`.
    fn skip_reference(&mut self) {
        self.take();
        while self.span().start == self.since(0).end && self.kind() != Kind::End {
            self.take();
        }
    }

    fn entries(
        &mut self,
        module: &mut Module,
        entry: impl Fn(&mut Self, &mut Module) -> Parsed<()>,
    ) {
        while !self.at_section() {
            let from = self.at;
            let ended = entry(self, module).and_then(|()| {
                let ends = self.ahead(0).starts_line || self.at_section();
                if ends { Ok(()) } else { self.expect(Kind::Semicolon, "an operator or `;`") }
            });
            if let Err(problem) = ended {
                module.problems.push(problem);
                self.recover(from, |this| {
                    this.kind() == Kind::Semicolon || this.at_line_of_section()
                });
            }
            self.skip_separators();
        }
    }

    fn type_declaration(&mut self, module: &mut Module) -> Parsed<()> {
        // People declare variables under `type` as well.
        if matches!(self.ahead(1).kind, Kind::Colon | Kind::Comma) {
            module.stores.extend(self.declared()?);
            return Ok(());
        }
        let name = self.name("a type's name")?;
        let base =
            self.eat(Kind::Slash).then(|| self.qualified_name("the base type")).transpose()?;
        self.expect(Kind::Eq, "`=`")?;
        let mut ty = self.type_expression()?;
        match (&mut ty.form, base) {
            (TypeForm::Record(inherited, _), base) => *inherited = base,
            (_, Some(base)) => {
                return Err(Problem::error(&base.span, "only a record has a base type"));
            }
            (_, None) => {}
        }
        module.types.push(Declared { name, ty });
        Ok(())
    }

    fn at_part_or_section(&self) -> bool {
        self.at_word(&PARTS) || self.at_line_of_section() || self.at_word(&["end"])
    }

    fn process(&mut self, name: Ident) -> ProcessText {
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
                        && super::parse_formula(part).ok().is_none_or(|formula| {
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

    fn function(&mut self, name: Ident) -> Parsed<FunctionText> {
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
