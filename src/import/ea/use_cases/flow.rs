//! One use case's scenarios, put together as basic paths and their branches.

use std::collections::VecDeque;

use unicode_normalization::UnicodeNormalization;

use super::cases::{Call, Cases};
use super::scenarios::{Fork, Scenario, Step};
use super::{Doubts, has_goto, is_annotated, prose};
use crate::base::limits::BRANCH_DEPTH;
use crate::import::ea::packed::xmi_id;
use crate::import::ledger::cited;
use crate::import::use_cases::written::{self, Ending, Leaving, Line};
use crate::logic::{Map, Set};

/// A scenario that has its place among the written ones.
#[derive(Clone, Copy)]
struct Placed<'a> {
    stored: &'a Scenario,
    at: usize,
    /// The position of its basic path, and how many branches lead from there to it.
    main: usize,
    depth: usize,
    fork: Option<&'a Fork>,
}

pub struct Flow<'a, 'b> {
    cases: &'a Cases<'a>,
    case: usize,
    extending: &'a Set<[usize; 2]>,
    doubts: &'b mut Doubts,
    written: Vec<written::Scenario>,
    /// The scenarios that have no place yet, by their ids.
    free: Map<&'a str, &'a Scenario>,
    waiting: VecDeque<Placed<'a>>,
}

impl Scenario {
    fn is_basic(&self) -> bool {
        self.kind.eq_ignore_ascii_case("Basic Path")
    }
}

impl<'a, 'b> Flow<'a, 'b> {
    pub fn of(
        cases: &'a Cases,
        case: usize,
        extending: &'a Set<[usize; 2]>,
        doubts: &'b mut Doubts,
    ) -> Vec<written::Scenario> {
        let stored = cases.scenarios(case);
        let free = stored.iter().map(|&own| (own.id.as_str(), own)).collect();
        let mut flow = Self {
            cases,
            case,
            extending,
            doubts,
            free,
            written: Vec::new(),
            waiting: VecDeque::new(),
        };
        for (main, own) in flow.mains(stored).into_iter().enumerate() {
            flow.free.remove(own.id.as_str());
            flow.waiting.push_back(Placed { stored: own, at: main, main, depth: 0, fork: None });
            let (heading, line) = (own.name.clone(), own.line);
            flow.written.push(written::Scenario { heading, line, ..Default::default() });
        }
        let mut placed = Vec::new();
        while let Some(own) = flow.waiting.pop_front() {
            flow.add_steps(own);
            placed.push(own);
        }
        flow.add_endings(&placed);
        let read: Set<_> = placed.iter().map(|own| std::ptr::from_ref(own.stored)).collect();
        for own in stored.iter().filter(|&&own| !read.contains(&std::ptr::from_ref(own))) {
            flow.leave_out(own);
        }
        flow.written
    }

    /// People leave the type `Basic Path` on branches too, so a main one is one that no step points to.
    fn mains(&mut self, stored: &[&'a Scenario]) -> Vec<&'a Scenario> {
        let forks = stored.iter().flat_map(|own| &own.steps).flat_map(|step| &step.forks);
        let branches: Set<&str> = forks.map(|fork| fork.scenario.as_str()).collect();
        let with_steps = || stored.iter().copied().filter(|own| !own.steps.is_empty());
        let roots = || with_steps().filter(|own| !branches.contains(own.id.as_str()));
        let mut mains: Vec<_> = roots().filter(|own| own.is_basic()).collect();
        if mains.is_empty() {
            mains.extend(roots().chain(with_steps()).next());
            if mains.iter().any(|own| matches!(own.kind.as_str(), "Alternate" | "Exception")) {
                self.doubts.of_flow("has branches, but no basic path with steps");
            }
        }
        mains
    }

    fn add_steps(&mut self, own: Placed<'a>) {
        let Scenario { name, notes, unread, .. } = own.stored;
        self.doubts.of_text(notes, || format!("the notes of its scenario {}", cited(name)));
        for unread in unread {
            self.doubts.of_flow(format!("has the scenario {}, which {}", cited(name), unread.what));
        }
        let prefix = match self.written.get(own.at) {
            Some(branch) if own.depth > 0 => branch.label.clone(),
            _ if own.main > 0 => format!("p{}.", own.main + 1),
            _ => String::new(),
        };
        let mut lines = Vec::new();
        for (at, step) in own.stored.steps.iter().enumerate() {
            let number = (at + 1).to_string();
            let label = format!("{prefix}{number}");
            if let Some(level) = step.level.as_ref().filter(|level| **level != number) {
                self.doubts.of_flow(format!("has the number {} on step {label}", cited(level)));
            }
            if own.main > 0 && has_goto(&step.text) {
                self.doubts.always(format!(
                    "has a `goto` in step {label}, which may be meant for either of its basic paths"
                ));
            }
            for aside in &step.asides {
                self.doubts.of_text(aside, || format!("the uses, result or state of step {label}"));
            }
            let mut line =
                Line { label, text: step.text.clone(), line: step.line, ..Line::default() };
            let mut letters = Letters::default();
            for fork in &step.forks {
                let label = format!("{}{}", line.label, letters.take(&fork.level));
                self.add_branch(fork, label, own, at);
            }
            match self.cases.call(
                (self.case, own.depth > 0),
                (step, &line.label),
                self.extending,
                self.doubts,
            ) {
                Some(Call { id, is_optional: false, .. }) => line.include = Some(id),
                Some(call) => {
                    let label = format!("{}{}", line.label, letters.take(""));
                    self.add_extension(call, label, step, (own.at, at));
                }
                None => {}
            }
            lines.push(line);
        }
        if let Some(written) = self.written.get_mut(own.at) {
            written.steps = lines;
        }
    }

    fn add_branch(&mut self, fork: &'a Fork, label: String, parent: Placed, step: usize) {
        let free = (parent.depth < BRANCH_DEPTH).then(|| self.free.remove(fork.scenario.as_str()));
        let Some(stored) = free.flatten() else {
            return self.doubts.of_flow(format!(
                "has the branch {label}, whose scenario is missing, nested too deep or also another step's"
            ));
        };
        let (at, depth) = (self.written.len(), parent.depth + 1);
        self.waiting.push_back(Placed { stored, at, depth, main: parent.main, fork: Some(fork) });
        self.written.push(written::Scenario {
            label,
            heading: stored.name.clone(),
            line: stored.line,
            parent: Some((Leaving::Either, parent.at, step)),
            ..Default::default()
        });
    }

    /// A use case that extends a step may run after it, or not.
    fn add_extension(&mut self, call: Call, label: String, step: &Step, parent: (usize, usize)) {
        if call.matters && !step.forks.is_empty() {
            self.doubts.always(format!(
                "has branches at a step that {} extends, and a run may take both",
                cited(&call.id)
            ));
        }
        let (text, line) = (call.id.clone(), step.line);
        self.written.push(written::Scenario {
            heading: format!("extended by {text}"),
            line,
            parent: Some((Leaving::Extension, parent.0, parent.1)),
            steps: vec![Line {
                label: format!("{label}1"),
                text,
                line,
                include: Some(call.id),
                ..Line::default()
            }],
            label,
            ending: Ending::Onwards,
        });
    }

    fn add_endings(&mut self, placed: &[Placed]) {
        let mut steps: Map<&str, (usize, usize)> = Map::default();
        for own in placed {
            for (at, step) in own.stored.steps.iter().enumerate() {
                if step.id.as_deref().is_some_and(|id| steps.insert(id, (own.at, at)).is_some()) {
                    self.doubts.of_flow("has two steps with one id");
                }
            }
        }
        let lengths: Vec<_> = self.written.iter().map(|own| own.steps.len()).collect();
        let length = |at: usize| lengths.get(at).copied().unwrap_or_default();
        for own in placed {
            let Some((fork, written)) = own.fork.zip(self.written.get_mut(own.at)) else {
                continue;
            };
            let label = &written.label;
            written.ending = if let Some(&(scenario, step)) = steps.get(&*xmi_id(&fork.join)) {
                Ending::Rejoins(scenario, step)
            } else if fork.join.eq_ignore_ascii_case("End") {
                let mut named = own.stored.steps.last().map(step_numbers).unwrap_or_default();
                named.retain(|number| (1..=length(own.main)).contains(number));
                if named.iter().any(|number| Some(number) != named.first()) {
                    self.doubts
                        .of_flow(format!("names several steps at the end of branch {label}"));
                }
                named.first().map_or(Ending::End, |step| Ending::EndsOrRejoins(own.main, step - 1))
            } else if let Some((_, parent, step)) = written.parent
                && fork.join.is_empty()
                && (step + 1 < length(parent) || parent == own.main)
            {
                // Nothing says whether it ends the use case, or goes on after its step.
                if step + 1 < length(parent) {
                    Ending::EndsOrRejoins(parent, step + 1)
                } else {
                    Ending::End
                }
            } else {
                self.doubts.of_flow(format!("has the branch {label}, which joins no step of it"));
                Ending::End
            };
        }
    }

    fn leave_out(&mut self, stored: &Scenario) {
        let name = cited(&stored.name);
        if stored.steps.is_empty() && stored.is_basic() {
            // The tool makes an empty basic path itself, and its notes are only a summary.
            for text in [&stored.name, &stored.notes] {
                self.doubts.of_text(text, || format!("the scenario {name}, which has no steps"));
            }
            return;
        }
        let what = format!("has the scenario {name}, to which no step points");
        if stored.texts().any(|text| is_annotated(text, self.cases.is_tagged)) {
            self.doubts.always(what);
        } else {
            self.doubts.of_flow(what);
        }
    }
}

/// Gives each branch of a step letters of its own, which are the file's if they can be.
#[derive(Default)]
struct Letters(Set<String>);

impl Letters {
    fn take(&mut self, level: &str) -> String {
        let own = level.trim_start_matches(|c: char| c.is_ascii_digit());
        let mut letters = own.to_owned();
        let mut number = self.0.len();
        while letters.is_empty()
            || !letters.chars().all(|c| c.is_ascii_lowercase())
            || !self.0.insert(letters.clone())
        {
            let digits = std::iter::successors(Some(number), |rest| (rest / 26).checked_sub(1));
            letters = digits.map(|digit| char::from(b'a' + (digit % 26) as u8)).collect();
            number += 1;
        }
        letters
    }
}

/// The numbers in a step that may be those of other steps: not that of `UC4`, nor `2.5`.
fn step_numbers(step: &Step) -> Vec<usize> {
    if step.link.is_some() {
        return Vec::new();
    }
    let mut numbers = Vec::new();
    for text in std::iter::once(&step.text).chain(&step.asides) {
        let text: String = prose(text).nfkc().collect();
        let is_part = |c: char| c.is_ascii_digit() || c.is_ascii_uppercase() || c == '.';
        for word in text.split(|c| !is_part(c)) {
            let word = word.strip_prefix("STEP").unwrap_or(word);
            numbers.extend(word.trim_matches('.').parse::<usize>());
        }
    }
    numbers
}
