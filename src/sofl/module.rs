//! The grammar of modules, with recovery after each mistake.

use super::lexer::Kind;
use super::parser::{Doubled, Parsed, Parser};
use super::problem::Problem;
use super::process_text::ACCESS;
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
    pub(super) fn eat_keyword(&mut self, words: &[&str]) -> bool {
        let found = self.eat_word(words);
        if found {
            self.eat(Kind::Colon);
        }
        found
    }

    /// Takes `end_process`, `end process` or a bare `end`.
    pub(super) fn eat_end(&mut self, what: &str) -> bool {
        let spaced = self.word_ahead(1, &[what]) && !self.ahead(1).starts_line;
        let bare = self.ahead(1).starts_line || self.ahead(1).kind == Kind::Semicolon;
        self.eat_word(&[&format!("end_{what}")])
            || (spaced || bare) && self.eat_word(&["end"]) && (bare || self.eat(Kind::Word))
    }

    pub(super) fn skip_separators(&mut self) {
        while self.eat(Kind::Semicolon) || self.eat(Kind::Dot) {}
    }

    fn at_section(&self) -> bool {
        let used = matches!(self.ahead(1).kind, Kind::Eq | Kind::Comma);
        self.kind() == Kind::End || self.at_word(&SECTIONS) && !used
    }

    /// Skips past the mistake that was made since token `from`, to where `stop` holds.
    pub(super) fn recover(&mut self, from: usize, stop: impl Fn(&Self) -> bool) {
        if self.at == from {
            self.take();
        }
        while self.kind() != Kind::End && !stop(self) {
            self.take();
        }
    }

    pub(super) fn at_line_of_section(&self) -> bool {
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
    pub(super) fn skip_reference(&mut self) {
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
}
