//! All the searches of one net, and what they leave open.

use super::replay::replay;
use super::{Checks, findings};
use crate::base::Table;
use crate::explore::{Explorer, Fault, Search, Space, Suspect};
use crate::logic::{OrderedSet, Set};
use crate::outcome::{Code, Finding, Severity};
use crate::system::{ElementId, Net, PlaceKind, Tag, TransitionId};

/// Why the absence of errors is no proof.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Gap {
    /// A token seems to get stuck, but only where data were forgotten.
    Safety,
    /// Data were forgotten, so it remains to show that every loop can end.
    Ending,
    /// Forgotten data leave this question open.
    Data(String),
    /// A search for this ran out of work.
    Limit(String),
    Tokens,
}

#[derive(Default)]
pub struct Examination {
    /// Each with whether its run takes a flow without a guard past an open one.
    pub errors: Vec<(Finding, bool)>,
    pub gaps: OrderedSet<Gap>,
    /// What would close the gaps.
    pub advice: Vec<Finding>,
    pub assumptions: Vec<String>,
    pub fired: Table<TransitionId, bool>,
    /// The decisions that have two formal guards open at once.
    pub overlaps: OrderedSet<ElementId>,
    pub left_waiting: OrderedSet<ElementId>,
    pub states: usize,
    /// Whether the search for deadlocks saw everything.
    pub is_complete: bool,
    pub is_exact: bool,
    pub timed_out: bool,
}

impl Examination {
    /// `depth` scales how many passes of a loop are followed with their data.
    pub fn of(net: &Net, checks: &Checks, depth: usize) -> Self {
        let explorer = &mut Explorer::new(net, checks.effort);
        (explorer.queue, explorer.reduces, explorer.laps) =
            (checks.queue, checks.reduces, explorer.laps * depth);
        let mut this = Self {
            fired: Table::filled(net.transitions.len(), false),
            is_exact: true,
            ..Self::default()
        };
        this.safety(explorer, checks.bitstate);
        if !this.errors.is_empty() {
            explorer.hurry();
        }
        // A search that reached the limit has left no work for others.
        if this.is_complete || !this.errors.is_empty() {
            this.progress(explorer);
            this.signals(explorer);
            this.rules(explorer, &checks.templates);
        }
        Self { timed_out: explorer.timed_out(), ..this }
    }

    fn safety(&mut self, explorer: &mut Explorer, bitstate: bool) {
        let (net, space) = (explorer.net, explorer.search(Search::Safety));
        (self.states, self.is_complete) = (space.size(), space.is_complete());
        space.steps().for_each(|step| self.fired[step] = true);
        for open in space.choices().filter(|_| space.is_exact) {
            let mut seen = Set::default();
            let formal = open
                .map(|step| &net.transitions[step])
                .filter(|step| step.branch().is_some_and(|branch| branch.formal));
            self.overlaps
                .extend(formal.map(|step| step.element).filter(|&element| !seen.insert(element)));
        }
        self.left_waiting.extend(
            explorer
                .left_waiting(&space)
                .into_iter()
                .filter(|_| space.is_exact)
                .map(|place| net.places[place].before),
        );
        let mut suspects = explorer.suspects(&space);

        if suspects.is_empty() && bitstate && !self.is_complete {
            let (suspect, seen) = explorer.bitstate();
            suspects.extend(suspect);
            self.states = self.states.max(seen);
        }
        for suspect in suspects {
            let gap = match suspect.fault {
                Fault::Stuck(_) | Fault::Fails(_) => Gap::Safety,
                Fault::Trap(_) => Gap::Ending,
                _ => Gap::Data("whether tokens or signals pile up".to_owned()),
            };
            self.confirm(explorer, &suspect, gap, |finding| finding);
        }
        self.note(&space, "deadlocks");
        self.gaps.extend((explorer.has_loop_to_end() && !space.is_exact).then_some(Gap::Ending));
    }

    /// Records what `space`, which was searched for `what`, lacks.
    pub fn note(&mut self, space: &Space, what: &str) {
        self.is_exact &= space.is_exact;
        if space.is_flooded {
            self.gaps.insert(Gap::Tokens);
        } else if !space.is_complete() {
            self.gaps.insert(Gap::Limit(what.to_owned()));
        }
    }

    /// Makes `suspect` an error if the interpreter agrees, and else a `gap`.
    pub fn confirm(
        &mut self,
        explorer: &mut Explorer,
        suspect: &Suspect,
        gap: Gap,
        finish: impl FnOnce(Finding) -> Finding,
    ) {
        let Some(replayed) = replay(explorer, suspect) else {
            self.gaps.insert(gap);
            return;
        };
        let finding = findings::of_run(explorer, suspect, &replayed);
        let finding = if replayed.run.faults().is_empty() { finish(finding) } else { finding };
        if self.errors.iter().all(|(known, _)| {
            (known.code, &known.message) != (finding.code, &finding.message)
                || known.nodes != finding.nodes
        }) {
            self.errors.push((finding, replayed.run.doubt.is_some()));
        }
    }

    fn progress(&mut self, explorer: &mut Explorer) {
        let net = explorer.net;
        let is_progress = |step: TransitionId| {
            net.transitions[step].tags.iter().any(|tag| tag.name == Tag::PROGRESS)
        };
        if net.transitions.ids().any(is_progress) {
            let (space, suspect) = explorer.idle_cycle(&is_progress);
            let gap = Gap::Data("whether every cycle makes progress".to_owned());
            match suspect {
                Some(suspect) if space.is_exact || super::replay::repeats(explorer, &suspect) => {
                    self.confirm(explorer, &suspect, gap, |finding| finding)
                }
                Some(_) => self.gaps.extend([gap]),
                None => {}
            }
            self.note(&space, "cycles without progress");
        }
    }

    fn signals(&mut self, explorer: &mut Explorer) {
        for (place, kind) in explorer.net.places.iter().map(|(id, place)| (id, &place.kind)) {
            let PlaceKind::Signal(name) = kind else { continue };
            let (space, suspect, is_left_over) = explorer.unexpected(place);
            let gap = Gap::Data(format!("whether each `{name}` can be accepted"));
            // If every run ends, and none with a signal waiting, then each was accepted.
            self.gaps.extend(
                (!space.is_exact).then(|| if is_left_over { gap.clone() } else { Gap::Ending }),
            );
            suspect.inspect(|suspect| self.confirm(explorer, suspect, gap, |finding| finding));
            self.note(&space, &format!("a `{name}` that is sent in vain"));
        }
    }

    /// An error that rests on a flow without a guard stands only if it is there when that flow means `else` too.
    pub fn settle(&mut self, as_else: Self) {
        let (doubtful, mut sure): (Vec<_>, Vec<_>) =
            self.errors.drain(..).partition(|(_, rests_on_guess)| *rests_on_guess);
        for (finding, _) in doubtful {
            let same = as_else.errors.iter().filter(|(other, _)| other.code == finding.code);
            match same.max_by_key(|(other, _)| other.message == finding.message) {
                Some(same) => sure.extend(
                    sure.iter()
                        .all(|(known, _)| known.message != same.0.message)
                        .then(|| same.clone()),
                ),
                None => {
                    let message = format!(
                        "{}, but only if a flow without a guard is taken while another is open",
                        finding.message
                    );
                    self.advice.push(
                        Finding {
                            code: Code::MissingGuard,
                            severity: Severity::Unknown,
                            message,
                            ..finding
                        }
                        .help(crate::prove::faults::UNGUARDED_HELP),
                    );
                }
            }
        }
        (self.errors, self.gaps) = (sure, OrderedSet::default());
    }
}
