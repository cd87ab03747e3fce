//! The variables of each instance: which names are variables, of which kind, and of which type.

use super::draft::Draft;
use super::ensemble::{EventId, InstanceId, Variable, VariableKind};
use super::names::{Names, callees};
use super::script::{Address, Item, Piece, Test, assignment, rename, rename_line, rewrite};
use super::shared::Shared;
use crate::base::{Id, Table};
use crate::logic::{Evaluator, OrderedMap, OrderedSet, Set, State, Symbol, Term, Type, Value, Var};
use crate::model::machine::Attribute;
use crate::program::code::{self, Language};
use crate::program::glossary::Section;
use crate::program::local_types::Source;
use crate::program::reader::{Reader, SlotId};
use crate::program::step::FrameId;
use crate::program::text::Text;
use crate::program::undeclared::{Uses, slip};
use crate::program::words::{answer, nearly};
use crate::sofl::statement::Statement as Written;
use crate::sofl::syntax::{Expr, Form};
use crate::sofl::{Binding, Problem, is_built_in, parse_type};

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

/// What the declaration of `attribute` says of its type, if that is one that has a meaning here.
fn declared_type(attribute: &Attribute, shared: &Shared) -> Option<Type> {
    if !attribute.literals.is_empty() {
        return Some(Type::Enum(attribute.literals.iter().map(|own| own.trim().into()).collect()));
    }
    let name = attribute.ty.as_deref()?.trim();
    let lower = name.to_lowercase();
    let stem = lower.trim_end_matches("_t").trim_end_matches(|sign: char| sign.is_ascii_digit());
    match stem.rsplit(' ').next()? {
        "int" | "uint" | "long" | "short" | "byte" | "unsigned" | "eint" | "elong" => {
            Some(Type::Int)
        }
        "float" | "edouble" | "efloat" | "number" => Some(Type::Real),
        "natural" | "unlimitednatural" => Some(Type::Nat0),
        "eboolean" => Some(Type::Bool),
        // In C it is a small number, and in Java a letter.
        "char" => None,
        _ => shared.declarations.resolve(&parse_type(name).ok()?).ok(),
    }
}

/// The value of an enumeration that `expr` names, as `Red`, `Colour.Red` or `Colour::Red` do.
fn literal(
    expr: &Expr,
    literals: &Set<String>,
    is_variable: &dyn Fn(&str) -> bool,
) -> Option<Form> {
    let name = match (&expr.form, expr.parts.as_slice()) {
        (Form::Name(name), _) if !is_variable(name) => name.rsplit("::").next()?,
        (Form::Field(field), [whole])
            if literals.contains(&format!("{}.{}", whole.as_name()?, field.text)) =>
        {
            &field.text
        }
        _ => return None,
    };
    literals.contains(name).then(|| Form::Literal(Value::Enum(name.into())))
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
    fn qualified(&self, name: &str) -> Option<String> {
        self.kinds.contains_key(name).then(|| qualified(self.frame, name))
    }

    fn place(&self, attribute: &Attribute, text: &str) -> Text {
        Text {
            text: text.to_owned(),
            owner: format!("attribute `{}` of `{}`", attribute.name, self.draft.name),
            id: self.draft.machine.id.clone(),
            file: self.draft.context.model.file.clone(),
            line: attribute.line,
            ..Text::default()
        }
    }
}

fn qualified(frame: FrameId, name: &str) -> String {
    format!("{name} {}", frame.index())
}

/// That a variable gets the value of an expression, in a text of an instance.
struct Feed {
    to: (FrameId, String),
    from: FrameId,
    text: Text,
    line: code::Line,
}

/// Gives the variables of all `members` slots with types, and gives those of each member.
pub fn declare(reader: &mut Reader, members: &mut [Member], shared: &Shared) -> Vec<Vec<Variable>> {
    let mut literals = Set::default();
    for attribute in members.iter().flat_map(Member::attributes) {
        let ty = attribute.ty.as_deref().unwrap_or_default();
        let spellings = |own: &String| [own.trim().to_owned(), format!("{ty}.{}", own.trim())];
        literals.extend(attribute.literals.iter().flat_map(spellings));
    }
    let (mut uses, mut defaults) = (Uses::default(), Vec::new());
    for member in members.iter_mut() {
        member.find_kinds(shared);
        defaults.push(name_literals(member, &literals));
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
    reader.accept_words(&uses);
    let mut sources = Vec::new();
    for member in members.iter_mut() {
        find_inputs(reader, member, shared, &uses, &literals);
        sources.extend(types_by_use(reader, member, &uses));
    }
    for Feed { to: (frame, name), from, text, line } in feeds {
        let Some(&slot) = reader.frames[frame].names.get(&name) else { continue };
        let by_use = || Source::Type(uses.type_of_input(&qualified(frame, &name)));
        sources.push((
            slot,
            match line.written {
                Written::Assign { value, .. } if has_unknown_call(reader, from, &value) => by_use(),
                Written::Assign { target, value, .. } => {
                    Source::Assigned(from, text.into(), [target, value].into())
                }
                Written::Input(_, Some(ty)) => {
                    shared.declarations.resolve(&ty).map_or_else(|_| by_use(), Source::Type)
                }
                _ => by_use(),
            },
        ));
    }
    reader.infer_types(&sources);
    members.iter().zip(&defaults).map(|(member, own)| finish(reader, member, own)).collect()
}

/// Whether `expr` calls something that is neither built in nor declared.
pub fn has_unknown_call(reader: &Reader, frame: FrameId, expr: &Expr) -> bool {
    let is_known = |name: &str| {
        reader.frames[frame].names.contains_key(name)
            || reader.declarations(frame).declares(name)
            || is_built_in(name)
    };
    callees(expr).into_iter().any(|callee| match (&callee.form, callee.parts.as_slice()) {
        (Form::Name(name), _) => !is_known(name),
        (Form::Field(_), [whole]) => {
            !whole.as_name().is_some_and(|name| is_known(name) || name == "Math")
        }
        _ => false,
    })
}

/// Turns the names of an enumeration's values into those values. Gives the defaults, by their attributes' names.
fn name_literals(member: &mut Member, literals: &Set<String>) -> OrderedMap<String, Test> {
    let mut defaults = OrderedMap::default();
    for attribute in
        member.draft.attributes.iter().filter(|own| member.kinds.contains_key(&own.name))
    {
        let Some(default) = &attribute.default else { continue };
        let text = member.place(attribute, default.trim());
        let test = Some(Test::new(text.clone())).filter(|test| test.expr.is_ok());
        let test = test.unwrap_or_else(|| Test::new(Text { language: Language::Typed, ..text }));
        defaults.insert(attribute.name.clone(), test);
    }
    if !literals.is_empty() {
        let is_variable = |name: &str| member.kinds.contains_key(name);
        let visit = |mut item: Item| {
            for expr in item.exprs().into_iter().flat_map(|(_, exprs)| exprs) {
                rewrite(expr, &mut |part| {
                    if let Some(form) = literal(part, literals, &is_variable) {
                        *part = Expr::new(form, Vec::new(), part.span.clone());
                    }
                });
            }
        };
        member.draft.walk(&mut |_, item| visit(item));
        defaults.values_mut().for_each(|test| visit(Item::Test(test)));
        member.names = Names::of(&mut member.draft);
    }
    defaults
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

/// Notes how all texts use their names, and gives what they assign and send.
fn note_uses(
    members: &mut [Member],
    defaults: &[OrderedMap<String, Test>],
    uses: &mut Uses,
) -> Vec<Feed> {
    let receivers: Table<InstanceId, (FrameId, OrderedMap<String, Vec<String>>)> = members
        .iter()
        .map(|member| {
            let names = member
                .parameters
                .rows()
                .map(|own| own.iter().map(|own| own.name.clone()).collect());
            (member.frame, member.draft.events.keys().cloned().zip(names).collect())
        })
        .collect();
    let mut feeds = Vec::new();
    for (member, defaults) in members.iter_mut().zip(defaults) {
        let (from, first) = (member.frame, feeds.len());
        let mut feed = |to, name: &str, text: &Text, line| {
            feeds.push(Feed { to: (to, name.to_owned()), from, text: text.clone(), line });
        };
        for (name, Test { text, expr }) in defaults {
            expr.iter().for_each(|value| feed(from, name, text, assignment(name, value.clone())));
        }
        let (mut others, mut decisions) = (Vec::new(), Vec::new());
        let sources: Table<_, _> =
            member.draft.chart.segments.rows().map(|own| own.source).collect();
        let mut guards: OrderedMap<_, Vec<Test>> = OrderedMap::default();
        for (at, texts) in member.draft.segments.iter().filter(|(_, own)| own.guard.is_some()) {
            guards.entry(sources[at]).or_default().extend(texts.guard.clone());
        }
        for (source, tests) in
            guards.into_iter().filter(|(at, _)| member.draft.vertices[*at].decision.is_some())
        {
            decisions.push((tests, sources.rows().filter(|own| **own == source).count()));
        }
        let listed: Set<(String, String)> = decisions
            .iter()
            .flat_map(|(own, _)| own)
            .map(|own| (own.text.id.clone(), own.text.text.clone()))
            .collect();
        member.draft.walk(&mut |_, item| match item {
            Item::Test(test)
                if listed.contains(&(test.text.id.clone(), test.text.text.clone())) => {}
            Item::Test(test) => decisions.push((vec![test.clone()], 1)),
            Item::Piece(Piece::If(own, ..) | Piece::While(own, _)) => {
                decisions.push((vec![own.clone().into()], 1))
            }
            Item::Piece(Piece::Line(text, line)) if line.targets().is_empty() => {
                others.push((text.clone(), line.clone()))
            }
            Item::Piece(Piece::Line(text, line)) => {
                line.targets()
                    .iter()
                    .for_each(|target| feed(from, &target.text, text, line.clone()));
            }
            Item::Piece(Piece::Send(send)) => {
                let Address::Instance(to) = send.to else { return };
                let (frame, events) = &receivers[to];
                for (name, value) in
                    events.get(&send.signal).into_iter().flatten().zip(&send.arguments)
                {
                    feed(
                        *frame,
                        name,
                        &send.text,
                        assignment(&qualified(*frame, name), value.clone()),
                    );
                }
            }
            Item::Piece(_) => {}
        });
        let qualify = |name: &str, _| member.qualified(name);
        let fed = feeds.iter().skip(first).map(|feed| (feed.text.clone(), feed.line.clone()));
        for (text, mut line) in fed.chain(others) {
            rename_line(&text.text, &mut line, &qualify);
            uses.note_line(&text.text, &line);
        }
        for (tests, ways) in decisions {
            let tests = tests.into_iter().filter(|test| answer(&test.text.text).is_none());
            let mut parsed: Vec<_> =
                tests.filter_map(|test| Some((test.text, test.expr.ok()?))).collect();
            parsed.iter_mut().for_each(|(text, expr)| rename(&text.text, expr, &qualify));
            uses.note_conditions(&parsed, ways);
        }
    }
    feeds
}

/// Any other name that is read is a word for a value, or an outside input.
fn find_inputs(
    reader: &mut Reader,
    member: &mut Member,
    shared: &Shared,
    uses: &Uses,
    literals: &Set<String>,
) {
    let (frame, mut inputs) = (member.frame, OrderedSet::default());
    for (word, value) in uses.words.iter().filter(|(word, _)| !member.kinds.contains_key(*word)) {
        let binding = Binding { plain: Term::value(value.clone()), old: None };
        reader.frames[frame].scope.insert(word.clone(), Ok(binding));
    }
    let variables = || member.kinds.keys().chain(shared.variables.keys()).map(String::as_str);
    for (name, text) in &member.names.read {
        if reader.frames[frame].names.contains_key(name)
            || uses.words.contains_key(name)
            || shared.declarations.declares(name)
        {
            continue;
        }
        let twins = inputs.iter().copied().filter(|other: &&str| {
            crate::base::text::name_key(other) == crate::base::text::name_key(name)
        });
        let mut values: Vec<&str> = literals.iter().map(String::as_str).collect();
        values.sort_unstable();
        if let Some(near) = nearly(name, variables().chain(twins).chain(values)) {
            reader.refuse_text(&text.part(name), &slip(name, near));
        }
        inputs.insert(name.as_str());
    }
    let is_declared = |name: &&str| {
        shared.variables.contains_key(*name)
            || member.draft.attributes.iter().any(|own| own.name == **name)
    };
    for (name, text) in
        member.names.assigned.iter().filter(|(name, _)| !member.names.read.contains_key(*name))
    {
        if let Some(near) =
            nearly(name, variables().filter(is_declared)).filter(|_| !is_declared(&name.as_str()))
        {
            let problem = Problem::error(
                &(0..name.len()),
                format!("`{name}` is never read, and is nearly `{near}`"),
            );
            reader.refuse_text(
                &text.part(name),
                &Problem { message: problem.message, ..slip(name, near) },
            );
        }
    }
    for name in inputs {
        let slot = reader.slot(frame, name);
        let ty =
            listed_type(reader, member, shared, name).unwrap_or_else(|| uses.type_of_input(name));
        set_declared(reader, slot, &ty);
        member.kinds.insert(name.to_owned(), VariableKind::Input);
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

/// The value of a `default`, for a variable of type `ty`.
fn first_value(reader: &Reader, frame: FrameId, default: &Test, ty: &Type) -> Option<Value> {
    let term = default
        .expr
        .as_ref()
        .ok()
        .and_then(|expr| reader.term(frame, &default.text, expr, ty).ok());
    let value = term.and_then(|term| Evaluator::new(&State::default()).value(&term).ok());
    // A file has a string without its quotes.
    let value =
        value.or_else(|| (*ty == Type::seq(Type::Char)).then(|| Value::text(&default.text.text)));
    value.filter(|value| ty.contains(value))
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
