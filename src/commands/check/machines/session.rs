//! One run of a system of machines, made step by step and judged as it goes.

use super::super::Checks;
use super::examination::{Subject, watch};
use super::findings;
use crate::base::Table;
use crate::base::text::name_key;
use crate::exec::{Conditions, Decider, Mishap, Offer, Simulation, Taken};
use crate::explore::machines::Standstill;
use crate::logic::{Set, State};
use crate::outcome::{Code, Finding, Severity, Simulated, Standing, Verdict};
use crate::program::machines::{Ensemble, EventId, InstanceId};
use crate::system::machines::{Halt, Phase, Stimulus};

/// Machines that talk for ever never come to rest, so each gets this many steps between two events.
const STEPS_TO_SETTLE: usize = 50;

#[derive(Clone)]
pub struct Session<'s> {
    pub simulation: Simulation<'s, 's>,
    subject: &'s Subject<'s>,
    findings: Vec<Finding>,
    has_stopped: bool,
    /// Whether an outside event has come while a machine still had work.
    is_hurried: bool,
    /// The number of each instance's last step.
    last_moved: Table<InstanceId, usize>,
}

/// Lets `perform` make a run of `ensemble`, whose `shared` variables start with these values.
pub fn simulate<T>(
    ensemble: &Ensemble,
    checks: &Checks,
    shared: &State,
    perform: impl FnOnce(Session) -> T,
) -> T {
    let subject = &Subject::new(ensemble, checks, false);
    let conditions = Conditions { queue: checks.queue, quiet: checks.quiet };
    perform(Session {
        simulation: Simulation::new(&subject.plans, conditions, shared),
        subject,
        findings: Vec::new(),
        has_stopped: false,
        is_hurried: false,
        last_moved: Table::filled(subject.plans.len(), 0),
    })
}

impl Session<'_> {
    pub fn has_stopped(&self) -> bool {
        self.has_stopped
    }

    pub fn offers(&self) -> Vec<Offer> {
        if self.has_stopped { Vec::new() } else { self.simulation.offers() }
    }

    pub fn is_outside(&self, offer: Offer) -> bool {
        self.simulation.plans[offer.instance].comes_from_outside(offer.stimulus)
    }

    /// The offer in a menu, as `Door: Open(code), from outside`.
    pub fn describe(&self, offer: Offer) -> String {
        let instance = self.simulation.plans[offer.instance].instance;
        let what = self.simulation.describe(offer);
        let what = match offer.stimulus {
            Stimulus::Message(_) => format!("take {what}"),
            Stimulus::Outside(event) => {
                let names = instance.events[event].parameters.iter().map(|(var, _)| var.name());
                match crate::base::text::joined(names, ", ") {
                    names if names.is_empty() => format!("{what}, from outside"),
                    names => format!("{what}({names}), from outside"),
                }
            }
            _ => what,
        };
        format!("{}: {what}", instance.name)
    }

    /// The outside events that `name` means: an event, perhaps after its instance and a dot.
    pub fn events_named(&self, name: &str) -> Vec<(InstanceId, EventId)> {
        let (key, mut found) = (name_key(name), Vec::new());
        for (id, plan) in self.simulation.plans.iter() {
            for (event, own) in plan.instance.events.iter().filter(|own| own.1.outside.is_some()) {
                let in_full = format!("{}.{}", plan.instance.name, own.name);
                if key == name_key(&own.name) || key == name_key(&in_full) {
                    found.push((id, event));
                }
            }
        }
        found
    }

    /// Takes the `number`th offer, counted from 0. Says whether that made a step.
    pub fn take(&mut self, number: usize, decider: &mut dyn Decider) -> bool {
        let offers = self.offers();
        let Some(&offer) = offers.get(number) else { return false };
        let taken = self.simulation.take_offer(offer, decider);
        if matches!(taken, Taken::Declined) {
            return false;
        }
        self.last_moved[offer.instance] = self.simulation.run.steps.len();
        self.is_hurried |=
            self.is_outside(offer) && !offers.iter().all(|&own| self.is_outside(own));
        if let Taken::Stopped(mishap) = taken {
            self.stop(&mishap);
            return true;
        } else if matches!(taken, Taken::Unexpected) {
            self.add(findings::unexpected(&self.simulation));
        }
        self.judge_rules();
        if let Some(mishap) = self.simulation.audit() {
            self.stop(&mishap);
        }
        true
    }

    /// Those that one state can break. The others are about all runs, or about an endless one.
    fn judge_rules(&mut self) {
        if self.simulation.configurations.rows().any(|own| own.phase == Phase::Starting) {
            return;
        }
        for rule in &self.subject.ensemble.rules {
            let holds = &mut |at| Some(self.simulation.holds(rule.atoms.get(at)?));
            if watch(&rule.formula)
                .is_some_and(|own| own.is_fault && own.formula.holds(holds) == Some(true))
            {
                self.add(findings::broken_rule(self.subject, rule, Some(&self.simulation)));
            }
        }
    }

    /// The instances that have a step now, and all those that they might give one later.
    fn may_move(&self) -> Set<InstanceId> {
        let (system, links) = (&self.simulation, &self.subject.links);
        let offers = system.offers();
        let has_held_back =
            system.conditions.quiet && !offers.iter().all(|&own| self.is_outside(own));
        if has_held_back || !offers.is_empty() && !system.doubted.is_empty() {
            return system.plans.ids().collect();
        }
        let mut wakes = Table::<InstanceId, _>::filled(system.plans.len(), Vec::new());
        for (id, plan) in system.plans.iter() {
            let own = &system.configurations[id];
            let awaited: Set<EventId> = own.triggers(plan).collect();
            for &(sender, event) in &links.sent[id] {
                if awaited.contains(&event) || own.may_defer(plan, event) {
                    wakes[sender].push(id);
                }
            }
            for &sender in links.senders[id].iter().filter(|_| links.is_mortal[id]) {
                wakes[sender].push(id);
            }
        }
        links.sharers.iter().for_each(|&id| wakes[id].extend(&links.sharers));
        let moving = offers.iter().map(|offer| offer.instance);
        crate::base::closure(moving, |id| wakes[id].iter().copied()).into_iter().collect()
    }

    /// Where machines wait only for each other, no search is needed to see a deadlock.
    fn judge_standstill(&mut self) {
        let (Simulation { configurations, plans, .. }, system) =
            (&self.simulation, &self.simulation);
        let moving = self.may_move();
        let is_home_enough =
            !moving.is_empty() || configurations.rows().any(|own| own.phase == Phase::Ended);
        let rests = |id: InstanceId| {
            configurations[id].is_at_rest(&plans[id])
                || is_home_enough && configurations[id].is_at_home()
        };
        let stuck = plans.ids().filter(|id| !moving.contains(id) && !rests(*id)).collect();
        let standstill = Standstill { node: 0, stuck, restless: Vec::new() };
        for finding in findings::standstill(self.subject, system, &standstill) {
            self.add(finding);
        }
    }

    /// Tests the invariants again, with the outside inputs that `decider` gives.
    pub fn audit(&mut self, decider: &mut dyn Decider) {
        if !self.has_stopped {
            self.simulation.audit_with(None, decider).iter().for_each(|mishap| self.stop(mishap));
        }
    }

    fn stop(&mut self, mishap: &Mishap) {
        let is_cut = self.is_hurried && matches!(mishap.halt, Halt::Fault(Code::QueueOverflow, _));
        let describe = if is_cut { findings::cut } else { findings::finding_of };
        self.add(describe(&self.simulation, mishap));
        self.has_stopped = true;
    }

    fn add(&mut self, mut finding: Finding) {
        let matters = |(_, changes): &&(String, Vec<_>)| {
            finding.severity == Severity::Error
                && !(findings::is_about_control(&finding) && changes.is_empty())
        };
        if let Some((text, _)) = self.simulation.unread.iter().find(matters) {
            finding = findings::depending_on(text, finding);
        }
        if !self.findings.iter().any(|known| known.is_same_as(&finding)) {
            self.findings.push(Finding { counterexample: None, ..finding });
        }
    }

    /// Lets the machines take turns until only the outside can move them.
    pub fn settle(&mut self, decider: &mut dyn Decider) {
        let (mut left, mut declined) = (STEPS_TO_SETTLE * self.last_moved.len(), Set::default());
        while left > 0 {
            let offers = self.offers().into_iter().enumerate();
            let own =
                offers.filter(|(_, offer)| !self.is_outside(*offer) && !declined.contains(offer));
            let Some((number, offer)) = own.min_by_key(|(_, own)| self.last_moved[own.instance])
            else {
                return;
            };
            if self.take(number, decider) {
                left -= 1;
                declined.clear();
            } else {
                declined.insert(offer);
            }
        }
    }

    pub fn standings(&self) -> Vec<Standing> {
        let simulation = &self.simulation;
        let standing = |id: InstanceId| Standing {
            instance: simulation.plans[id].instance.name.clone(),
            states: simulation.state_names(id),
            queue: simulation.queue_shown(id),
        };
        simulation.plans.ids().map(standing).collect()
    }

    pub fn report(&self) -> Simulated {
        // A deadlock stays, and may grow, so only the last one is told.
        let mut judged = self.clone();
        if !self.has_stopped {
            judged.judge_standstill();
        }
        let has = |severity| judged.findings.iter().any(|finding| finding.severity == severity);
        let verdict = match has(Severity::Error) {
            true => Some(Verdict::Violated),
            false => has(Severity::Unknown).then_some(Verdict::Unknown),
        };
        Simulated {
            system: self.subject.ensemble.name.clone(),
            run: self.simulation.shown(),
            standings: self.standings(),
            offers: self.offers().into_iter().map(|offer| self.describe(offer)).collect(),
            verdict,
            findings: judged.findings,
        }
    }
}
