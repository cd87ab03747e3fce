//! Some drafts as one system, with every name typed.

use super::addresses::{Directory, deliver};
use super::chart::{Action, Guard, VertexId};
use super::draft::{Draft, Origin};
use super::ensemble::*;
use super::names::Names;
use super::parameters::{bind, separate_locals};
use super::pseudostates::Ends;
use super::shared::Shared;
use super::systems::{Found, Refused};
use super::variables::{Member, declare};
use crate::base::text::quoted;
use crate::base::{Id, Table};
use crate::logic::{Map, OrderedMap, Set, Stage, Term, Type, Var};
use crate::outcome::{Assumed, Assumption, Code, Finding};
use crate::program::contracts::NO_FLOW;
use crate::program::glossary::Section;
use crate::program::open_words::OpenWord;
use crate::program::reader::Reader;
use crate::program::step::FrameId;
use crate::program::text::Text;
use crate::program::{Context, Reading, Unguarded};

/// The id and the parameters of each event of an instance, by its name.
type Events = Map<String, (EventId, Vec<(Var, Type)>)>;

/// Turns the texts of one instance after another into terms and actions.
pub struct Assembler<'a> {
    /// Its first frame has the shared variables, and each instance has one more.
    pub reader: Reader<'a>,
    /// The name and the events of each instance.
    pub receivers: Table<InstanceId, (String, Events)>,
    /// The rest is about the instance at hand.
    pub frame: FrameId,
    pub name: String,
    machine: String,
    pub unguarded: Unguarded,
    /// What prose may change.
    pub changeable: Vec<(Var, Type)>,
    pub temporaries: Vec<Variable>,
    /// Those in prose on transitions that leave states.
    pub prose_guards: Vec<String>,
    /// The inputs that no term has read so far.
    unused: Set<Var>,
}

/// The system of `drafts`, each at its position. It has the `shared` variables at the positions `used`.
pub fn assemble<'a>(
    context: Context<'a>,
    (id, name): (String, String),
    mut drafts: Vec<Draft<'a>>,
    (shared, used): (&Shared, &[usize]),
) -> Result<Ensemble, Refused> {
    Directory::of(&drafts).settle(&mut drafts);
    let sent = deliver(&mut drafts);
    let mut reader = Reader::new(context, None);
    reader.process.declarations = shared.declarations.clone();
    let common = reader.open(&NO_FLOW, None, None);
    for (name, ty) in used.iter().filter_map(|&at| shared.variables.get_index(at)) {
        let slot = reader.slot(common, name);
        let slot = &mut reader.slots[slot];
        (slot.shared, slot.declared) = (true, Some(ty.clone()));
        slot.var = Some(Var::new(name, ty, Stage::Current));
    }
    let mut members = Vec::new();
    for (mut draft, sent) in drafts.into_iter().zip(sent.rows()) {
        let frame = reader.open(&NO_FLOW, None, None);
        reader.frames[frame].names = reader.frames[common].names.clone();
        let own: Set<String> = draft.attributes.iter().map(|own| own.name.clone()).collect();
        let is_outer = |name: &str| own.contains(name) || shared.variables.contains_key(name);
        separate_locals(&mut draft, &is_outer);
        let parameters = bind(&mut draft, sent, &is_outer);
        let events = parameters.ids().zip(draft.events.values());
        let outside =
            events.filter(|(at, own)| matches!(own.origin, Origin::Open) && !sent.contains_key(at));
        let (outside, names) = (outside.map(|(at, _)| at).collect(), Names::of(&mut draft));
        members.push(Member {
            draft,
            frame,
            parameters,
            outside,
            names,
            kinds: OrderedMap::default(),
        });
    }
    let variables = declare(&mut reader, &mut members, shared);
    let mut ensemble = Ensemble { id, name, ..Ensemble::default() };
    share(&mut ensemble, &reader, common, shared);
    let mut assembler = Assembler {
        receivers: members
            .iter()
            .map(|member| (member.draft.name.clone(), events_of(&reader, member)))
            .collect(),
        reader,
        frame: common,
        name: String::new(),
        machine: String::new(),
        unguarded: context.unguarded,
        changeable: Vec::new(),
        temporaries: Vec::new(),
        prose_guards: Vec::new(),
        unused: Set::default(),
    };
    let mut found = Found { reasons: shared.reasons.clone(), ..Found::default() };
    for (mut member, variables) in members.into_iter().zip(variables) {
        found.add(std::mem::take(&mut member.draft.found));
        let instance = assembler.instance(member, variables, &ensemble);
        ensemble.instances.push(instance);
    }
    let Reader { notes, errors, refusals, .. } = assembler.reader;
    let mut all = Found { errors: Vec::new(), reasons: Vec::new(), notes };
    all.add(found);
    all.add(Found { errors, reasons: refusals, ..Found::default() });
    all.verdict_on(ensemble)
}

fn events_of(reader: &Reader, member: &Member) -> Events {
    let parameters = member.parameters.iter().map(|(event, own)| {
        let slots = own.iter().filter_map(|own| reader.slot_named(member.frame, &own.name));
        (event, slots.filter_map(|slot| slot.typed()).collect())
    });
    member.draft.events.keys().cloned().zip(parameters).collect()
}

/// Gives `ensemble` the variables of the `common` frame, and what must hold of them.
fn share(ensemble: &mut Ensemble, reader: &Reader, common: FrameId, shared: &Shared) {
    for slot in reader.frames[common].names.values().map(|&slot| &reader.slots[slot]) {
        let (Some(var), Some(ty)) = (&slot.var, &slot.declared) else { continue };
        let (condition, text) = (ty.admits(var.term()), format!("`{}` is `{ty}`", slot.name));
        if ty != var.ty() {
            ensemble.invariants.push(Invariant { code: Code::OutOfType, condition, text });
        }
        ensemble.shared.push((var.clone(), ty.clone()));
    }
    for invariant in &shared.invariants {
        let own =
            |var: &Var| reader.variable(common, var.name()).filter(|_| var.stage() == Stage::Given);
        if invariant.before.vars().iter().all(|var| own(var).is_some()) {
            let (condition, text) = (invariant.before.rename(own), invariant.text.clone());
            ensemble.invariants.push(Invariant { code: Code::ModuleInvariant, condition, text });
        }
    }
}

impl Assembler<'_> {
    pub fn note_read(&mut self, term: &Term) {
        if !self.unused.is_empty() {
            term.vars().iter().for_each(|var| _ = self.unused.remove(var));
        }
    }

    /// Adds `reading` to what is said of the whole text that `part` is in.
    pub fn read_as(&mut self, part: &Text, reading: Reading) {
        let readings = &mut self.reader.notes.readings;
        match (readings.get_mut(&part.id), reading) {
            _ if part.id.is_empty() => {}
            (None, reading) => _ = readings.insert(part.id.clone(), reading),
            (Some(Reading::Formal(known)), Reading::Formal(more)) => {
                // A submachine's texts are read once for each state that stands for it.
                if !known.split("; ").any(|own| own == more) {
                    *known += &format!("; {more}");
                }
            }
            (Some(known @ Reading::Formal(_)), reading) => *known = reading,
            (Some(_), _) => {}
        }
    }

    /// Notes that a glossary could explain `text`, under `section`.
    pub fn leave_open(&mut self, section: Section, text: &Text) {
        let is_plain = section == Section::Actions
            && self.reader.notes.readings.get(&text.id) == Some(&Reading::Prose);
        let notes = &mut self.reader.notes;
        notes.prose_conditions.extend((section != Section::Actions).then(|| text.text.clone()));
        notes
            .open_words
            .push((self.machine.clone(), OpenWord::new(section, &text.text, &text.id, is_plain)));
    }

    fn assume(&mut self, about: Assumed, what: &str, names: Vec<&str>) {
        if !names.is_empty() {
            let mut names = names;
            crate::program::notes::keep_once(&mut names);
            let names = crate::base::text::joined(names.iter().map(|name| quoted([name])), ", ");
            let text = format!("in `{}`, {what}: {names}", self.name);
            self.reader.notes.assumptions.push(Assumption { about, text });
        }
    }

    fn instance(
        &mut self,
        member: Member,
        mut variables: Vec<Variable>,
        ensemble: &Ensemble,
    ) -> Instance {
        let Member { mut draft, frame, outside, .. } = member;
        (self.frame, self.unguarded) = (frame, draft.context.unguarded);
        (self.name, self.machine) = (draft.name.clone(), draft.machine.id.clone());
        let of_kind = |is_wanted: fn(&VariableKind) -> bool| {
            variables.iter().filter(move |own| is_wanted(&own.kind))
        };
        let kept =
            of_kind(|kind| matches!(kind, VariableKind::Kept(_))).filter(|own| own.var.is_named());
        self.changeable = kept
            .map(|own| (own.var.clone(), own.ty.clone()))
            .chain(ensemble.shared.clone())
            .collect();
        self.unused =
            of_kind(|kind| *kind == VariableKind::Input).map(|own| own.var.clone()).collect();
        let ends = Ends::of(&draft.chart);
        for at in draft.vertices.ids() {
            self.vertex(&mut draft, at, &ends);
        }
        let own = InstanceId::new(ensemble.instances.len());
        let mut events: Table<EventId, Event> = Table::default();
        for (key, heard) in &draft.events {
            let is_outside = outside.contains(&EventId::new(events.len()));
            let parameters =
                self.receivers[own].1.get(key).map(|(_, own)| own.clone()).unwrap_or_default();
            let outside = self.outside(&heard.origin, is_outside);
            events.push(Event { name: heard.name.clone(), parameters, outside });
        }
        variables.retain(|own| !self.unused.contains(&own.var));
        variables.append(&mut self.temporaries);
        let named = |is_wanted: &dyn Fn(&Origin) -> bool| {
            let all = draft.events.values().zip(events.rows());
            let all =
                all.filter(|(heard, event)| event.outside.is_some() && is_wanted(&heard.origin));
            all.map(|(heard, _)| heard.name.as_str()).collect()
        };
        let what = "these events come from outside, at any time or never";
        self.assume(
            Assumed::OutsideSignal,
            what,
            named(&|origin| !matches!(origin, Origin::Change(_))),
        );
        let what = "these events may come whenever their conditions hold, or never";
        self.assume(
            Assumed::OutsideSignal,
            what,
            named(&|origin| matches!(origin, Origin::Change(_))),
        );
        let inputs = variables.iter().filter(|own| own.kind == VariableKind::Input);
        let what = "these names are outside inputs, which may change between any two steps";
        self.assume(Assumed::Value, what, inputs.map(|own| own.var.name()).collect());
        let guards = std::mem::take(&mut self.prose_guards);
        let what = "these guards are prose, and may hold or not";
        self.assume(Assumed::CompleteDecision, what, guards.iter().map(String::as_str).collect());
        let overridden = draft.attributes.iter().filter(|own| {
            own.default.is_some() && ensemble.shared.iter().any(|(var, _)| var.name() == own.name)
        });
        let what =
            "these attributes are shared, and so start with any value and not with their defaults";
        self.assume(Assumed::Value, what, overridden.map(|own| own.name.as_str()).collect());
        let Draft { name, machine, chart, .. } = draft;
        Instance { name, machine: machine.id.clone(), is_optional: false, variables, events, chart }
    }

    fn outside(&mut self, origin: &Origin, is_outside: bool) -> Option<Outside> {
        let always = |is_time| Outside { is_time, when: Term::bool(true), first: Vec::new() };
        match origin {
            Origin::Open | Origin::Inside => is_outside.then(|| always(false)),
            Origin::Time => Some(always(true)),
            Origin::Change(test) => {
                let when = self.formula(test);
                if when.is_none() {
                    self.leave_open(Section::Guards, &test.text);
                }
                Some(Outside { when: when.unwrap_or(Term::bool(true)), ..always(false) })
            }
        }
    }

    /// Types the texts of a vertex, and those of the segments that leave it.
    fn vertex(&mut self, draft: &mut Draft, at: VertexId, ends: &Ends) {
        let (texts, vertex) = (&draft.vertices[at], &mut draft.chart.vertices[at]);
        (vertex.entry, vertex.exit) = (self.actions(&texts.entry), self.actions(&texts.exit));
        vertex.during = texts.during.iter().map(|step| self.actions(step)).collect();
        vertex.invariants =
            texts.invariants.iter().filter_map(|test| self.invariant(test)).collect();
        let tests: Vec<_> =
            ends.from[at].iter().map(|&out| draft.segments[out].guard.as_ref()).collect();
        for (&out, guard) in ends.from[at].iter().zip(self.guards(texts.decision.as_ref(), &tests))
        {
            let (own, segment) = (&draft.segments[out], &mut draft.chart.segments[out]);
            let (before, effect): (Vec<Action>, _) =
                (self.actions(&own.before_guard), self.actions(&own.effect));
            (segment.before_guard, segment.guard, segment.effect) = (before, guard, effect);
            if let (Guard::Missing, Some(part), Some(decision)) =
                (&segment.guard, segment.part, &texts.decision)
            {
                let part = &draft.chart.parts[part];
                let message = format!(
                    "in `{}`, {} has no guard, so it is always open",
                    self.name, part.description
                );
                let line = Section::Guards.suggest(&part.id, "else");
                let warning =
                    Finding::new(Code::MissingGuard, message).at(&decision.place.id, part.line);
                let help = format!("pass `--unguarded else` or `--unguarded open`, or {line}");
                self.reader.notes.warnings.push(warning.at(&part.id, None).help(help));
            }
        }
    }
}
