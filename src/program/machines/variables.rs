//! The variables of each instance: which names are variables, of which kind, and of which type.

use super::attributes::{Literals, declared_type, defaults_of, first_value};
use super::draft::Draft;
use super::ensemble::{EventId, Variable, VariableKind};
use super::feeds::note_uses;
use super::names::Names;
use super::script::{Item, Test};
use super::shared::Shared;
use crate::base::text::name_key;
use crate::base::{Id, Table};
use crate::logic::{OrderedMap, Set, Symbol, Term, Type, Var};
use crate::model::machine::Attribute;
use crate::program::glossary::Section;
use crate::program::local_types::Source;
use crate::program::reader::{Reader, SlotId};
use crate::program::step::FrameId;
use crate::program::undeclared::{Uses, slip};
use crate::program::words::nearly;
use crate::sofl::{Binding, Problem};

/// An instance whose names are being given types.
pub struct Member<'a> {
    pub draft: Draft<'a>,
    pub frame: FrameId,
    pub parameters: Table<EventId, Vec<Attribute>>,
    /// Those that come from outside.
    pub outside: Set<EventId>,
    pub names: Names,
    /// By name. A `Kept` one has no value yet.
    pub kinds: OrderedMap<String, VariableKind>,
}

impl Member<'_> {
    fn attributes(&self) -> impl Iterator<Item = &Attribute> {
        self.draft.attributes.iter().chain(self.parameters.rows().flatten())
    }

    /// Finds the variables that are declared or assigned.
    fn find_kinds(&mut self, shared: &Shared) {
        let is_own = |name: &String| !shared.variables.contains_key(name);
        for attribute in self.draft.attributes.iter().filter(|own| is_own(&own.name)) {
            let is_kept =
                attribute.default.is_some() || self.names.assigned.contains_key(&attribute.name);
            let kind = if is_kept { VariableKind::Kept(None) } else { VariableKind::Input };
            self.kinds.insert(attribute.name.clone(), kind);
        }
        for parameter in self.parameters.rows().flatten() {
            self.kinds.insert(parameter.name.clone(), VariableKind::Temporary);
        }
        for name in self
            .names
            .assigned
            .keys()
            .filter(|name| is_own(name) && !shared.declarations.declares(name))
        {
            let kind = if self.names.is_local(name) {
                VariableKind::Temporary
            } else {
                VariableKind::Kept(None)
            };
            self.kinds.entry(name.clone()).or_insert(kind);
        }
    }

    /// `name` as the uses of the whole system have it. Words and undeclared inputs are the same for all.
    pub fn qualified(&self, name: &str) -> Option<String> {
        self.kinds.contains_key(name).then(|| qualified(self.frame, name))
    }
}

pub fn qualified(frame: FrameId, name: &str) -> String {
    format!("{name} {}", frame.index())
}

/// Gives the variables of all `members` slots with types, and gives those of each member.
pub fn declare(reader: &mut Reader, members: &mut [Member], shared: &Shared) -> Vec<Vec<Variable>> {
    let literals = Literals::of(reader.context.model, members.iter().flat_map(Member::attributes));
    let (mut uses, mut defaults) = (Uses::default(), Vec::new());
    for member in members.iter_mut() {
        member.find_kinds(shared);
        let mut own = defaults_of(&member.draft);
        own.retain(|name, _| member.kinds.contains_key(name));
        if !literals.is_empty() {
            let is_variable =
                |name: &str| member.kinds.contains_key(name) || shared.variables.contains_key(name);
            member.draft.walk(&mut |_, item| literals.replace(item, &is_variable));
            own.values_mut().for_each(|test| literals.replace(Item::Test(test), &is_variable));
            member.names = Names::of(&mut member.draft);
        }
        defaults.push(own);
        declare_types(reader, member, shared, &mut uses);
    }
    shared.variables.iter().for_each(|(name, ty)| uses.declare(name, Some(ty.clone())));
    let feeds = note_uses(members, &defaults, &mut uses);
    for name in members.iter().flat_map(|member| member.names.read.keys()) {
        if shared.declarations.declares(name) {
            uses.declare(name, None);
        }
    }
    uses.find_words(|name| name.contains(' '));
    uses.take_lone_words_for_inputs(|word| {
        members.iter().any(|own| own.names.stored.contains(word))
    });
    reader.accept_words(&uses);
    let mut sources = Vec::new();
    for member in members.iter_mut() {
        let inputs = find_inputs(reader, member, shared, &uses);
        refuse_slips(reader, member, shared, &inputs, &literals);
        for (word, text) in &member.names.read {
            if let Some(near) = uses.word_near(word) {
                reader.refuse_text(&text.part(word), &slip(word, "assigned", near));
            }
        }
        member.kinds.extend(inputs.into_iter().map(|name| (name, VariableKind::Input)));
        sources.extend(types_by_use(reader, member, &uses));
    }
    sources.extend(feeds.into_iter().filter_map(|feed| feed.source(reader, &uses)));
    reader.infer_types(&sources);
    members.iter().zip(&defaults).map(|(member, own)| finish(reader, member, own)).collect()
}

fn set_declared(reader: &mut Reader, slot: SlotId, ty: &Type) {
    reader.set_type(slot, ty);
    reader.slots[slot].declared = Some(ty.clone());
}

/// The type that the glossary gives `name`.
fn listed_type(reader: &mut Reader, member: &Member, shared: &Shared, name: &str) -> Option<Type> {
    let entry = reader.context.glossary.lookup(member.draft.machine, Section::Locals, &[name])?;
    shared.type_in(entry).map_err(|error| reader.errors.push(error)).ok()
}

fn declare_types(reader: &mut Reader, member: &Member, shared: &Shared, uses: &mut Uses) {
    let attributes: OrderedMap<&str, &Attribute> =
        member.attributes().map(|own| (own.name.as_str(), own)).collect();
    for name in member.kinds.keys() {
        let slot = reader.slot(member.frame, name);
        let stated = match attributes.get(name.as_str()) {
            Some(attribute) => declared_type(attribute, shared),
            None => member.names.declared.get(name).cloned().flatten(),
        };
        if let Some(ty) = listed_type(reader, member, shared, name).or(stated) {
            set_declared(reader, slot, &ty);
            uses.declare(&qualified(member.frame, name), Some(ty));
        }
    }
}

/// Any other name that is read is a word for a value, or an outside input.
fn find_inputs(
    reader: &mut Reader,
    member: &mut Member,
    shared: &Shared,
    uses: &Uses,
) -> Vec<String> {
    let (frame, mut inputs) = (member.frame, Vec::new());
    reader.frames[frame].read = member.names.read.keys().cloned().collect();
    for (word, value) in uses.words.iter().filter(|(word, _)| !member.kinds.contains_key(*word)) {
        let binding = Binding { plain: Term::value(value.clone()), old: None };
        reader.frames[frame].scope.insert(word.clone(), Ok(binding));
    }
    for name in member.names.read.keys().chain(&member.names.applied) {
        let is_known = reader.frames[frame].names.contains_key(name)
            || uses.words.contains_key(name)
            || shared.declarations.declares(name);
        if is_known {
            continue;
        }
        // Without a stated type, what is applied or has fields is code that the model does not have.
        let by_use = || member.names.read.contains_key(name).then(|| uses.type_of_input(name));
        if let Some(ty) = listed_type(reader, member, shared, name).or_else(by_use) {
            let slot = reader.slot(frame, name);
            set_declared(reader, slot, &ty);
            inputs.push(name.clone());
        }
    }
    inputs
}

/// Refuses an input, or a variable that is never read, whose name is nearly another.
fn refuse_slips(
    reader: &mut Reader,
    member: &Member,
    shared: &Shared,
    inputs: &[String],
    literals: &Literals,
) {
    let variables = || member.kinds.keys().chain(shared.variables.keys()).map(String::as_str);
    for (at, name) in inputs.iter().enumerate() {
        let twins = inputs
            .iter()
            .take(at)
            .map(String::as_str)
            .filter(|other| name_key(other) == name_key(name));
        let near = nearly(name, variables().chain(twins).chain(literals.names()));
        if let Some((near, text)) = near.zip(member.names.read.get(name)) {
            reader.refuse_text(&text.part(name), &slip(name, "assigned", near));
        }
    }
    let is_declared = |name: &&str| {
        shared.variables.contains_key(*name)
            || member.draft.attributes.iter().any(|own| own.name == **name)
    };
    let undeclared = member.names.assigned.iter().filter(|(name, _)| !is_declared(&name.as_str()));
    for (name, text) in undeclared {
        let is_read = member.names.read.contains_key(name) || member.names.applied.contains(name);
        // A slip that is made each time shows in that the declared name is not used at all.
        let may_be_meant = |near: &&str| {
            !is_read || !member.names.is_local(name) && !member.names.mentioned.contains(*near)
        };
        if let Some(near) = nearly(name, variables().filter(is_declared).filter(may_be_meant)) {
            let never = if is_read { "declared" } else { "read" };
            reader.refuse_text(&text.part(name), &slip(name, never, near));
        }
    }
}

/// What the uses say of the variables whose types are not declared.
fn types_by_use(reader: &mut Reader, member: &Member, uses: &Uses) -> Vec<(SlotId, Source)> {
    let outside = member.outside.iter().flat_map(|&event| &member.parameters[event]);
    let outside: Set<&String> = outside.map(|own| &own.name).collect();
    let mut sources = Vec::new();
    for (name, kind) in &member.kinds {
        let (slot, used) = (reader.slot(member.frame, name), qualified(member.frame, name));
        let ty = match kind {
            _ if reader.slots[slot].declared.is_some() => None,
            _ if *kind == VariableKind::Input || outside.contains(name) => {
                Some(uses.type_of_input(&used))
            }
            _ => uses
                .holders
                .get(&used)
                .cloned()
                .or(uses.suggested(&used).filter(|ty| matches!(ty, Type::Enum(_)))),
        };
        sources.extend(ty.map(|ty| (slot, Source::Type(ty))));
    }
    sources
}

fn finish(
    reader: &mut Reader,
    member: &Member,
    defaults: &OrderedMap<String, Test>,
) -> Vec<Variable> {
    let (frame, mut variables) = (member.frame, Vec::new());
    let unread: OrderedMap<&String, _> = member
        .draft
        .attributes
        .iter()
        .filter_map(|own| Some((&own.name, &own.unread.first()?.what)))
        .collect();
    for (name, kind) in &member.kinds {
        let slot = reader.slot(frame, name);
        let Some((var, ty)) = reader.slots[slot].typed() else { continue };
        let first = defaults
            .get(name)
            .map(|default| first_value(reader, frame, default, &ty).ok_or(default));
        let what = match (unread.get(name), &first) {
            (Some(what), _) => Some((*what).clone()),
            (_, Some(Err(default))) => Some(format!(
                "has the default `{}`, which is no value of `{ty}`",
                default.text.text
            )),
            _ => None,
        };
        if let Some(what) = what {
            let problem = Problem::unsupported(&(0..0), &format!("`{name}`, which {what}"));
            reader.slots[slot].var = None;
            reader.frames[frame]
                .scope
                .insert(name.clone(), Err(problem.help("make it one plain value")));
            continue;
        }
        let kind = first
            .and_then(Result::ok)
            .map_or(kind.clone(), |value| VariableKind::Kept(Some(value)));
        let optional = matches!(kind, VariableKind::Kept(None) | VariableKind::Temporary);
        let var = Var::of(Symbol { optional, ..var.symbol().clone() }, var.ty());
        reader.slots[slot].var = Some(var.clone());
        reader.bind(frame, name);
        variables.push(Variable { var, ty, kind });
    }
    variables
}
