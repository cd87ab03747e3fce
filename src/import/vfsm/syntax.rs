//! VFSM text as written, before its names are resolved.

use std::ops::Range;

use logos::Logos;

use crate::base::limits::NODE_DEPTH;
use crate::base::text::shortened;
use crate::base::{Diagnostic, Source};
use crate::model::vfsm::{Alternatives, Condition};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip(r"\s+|//[^\r\n]*", allow_greedy = true))]
enum Token {
    #[regex(r"[\p{L}\p{N}_][\p{L}\p{N}\p{M}_]*")]
    Name,
    #[regex(r"#[\p{L}\p{N}_]+")]
    Tag,
    #[regex(r"\$[\p{L}\p{N}_]*|\|\||&&|[{}():;,.?>!&|]")]
    Sign,
}

/// A piece of the text.
#[derive(Clone, Default)]
pub struct Word<'t> {
    pub text: &'t str,
    pub span: Range<usize>,
}

#[derive(Default)]
pub struct Block<'t> {
    pub name: Word<'t>,
    pub start: Option<Alternatives<Change<'t>>>,
    pub states: Vec<State<'t>>,
    pub events: Vec<(Word<'t>, Alternatives<Change<'t>>)>,
    pub outputs: Vec<(Word<'t>, Alternatives<Delivery<'t>>)>,
}

/// An input, and whether it is inserted.
pub type Change<'t> = (Word<'t>, bool);
/// A machine, unless it is feedback, and an event.
pub type Delivery<'t> = (Option<Word<'t>>, Word<'t>);

#[derive(Default)]
pub struct State<'t> {
    pub name: Word<'t>,
    pub tags: Vec<String>,
    pub entry: Vec<Word<'t>>,
    pub input_actions: Vec<Line<'t, Vec<Word<'t>>>>,
    pub next: Vec<Line<'t, Word<'t>>>,
}

pub struct Line<'t, T> {
    pub condition: Condition<Word<'t>>,
    /// The condition's words, without comments.
    pub text: String,
    pub start: usize,
    pub then: T,
}

type Parsed<T> = Result<T, Diagnostic>;

const MACHINE: &str = "a machine reads `VFSM NAME { S_FIRST { ... } }`";
const STATE: &str = "a state reads `S_NAME { E: O_A; IA: I_B ? O_C; NS: I_D > S_NEXT; }`";
const ENTRY: &str = "entry outputs read `E: O_A, O_B;`";
const INPUT_ACTION: &str = "an input action reads `IA: I_A & !I_B ? O_C, O_D;`";
const NEXT: &str = "a next state reads `NS: I_A & !I_B > S_NEXT;`";
const START: &str = "the first inputs read `VIR: I_A, I_B || I_C;`";
const MAPPING: &str = "after `$name E_A` write `$inlist I_A, !I_B || I_C`, and after `$name O_A` write `$evlist PEER.E_A || none`";

struct Parser<'t> {
    source: &'t Source,
    tokens: Vec<(Option<Token>, Word<'t>)>,
    at: usize,
    /// How the line that is being read should look.
    help: &'static str,
}

/// Whether the first word of `text` starts a machine.
pub fn starts_machine(text: &str) -> bool {
    let mut lexer = Token::lexer(text);
    lexer.next().is_some() && lexer.slice().eq_ignore_ascii_case("VFSM")
}

pub fn parse(source: &Source) -> Parsed<Vec<Block<'_>>> {
    let word =
        |span: Range<usize>| Word { text: source.text.get(span.clone()).unwrap_or(""), span };
    let tokens = Token::lexer(&source.text).spanned().map(|(token, span)| (token.ok(), word(span)));
    let mut parser = Parser { source, tokens: tokens.collect(), at: 0, help: MACHINE };
    let mut blocks = vec![parser.machine()?];
    while !parser.ahead(0).is_empty() {
        blocks.push(parser.machine()?);
    }
    Ok(blocks)
}

impl<'t> Parser<'t> {
    fn ahead(&self, count: usize) -> &'t str {
        self.tokens.get(self.at + count).map_or("", |(_, word)| word.text)
    }

    fn eat(&mut self, word: &str) -> bool {
        let found = self.ahead(0).eq_ignore_ascii_case(word);
        self.at += usize::from(found);
        found
    }

    fn take(&mut self, kind: Token) -> Option<Word<'t>> {
        let (_, word) = self.tokens.get(self.at).filter(|(token, _)| *token == Some(kind))?;
        self.at += 1;
        Some(word.clone())
    }

    fn span(&self) -> Range<usize> {
        let word = self.tokens.get(self.at).or(self.tokens.last());
        word.map_or(0..0, |(_, word)| word.span.clone())
    }

    fn unexpected(&self, wanted: &str) -> Diagnostic {
        let message = match self.ahead(0) {
            "" => format!("expected {wanted}, but the file ends"),
            found => format!("expected {wanted}, found `{}`", shortened(found, 40)),
        };
        self.source.at(&self.span(), message).help(self.help)
    }

    fn expect(&mut self, word: &str) -> Parsed<()> {
        if self.eat(word) { Ok(()) } else { Err(self.unexpected(&format!("`{word}`"))) }
    }

    fn name(&mut self, of: &str) -> Parsed<Word<'t>> {
        let is_reserved =
            ["always", "none"].iter().any(|it| it.eq_ignore_ascii_case(self.ahead(0)));
        let name = if is_reserved { None } else { self.take(Token::Name) };
        name.ok_or_else(|| self.unexpected(of))
    }

    fn separated<T>(
        &mut self,
        signs: &[&str],
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while signs.iter().any(|sign| self.eat(sign)) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn alternatives<T>(&mut self, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Alternatives<T>> {
        self.separated(&["||"], |this| {
            if this.eat("none") { Ok(Vec::new()) } else { this.separated(&[","], item) }
        })
    }

    fn machine(&mut self) -> Parsed<Block<'t>> {
        self.help = MACHINE;
        self.expect("VFSM")?;
        let mut block = Block { name: self.name("the machine's name")?, ..Block::default() };
        self.expect("{")?;
        while !self.eat("}") {
            if self.eat("$name") {
                self.mapping(&mut block)?;
            } else if self.ahead(0).eq_ignore_ascii_case("VIR") && self.ahead(1) == ":" {
                self.help = START;
                if block.start.is_some() {
                    let message = "the machine has a second `VIR:` line";
                    return Err(self.source.at(&self.span(), message).help(START));
                }
                self.at += 2;
                block.start = Some(self.alternatives(Self::change)?);
                self.expect(";")?;
            } else {
                block.states.push(self.state()?);
            }
        }
        self.eat(";");
        Ok(block)
    }

    fn mapping(&mut self, block: &mut Block<'t>) -> Parsed<()> {
        self.help = MAPPING;
        let name = self.name("an event or an output")?;
        self.eat(";");
        if self.eat("$inlist") {
            block.events.push((name, self.alternatives(Self::change)?));
        } else if self.eat("$evlist") {
            block.outputs.push((name, self.alternatives(Self::delivery)?));
        } else {
            return Err(self.unexpected("`$inlist` or `$evlist`"));
        }
        self.eat(";");
        Ok(())
    }

    fn change(&mut self) -> Parsed<Change<'t>> {
        let inserts = !self.eat("!");
        Ok((self.name("an input")?, inserts))
    }

    fn delivery(&mut self) -> Parsed<Delivery<'t>> {
        let first = self.name("an event")?;
        Ok(if self.eat(".") { (Some(first), self.name("an event")?) } else { (None, first) })
    }

    fn state(&mut self) -> Parsed<State<'t>> {
        // What follows a list and starts no state most likely belongs to the list.
        let starts_state = self.ahead(1) == "{" || self.ahead(1).starts_with('#');
        if self.ahead(0).eq_ignore_ascii_case("VFSM") && !starts_state {
            self.help = "close the machine before with `}`";
            return Err(self.unexpected("`}`"));
        } else if starts_state || self.help != MAPPING {
            self.help = STATE;
        }
        let mut state = State { name: self.name("a state, `$name` or `}`")?, ..State::default() };
        while let Some(tag) = self.take(Token::Tag) {
            let name = tag.text.to_lowercase();
            if name != "#end" && name != "#progress" {
                let error = self.source.at(&tag.span, format!("there is no tag `{}`", tag.text));
                return Err(error.help("a state can be tagged `#end` or `#progress`"));
            }
            state.tags.push(name);
        }
        self.expect("{")?;
        let mut section = STATE;
        while !self.eat("}") {
            let label = [("E", ENTRY), ("IA", INPUT_ACTION), ("NS", NEXT)]
                .into_iter()
                .find(|(label, _)| self.ahead(1) == ":" && self.eat(label));
            if let Some((_, labelled)) = label {
                self.at += 1;
                section = labelled;
                continue;
            }
            self.help = if self.ahead(1) == ":" || self.ahead(1) == "{" { STATE } else { section };
            match self.help {
                ENTRY => state.entry.extend(self.outputs()?),
                INPUT_ACTION => state.input_actions.push(self.line("?", Self::outputs)?),
                NEXT => state.next.push(self.line(">", |this| this.name("a state"))?),
                _ => return Err(self.unexpected("`E:`, `IA:`, `NS:` or `}`")),
            }
            if self.ahead(0) != "}" {
                self.expect(";")?;
            }
        }
        self.eat(";");
        Ok(state)
    }

    fn outputs(&mut self) -> Parsed<Vec<Word<'t>>> {
        self.separated(&[","], |this| this.name("an output"))
    }

    fn line<T>(&mut self, sign: &str, then: fn(&mut Self) -> Parsed<T>) -> Parsed<Line<'t, T>> {
        let (first, start) = (self.at, self.span().start);
        let condition = self.condition(0)?;
        let mut text = String::new();
        for (_, word) in self.tokens.get(first..self.at).unwrap_or_default() {
            let space = if word.text.starts_with(['&', '|']) { " " } else { "" };
            text.extend([space, word.text, space]);
        }
        self.expect(sign)?;
        Ok(Line { condition, text, start, then: then(self)? })
    }

    fn condition(&mut self, depth: usize) -> Parsed<Condition<Word<'t>>> {
        let all = |this: &mut Self| this.separated(&["&", "&&"], |this| this.operand(depth));
        Ok(Condition::Any(self.separated(&["|", "||"], |this| all(this).map(Condition::All))?))
    }

    fn operand(&mut self, depth: usize) -> Parsed<Condition<Word<'t>>> {
        if depth > NODE_DEPTH {
            let message = format!("the condition is nested more than {NODE_DEPTH} deep");
            Err(self.source.at(&self.span(), message).help("write it with fewer brackets"))
        } else if self.eat("!") {
            Ok(Condition::Not(Box::new(self.operand(depth + 1)?)))
        } else if self.eat("(") {
            let inner = self.condition(depth + 1)?;
            self.expect(")")?;
            Ok(inner)
        } else if self.eat("always") {
            Ok(Condition::All(Vec::new()))
        } else {
            self.name("an input").map(Condition::Input)
        }
    }
}
