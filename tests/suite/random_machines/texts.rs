//! Triggers, guards and statements. Values stay small, so that every state can be listed.

use super::{Drawer, Link, NAMES};

#[derive(Clone, Default)]
pub struct Label {
    pub trigger: String,
    pub guards: Vec<String>,
    pub effects: Vec<String>,
}

impl std::fmt::Display for Label {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let guard = (!self.guards.is_empty()).then(|| format!("[{}]", self.guards.join(" and ")));
        let effect = (!self.effects.is_empty()).then(|| format!("/ {}", self.effects.join("; ")));
        let parts = [Some(self.trigger.clone()), guard, effect];
        f.write_str(parts.into_iter().flatten().collect::<Vec<_>>().join(" ").trim())
    }
}

impl Drawer<'_> {
    pub(super) fn chance(&mut self, share: f64) -> bool {
        self.system.chance(share)
    }

    pub(super) fn is_careful(&mut self) -> bool {
        self.system.chance(self.system.care)
    }

    pub(super) fn links(&self, end: fn(&Link) -> usize) -> Vec<Link> {
        self.system.links.iter().filter(|link| end(link) == self.who).cloned().collect()
    }

    /// `trigger` says which names the text may use.
    pub(super) fn condition(&mut self, trigger: &str) -> Option<String> {
        let mut all = Vec::new();
        all.extend(["x = 0", "x > 0", "x < 2", "x <> 1"].iter().filter(|_| self.has_data));
        all.extend(
            ["n > 0", "n = 1", "n > 1", "n mod 3 = 0"].iter().filter(|_| trigger.ends_with("(n)")),
        );
        all.extend(["p"].iter().filter(|_| trigger.starts_with("Out")));
        all.extend(match self.system.shared {
            Some("g") => &["g", "not g", "g"][..],
            Some(_) => &["s = 0", "s > 0", "s < 2"],
            None => &[],
        });
        (!all.is_empty()).then(|| self.system.pick::<&str>(&all).to_owned())
    }

    /// Most of these give another result in another order.
    pub(super) fn statement(&mut self, trigger: &str) -> Option<String> {
        let mut all = Vec::new();
        if self.has_data {
            all.extend(["x := (x + 1) mod 3", "x := (2 * x) mod 3", "x := 0", "x := 1"]);
            all.extend(["x := n mod 3"; 3].iter().filter(|_| trigger.ends_with("(n)")));
            if !self.is_careful() || self.chance(0.05) {
                all.extend(["assert x < 2", "assert x <> 1", "assert 2 div x > 0"]);
            }
        }
        let shared = self.system.shared;
        match shared {
            Some("g") => all.extend(["g := true", "g := false", "g := not g"]),
            Some(_) if self.is_careful() => all.extend(["s := 2 - s", "s := 1", "s := 0"]),
            Some(_) => all.extend(["s := s + 1", "s := s - 1", "assert s < 2"]),
            None => {}
        }
        (!all.is_empty()).then(|| self.system.pick(&all).to_owned())
    }

    fn send(&mut self, link: &Link, trigger: &str) -> String {
        let mut arguments = vec!["(1)", "(0)"];
        arguments.extend(["(x)"; 2].iter().filter(|_| self.has_data));
        arguments.extend(["(n mod 3)", "(n)"].iter().filter(|_| trigger.ends_with("(n)")));
        let argument = if link.has_argument { self.system.pick(&arguments) } else { "" };
        format!("send {}{argument} to {}", link.signal, NAMES[link.to])
    }

    /// An entry, exit or do behaviour, or the effect of a transition that leaves a pseudostate.
    pub(super) fn behaviour(&mut self, trigger: &str) -> Option<String> {
        let links = self.links(|link| link.from);
        if links.is_empty() || !self.chance(if self.system.waits { 0.03 } else { 0.25 }) {
            return self.statement(trigger);
        }
        let link = self.system.pick(&links);
        Some(self.send(&link, trigger))
    }

    pub(super) fn outside(&mut self) -> String {
        let trigger =
            self.system.pick(&["Out#1", "Out#1", "Out#2", "Out#2", "Out#3(n)", "after(1)"]);
        trigger.replace('#', NAMES[self.who])
    }

    pub(super) fn trigger(&mut self) -> String {
        let links = self.links(|link| link.to);
        if links.is_empty() || self.chance(0.5) {
            return self.outside();
        }
        self.system.pick(&links).trigger()
    }

    /// A label that does only what the way of talking asks for.
    pub(super) fn plain_label(&mut self, state: usize, trigger: &str) -> Label {
        self.heard.push((state, trigger.to_owned()));
        let mut links = self.links(|link| link.to).into_iter();
        let link = links.find(|link| self.system.waits && link.trigger() == trigger);
        let answer = link.map(|link| format!("send {}k to {}", link.signal, NAMES[link.from]));
        Label { trigger: trigger.to_owned(), guards: Vec::new(), effects: Vec::from_iter(answer) }
    }

    pub(super) fn label(&mut self, state: usize, trigger: &str) -> Label {
        let mut label = self.plain_label(state, trigger);
        if self.chance(0.3) {
            label.guards.extend(self.condition(trigger));
        }
        if self.chance(0.4) {
            label.effects.extend(self.statement(trigger));
        }
        for link in self.links(|link| link.from) {
            let could_echo = trigger.starts_with('M') && link.to <= self.who;
            if self.chance(0.25) && !(could_echo && self.is_careful()) {
                self.add_send(&mut label, &link);
            }
        }
        label
    }

    pub(super) fn add_send(&mut self, label: &mut Label, link: &Link) {
        if self.system.waits {
            label.guards.insert(0, format!("wait{} = 0", link.signal));
            label.effects.push(format!("wait{} := 1", link.signal));
        }
        label.effects.push(self.send(link, &label.trigger));
    }
}
