//! Virtual finite state machines as charts.
//!
//! Each input is a bool. Three choices stand before each state: one that runs its entry outputs,
//! one that runs its input actions, and one that tries its `NS:` lines or else stays.

use super::{
    Action, Chart, Ensemble, Event, Guard, Instance, Outside, Part, PartId, PartKind, Region,
    RegionId, Segment, Variable, VariableKind, Vertex, VertexId, VertexKind, own_variable,
};
use crate::base::{Id, Table};
use crate::logic::{Set, Term, Type, Value, Var};
use crate::model::Model;
use crate::model::machine::{Machine, TransitionIndex, TransitionKind};
use crate::model::vfsm::{
    Change, Condition, Delivery, EventIndex, InputIndex, OutputIndex, State, StateIndex, Vfsm,
};
use crate::outcome::{Code, Finding};
use crate::program::{Statement, Tag, tags_in};

/// All the machines of the file.
pub fn system(model: &Model) -> Ensemble {
    let mut sent = Set::default();
    for (from, vfsm) in model.vfsms.iter().enumerate() {
        let deliveries = vfsm.outputs.rows().flat_map(|output| &output.alternatives).flatten();
        sent.extend(deliveries.map(|delivery| (delivery.to, from, delivery.event)));
    }
    let queued: Set<_> = sent.iter().filter_map(|&(to, _, event)| Some((to?, event))).collect();
    let names: Vec<&str> = model.machines.iter().map(|machine| machine.name.as_str()).collect();
    let id = model.machines.first().map(|first| first.id.clone()).unwrap_or_default();
    let mut ensemble =
        Ensemble { id, name: super::systems::name_of(&names), ..Ensemble::default() };
    for (at, (drawn, vfsm)) in model.machines.iter().zip(&model.vfsms).enumerate() {
        let sources = vfsm.events.ids().map(|event| match () {
            () if queued.contains(&(at, event)) => Source::Queue,
            () if sent.contains(&(None, at, event)) => Source::Feedback,
            () => Source::Outside,
        });
        let inputs =
            vfsm.inputs.rows().map(|input| own_variable(Id::new(at), &input.name, &Type::Bool));
        let (sources, inputs, chart) = (sources.collect(), inputs.collect(), Chart::default());
        ensemble.instances.push(Lowering { drawn, vfsm, sources, inputs, chart }.instance());
        ensemble.notes.warnings.extend(slips(drawn, vfsm));
    }
    ensemble
}

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Queue,
    /// Nothing else sends it, so it never starts a step.
    Feedback,
    Outside,
}

struct Lowering<'a> {
    drawn: &'a Machine,
    vfsm: &'a Vfsm,
    sources: Table<EventIndex, Source>,
    inputs: Table<InputIndex, Var>,
    chart: Chart,
}

/// The inputs that the conditions of a state mention.
type Expected = Set<InputIndex>;

fn expected_in(state: &State) -> Expected {
    let mut inputs = Set::default();
    let actions = state.input_actions.iter().map(|line| &line.condition);
    for condition in actions.chain(state.next.iter().map(|line| &line.condition)) {
        condition.map(&mut |&input| inputs.insert(input));
    }
    inputs
}

fn is_unexpected(change: &Change, expected: &Expected) -> bool {
    change.inserts && !expected.contains(&change.input)
}

fn either(mut alternatives: Vec<Vec<Action>>) -> Vec<Action> {
    match alternatives.len() {
        0 | 1 => alternatives.pop().unwrap_or_default(),
        _ => vec![Action::Either(alternatives)],
    }
}

impl Lowering<'_> {
    fn instance(mut self) -> Instance {
        let vfsm = self.vfsm;
        self.chart.regions.push(Region::default());
        let initial = self.vertex(VertexKind::Initial);
        self.chart.regions[RegionId::new(0)].initial = Some(initial);
        let entries: Table<StateIndex, VertexId> =
            vfsm.states.ids().map(|_| self.vertex(VertexKind::Choice)).collect();
        let start = either(vfsm.start.iter().map(|changes| self.changes(changes)).collect());
        self.segment(initial, entries[StateIndex::new(0)], start);
        for (at, state) in vfsm.states.iter() {
            self.state(state, entries[at], &entries);
        }
        let variable = |var: &Var| Variable {
            var: var.clone(),
            ty: Type::Bool,
            kind: VariableKind::Kept(Some(Value::Bool(false))),
        };
        let outside = Outside { is_time: false, when: Term::bool(true), first: Vec::new() };
        let events = vfsm.events.iter().map(|(at, event)| Event {
            name: event.name.clone(),
            outside: (self.sources[at] == Source::Outside).then(|| outside.clone()),
            ..Event::default()
        });
        let never = Event { name: "a change of its inputs".to_owned(), ..Event::default() };
        Instance {
            name: self.drawn.name.clone(),
            machine: self.drawn.id.clone(),
            variables: self.inputs.rows().map(variable).collect(),
            events: events.chain([never]).collect(),
            chart: self.chart,
            ..Instance::default()
        }
    }

    fn vertex(&mut self, kind: VertexKind) -> VertexId {
        self.chart.vertices.push(Vertex::new(kind, RegionId::new(0), None))
    }

    fn segment(&mut self, source: VertexId, target: VertexId, effect: Vec<Action>) -> &mut Segment {
        let at = self.chart.segments.push(Segment::new(source, Some(target), None));
        self.chart.segments[at].effect = effect;
        &mut self.chart.segments[at]
    }

    fn state(&mut self, state: &State, entry: VertexId, entries: &Table<StateIndex, VertexId>) {
        let (drawn, expected) = (&self.drawn.vertices[state.drawn], expected_in(state));
        let is_tagged = |name: &str| tags_in(&drawn.notes).any(|tag| tag.name == name);
        let part = self.chart.parts.push(Part {
            id: drawn.id.clone(),
            kind: if is_tagged(Tag::PROGRESS) { PartKind::Progress } else { PartKind::State },
            name: drawn.name.clone(),
            description: format!("state `{}`", drawn.name),
            line: drawn.line,
        });
        let [rest, react, next] = [VertexKind::State, VertexKind::Choice, VertexKind::Choice]
            .map(|kind| self.vertex(kind));
        self.chart.vertices[rest].part = Some(part);
        let passing = Part { kind: PartKind::Pseudostate, ..self.chart.parts[part].clone() };
        let passing = Some(self.chart.parts.push(passing));
        [entry, react, next].into_iter().for_each(|at| self.chart.vertices[at].part = passing);
        self.chart.vertices[rest].is_end = is_tagged(Tag::END);
        self.segment(entry, next, self.outputs(part, &state.entry, &expected));
        let mut input_actions = Vec::new();
        for line in &state.input_actions {
            let part = self.transition(line.drawn);
            let then = self.outputs(part, &line.then, &expected);
            input_actions.push(Action::If(self.term(&line.condition), then, Vec::new()));
        }
        self.segment(react, next, input_actions);
        for line in &state.next {
            let (part, guard) = (self.transition(line.drawn), self.term(&line.condition));
            let segment = self.segment(next, entries[line.then], Vec::new());
            (segment.part, segment.guard) = (Some(part), Guard::When(guard));
        }
        self.segment(next, rest, Vec::new()).guard = Guard::Else;
        if !state.next.is_empty() || !state.input_actions.is_empty() {
            self.events(rest, react, &expected);
        }
    }

    fn events(&mut self, state: VertexId, react: VertexId, expected: &Expected) {
        let before = self.chart.segments.len();
        for (at, event) in self.vfsm.events.iter() {
            let mut alternatives = Vec::new();
            for changes in &event.alternatives {
                let is_expected = !changes.iter().any(|change| is_unexpected(change, expected));
                match self.sources[at] {
                    Source::Queue | Source::Outside if is_expected => {
                        alternatives.push(self.changes(changes))
                    }
                    Source::Queue => alternatives
                        .push([vec![Action::Unexpected], self.changes(changes)].concat()),
                    Source::Outside | Source::Feedback => {}
                }
            }
            if !alternatives.is_empty() {
                self.segment(state, react, either(alternatives)).triggers =
                    vec![Id::new(at.index())];
            }
        }
        // A state that waits for what no event brings has not ended.
        if self.chart.segments.len() == before {
            self.segment(state, react, Vec::new()).triggers = vec![Id::new(self.vfsm.events.len())];
        }
    }

    fn transition(&mut self, at: TransitionIndex) -> PartId {
        let drawn = &self.drawn.transitions[at];
        let [from, to] = [drawn.source, drawn.target].map(|end| &self.drawn.vertices[end].name);
        let condition = drawn.guard.as_ref().map_or("", |guard| &guard.text);
        let (name, description) = match drawn.kind {
            TransitionKind::Internal => (
                format!("{from}: {condition} ?"),
                format!("the input action of `{from}` on `{condition}`"),
            ),
            _ => (
                format!("{from} -> {to}"),
                format!("the transition from `{from}` to `{to}` on `{condition}`"),
            ),
        };
        let (id, kind, line) = (drawn.id.clone(), PartKind::Transition, drawn.line);
        self.chart.parts.push(Part { id, kind, name, description, line })
    }

    fn term(&self, condition: &Condition<InputIndex>) -> Term {
        match condition {
            Condition::Input(input) => self.inputs[*input].term().clone(),
            Condition::Not(inner) => self.term(inner).negated(),
            Condition::All(parts) => Term::and(parts.iter().map(|part| self.term(part))),
            Condition::Any(parts) => Term::or(parts.iter().map(|part| self.term(part))),
        }
    }

    fn changes(&self, changes: &[Change]) -> Vec<Action> {
        let assign = |change: &Change| {
            Statement::Assign(self.inputs[change.input].clone(), Term::bool(change.inserts))
        };
        changes.iter().map(assign).map(Action::Do).collect()
    }

    /// Passes `part`, and gives its `outputs`.
    fn outputs(&self, part: PartId, outputs: &[OutputIndex], expected: &Expected) -> Vec<Action> {
        let mut actions = vec![Action::Pass(part)];
        for output in outputs.iter().map(|&output| &self.vfsm.outputs[output]) {
            actions.push(Action::Show(output.name.clone()));
            let alternatives = output.alternatives.iter().map(|deliveries| {
                deliveries.iter().flat_map(|&delivery| self.delivery(delivery, expected)).collect()
            });
            actions.extend(either(alternatives.collect()));
        }
        actions
    }

    fn delivery(&self, Delivery { to, event }: Delivery, expected: &Expected) -> Vec<Action> {
        if let Some(to) = to {
            let (to, event) = (Id::new(to), Id::new(event.index()));
            return vec![Action::Send { to, event, arguments: Vec::new() }];
        }
        let event = &self.vfsm.events[event];
        let alternatives = event.alternatives.iter().map(|changes| {
            let faults = changes.iter().filter(|change| is_unexpected(change, expected));
            let faults = faults.map(|change| {
                let (event, input) = (&event.name, &self.vfsm.inputs[change.input].name);
                Action::Do(Statement::Require {
                    code: Code::UnexpectedSignal,
                    condition: Term::bool(false),
                    text: format!("the feedback `{event}` inserts `{input}`"),
                })
            });
            faults.chain(self.changes(changes)).collect()
        });
        either(alternatives.collect())
    }
}

/// Inputs and outputs are not declared, so a misspelt one shows only as one that is half used.
fn slips(drawn: &Machine, vfsm: &Vfsm) -> Vec<Finding> {
    let lists = vfsm.events.rows().flat_map(|event| &event.alternatives).chain(&vfsm.start);
    let inserted: Set<_> =
        lists.flatten().filter(|change| change.inserts).map(|change| change.input).collect();
    let given: Set<_> = (vfsm.states.rows())
        .flat_map(|state| {
            state.input_actions.iter().flat_map(|line| &line.then).chain(&state.entry)
        })
        .collect();
    let warning = |message: String, line, help| {
        Finding::new(Code::SuspiciousText, message).at(&drawn.id, Some(line)).help(help)
    };
    let inputs = vfsm.inputs.iter().filter(|(at, _)| !inserted.contains(at)).map(|(_, input)| {
        let message = format!("nothing inserts the input `{}` of `{}`", input.name, drawn.name);
        warning(message, input.line, "correct its name, or add it to an `$inlist`")
    });
    let outputs = vfsm.outputs.iter().filter(|(at, _)| !given.contains(at)).map(|(_, output)| {
        let message = format!("no state of `{}` gives the output `{}`", drawn.name, output.name);
        warning(message, output.line, "correct its name, or remove its `$name`")
    });
    inputs.chain(outputs).collect()
}
