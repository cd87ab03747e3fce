//! Places and transitions for each node.

use super::actions::Action;
use super::interrupts::Made;
use super::lower::{FrameId, Lowering};
use super::*;
use crate::base::text::{folded, one_line};
use crate::base::{Id, Table, deep};
use crate::logic::{OrderedMap, Set};
use crate::model::{Node, NodeKind};

/// How the tokens of a frame leave it.
#[derive(Clone, Copy)]
enum Exit {
    /// The activity itself.
    Run,
    /// A call with one token, which goes here when it ends.
    Return(PlaceId),
    /// A call with several tokens, which is over when none is left.
    Drain,
}

struct Site<'s> {
    frame: FrameId,
    node: NodeIndex,
    element: ElementId,
    places: &'s Table<LinkId, PlaceId>,
    exit: Exit,
}

/// The places of the signals that are both sent and accepted.
type Signals = OrderedMap<String, Option<PlaceId>>;

impl Transition {
    fn new(element: ElementId, role: Role, takes: Vec<PlaceId>, gives: Vec<PlaceId>) -> Self {
        let (unless, statements, clears) = (Vec::new(), Vec::new(), Clears::Places(Vec::new()));
        Self {
            element,
            role,
            takes,
            gives,
            unless,
            clears,
            guard: Term::bool(true),
            statements,
            doubt: None,
            tags: Vec::new(),
        }
    }
}

impl Lowering<'_> {
    pub fn route(&mut self, root: FrameId) {
        let nodes = || self.frames.rows().flat_map(|frame| frame.activity.graph.node_weights());
        let of_kind =
            |kind| nodes().filter(move |node| node.kind == kind).map(|node| self.signal(node));
        let sent: Set<String> = of_kind(NodeKind::Send).collect();
        let mut signals = of_kind(NodeKind::Accept)
            .filter(|key| sent.contains(key))
            .map(|key| (key, None))
            .collect();
        self.net.start = Marking::new(self.route_frame(root, Exit::Run, None, &mut signals));
        for (id, step) in self.net.transitions.iter() {
            step.takes.iter().for_each(|&place| self.net.places[place].takers.push(id));
            step.gives.iter().for_each(|&place| self.net.places[place].givers.push(id));
            self.net.finals.extend((step.clears == Clears::Everything).then_some(id));
        }
    }

    /// What a signal is known by: its reference, or else its name.
    fn signal(&self, node: &Node) -> String {
        if let Some(reference) = &node.reference {
            return reference.id.clone();
        }
        let name = folded(&signal_name(node));
        let nodes = self.frames.rows().flat_map(|frame| frame.activity.graph.node_weights());
        let signals = nodes.filter(|node| matches!(node.kind, NodeKind::Send | NodeKind::Accept));
        let referred = signals
            .filter_map(|node| node.reference.as_ref())
            .find(|signal| folded(&signal.name) == name);
        match referred {
            _ if name.is_empty() => node.id.clone(),
            Some(signal) => signal.id.clone(),
            None => name,
        }
    }

    pub fn place(&mut self, kind: PlaceKind, before: ElementId) -> PlaceId {
        self.net.places.push(Place {
            kind,
            before,
            link: None,
            takers: Vec::new(),
            givers: Vec::new(),
        })
    }

    fn add(&mut self, step: Transition) -> TransitionId {
        self.net.transitions.push(step)
    }

    /// Adds the frame's nodes, and gives the places of its first tokens.
    fn route_frame(
        &mut self,
        frame: FrameId,
        exit: Exit,
        outermost: Option<NodeIndex>,
        signals: &mut Signals,
    ) -> Vec<PlaceId> {
        let (activity, skeleton) =
            (self.frames[frame].activity, self.frames[frame].skeleton.clone());
        let is_meant_to_end = self
            .callers(frame)
            .flat_map(|frame| self.frames[frame].activity.graph.node_weights())
            .any(|node| matches!(node.kind, NodeKind::ActivityFinal | NodeKind::FlowFinal));
        let element = |node: NodeIndex| Element {
            id: activity.graph[node].id.clone(),
            label: activity.label(node),
            description: activity.describe(node),
            unnamed: activity.graph[node].title().is_none(),
            line: activity.graph[node].line,
            outermost: outermost.unwrap_or(node),
            in_call: outermost.is_some(),
            opens_call: false,
            is_meant_to_end,
            lane: activity.partition(node).filter(|name| !name.trim().is_empty()).map(one_line),
            signal: matches!(activity.graph[node].kind, NodeKind::Send | NodeKind::Accept).then(
                || {
                    (
                        one_line(&signal_name(&activity.graph[node])),
                        activity.graph[node].kind == NodeKind::Send,
                    )
                },
            ),
        };
        let elements: Table<NodeIndex, ElementId> = activity
            .graph
            .node_indices()
            .map(|node| self.net.elements.push(element(node)))
            .collect();
        let mut places: Table<LinkId, PlaceId> = Table::default();
        for (id, link) in skeleton.links.iter() {
            let kind = link.from.map_or(PlaceKind::Inner, |(edge, _)| {
                PlaceKind::Flow(activity.graph[edge].id.clone(), link.control)
            });
            let place = self.place(kind, elements[link.to]);
            self.net.places[place].link = outermost.is_none().then_some(id);
            places.push(place);
        }
        let mut made: Table<NodeIndex, Made> = Table::default();
        for node in activity.graph.node_indices() {
            let (first_place, first_step) = (self.net.places.len(), self.net.transitions.len());
            self.route_node(
                &Site { frame, node, element: elements[node], places: &places, exit },
                signals,
            );
            made.push(Made {
                places: first_place..self.net.places.len(),
                steps: first_step..self.net.transitions.len(),
            });
        }
        self.route_regions(&skeleton, &places, &made);
        skeleton
            .starts
            .iter()
            .filter(|&&link| skeleton.listened_by(link).is_none())
            .map(|&link| places[link])
            .collect()
    }

    /// One place for tokens that may come on any of `links`.
    fn merged(&mut self, site: &Site, links: &[LinkId]) -> PlaceId {
        if let [only] = links {
            return site.places[*only];
        }
        let merged = self.place(PlaceKind::Inner, site.element);
        for &link in links {
            self.add(Transition::new(
                site.element,
                Role::Silent,
                vec![site.places[link]],
                vec![merged],
            ));
        }
        merged
    }

    fn route_node(&mut self, site: &Site, signals: &mut Signals) {
        let Site { frame, node, element, .. } = *site;
        let skeleton = self.frames[frame].skeleton.clone();
        let (drawn, junction) =
            (&self.frames[frame].activity.graph[node], &skeleton.junctions[node]);
        let (statements, doubt) = self.statements(frame, node);
        let choices = self.choices(frame, node);
        if junction.inputs.is_empty() {
            return;
        }
        let mut takes: Vec<PlaceId> =
            junction.inputs.iter().map(|group| self.merged(site, group)).collect();
        let (is_diamond, tags) = (drawn.kind == NodeKind::Diamond, self.tags(frame, node));
        if is_diamond && takes.len() > 1 {
            // It waits for its decision input.
            let both = vec![self.place(PlaceKind::Inner, element)];
            self.add(Transition::new(
                element,
                Role::Silent,
                std::mem::replace(&mut takes, both.clone()),
                both,
            ));
        }
        let mut gives: Vec<PlaceId> =
            junction.always.iter().map(|&link| site.places[link]).collect();
        // Other tokens may still move between an action and the interrupt that follows it.
        for (&link, given) in
            junction.always.iter().zip(&mut gives).filter(|_| drawn.is_step() && !drawn.listens())
        {
            if skeleton.links[link].interrupts.is_some() {
                let after = self.place(PlaceKind::Inner, element);
                self.add(Transition::new(
                    element,
                    Role::Silent,
                    vec![after],
                    vec![std::mem::replace(given, after)],
                ));
            }
        }
        let deciding = match takes.first() {
            Some(&place) if is_diamond => Some(place),
            _ => (!choices.is_empty()).then(|| self.place(PlaceKind::Inner, element)),
        };
        if let Some(place) = deciding {
            self.annotate(frame, node, place);
            for choice in choices {
                let step = Transition::new(
                    element,
                    Role::Branch(choice.branch),
                    vec![place],
                    vec![site.places[choice.link]],
                );
                let tags = choice
                    .tags
                    .into_iter()
                    .chain(tags.iter().filter(|_| is_diamond).cloned())
                    .collect();
                self.add(Transition { guard: choice.guard, doubt: choice.doubt, tags, ..step });
            }
            if is_diamond && gives.is_empty() {
                return;
            }
            gives.extend(deciding.filter(|_| !is_diamond));
        }
        if drawn.kind == NodeKind::ActivityFinal || drawn.kind == NodeKind::FlowFinal {
            gives.clear();
        }
        if let (Exit::Return(done), true) = (site.exit, gives.is_empty()) {
            gives.push(done);
        }
        let role = if drawn.is_step() { Role::Action } else { Role::Pass };
        let mut step = Transition { doubt, tags, ..Transition::new(element, role, takes, gives) };
        step.statements = self.transfers(frame, node, true);
        step.statements.extend(statements);
        match self.frames[frame].actions[node] {
            Action::Call(callee) => return self.route_call(site, callee, step, signals),
            Action::Contract(callee) => step.statements.extend(self.contract(callee)),
            Action::Nothing | Action::Text(_) => {}
        }
        step.statements.extend(self.transfers(frame, node, false));
        match drawn.kind {
            NodeKind::ActivityFinal if !matches!(site.exit, Exit::Return(_)) => {
                step.clears = Clears::Everything
            }
            NodeKind::Bar if skeleton.or_joins.contains_key(&node) => {
                return self.route_or_join(step);
            }
            NodeKind::Send | NodeKind::Accept => {
                let place = signals.get_mut(&self.signal(drawn)).map(|place| {
                    *place.get_or_insert_with(|| {
                        self.place(PlaceKind::Signal(one_line(&signal_name(drawn))), element)
                    })
                });
                let listens = drawn.kind == NodeKind::Accept
                    && junction.incoming().all(|link| skeleton.links[link].from.is_none());
                self.net.escapes.extend(
                    (listens && place.is_none())
                        .then(|| TransitionId::new(self.net.transitions.len())),
                );
                if drawn.kind == NodeKind::Send {
                    step.gives.extend(place)
                } else {
                    step.takes.extend(place)
                }
            }
            _ => {}
        }
        self.add(step);
    }

    /// Passes the first token, and absorbs the next one from each other flow.
    fn route_or_join(&mut self, join: Transition) {
        let owed: Vec<PlaceId> =
            join.takes.iter().map(|_| self.place(PlaceKind::Memory, join.element)).collect();
        for (&flow, &own) in join.takes.iter().zip(&owed) {
            let gives = join
                .gives
                .iter()
                .chain(owed.iter().filter(|&&other| other != own))
                .copied()
                .collect();
            self.add(Transition { takes: vec![flow], gives, unless: vec![own], ..join.clone() });
            self.add(Transition::new(join.element, Role::Silent, vec![flow, own], Vec::new()));
        }
    }

    fn route_call(
        &mut self,
        site: &Site,
        callee: FrameId,
        mut enter: Transition,
        signals: &mut Signals,
    ) {
        let concurrent = self.frames[callee].skeleton.is_concurrent();
        self.net.elements[site.element].opens_call = true;
        // One call of a node runs at a time, since its locals exist once.
        let busy =
            self.place(if concurrent { PlaceKind::Inner } else { PlaceKind::Memory }, site.element);
        let done = (!concurrent).then(|| self.place(PlaceKind::Inner, site.element));
        let (first_place, first_step, first_note) =
            (self.net.places.len(), self.net.transitions.len(), self.net.annotations.len());
        let outermost = Some(self.net.elements[site.element].outermost);
        let starts = deep(|| {
            self.route_frame(callee, done.map_or(Exit::Drain, Exit::Return), outermost, signals)
        });
        let inner = (first_place..self.net.places.len()).map(PlaceId::new);
        let inner: Vec<PlaceId> = inner
            .filter(|&place| !matches!(self.net.places[place].kind, PlaceKind::Signal(_)))
            .collect();
        for step in self
            .net
            .transitions
            .rows_mut()
            .skip(first_step)
            .filter(|step| step.clears == Clears::Everything)
        {
            step.clears = Clears::Places(inner.clone());
        }

        let (tokens, memory) = inner.iter().partition(|&&place| self.net.holds_tokens(place));
        let takes = done.into_iter().chain([busy]).collect();
        let mut leave = Transition::new(
            site.element,
            Role::Silent,
            takes,
            std::mem::replace(&mut enter.gives, starts),
        );
        leave.unless = if concurrent { tokens } else { Vec::new() };
        leave.clears = Clears::Places(memory);
        leave.statements = self.transfers(site.frame, site.node, false);
        let locals = self
            .slots
            .rows()
            .filter(|slot| slot.home == callee)
            .filter_map(|slot| slot.var.clone());
        let forgotten: Vec<Statement> = locals.map(Statement::Unset).collect();
        leave.statements.extend(forgotten.iter().cloned());
        // A call that an interrupt or a caller's activity final cuts short leaves its locals behind.
        if self
            .callers(site.frame)
            .map(|frame| &self.frames[frame].skeleton)
            .any(|skeleton| !skeleton.regions.is_empty() || skeleton.is_concurrent())
        {
            enter.statements.splice(0..0, forgotten);
        }

        let firsts =
            self.net.bookkeeping.keys().filter(|var| var.symbol().scope == callee.index() as u32);
        enter
            .statements
            .extend(firsts.map(|first| Statement::Assign(first.clone(), Term::bool(true))));
        enter.gives.push(busy);
        enter.unless.push(busy);
        enter.statements.extend(self.precondition(callee, false));
        let terms = self.net.transitions.rows().skip(first_step).flat_map(Transition::terms);
        let used: Set<&Term> = Term::subterms(
            terms.chain(self.net.annotations.iter().skip(first_note).map(|note| &note.term)),
        )
        .into_iter()
        .collect();
        for var in self.frames[callee].names.keys().filter_map(|name| self.variable(callee, name)) {
            let snapshot = Self::snapshot(callee, &var);
            if used.contains(snapshot.term()) {
                enter.statements.push(Statement::Assign(snapshot, var.term().clone()));
            }
        }
        self.add(enter);
        self.add(leave);
    }
}

/// The signal's name, or the node's less a leading "send", "receive" or "accept".
fn signal_name(node: &Node) -> String {
    let referred =
        node.reference.as_ref().map(|signal| signal.name.as_str()).filter(|name| !name.is_empty());
    let name = untagged(&node.name);
    let name = name.trim();
    let rest = ["send", "receive", "accept"].into_iter().find_map(|verb| {
        let (start, rest) = name.split_at_checked(verb.len())?;
        (start.eq_ignore_ascii_case(verb) && !rest.starts_with(char::is_lowercase)).then_some(rest)
    });
    referred
        .or(rest.map(|rest| rest.trim_start_matches([' ', '_', ':', '-'])))
        .unwrap_or(name)
        .to_owned()
}
