//! `gate`: which findings are new, which the baseline knows, and which are waived.

mod baseline;
mod identity;
mod names;
mod waiver;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

pub use self::baseline::Baseline;
use self::baseline::{Record, translated};
use self::identity::{Key, keys, subject};
use self::names::Names;
pub use self::waiver::Waiver;
use crate::logic::{Map, Set};
use crate::model::Model;
use crate::outcome::{Code, Excuse, Finding, Outcome, Severity, Tally, Verdict};

/// All that the commands have found in one model file.
pub struct Judged<'a> {
    pub model: &'a Model,
    pub outcomes: Vec<&'a mut Outcome>,
}

pub struct Review<'a> {
    baseline: &'a Baseline,
    /// Whether today's findings become the baseline, so that all are known.
    records: bool,
    waivers: &'a [Waiver],
    /// The positions of the waivers that cover something.
    used: Set<usize>,
    gone: Vec<&'a Record>,
    today: Baseline,
    tally: Tally,
}

impl<'a> Review<'a> {
    pub fn new(baseline: &'a Baseline, records: bool, waivers: &'a [Waiver]) -> Self {
        let (used, gone, today, tally) = Default::default();
        Self { baseline, records, waivers, used, gone, today, tally }
    }

    /// Gives the findings of the `models`, each by its file, their excuses. Also gives today's baseline.
    ///
    /// Unless `all_were_judged`, nothing is said to be gone: it may be where nobody could look.
    pub fn of(
        mut self,
        models: BTreeMap<String, Judged>,
        allowed: &[Code],
        all_were_judged: bool,
    ) -> (Tally, Baseline) {
        let mut by_file = BTreeMap::<&str, Vec<&Record>>::new();
        for record in &self.baseline.findings {
            by_file.entry(&record.model).or_default().push(record);
        }
        // Another dialect may have another ending.
        let stem = |file: &str| Path::new(file).with_extension("");
        let left = by_file.keys().filter(|&&file| !models.contains_key(file));
        let mut left: BTreeMap<_, &str> = left.map(|&file| (stem(file), file)).collect();
        for (file, judged) in models {
            let records = by_file.remove(file.as_str());
            let records = records.or_else(|| by_file.remove(left.remove(&stem(&file))?));
            self.model(&file, &records.unwrap_or_default(), judged);
        }
        if all_were_judged {
            let gone = self.gone.into_iter().chain(by_file.into_values().flatten());
            let gone = gone.filter(|own| allowed.iter().all(|code| code.name() != own.code));
            self.tally.mended = gone.map(Record::mended).collect();
            self.tally.mended.sort();
            self.tally.mended.dedup();
            let waivers = self.waivers.iter().enumerate().filter(|(at, _)| !self.used.contains(at));
            self.tally.warnings = waivers.map(|(_, own)| own.unused()).collect();
        }
        (self.tally, self.today)
    }

    fn model(
        &mut self,
        file: &str,
        records: &[&'a Record],
        Judged { model, mut outcomes }: Judged,
    ) {
        for outcome in &mut outcomes {
            require_reason(outcome);
            outcome.findings.sort_by_key(|own| (own.severity, own.code == Code::Unexplored));
        }
        if outcomes.iter().all(|own| own.findings.is_empty()) {
            return self.gone.extend(records);
        }
        let names = &Names::of(model);
        let of_outcome = |outcome: &&mut Outcome| -> Vec<Vec<Key>> {
            outcome.findings.iter().map(|own| keys(names, outcome, own)).collect()
        };
        let all: Vec<_> = outcomes.iter().map(of_outcome).collect();
        let today: BTreeSet<Key> = all.iter().flatten().flatten().cloned().collect();
        let mut old = translated(records, names, &today);
        // What is said of a whole system is filed under one of its machines, and any of them will do.
        let mut systems = Map::default();
        for outcome in &outcomes {
            let machines = outcome.instances.iter().map(|(_, id)| names.diagrams.with_id(id));
            systems.extend(machines.map(|own| (own, subject(names, outcome))));
        }
        for key in old.iter_mut().filter_map(|(.., key)| key.as_mut()) {
            if key.element.is_none() && key.diagram.is_some() && !today.contains(key) {
                key.diagram = systems.get(&key.diagram).copied().unwrap_or(key.diagram);
            }
        }
        let known: Set<&Key> = old.iter().filter_map(|(.., key)| key.as_ref()).collect();
        let (mut counted, mut in_doubt) = (Set::default(), Set::default());
        for (outcome, all) in outcomes.into_iter().zip(&all) {
            let subject = subject(names, outcome);
            let mut all_are_waived = None;
            for (finding, keys) in outcome.findings.iter_mut().zip(all) {
                finding.excuse = if finding.code == Code::Unexplored && all_are_waived == Some(true)
                {
                    Some(Excuse::Waived("the findings that it lies behind are waived".to_owned()))
                } else {
                    self.excuse((file, names), subject, finding, keys, &known)
                };
                *all_are_waived.get_or_insert(true) &=
                    matches!(finding.excuse, Some(Excuse::Waived(_)));
                if finding.excuse.is_none() && finding.severity == Severity::Unknown {
                    in_doubt.extend(keys.iter().map(|key| key.diagram).chain([subject]));
                }
                let count = match finding.excuse {
                    Some(Excuse::Known) => &mut self.tally.known,
                    Some(Excuse::Waived(_)) => &mut self.tally.waived,
                    None if finding.severity == Severity::Warning => continue,
                    None => &mut self.tally.new,
                };
                *count += usize::from(counted.insert(keys));
            }
        }
        // A fault is not mended by making its diagram one that cannot be judged.
        let gone = old.iter().filter(|(_, diagram, key)| {
            key.as_ref().is_none_or(|key| !today.contains(key))
                && (diagram.is_none() || !in_doubt.contains(diagram))
        });
        self.gone.extend(gone.map(|(record, ..)| *record));
    }

    fn excuse(
        &mut self,
        (file, names): (&str, &Names),
        subject: Option<usize>,
        finding: &Finding,
        keys: &[Key],
        known: &Set<&Key>,
    ) -> Option<Excuse> {
        let (mut reason, mut is_new, mut is_known) = (None, false, false);
        for key in keys {
            let waivers = self.waivers.iter().enumerate();
            let mut is_waived = false;
            for (at, own) in
                waivers.filter(|(_, own)| own.covers((file, names), subject, finding, key))
            {
                self.used.insert(at);
                reason.get_or_insert(&own.reason);
                is_waived = true;
            }
            if !is_waived {
                self.today.findings.insert(Record::new(file, names, key));
                is_known = true;
                is_new |= !self.records && !known.contains(key);
            }
        }
        match reason {
            _ if is_new => None,
            Some(reason) if !is_known => Some(Excuse::Waived(reason.clone())),
            _ => Some(Excuse::Known),
        }
    }
}

/// A baseline holds findings, so a verdict short of `proved` needs one.
fn require_reason(outcome: &mut Outcome) {
    let is_explained = outcome.findings.iter().any(|own| own.severity != Severity::Warning);
    if !is_explained && !matches!(outcome.verdict, Verdict::Proved | Verdict::Violated) {
        let message = format!("the verdict is only `{}`", outcome.verdict.name());
        outcome.findings.insert(0, Finding::new(Code::Undecided, message).help("raise `--effort`"));
    }
}
