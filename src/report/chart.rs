//! A run as a message sequence chart, for a terminal or a page to draw.

use super::Detail;
use crate::base::text::one_line;
use crate::logic::{Map, OrderedMap, OrderedSet, Set};
use crate::outcome::{Cause, Counterexample, Peer, Step, Turn, Values, Wait};

/// More lanes than this do not fit a line. The machines that matter least then share the last.
const MOST_LANES: usize = 8;
/// In a system this small, a machine that only starts keeps its lane.
const FEW_MACHINES: usize = 4;

/// Longer arguments are shown only with the actions.
const LONGEST_ARGUMENTS: usize = 20;
/// With more variables than this, only those that a run has changed are shown.
const FEW_VALUES: usize = 8;

const OUTSIDE: &str = "(outside)";

pub struct Chart<'a> {
    pub lanes: Vec<String>,
    pub rows: Vec<Row<'a>>,
    /// The machines that only start, and have no lane.
    pub idle: Vec<&'a str>,
    /// For each wait of the run, an arrow for each signal that does not come, and a note.
    pub waits: Vec<Vec<Mark>>,
}

pub struct Row<'a> {
    pub step: &'a Step,
    pub marks: Vec<Mark>,
}

/// One line of a chart: an arrow between two lanes, or a note on one.
pub struct Mark {
    pub from: usize,
    pub to: usize,
    pub text: String,
}

impl Mark {
    fn arrow(from: usize, to: usize, text: &str) -> Self {
        Self { from, to, text: one_line(text) }
    }

    fn note(lane: usize, text: &str) -> Self {
        Self::arrow(lane, lane, text)
    }

    fn of_wait(wait: &Wait, mut lane: impl FnMut(&Step) -> usize) -> Vec<Self> {
        let to = lane(&wait.at);
        let arrow = |step: &Step| {
            let (name, _) = step.signal.as_ref()?;
            Some(Self::arrow(lane(step), to, &format!("no {name}"))).filter(|own| own.from != to)
        };
        wait.from.iter().filter_map(arrow).chain([Self::note(to, &waiting(wait))]).collect()
    }
}

pub fn waiting(wait: &Wait) -> String {
    match wait.at.signal {
        Some((ref name, false)) if *name == wait.what => format!("waits for ever for {name}"),
        _ => format!("waits for ever at {} for {}", wait.at.label, wait.what),
    }
}

impl<'a> Chart<'a> {
    /// The chart of a run that needs one. The machines that have a `blamed` element keep their lanes.
    pub fn of(run: &'a Counterexample, blamed: &[String], detail: Detail) -> Option<Self> {
        match run.turns().next() {
            Some(_) => Some(Self::of_machines(run, blamed, detail)),
            None => Self::of_activity(run),
        }
    }

    pub fn fits_a_line(&self) -> bool {
        self.lanes.len() <= MOST_LANES
    }

    /// For a run with signals or in several partitions. Without partitions, each token has a lane.
    fn of_activity(run: &'a Counterexample) -> Option<Self> {
        let mut lanes = Branches::of(run);
        let (mut rows, mut sent_from) = (Vec::new(), Map::default());
        for step in run.steps.iter().filter(|step| !(step.unnamed && step.label == "merge")) {
            let lane = lanes.of_step(step);
            let Some((name, sends)) = &step.signal else {
                rows.push(Row { step, marks: vec![Mark::note(lane, &step.describe())] });
                continue;
            };
            let other = match &step.peer {
                Some(Peer::Outside) => Some(0),
                Some(Peer::Sender(number)) => sent_from.get(number).copied(),
                Some(Peer::Untaken(Some(to))) if lanes.are_partitions => {
                    Some(lanes.named(to.clone()))
                }
                _ => None,
            };
            let (other, mut marks) = (other.filter(|&other| other != lane), Vec::new());
            if *sends {
                sent_from.insert(step.number, lane);
                marks.push(Mark::note(lane, &format!("send {name}")));
                marks.extend(other.map(|to| Mark::arrow(lane, to, name)));
            } else {
                marks.extend(other.map(|from| Mark::arrow(from, lane, name)));
                marks.push(Mark::note(lane, &format!("accept {name}")));
            }
            rows.push(Row { step, marks });
        }
        let waits = run.waits.iter().map(|wait| Mark::of_wait(wait, |step| lanes.of_step(step)));
        let waits: Vec<_> = waits.collect();
        let has_signals = !sent_from.is_empty() || waits.iter().any(|marks| marks.len() > 1);
        let own = lanes.names.iter().filter(|name| *name != OUTSIDE).count();
        (own > 1 && (lanes.are_partitions || has_signals)).then(|| Self {
            lanes: lanes.names.into_iter().collect(),
            rows,
            idle: Vec::new(),
            waits,
        })
    }

    /// An arrow stands where its event is sent, so that events which cross can be seen to.
    fn of_machines(run: &'a Counterexample, blamed: &[String], detail: Detail) -> Self {
        let (lanes, idle) = Lanes::of(run, blamed);
        let hidden: Set<&str> = idle.iter().copied().collect();
        let last = run.steps.last().map(|step| step.number);
        let mut rows = Vec::new();
        for (step, name, turn) in run.turns().filter(|(_, name, _)| !hidden.contains(name)) {
            let mut marks = lanes.marks(step, name, turn, detail);
            // The last step is the one that goes wrong, so it is never left out.
            if marks.is_empty() && Some(step.number) == last {
                marks = lanes.marks(step, name, turn, Detail::States);
            }
            if !marks.is_empty() {
                rows.push(Row { step, marks });
            }
        }
        let lane = |step: &Step| lanes.position(step.lane.as_deref().unwrap_or_default());
        let waits = run.waits.iter().map(|wait| Mark::of_wait(wait, lane)).collect();
        Self { lanes: lanes.names(), rows, idle, waits }
    }
}

/// The lanes of a run of an activity: its partitions, or else its tokens.
struct Branches<'a> {
    /// The outside comes first, if a signal needs it.
    names: OrderedSet<String>,
    are_partitions: bool,
    first: Option<&'a String>,
    /// The lane in which each token was last.
    last: Map<usize, usize>,
}

impl<'a> Branches<'a> {
    fn of(run: &'a Counterexample) -> Self {
        let mut partitions = run.steps.iter().filter_map(|step| step.lane.as_ref());
        let first = partitions.next();
        let has_outside = run.steps.iter().any(|step| matches!(step.peer, Some(Peer::Outside)));
        Self {
            names: has_outside.then(|| OUTSIDE.to_owned()).into_iter().collect(),
            are_partitions: partitions.any(|other| Some(other) != first),
            first,
            last: Map::default(),
        }
    }

    fn named(&mut self, name: String) -> usize {
        self.names.insert_full(name).0
    }

    fn of_step(&mut self, step: &Step) -> usize {
        let lane = match (&step.lane, self.last.get(&step.token)) {
            _ if !self.are_partitions => self.named(format!("branch {}", step.token)),
            // A control node outside every partition stays in the lane of its token.
            (None, Some(&lane)) => lane,
            (own, _) => self.named(own.as_ref().or(self.first).cloned().unwrap_or_default()),
        };
        self.last.insert(step.token, lane);
        lane
    }
}

struct Lanes<'a> {
    has_outside: bool,
    own: OrderedSet<&'a str>,
    /// How many machines share the last lane.
    others: usize,
}

/// What a machine's claim to a lane rests on, the strongest first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Claim {
    takes_last_step: bool,
    is_blamed: bool,
    /// Whether it does more than start and be sent things.
    acts: bool,
    /// The last step in which it did more than start, or was sent something.
    last_busy: usize,
}

impl<'a> Lanes<'a> {
    /// The lanes, and the machines that need none.
    fn of(run: &'a Counterexample, blamed: &[String]) -> (Self, Vec<&'a str>) {
        let blamed: Set<&String> = blamed.iter().collect();
        let last = run.steps.last().map(|step| step.number);
        let (mut claims, mut has_outside) = (OrderedMap::<&str, Claim>::default(), false);
        for (step, name, turn) in run.turns() {
            let claim = claims.entry(name).or_default();
            claim.takes_last_step = Some(step.number) == last;
            claim.is_blamed = turn.active.iter().chain(&step.drawn).any(|id| blamed.contains(id));
            if turn.cause != Cause::StartUp || !turn.sent.is_empty() {
                (claim.acts, claim.last_busy) = (true, step.number);
            }
            has_outside |= matches!(turn.cause, Cause::Outside | Cause::Time);
            for sent in &turn.sent {
                match &sent.to {
                    Some(to) => claims.entry(to).or_default().last_busy = step.number,
                    None => has_outside = true,
                }
            }
        }
        for name in run.waits.iter().filter_map(|wait| wait.at.lane.as_deref()) {
            claims.entry(name).or_default().is_blamed = true;
        }
        let mut idle = Vec::new();
        if claims.len() > FEW_MACHINES {
            idle.extend(
                claims.iter().filter(|(_, own)| **own == Claim::default()).map(|own| *own.0),
            );
            claims.retain(|_, claim| *claim != Claim::default());
        }
        let (room, count) = (MOST_LANES - usize::from(has_outside), claims.len());
        let mut ranked: Vec<(&str, Claim)> =
            claims.iter().map(|(name, own)| (*name, *own)).collect();
        ranked.sort_by_key(|(_, claim)| std::cmp::Reverse(*claim));
        let matters =
            |claim: &Claim| claim.acts || claim.is_blamed || Some(claim.last_busy) == last;
        let wanted = ranked.iter().filter(|(_, own)| own.takes_last_step || matters(own)).count();
        if count > room || count > FEW_MACHINES && wanted + 1 < count {
            ranked.truncate(wanted.min(room - 1));
        }
        let own: OrderedSet<&str> =
            claims.into_keys().filter(|name| ranked.iter().any(|(kept, _)| kept == name)).collect();
        (Self { has_outside, others: count - own.len(), own }, idle)
    }

    fn names(&self) -> Vec<String> {
        let outside = self.has_outside.then(|| OUTSIDE.to_owned());
        let others = (self.others > 0).then(|| format!("({} others)", self.others));
        outside
            .into_iter()
            .chain(self.own.iter().map(|name| one_line(name)))
            .chain(others)
            .collect()
    }

    fn position(&self, name: &str) -> usize {
        usize::from(self.has_outside) + self.own.get_index_of(name).unwrap_or(self.own.len())
    }

    /// `text`, with the machine's `name` if its lane does not say it.
    fn naming(&self, text: &str, word: &str, name: &str) -> String {
        if self.own.contains(name) { text.to_owned() } else { format!("{text} {word} {name}") }
    }

    fn marks(&self, step: &Step, name: &str, turn: &Turn, detail: Detail) -> Vec<Mark> {
        let (lane, mut marks) = (self.position(name), Vec::new());
        if turn.cause == Cause::StartUp && turn.sent.is_empty() && !self.own.contains(name) {
            return marks;
        }
        let note = |text: &str| match self.own.contains(name) {
            true => Mark::note(lane, text),
            false => Mark::note(lane, &format!("{name}: {text}")),
        };
        if matches!(turn.cause, Cause::Outside | Cause::Time) {
            marks.push(Mark::arrow(0, lane, &self.naming(&brief(&turn.event, detail), "to", name)));
        }
        marks.extend(said(step, turn, detail).map(|text| note(&text)));
        if detail == Detail::Actions {
            marks.extend(turn.actions.iter().map(|action| note(&format!("/ {action}"))));
            if !step.changes.is_empty() {
                marks.push(note(&format!("now {}", step.changes)));
            }
        }
        for sent in &turn.sent {
            let event = brief(&sent.event, detail);
            let text = self.naming(&event, "from", name);
            marks.push(match sent.to.as_deref() {
                None => Mark::arrow(lane, 0, &text),
                Some(to) if to == name => note(&format!("sends {event} to itself")),
                Some(to) if self.position(to) == lane => note(&format!("sends {event} to {to}")),
                Some(to) => Mark::arrow(lane, self.position(to), &self.naming(&text, "to", to)),
            });
        }
        marks
    }
}

/// A step in one line, where there are no lanes.
pub fn told(step: &Step, turn: &Turn, detail: Detail) -> String {
    let own = said(step, turn, detail.max(Detail::States)).unwrap_or_default();
    let own = match turn.cause {
        Cause::Outside | Cause::Time => format!("takes {}: {own}", turn.event),
        _ => own,
    };
    let actions = turn.actions.iter().filter(|_| detail == Detail::Actions);
    let sent = turn.sent.iter().map(|sent| {
        format!("sends {} to {}", sent.event, sent.to.as_deref().unwrap_or("the outside"))
    });
    let all = [own].into_iter().chain(actions.map(|action| format!("/ {action}"))).chain(sent);
    one_line(&crate::base::text::joined(all, "; "))
}

/// What a step does in its own lane, beside its actions.
fn said(step: &Step, turn: &Turn, detail: Detail) -> Option<String> {
    let verb = if turn.is_dropped { "drops" } else { "takes" };
    let taken = matches!(turn.cause, Cause::Message(_))
        .then(|| format!("{verb} {}", brief(&turn.event, detail)));
    if detail == Detail::Messages {
        return taken;
    }
    Some(match taken {
        Some(taken) if turn.is_dropped => format!("{taken} in {}", turn.states.join(", ")),
        Some(taken) => format!("{taken}: {}", moved(step, turn)),
        None => moved(step, turn),
    })
}

fn brief(event: &str, detail: Detail) -> String {
    match event.split_once('(') {
        Some((name, rest)) if detail < Detail::Actions && rest.len() > LONGEST_ARGUMENTS => {
            format!("{name}(...)")
        }
        _ => event.to_owned(),
    }
}

/// `A -> c, c -> B` as `A -> c -> B`.
fn chained(transitions: &str) -> String {
    let mut chain = String::new();
    for transition in transitions.split(", ") {
        match transition.split_once(" -> ") {
            Some((from, to)) if chain.ends_with(&format!(" -> {from}")) => {
                chain += &format!(" -> {to}")
            }
            _ if chain.is_empty() => chain += transition,
            _ => chain += &format!(", {transition}"),
        }
    }
    chain
}

/// The values that a run ends with. Of the many of a large system, those that it has changed.
pub fn last_values(run: &Counterexample) -> Values {
    if run.last.0.len() <= FEW_VALUES || run.turns().next().is_none() {
        return run.last.clone();
    }
    let mut changed = Set::default();
    for (step, instance, _) in run.turns() {
        changed.extend(
            step.changes
                .0
                .iter()
                .flat_map(|(name, _)| [name.clone(), format!("{instance}.{name}")]),
        );
    }
    Values(run.last.0.iter().filter(|(name, _)| changed.contains(name)).cloned().collect())
}

/// The transitions of a step, with the states that they lead to unless they say so themselves.
fn moved(step: &Step, turn: &Turn) -> String {
    let (states, label) = (turn.states.join(", "), &chained(&step.label));
    match turn.cause {
        Cause::StartUp if states.is_empty() => "starts".to_owned(),
        Cause::StartUp => format!("starts in {states}"),
        // An internal transition is called after its state.
        _ if *label == states => format!("stays in {states}"),
        _ if states.is_empty() || label.ends_with(&format!(" {states}")) => label.clone(),
        _ => format!("{label}, now in {states}"),
    }
}
