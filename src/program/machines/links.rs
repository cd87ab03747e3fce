//! Which machines of a file form one system.

use petgraph::unionfind::UnionFind;

use super::addresses::Directory;
use super::draft::{Draft, unsupported};
use super::ensemble::InstanceId;
use super::names::{Names, calls, has_unknown_call};
use super::script::{Address, Item, Piece};
use super::shared::Shared;
use crate::base::Id;
use crate::base::text::{name_key, one_line, quoted};
use crate::logic::{OrderedMap, Set};
use crate::program::Prose;
use crate::program::glossary::Section;
use crate::program::leftovers::shown;
use crate::program::rules::{Named, WrittenRule};
use crate::program::text::Text;
use crate::program::words::{mentions, nearly};

/// Words for making an event happen, perhaps in the machine itself.
const RAISING: [&str; 8] =
    ["broadcast", "raise", "fire", "trigger", "post", "enqueue", "self", "gen"];
/// Words for telling another.
const TELLING: [&str; 14] = [
    "send", "sent", "sending", "signal", "notify", "tell", "emit", "publish", "inform", "dispatch",
    "transmit", "reply", "forward", "generate",
];

/// The machines of one system, and the positions of its shared variables.
pub struct Group<'a> {
    pub drafts: Vec<Draft<'a>>,
    pub shared: Vec<usize>,
}

pub fn grouped<'a>(
    mut drafts: Vec<Draft<'a>>,
    shared: &Shared,
    rules: &[WrittenRule],
) -> Vec<Group<'a>> {
    let directory = Directory::of(&drafts);
    directory.settle(&mut drafts);
    // The shared variables come after the machines.
    let count = drafts.len();
    let mut links = UnionFind::<usize>::new(count + shared.variables.len());
    let mut sent = Set::default();
    for (sender, draft) in drafts.iter_mut().enumerate() {
        draft.walk(&mut |_, item| {
            if let Item::Piece(Piece::Send(send)) = item
                && let Address::Instance(to) = send.to
            {
                links.union(sender, to.index());
                sent.insert(send.signal.clone());
            }
        });
    }
    let suspicion = Suspicion::new(&directory, sent);
    let mut link_all = |members: Vec<usize>| {
        members.iter().zip(members.iter().skip(1)).for_each(|(&a, &b)| _ = links.union(a, b));
    };
    for (at, draft) in drafts.iter_mut().enumerate() {
        link_all([vec![at], suspicion.refuse_hidden_sends(at, draft)].concat());
        link_all(touched(draft, shared).into_iter().map(|own| count + own).chain([at]).collect());
    }
    for invariant in &shared.invariants {
        link_all(shared.named_in(invariant).into_iter().map(|own| count + own).collect());
    }
    let (mut names, mut named) = (None, Vec::new());
    for rule in rules {
        let members = named_by(rule, &directory, shared, &mut drafts, &mut names);
        named.extend(members.first());
        link_all(members);
    }
    // A shared variable belongs to all machines, so a rule may name one that none of them uses.
    for member in named {
        if count > 0 && (0..count).all(|at| !links.equiv(at, member)) {
            links.union(0, member);
        }
    }
    let mut groups: OrderedMap<usize, Group> = OrderedMap::default();
    let mut positions = Vec::new();
    for (at, draft) in drafts.into_iter().enumerate() {
        let group = groups
            .entry(links.find(at))
            .or_insert(Group { drafts: Vec::new(), shared: Vec::new() });
        positions.push(InstanceId::new(group.drafts.len()));
        group.drafts.push(draft);
    }
    for own in 0..shared.variables.len() {
        groups
            .get_mut(&links.find(count + own))
            .into_iter()
            .for_each(|group| group.shared.push(own));
    }
    for draft in groups.values_mut().flat_map(|group| &mut group.drafts) {
        draft.walk(&mut |_, item| {
            if let Item::Piece(Piece::Send(send)) = item
                && let Address::Instance(to) = &mut send.to
            {
                *to = positions.get(to.index()).copied().unwrap_or(*to);
            }
        });
    }
    groups.into_values().collect()
}

/// The shared variables that `draft` names, or all of them if it has a text that may change any.
fn touched(draft: &mut Draft, shared: &Shared) -> Vec<usize> {
    if shared.variables.is_empty() {
        return Vec::new();
    }
    let (names, is_skipped) = (Names::of(draft), draft.context.prose == Prose::Skip);
    let (mut is_unexplained, mut prose) = (false, String::new());
    draft.walk(&mut |_, mut item| {
        match &item {
            Item::Test(_) => return,
            Item::Piece(Piece::Prose(text)) if is_skipped => prose += &format!(" {}", text.text),
            Item::Piece(Piece::Prose(_) | Piece::Unreadable(..)) => is_unexplained = true,
            Item::Piece(_) => {}
        }
        let is_known = |name: &str| {
            names.assigned.contains_key(name)
                || shared.variables.contains_key(name)
                || shared.declarations.declares(name)
        };
        for expr in item.exprs().into_iter().flat_map(|(_, exprs)| exprs) {
            is_unexplained |= !is_skipped && has_unknown_call(expr, is_known);
        }
    });
    // A slip is refused, and then those that share the variable get no verdict either.
    let is_misspelt = |name: &str| {
        let used = names.assigned.keys().filter(|own| !shared.variables.contains_key(*own));
        let is_declared = |own: &&String| draft.attributes.iter().any(|it| it.name == **own);
        used.filter(|own| !is_declared(own)).any(|own| nearly(own, [name]).is_some())
    };
    let is_touched = |name: &String| {
        is_unexplained
            || names.mentioned.contains(name)
            || mentions(&prose, name)
            || is_misspelt(name)
    };
    shared
        .variables
        .keys()
        .enumerate()
        .filter(|(_, name)| is_touched(name))
        .map(|(at, _)| at)
        .collect()
}

/// The machines and shared variables that `rule` may speak of. `names` is filled when it is first needed.
fn named_by(
    rule: &WrittenRule,
    directory: &Directory,
    shared: &Shared,
    drafts: &mut [Draft],
    names: &mut Option<Vec<Names>>,
) -> Vec<usize> {
    let mut members = Vec::new();
    for atom in &rule.atoms {
        match &atom.named {
            Named::In(path) => {
                let machines = (1..path.len()).map(|count| path.split_at(count).0.join("."));
                members.extend(machines.flat_map(|machine| directory.called(&machine)));
            }
            Named::Step(_) => {}
            Named::Queued { machine, .. } => members.extend(directory.called(machine)),
            Named::Holds { expr, .. } => {
                let names = names.get_or_insert_with(|| drafts.iter_mut().map(Names::of).collect());
                for name in expr.free_names() {
                    let has_it = |(draft, names): (&Draft, &Names)| {
                        names.assigned.contains_key(name)
                            || draft.attributes.iter().any(|own| own.name == name)
                    };
                    let owners =
                        drafts.iter().zip(&*names).enumerate().filter(|(_, own)| has_it(*own));
                    let owners: Vec<usize> = owners.map(|(at, _)| at).collect();
                    match shared.variables.get_index_of(name) {
                        Some(own) => members.push(drafts.len() + own),
                        None if owners.is_empty() => members.extend(directory.called(name)),
                        None => members.extend(owners),
                    }
                }
            }
        }
    }
    members
}

/// What a text without a meaning must name for it to be perhaps a send.
struct Suspicion<'d> {
    directory: &'d Directory,
    /// Of the triggers and of the machines, in the directory's orders.
    keys: [Vec<String>; 2],
    /// The signals that some text does send.
    sent: Set<String>,
}

impl<'d> Suspicion<'d> {
    fn new(directory: &'d Directory, sent: Set<String>) -> Self {
        let triggers = directory.listeners.keys().map(|name| Self::key(name)).collect();
        let machines = directory.names.iter().map(|name| Self::key(name)).collect();
        Self { directory, keys: [triggers, machines], sent }
    }

    fn key(text: &str) -> String {
        name_key(text).chars().filter(|sign| sign.is_alphanumeric()).collect()
    }

    /// What `text` of the machine `sender` may send, in words, and to whom.
    fn hidden_in(
        &self,
        text: &str,
        sender: usize,
        is_skipped: bool,
    ) -> Option<(String, Vec<usize>)> {
        let (key, [triggers, machines]) = (Self::key(text), &self.keys);
        let has =
            |name: &str, own: &str| !own.is_empty() && key.contains(own) && mentions(text, name);
        let raises = RAISING.iter().any(|word| has(word, word));
        let tells = raises || TELLING.iter().any(|word| has(word, word));
        let named = self.directory.names.iter().zip(machines).enumerate();
        let named = named.filter(|(at, (name, own))| *at != sender && has(name, own));
        let named: Vec<usize> = named.map(|(at, _)| at).collect();
        let (mut signals, mut receivers) = (Vec::new(), Vec::new());
        for ((signal, listeners), own) in self.directory.listeners.iter().zip(triggers) {
            if !has(signal, own) {
                continue;
            }
            let is_for_other = listeners.iter().any(|&at| at != sender);
            let is_addressed = listeners.iter().any(|at| named.contains(at));
            let is_all = Self::key(text.split('(').next().unwrap_or(text)) == *own;
            let is_likely =
                tells || is_addressed || !is_skipped && (is_all || self.sent.contains(signal));
            if raises || is_for_other && is_likely {
                signals.push(signal);
                receivers.extend(listeners);
            }
        }
        if !signals.is_empty() {
            return Some((quoted(signals), receivers));
        }
        let name = self.directory.names.get(*named.first().filter(|_| tells)?)?;
        Some((format!("something to `{name}`"), named))
    }

    /// Gives the machines that `draft` may send to.
    fn refuse_hidden_sends(&self, sender: usize, draft: &mut Draft) -> Vec<usize> {
        let (mut suspects, is_skipped) =
            (Vec::<(Text, _)>::new(), draft.context.prose == Prose::Skip);
        draft.walk(&mut |_, item| {
            let (text, words, is_skipped) = match item {
                Item::Piece(Piece::Prose(text)) => (&*text, text.text.as_str(), is_skipped),
                Item::Piece(Piece::Unreadable(text, _)) => (&*text, text.text.as_str(), false),
                Item::Piece(Piece::Line(text, line)) => {
                    let call = line.evaluated().flat_map(calls).next();
                    let Some(words) = call.and_then(|call| text.text.get(call.span.clone())) else {
                        return;
                    };
                    (&*text, words, true)
                }
                _ => return,
            };
            suspects
                .extend(self.hidden_in(words, sender, is_skipped).map(|own| (text.clone(), own)));
        });
        let mut receivers = Vec::new();
        for (text, (what, own)) in suspects {
            let predicate = format!("has `{}`, which may send {what}", shown(&text.text));
            let line = Section::Actions.suggest(&one_line(&text.text), "send Signal to Machine");
            let help = format!("say what it does, or \"skip\" for nothing: {line}");
            draft.found.reasons.push(unsupported(&text, &predicate, &help));
            receivers.extend(own);
        }
        receivers
    }
}
