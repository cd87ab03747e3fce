//! The states, pseudostates and transitions of one random machine.

use super::texts::Label;
use super::{Drawer, NAMES, Region};
use crate::reference::machines::{Atom, mentions};

impl Drawer<'_> {
    pub(super) fn draw(mut self) {
        let name = NAMES[self.who];
        self.line(format!("machine {name}"));
        let first = self.system.lines.len();
        if self.has_data {
            self.line("var x = 0".to_owned());
            let values = (0..3).map(|value| Atom::Holds(name.to_owned(), format!("x = {value}")));
            self.system.atoms.extend(values);
        }
        for _ in 0..if self.chance(self.nesting / 5.0) { 2 } else { 1 } {
            self.add_region(None, 0);
        }
        (0..self.regions.len()).for_each(|region| self.start(region));
        for state in 0..self.states.len() {
            self.system.atoms.push(Atom::In(name.to_owned(), format!("S{state}")));
            self.add_transitions(state);
            self.add_bars(state);
            self.decorate(state);
        }
        self.talk();
        // A state that nothing else mentions must be there too.
        (0..self.states.len()).for_each(|state| self.line(format!("at S{state} : 0 {state}")));
        if self.system.lines[first..].iter().any(|line| mentions(line, "p")) {
            self.line("var p: Boolean".to_owned());
        }
        for region in self.regions.clone().into_iter().skip(1) {
            let owner = region.owner.map_or("machine".to_owned(), |state| format!("S{state}"));
            self.line(format!("in {owner} : {}", region.members.join(" | ")));
        }
    }

    fn line(&mut self, line: String) {
        self.system.lines.push(line);
    }

    fn arrow(&mut self, source: &str, label: &Label, target: &str) {
        let label = label.to_string();
        let tail = if label.is_empty() { "" } else { "--" };
        self.line(format!("{source} {tail}{label}--> {target}"));
    }

    fn pseudostate(&mut self, kind: &str, region: usize) -> String {
        self.pseudostates += 1;
        let key = format!("{kind} @{}", self.pseudostates);
        self.regions[region].members.push(key.clone());
        key
    }

    fn add_region(&mut self, owner: Option<usize>, depth: usize) {
        let region = self.regions.len();
        self.regions.push(Region { owner, ..Region::default() });
        let sizes = if depth == 0 { &[2, 2, 3] } else { &[1, 2, 2] };
        for _ in 0..self.system.pick(sizes) {
            let state = self.states.len();
            self.states.push(region);
            self.regions[region].members.push(format!("S{state}"));
            if depth < 2 && self.states.len() < 9 && self.chance(self.nesting / (1 + depth) as f64)
            {
                (0..self.system.pick(&[1, 1, 1, 2, 2, 3]))
                    .for_each(|_| self.add_region(Some(state), depth + 1));
            }
        }
        if self.chance(if depth == 0 { 0.12 } else { 0.35 }) {
            self.regions[region].end = Some(self.pseudostate("end", region));
        }
        if depth > 0 && self.chance(0.4) {
            let kind = self.system.pick(&["H", "H*"]);
            self.regions[region].history = Some(self.pseudostate(kind, region));
        }
    }

    /// The region and those around it, from the inside out.
    fn around(&self, region: usize) -> Vec<usize> {
        let outer = |&region: &usize| self.regions[region].owner.map(|state| self.states[state]);
        std::iter::successors(Some(region), outer).collect()
    }

    fn regions_of(&self, owner: Option<usize>) -> Vec<usize> {
        (0..self.regions.len()).filter(|&region| self.regions[region].owner == owner).collect()
    }

    fn are_parallel(&self, one: usize, other: usize) -> bool {
        let is_beside =
            |a: usize, b: usize| a != b && self.regions[a].owner == self.regions[b].owner;
        self.around(one).iter().any(|&a| self.around(other).iter().any(|&b| is_beside(a, b)))
    }

    fn state_in(&mut self, region: usize, at_any_depth: bool) -> String {
        let is_inside =
            |own: usize| own == region || at_any_depth && self.around(own).contains(&region);
        let states: Vec<_> =
            (0..self.states.len()).filter(|&own| is_inside(self.states[own])).collect();
        format!("S{}", self.system.pick(&states))
    }

    /// Where a transition from a vertex of `region` may end.
    fn target(&mut self, region: usize, may_leave: bool) -> String {
        let reachable = (0..self.regions.len()).filter(|&other| {
            !self.are_parallel(region, other) && (may_leave || self.around(other).contains(&region))
        });
        let reachable: Vec<_> = reachable.collect();
        let other = if self.chance(0.45) { region } else { self.system.pick(&reachable) };
        let Region { end, history, .. } = self.regions[other].clone();
        match (end, history) {
            (_, Some(history)) if !self.around(region).contains(&other) && self.chance(0.8) => {
                history
            }
            (Some(end), _) if self.chance(0.35) => end,
            _ if may_leave && self.chance(0.02) => self.pseudostate("kill", region),
            _ => self.state_in(other, false),
        }
    }

    fn bare_label(&mut self, trigger: &str) -> Label {
        let effects =
            if self.chance(0.3) { Vec::from_iter(self.behaviour(trigger)) } else { Vec::new() };
        Label { effects, ..Label::default() }
    }

    fn start(&mut self, region: usize) {
        let (start, label) = (self.pseudostate("start", region), self.bare_label(""));
        let is_deep = self.chance(0.1);
        let first = self
            .branching(region, "", false, 0.08)
            .unwrap_or_else(|| self.state_in(region, is_deep));
        self.arrow(&start, &label, &first);
        if let Some(history) = self.regions[region].history.clone().filter(|_| self.chance(0.3)) {
            let (label, target) = (self.bare_label(""), self.state_in(region, is_deep));
            self.arrow(&history, &label, &target);
        }
    }

    /// Perhaps a new choice or junction, with all that leaves it.
    fn branching(
        &mut self,
        region: usize,
        trigger: &str,
        may_leave: bool,
        share: f64,
    ) -> Option<String> {
        let condition = self.condition(trigger).filter(|_| self.chance(share))?;
        let is_choice = self.chance(0.5);
        let vertex = self.pseudostate(if is_choice { "<>" } else { "()" }, region);
        let is_in_parallel = (0..self.regions.len()).any(|other| self.are_parallel(region, other));
        let may_leave = may_leave && !(is_choice && is_in_parallel);
        let opposite = self.system.pick(&["else".to_owned(), format!("not ({condition})")]);
        let other = if self.is_careful() { opposite } else { self.condition(trigger)? };
        let loops = is_choice && other == "else" && condition.starts_with('x') && self.chance(0.15);
        for (at, guard) in [condition, other].into_iter().enumerate() {
            let mut label = Label { guards: vec![guard], ..self.bare_label(trigger) };
            let target = if loops && at == 0 {
                label.effects = vec![
                    if self.is_careful() { "x := (x + 1) mod 3" } else { "x := 1" }.to_owned(),
                ];
                vertex.clone()
            } else {
                let further = self.branching(region, trigger, may_leave, share / 2.0);
                further.unwrap_or_else(|| self.target(region, may_leave))
            };
            self.arrow(&vertex, &label, &target);
        }
        Some(vertex)
    }

    fn add_transitions(&mut self, state: usize) {
        let (name, region, inner) =
            (format!("S{state}"), self.states[state], self.regions_of(Some(state)));
        let count = if self.is_careful() {
            self.system.pick(&[1, 2, 2])
        } else {
            self.system.pick(&[0, 1, 2])
        };
        for at in 0..count {
            let trigger = self.trigger();
            let label = self.label(state, &trigger);
            if at == 0 && self.chance(0.6) {
                // Most regions are rings, so that most states are reached.
                let mut ring =
                    (1..=self.states.len()).map(|step| (state + step) % self.states.len());
                let next = ring.find(|&own| self.states[own] == region).unwrap();
                self.arrow(&name, &label, &format!("S{next}"));
            } else if self.chance(0.15) {
                self.line(format!("on {name} : {label}"));
            } else if !inner.is_empty() && self.chance(0.2) {
                let inner = self.system.pick(&inner);
                let history = self.regions[inner].history.clone().filter(|_| self.chance(0.3));
                let target = history.unwrap_or_else(|| self.state_in(inner, true));
                self.line(format!("{name} ..{label}..> {target}"));
            } else {
                let target = self
                    .branching(region, &trigger, true, 0.3)
                    .unwrap_or_else(|| self.target(region, true));
                self.arrow(&name, &label, &target);
            }
            if label.guards.len() == 1 && self.chance(0.2) {
                let label =
                    Label { guards: vec!["else".to_owned()], ..self.plain_label(state, &trigger) };
                let target = self.target(region, true);
                self.arrow(&name, &label, &target);
            }
        }
        let can_complete = inner.iter().all(|&own| self.regions[own].end.is_some());
        if can_complete && self.chance(if inner.is_empty() { 0.15 } else { 0.8 }) {
            let (label, target) = (self.label(state, ""), self.target(region, true));
            // Completions that only lead onwards form no cycle.
            if target > name || !inner.is_empty() || !self.is_careful() {
                self.arrow(&name, &label, &target);
            }
        }
    }

    /// Forks and joins for a state with several regions, and points for a state with one.
    fn add_bars(&mut self, state: usize) {
        let (region, inner) = (self.states[state], self.regions_of(Some(state)));
        let beside: Vec<_> =
            (0..self.states.len()).filter(|&own| self.states[own] == region).collect();
        let other = self.system.pick(&beside);
        for is_entry in [true, false] {
            if inner.is_empty() || !self.chance(if inner.len() > 1 { 0.4 } else { 0.2 }) {
                continue;
            }
            let (trigger, is_point) = (self.trigger(), inner.len() == 1);
            let vertex = match (is_point, is_entry) {
                (false, _) => self.pseudostate("||", region),
                (true, true) => format!(">> in{state}"),
                (true, false) => format!("<< out{state}"),
            };
            self.system.lines.extend(is_point.then(|| format!("points S{state} : {vertex}")));
            let outer = if is_entry { self.label(other, &trigger) } else { self.bare_label("") };
            let ends = [format!("S{other}"), vertex.clone()];
            self.arrow(&ends[usize::from(!is_entry)], &outer, &ends[usize::from(is_entry)]);
            for &own in inner.iter().take(2) {
                let ends = [vertex.clone(), self.state_in(own, false)];
                let mut label = if is_point { self.bare_label("") } else { Label::default() };
                if is_point && !is_entry {
                    label.trigger = self.outside();
                }
                self.arrow(&ends[usize::from(!is_entry)], &label, &ends[usize::from(is_entry)]);
            }
        }
    }

    fn decorate(&mut self, state: usize) {
        // An instance has ended in a state without transitions, so there a do activity is moot.
        let has_transition =
            self.heard.iter().any(|(own, trigger)| *own == state && !trigger.is_empty());
        for (word, share) in
            [("entry", 0.25), ("exit", 0.25), ("do", if has_transition { 0.1 } else { 0.0 })]
        {
            if let Some(text) = self.behaviour("").filter(|_| self.chance(share)) {
                self.line(format!("{word} S{state} : {text}"));
            }
        }
        if self.chance(0.2) {
            let trigger = self.trigger();
            self.system
                .lines
                .extend((trigger != "after(1)").then(|| format!("defer S{state} : {trigger}")));
        }
        let rare = if self.is_careful() { 0.02 } else { 0.2 };
        for (note, share) in [("#end", 0.2), ("#progress", rare / 2.0), ("invariant: x < 2", rare)]
        {
            if self.chance(share) && (self.has_data || note.starts_with('#')) {
                self.line(format!("note S{state} : {note}"));
            }
        }
    }

    /// Sends each of its signals at least once, and with care, is ready for all that can come.
    fn talk(&mut self) {
        let tops: Vec<_> = (0..self.states.len()).filter(|&own| self.states[own] == 0).collect();
        for link in self.links(|link| link.from) {
            let (state, trigger) = (self.system.pick(&tops), self.outside());
            let (mut label, target) = (self.plain_label(state, &trigger), self.target(0, true));
            self.add_send(&mut label, &link);
            self.arrow(&format!("S{state}"), &label, &target);
            if self.system.waits {
                self.line(format!("var wait{} = 0", link.signal));
                for state in &tops {
                    self.line(format!("on S{state} : {0}k / wait{0} := 0", link.signal));
                }
            }
        }
        for link in self.links(|link| link.to) {
            for &state in &tops {
                if !self.heard.contains(&(state, link.trigger())) && self.is_careful() {
                    let label = self.plain_label(state, &link.trigger());
                    self.line(format!("on S{state} : {label}"));
                }
            }
            if self.heard.iter().any(|(_, trigger)| *trigger == link.trigger()) {
                self.system.atoms.push(Atom::Queued(NAMES[self.who].to_owned(), link.signal));
            }
        }
        if self.has_data && !self.is_careful() && self.chance(0.3) {
            let [first, second] = [(); 2].map(|()| self.system.pick(&tops));
            self.line(format!("var late\non S{first} : after(2) / late := 1"));
            self.line(format!("on S{second} : after(3) / assert late = 1"));
        }
    }
}
