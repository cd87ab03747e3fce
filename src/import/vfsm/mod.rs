//! VFSM text, as machines that can be drawn and their mappings.

mod syntax;

use syntax::{Block, Word};

use crate::base::text::{joined, name_key, quoted, suggestion};
use crate::base::{Diagnostic, Id, Source};
use crate::logic::{Map, OrderedMap};
use crate::model::Model;
use crate::model::machine::{
    Machine, Place, Region, Text, Transition, TransitionKind, Vertex, VertexIndex, VertexKind,
};
use crate::model::vfsm::{
    Alternatives, Change, Delivery, Input, InputIndex, Line, Mapping, OutputIndex, State,
    StateIndex, Vfsm,
};

/// A file that is named so, and is no XML, is taken for one too, so that its first word gets the blame.
pub fn is_vfsm(file: &str, bytes: &[u8]) -> bool {
    if bytes.trim_ascii_start().starts_with(b"<") {
        return false;
    }
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    syntax::starts_machine(&text)
        || file.to_lowercase().ends_with(".vfsm") && !text.trim_start().starts_with('<')
}

pub fn read(file: &str, bytes: &[u8]) -> Result<Model, Diagnostic> {
    let source = &Source::decode(file, bytes)?;
    let blocks = syntax::parse(source)?;
    let machines = Declared::new(source, "machine", blocks.iter().map(|block| &block.name))?;
    let events = blocks
        .iter()
        .map(|block| Declared::new(source, "event", block.events.iter().map(|(name, _)| name)))
        .collect::<Result<Vec<_>, _>>()?;
    let mut model = Model { format: "VFSM text".to_owned(), ..Model::default() };
    for (block, own_events) in blocks.iter().zip(&events) {
        let states = Declared::new(source, "state", block.states.iter().map(|state| &state.name))?;
        let (drawn, vfsm, inputs, outputs, spellings) = Default::default();
        let mut reader = Reader { source, block, drawn, vfsm, inputs, outputs, spellings };
        reader.mappings(&machines, &events, own_events)?;
        reader.states(&states, own_events)?;
        reader.refuse_slips()?;
        model.machines.push(reader.drawn);
        model.vfsms.push(reader.vfsm);
    }
    Ok(model)
}

/// The machines of the file, or the states, events or outputs of one, each with its position.
struct Declared<'t> {
    source: &'t Source,
    kind: &'static str,
    positions: OrderedMap<&'t str, usize>,
}

impl<'t> Declared<'t> {
    fn new(
        source: &'t Source,
        kind: &'static str,
        names: impl Iterator<Item = &'t Word<'t>>,
    ) -> Result<Self, Diagnostic> {
        let mut positions = OrderedMap::default();
        for (at, name) in names.enumerate() {
            if positions.insert(name.text, at).is_some() {
                let message = format!("the {kind} `{}` is declared twice", name.text);
                return Err(source.at(&name.span, message).help("join the two, or rename one"));
            }
        }
        Ok(Self { source, kind, positions })
    }

    fn find(&self, name: &Word, owner: &str) -> Result<usize, Diagnostic> {
        self.positions.get(name.text).copied().ok_or_else(|| {
            let (kind, names) = (self.kind, || self.positions.keys().copied());
            let help = match suggestion(name.text, names()) {
                Some(near) => format!("did you mean `{near}`?"),
                None if kind == "event" => {
                    format!("give it the lines `$name {}` and `$inlist ...` there", name.text)
                }
                None => format!("its {kind}s are {}", quoted(names())),
            };
            self.source.at(&name.span, format!("{owner} has no {kind} `{}`", name.text)).help(help)
        })
    }
}

/// Of one machine.
struct Reader<'t> {
    source: &'t Source,
    block: &'t Block<'t>,
    drawn: Machine,
    vfsm: Vfsm,
    inputs: Map<&'t str, InputIndex>,
    outputs: Map<&'t str, OutputIndex>,
    /// The first mention of each input and each output. Neither is declared, so a slip makes a new one.
    spellings: [Vec<Word<'t>>; 2],
}

impl<'t> Reader<'t> {
    fn line_of(&self, word: &Word) -> usize {
        self.source.line_of(word.span.start)
    }

    fn input(&mut self, name: &Word<'t>) -> InputIndex {
        let line = self.line_of(name);
        *self.inputs.entry(name.text).or_insert_with(|| {
            self.spellings[0].push(name.clone());
            self.vfsm.inputs.push(Input { name: name.text.to_owned(), line })
        })
    }

    fn output(&mut self, name: &Word<'t>) -> OutputIndex {
        let line = self.line_of(name);
        *self.outputs.entry(name.text).or_insert_with(|| {
            self.spellings[1].push(name.clone());
            let mapping = Mapping { name: name.text.to_owned(), alternatives: Vec::new(), line };
            self.vfsm.outputs.push(mapping)
        })
    }

    fn changes(&mut self, written: &Alternatives<syntax::Change<'t>>) -> Alternatives<Change> {
        let mut change = |(name, inserts): &(Word<'t>, bool)| Change {
            input: self.input(name),
            inserts: *inserts,
        };
        written.iter().map(|list| list.iter().map(&mut change).collect()).collect()
    }

    fn mappings(
        &mut self,
        machines: &Declared,
        events: &[Declared],
        own_events: &Declared,
    ) -> Result<(), Diagnostic> {
        let block = self.block;
        self.vfsm.start = block.start.as_ref().map(|start| self.changes(start)).unwrap_or_default();
        for (name, written) in &block.events {
            let (alternatives, line) = (self.changes(written), self.line_of(name));
            self.vfsm.events.push(Mapping { name: name.text.to_owned(), alternatives, line });
        }
        Declared::new(self.source, "output", block.outputs.iter().map(|(name, _)| name))?;
        let delivery = |(machine, event): &syntax::Delivery| {
            let to = machine.as_ref().map(|name| machines.find(name, "the file")).transpose()?;
            let known = to.and_then(|to| events.get(to)).unwrap_or(own_events);
            let receiver = format!("`{}`", machine.as_ref().unwrap_or(&block.name).text);
            Ok(Delivery { to, event: Id::new(known.find(event, &receiver)?) })
        };
        for (name, written) in &block.outputs {
            let lists = written.iter().map(|list| list.iter().map(delivery).collect());
            let output = self.output(name);
            self.vfsm.outputs[output].alternatives = lists.collect::<Result<_, Diagnostic>>()?;
        }
        Ok(())
    }

    fn outputs(
        &mut self,
        names: &[Word<'t>],
        events: &Declared,
    ) -> Result<Vec<OutputIndex>, Diagnostic> {
        let output = |name: &Word<'t>| {
            if events.positions.contains_key(name.text) && !self.outputs.contains_key(name.text) {
                let message = format!("`{}` is an event, and an output must stand here", name.text);
                let help = format!("name an output that has the line `$evlist {}`", name.text);
                return Err(self.source.at(&name.span, message).help(help));
            }
            Ok(self.output(name))
        };
        names.iter().map(output).collect()
    }

    /// The states come first among the vertices, in their own order.
    fn states(&mut self, states: &Declared, events: &Declared) -> Result<(), Diagnostic> {
        let (block, machine) = (self.block, self.block.name.text);
        if block.states.is_empty() {
            let error = self.source.at(&block.name.span, format!("`{machine}` has no state"));
            return Err(error.help("give it one, such as `S_IDLE { }`; it starts in the first"));
        }
        (self.drawn.id, self.drawn.name) = (machine.to_owned(), machine.to_owned());
        self.drawn.line = Some(self.line_of(&block.name));
        let region = Region { id: format!("{machine}:region"), ..Region::default() };
        let (place, owner) = (Place::In(self.drawn.regions.push(region)), format!("`{machine}`"));
        for written in &block.states {
            let id = format!("{machine}.{}", written.name.text);
            let drawn = self.drawn.vertices.push(Vertex {
                name: written.name.text.to_owned(),
                entry: self.text_of(format!("{id}:E"), &written.entry).into_iter().collect(),
                notes: written.tags.join(" "),
                line: Some(self.line_of(&written.name)),
                ..Vertex::new(&id, VertexKind::State, place)
            });
            let entry = self.outputs(&written.entry, events)?;
            let mut state = State { drawn, entry, input_actions: Vec::new(), next: Vec::new() };
            for (number, line) in (1..).zip(&written.input_actions) {
                let transition = Transition {
                    kind: TransitionKind::Internal,
                    effect: self.text_of(format!("{id}:IA{number}:outputs"), &line.then),
                    ..Transition::new(format!("{id}:IA{number}"), drawn, drawn)
                };
                let outputs = self.outputs(&line.then, events)?;
                state.input_actions.push(self.line(line, transition, outputs));
            }
            for (number, line) in (1..).zip(&written.next) {
                let next = states.find(&line.then, &owner)?;
                let transition = Transition::new(format!("{id}:NS{number}"), drawn, Id::new(next));
                state.next.push(self.line(line, transition, StateIndex::new(next)));
            }
            self.vfsm.states.push(state);
        }
        let initial = Vertex::new(format!("{machine}:initial"), VertexKind::Initial, place);
        let initial = self.drawn.vertices.push(Vertex { line: self.drawn.line, ..initial });
        let start = Transition::new(format!("{machine}:start"), initial, VertexIndex::new(0));
        self.drawn.transitions.push(Transition { line: self.drawn.line, ..start });
        Ok(())
    }

    fn text_of(&self, id: String, outputs: &[Word]) -> Option<Text> {
        let line = Some(self.line_of(outputs.first()?));
        let text = joined(outputs.iter().map(|output| output.text), ", ");
        Some(Text { id, text, line, ..Text::default() })
    }

    fn line<W, T>(&mut self, written: &syntax::Line<'t, W>, drawn: Transition, then: T) -> Line<T> {
        let (id, line) = (format!("{}:if", drawn.id), Some(self.source.line_of(written.start)));
        let guard = Some(Text { id, text: written.text.clone(), line, ..Text::default() });
        let drawn = self.drawn.transitions.push(Transition { guard, line, ..drawn });
        Line { drawn, condition: written.condition.map(&mut |name| self.input(name)), then }
    }

    fn refuse_slips(&self) -> Result<(), Diagnostic> {
        for names in &self.spellings {
            let mut seen = Map::default();
            for name in names {
                if let Some(other) = seen.insert(name_key(name.text), name.text) {
                    let message = format!("`{}` is also spelt `{other}`", name.text);
                    let help = "spell both alike, or give them names that differ more";
                    return Err(self.source.at(&name.span, message).help(help));
                }
            }
        }
        Ok(())
    }
}
