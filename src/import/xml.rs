//! XML plumbing. quick-xml streams the file and cuts out its records; roxmltree walks those, a
//! batch at a time, so that no tree of a large export is ever built.

use std::borrow::Cow;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
pub use roxmltree::Node;

use super::EXPORT_HELP;
use crate::base::Diagnostic;
use crate::base::limits::{XML_ATTRIBUTES, XML_DEPTH, XML_RECORD_NODES};
use crate::logic::OrderedMap;

/// The encoding that the declaration at the start of `bytes` states.
pub fn declared(bytes: &[u8]) -> Option<&'static encoding_rs::Encoding> {
    let head = String::from_utf8_lossy(bytes.get(..400).unwrap_or(bytes));
    match Reader::from_str(head.trim_start()).read_event() {
        // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
        Ok(Event::Decl(declaration)) => Some(declaration.encoder()?.output_encoding()),
        _ => None,
    }
}

/// The text of an XML file, in the encoding that its byte-order mark or declaration states.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Diagnostic> {
    let (text, used, malformed) = declared(bytes).unwrap_or(encoding_rs::UTF_8).decode(bytes);
    if !text.trim_start().starts_with('<') {
        let what = if text.trim().is_empty() { "is empty" } else { "is not a model" };
        return Err(Diagnostic::new(format!("the file {what}")).help(EXPORT_HELP));
    }
    match if malformed { text.find(['\0', char::REPLACEMENT_CHARACTER]) } else { text.find('\0') } {
        None => Ok(text),
        Some(at) => Err(Diagnostic::new(format!("the file is not valid {} text", used.name()))
            .on_line(Some(1 + newlines(&text, 0, at)))
            .help("export it again, or save it in the encoding that its first line declares")),
    }
}

pub fn newlines(text: &str, from: usize, to: usize) -> usize {
    text.as_bytes().get(from..to).map_or(0, |bytes| memchr::memchr_iter(b'\n', bytes).count())
}

fn malformed(cause: impl std::fmt::Display, line: usize) -> Diagnostic {
    Diagnostic::new(format!("the XML is damaged: {cause}"))
        .on_line(Some(line))
        .help("export the model again, and check that no merge conflict was saved into it")
}

fn beyond(predicate: String, line: usize) -> Diagnostic {
    Diagnostic::new(format!("the XML {predicate}")).on_line(Some(line)).help(EXPORT_HELP)
}

pub struct Root {
    pub name: String,
    attributes: OrderedMap<String, String>,
}

impl Root {
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.get(name).map(String::as_str)
    }
}

fn attributes<'a>(tag: &'a BytesStart) -> impl Iterator<Item = (String, String)> + 'a {
    tag.attributes()
        .map_while(Result::ok)
        .map(|a| (a.key.as_ref().to_owned(), a.value.into_owned()))
}

/// The outermost element, which tells the dialect.
pub fn root(text: &str) -> Result<Root, Diagnostic> {
    let mut stream = Stream::new(text);
    loop {
        match stream.next()? {
            Event::Start(tag) | Event::Empty(tag) => {
                let name = tag.local_name().as_ref().to_owned();
                return Ok(Root { name, attributes: attributes(&tag).collect() });
            }
            Event::Eof => return Err(malformed("it has no element", 1)),
            _ => {}
        }
    }
}

/// Events, with the limits enforced.
struct Stream<'a> {
    text: &'a str,
    reader: Reader<&'a [u8]>,
    depth: usize,
    ended: bool,
}

impl<'a> Stream<'a> {
    fn new(text: &'a str) -> Self {
        Self { text, reader: Reader::from_str(text), depth: 0, ended: false }
    }

    fn offset(&self) -> usize {
        self.reader.buffer_position() as usize
    }

    fn next(&mut self) -> Result<Event<'a>, Diagnostic> {
        let event = self.reader.read_event();
        let (text, offset) = (self.text, self.offset());
        let line = || 1 + newlines(text, 0, offset.min(text.len()));
        let event = event.map_err(|error| malformed(error, line()))?;
        match &event {
            Event::Start(_) | Event::Empty(_) if self.ended => {
                return Err(malformed("a second document follows the first", line()));
            }
            Event::Start(_) if self.depth == XML_DEPTH => {
                return Err(beyond(format!("is nested more than {XML_DEPTH} levels deep"), line()));
            }
            // Checking attributes for repeats takes quadratic time.
            Event::Start(tag) | Event::Empty(tag)
                if tag.len() > 4 * XML_ATTRIBUTES
                    && tag.attributes().with_checks(false).nth(XML_ATTRIBUTES).is_some() =>
            {
                return Err(beyond(
                    format!("has an element with more than {XML_ATTRIBUTES} attributes"),
                    line(),
                ));
            }
            Event::Start(_) => self.depth += 1,
            Event::End(_) => {
                self.depth = self.depth.saturating_sub(1);
                self.ended = self.depth == 0;
            }
            Event::DocType(declaration) if declaration.contains("<!ENTITY") => {
                let error =
                    Diagnostic::new("the file declares XML entities, which are never expanded");
                return Err(error.on_line(Some(line())).help("export it again without a DTD"));
            }
            Event::Eof if self.depth > 0 => return Err(malformed("it ends too early", line())),
            _ => {}
        }
        Ok(event)
    }

    /// Reads on to the end of the record that began at `start` and `depth`, and adds its text to
    /// `copy`. Of a skipped part only the line ends stay.
    fn copy_record(
        &mut self,
        start: usize,
        depth: usize,
        is_skipped: impl Fn(&str) -> bool,
        copy: &mut String,
    ) -> Result<(), Diagnostic> {
        let (mut nodes, mut copied) = (0..XML_RECORD_NODES, start);
        while self.depth > depth {
            let (before, around) = (self.offset(), self.depth);
            match self.next()? {
                Event::End(_) => {}
                Event::Start(tag) | Event::Empty(tag) if is_skipped(tag.local_name().as_ref()) => {
                    while self.depth > around {
                        self.next()?;
                    }
                    copy.push_str(self.text.get(copied..before).unwrap_or_default());
                    copied = self.offset();
                    if self.text.get(before..copied).is_some_and(|part| part.contains('\n')) {
                        copy.extend(std::iter::repeat_n('\n', newlines(self.text, before, copied)));
                    }
                }
                _ if nodes.next().is_some() => {}
                _ => {
                    let predicate = format!("has a record of more than {XML_RECORD_NODES} nodes");
                    return Err(beyond(predicate, 1 + newlines(self.text, 0, start)));
                }
            }
        }
        copy.push_str(self.text.get(copied..self.offset()).unwrap_or_default());
        Ok(())
    }
}

/// Records that wait to be parsed together.
#[derive(Default)]
struct Batch {
    text: String,
    lines: Vec<usize>,
    places: Vec<Place>,
    namespaces: OrderedMap<String, String>,
}

impl Batch {
    fn flush(&mut self, visit: &mut impl FnMut(Node, Place)) -> Result<(), Diagnostic> {
        let declared = self
            .namespaces
            .iter()
            .map(|(key, uri)| format!(" {key}=\"{}\"", uri.replace(['"', '\n'], "")));
        let text = format!("<batch{}>{}</batch>", declared.collect::<String>(), self.text);
        let options =
            roxmltree::ParsingOptions { nodes_limit: XML_RECORD_NODES, ..Default::default() };
        let tree = roxmltree::Document::parse_with_options(&text, options).map_err(|error| {
            // Each record starts a line of the batch, and `lines` has a number for every line.
            let line = self.lines.get(error.pos().row as usize - 1).or(self.lines.last());
            let cause = error.to_string();
            malformed(cause.split(" at ").next().unwrap_or_default(), line.copied().unwrap_or(1))
        })?;
        let records = tree.root_element().children().filter(Node::is_element);
        records.zip(self.places.drain(..)).for_each(|(record, place)| visit(record, place));
        self.text.clear();
        self.lines.clear();
        Ok(())
    }
}

/// An element's start, as far as it tells whether the element is a record.
pub struct Start<'a> {
    pub parent: &'a str,
    pub name: &'a str,
    /// Whether its parent was cut as a head.
    pub is_under_head: bool,
    tag: &'a BytesStart<'a>,
}

impl Start<'_> {
    pub fn attribute(&self, name: &str) -> Option<String> {
        attributes(self.tag).find(|(key, _)| key == name).map(|(_, value)| value)
    }

    /// Whether `text` is in its name or attributes: a quick test before a slow one.
    pub fn mentions(&self, text: &str) -> bool {
        self.tag.contains(text)
    }

    /// Whether its `xmi:type` or `xsi:type`, less the prefix, is one of `kinds`.
    pub fn is_of(&self, kinds: &[&str]) -> bool {
        let mut all = self.tag.attributes();
        all.with_checks(false).map_while(Result::ok).any(|a| {
            a.key.as_ref().ends_with(":type")
                && a.value.rsplit(':').next().is_some_and(|kind| kinds.contains(&kind))
        })
    }
}

/// How much of an element is a record.
#[derive(Clone, Copy, PartialEq)]
pub enum Cut {
    Whole,
    /// Only its start, since its content may be large. That is cut on its own.
    Head,
    Nothing,
}

#[derive(Clone, Copy)]
pub struct Place {
    pub line: usize,
    pub is_head: bool,
    /// If its parent is a head, how many heads came before that one.
    pub head: Option<usize>,
}

/// Calls `visit` with each outermost element that `is_record`, and with its line.
pub fn records(
    text: &str,
    is_record: impl Fn(&Start) -> bool,
    mut visit: impl FnMut(Node, usize),
) -> Result<(), Diagnostic> {
    let cut_of = |start: &Start| if is_record(start) { Cut::Whole } else { Cut::Nothing };
    cut(text, cut_of, |_| false, |record, place| visit(record, place.line))
}

/// Calls `visit` with each record. Those of its parts whose name `is_skipped` are not even parsed.
pub fn cut(
    text: &str,
    cut_of: impl Fn(&Start) -> Cut,
    is_skipped: impl Fn(&str) -> bool,
    mut visit: impl FnMut(Node, Place),
) -> Result<(), Diagnostic> {
    let (mut stream, mut batch) = (Stream::new(text), Batch::default());
    // MagicDraw's diagram files use this prefix without declaring it.
    batch.namespaces.insert("xmlns:xmi".to_owned(), "http://www.omg.org/XMI".to_owned());
    let mut parents: Vec<(BytesStart, Option<usize>)> = Vec::new();
    let (mut line, mut counted, mut heads) = (1, 0, 0..);
    loop {
        let start = stream.offset();
        let (tag, has_content) = match stream.next()? {
            Event::Start(tag) => (tag, true),
            Event::Empty(tag) => (tag, false),
            Event::Eof => return batch.flush(&mut visit),
            Event::End(_) => {
                parents.pop();
                continue;
            }
            _ => continue,
        };
        let head = parents.last().and_then(|(_, head)| *head);
        let parent = parents.last().map(|(parent, _)| parent.local_name());
        let (parent, name) = (parent.as_ref().map_or("", AsRef::as_ref), tag.local_name());
        let cut = cut_of(&Start {
            parent,
            name: name.as_ref(),
            is_under_head: head.is_some(),
            tag: &tag,
        });
        if cut != Cut::Nothing {
            line += newlines(text, counted, start);
            if cut == Cut::Head {
                batch.text.extend(["<", &tag, "/>"]);
            } else {
                stream.copy_record(start, parents.len(), &is_skipped, &mut batch.text)?;
            }
            batch.text.push('\n');
            batch.places.push(Place { line, is_head: cut == Cut::Head, head });
            let last = line + newlines(text, start, stream.offset());
            batch.lines.extend(line..=last);
            (line, counted) = (last, stream.offset());
        }
        let own = if cut == Cut::Head { heads.next() } else { None };
        if cut != Cut::Whole && has_content {
            if tag.contains("xmlns:") {
                batch
                    .namespaces
                    .extend(attributes(&tag).filter(|(key, _)| key.starts_with("xmlns:")));
            }
            if batch.namespaces.len() > XML_ATTRIBUTES {
                return Err(beyond(format!("has more than {XML_ATTRIBUTES} namespaces"), line));
            }
            parents.push((tag, own));
        }
        // Small, so that one tree's memory serves the next: fresh pages cost more than parsing.
        if batch.text.len() > 1 << 13 {
            batch.flush(&mut visit)?;
        }
    }
}

/// Lookups by local name, since prefixes and namespace versions vary from file to file.
pub trait Walk<'a, 'input: 'a>: Sized {
    fn node(self) -> Node<'a, 'input>;

    fn name(self) -> &'a str {
        self.node().tag_name().name()
    }

    /// An attribute without a prefix.
    fn plain(self, name: &str) -> Option<&'a str> {
        let mut attributes = self.node().attributes();
        attributes.find(|a| a.name() == name && a.namespace().is_none()).map(|a| a.value())
    }

    /// An attribute with a prefix, such as `xmi:id`.
    fn prefixed(self, name: &str) -> Option<&'a str> {
        let mut attributes = self.node().attributes();
        attributes.find(|a| a.name() == name && a.namespace().is_some()).map(|a| a.value())
    }

    /// Its attributes, less those with which XMI identifies it and gives its type.
    fn stated(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let stated = self.node().attributes().filter(|a| match a.name() {
            "id" | "idref" | "uuid" | "type" | "label" | "version" => a.namespace().is_none(),
            name => name != "xmi.id",
        });
        stated.map(|a| (a.name(), a.value()))
    }

    fn all(self, name: &'static str) -> impl Iterator<Item = Node<'a, 'input>> {
        self.node().children().filter(move |child| child.tag_name().name() == name)
    }

    fn child(self, name: &'static str) -> Option<Node<'a, 'input>> {
        self.all(name).next()
    }

    /// An attribute of a child.
    fn inner(self, child: &'static str, name: &str) -> Option<&'a str> {
        self.child(child)?.plain(name)
    }
}

impl<'a, 'input: 'a> Walk<'a, 'input> for Node<'a, 'input> {
    fn node(self) -> Self {
        self
    }
}
