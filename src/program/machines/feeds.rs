//! Where the values of a system's variables come from, and what they are compared with.

use super::chart::VertexId;
use super::ensemble::InstanceId;
use super::names::has_unknown_call;
use super::script::{Address, Item, Piece, Test, assignment, rename, rename_line};
use super::variables::{Member, qualified};
use crate::base::Table;
use crate::logic::OrderedMap;
use crate::program::code::{Line, is_sentence};
use crate::program::local_types::Source;
use crate::program::reader::{Reader, SlotId};
use crate::program::step::FrameId;
use crate::program::text::Text;
use crate::program::undeclared::Uses;
use crate::program::words::answer;
use crate::sofl::statement::Statement as Written;

/// That a variable gets a value, in a text of the instance whose frame is `from`.
pub struct Feed {
    to: (FrameId, String),
    from: FrameId,
    text: Text,
    line: Line,
}

impl Feed {
    /// What it says of its variable's type.
    pub fn source(self, reader: &Reader, uses: &Uses) -> Option<(SlotId, Source)> {
        let Self { to: (frame, name), from, text, line } = self;
        let slot = *reader.frames[frame].names.get(&name)?;
        let names = &reader.frames[from].names;
        let is_known =
            |name: &str| names.contains_key(name) || reader.declarations(from).declares(name);
        let stated = match line.written {
            Written::Assign { target, value, .. } if !has_unknown_call(&value, is_known) => {
                return Some((slot, Source::Assigned(from, text.into(), [target, value].into())));
            }
            Written::Input(_, Some(ty)) => reader.declarations(from).resolve(&ty).ok(),
            _ => None,
        };
        let by_use = || uses.type_of_input(&qualified(frame, &name));
        let ty = stated.or_else(|| reader.slots[slot].declared.is_none().then(by_use))?;
        Some((slot, Source::Type(ty)))
    }
}

/// The frame of each instance, and the names of the parameters of each of its events.
type Receivers = Table<InstanceId, (FrameId, OrderedMap<String, Vec<String>>)>;

/// Notes how all texts use their names, and gives what they assign and send.
pub fn note_uses(
    members: &mut [Member],
    defaults: &[OrderedMap<String, Test>],
    uses: &mut Uses,
) -> Vec<Feed> {
    let receiver = |member: &Member| {
        let names =
            member.parameters.rows().map(|own| own.iter().map(|own| own.name.clone()).collect());
        (member.frame, member.draft.events.keys().cloned().zip(names).collect())
    };
    let receivers: Receivers = members.iter().map(receiver).collect();
    let mut feeds = Vec::new();
    for (member, defaults) in members.iter_mut().zip(defaults) {
        let own = feeds_of(member, defaults, &receivers);
        for Feed { text, line, .. } in own.iter().filter(|own| {
            own.text.must_parse() || !is_sentence(&own.text.text) || own.line.within.is_empty()
        }) {
            let mut line = line.clone();
            rename_line(&text.text, &mut line, &|name, _| member.qualified(name));
            uses.note_line(&text.text, &line);
        }
        feeds.extend(own);
        note_tests(member, uses);
    }
    feeds
}

/// A line that gives nothing a value is among them, with no name.
fn feeds_of(
    member: &mut Member,
    defaults: &OrderedMap<String, Test>,
    receivers: &Receivers,
) -> Vec<Feed> {
    let (from, mut feeds) = (member.frame, Vec::new());
    let mut feed = |to, name: &str, text: &Text, line| {
        feeds.push(Feed { to: (to, name.to_owned()), from, text: text.clone(), line });
    };
    for (name, Test { text, expr }) in defaults {
        expr.iter().for_each(|value| feed(from, name, text, assignment(name, value.clone())));
    }
    member.draft.walk(&mut |_, item| match item {
        Item::Piece(Piece::Line(text, line)) if line.targets().is_empty() => {
            feed(from, "", text, line.clone())
        }
        Item::Piece(Piece::Line(text, line)) => {
            line.targets().iter().for_each(|target| feed(from, &target.text, text, line.clone()));
        }
        Item::Piece(Piece::Send(send)) => {
            let Address::Instance(to) = send.to else { return };
            let (frame, events) = &receivers[to];
            for (name, value) in events.get(&send.signal).into_iter().flatten().zip(&send.arguments)
            {
                feed(*frame, name, &send.text, assignment(&qualified(*frame, name), value.clone()));
            }
        }
        _ => {}
    });
    feeds
}

/// The guards of one choice are noted together, since they may list the values of a variable.
fn note_tests(member: &mut Member, uses: &mut Uses) {
    let draft = &mut member.draft;
    let mut choices: OrderedMap<VertexId, Vec<Option<Test>>> = OrderedMap::default();
    let mut is_at_choice = Table::default();
    for (segment, texts) in draft.chart.segments.rows().zip(draft.segments.rows()) {
        let is_choice = draft.vertices[segment.source].decision.is_some();
        if is_choice {
            choices.entry(segment.source).or_default().push(texts.guard.clone());
        }
        is_at_choice
            .push(texts.guard.as_ref().filter(|_| is_choice).map(|own| own.text.owner.clone()));
    }
    let mut all: Vec<Vec<Option<Test>>> = choices.into_values().collect();
    draft.walk(&mut |segment, item| match item {
        Item::Test(test)
            if segment.is_none_or(|at| is_at_choice[at].as_ref() != Some(&test.text.owner)) =>
        {
            all.push(vec![Some(test.clone())]);
        }
        _ => {}
    });
    for tests in all {
        let ways = tests.len();
        let tests = tests.into_iter().flatten().filter(|test| answer(&test.text.text).is_none());
        let mut parsed: Vec<_> =
            tests.filter_map(|test| Some((test.text, test.expr.ok()?))).collect();
        for (text, expr) in &mut parsed {
            rename(&text.text, expr, &|name, _| member.qualified(name));
        }
        uses.note_conditions(&parsed, ways);
    }
}
