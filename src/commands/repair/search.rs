//! The search for the repairs of an activity: one edit, then two that belong together, then one for
//! each fault in turn.

use std::cmp::Reverse;

use super::candidates::{Material, Round};
use super::liveliness::{overrules, steps, unreached};
use super::samples::{Played, Sample, drawn};
use super::standard::{Ruling, Trial, position};
use super::vocabulary::{missing_actions, vocabulary};
use crate::exec::Ending;
use crate::logic::{OrderedMap, OrderedSet};
use crate::model::edit::is_added;
use crate::outcome::{Code, Outcome, Severity};
use crate::program::{Context, Edit, Program, sites, understand};
use crate::sofl::{Process, Role};
use crate::system::Net;

const MOST_EDITS: usize = 5;
/// How many of the edits that mend a part are followed up.
const LEADS: usize = 3;
/// Once there is a repair, how many more candidates are tried for other ones.
const AFTERTHOUGHTS: usize = 250;
/// How many drawn samples that fail are kept. Each is run for every candidate.
const MOST_FAILING: usize = 5;

/// The steps of a run that is still worth repeating for every candidate.
const LONGEST_RUN: usize = 20_000;

const TOO_LONG: &str = "No repair was looked for: the failing run is too long to try edits on.";

const UNEXPLAINED: &str = "No repair can be proved while a step is unexplained. Say in the glossary \
    what the steps in prose do, or pass `--prose skip`.";

const GAP: &str = "No edit of the diagram can mend this: the specification has no scenario for \
    some valid inputs.";

pub fn repairs(trial: &mut Trial) -> Vec<Vec<Edit>> {
    let (context, outcome) = (trial.context, trial.outcome);
    let mut entries = context.specification.iter().flat_map(|own| &own.entries);
    let entry = entries.find(|own| outcome.process.as_ref() == Some(&own.name));
    let Some(at) = position(context, outcome) else { return Vec::new() };
    let process = entry.and_then(|own| own.process.as_ref().ok());
    let reader =
        Reader { at, process, has_contract: process.is_some() && trial.standard.options.is_some() };
    let Some(original) = reader.net(context) else { return Vec::new() };
    if original.elements.len() > trial.budget.nodes {
        return Vec::new();
    }
    if reader.has_contract && !original.notes.unexplained.is_empty() {
        trial.obstacle = Some(UNEXPLAINED);
        return Vec::new();
    }
    if outcome.findings.iter().any(|own| own.code == Code::UnmatchedPath) {
        trial.obstacle = Some(GAP);
        return Vec::new();
    }
    let mut runs = outcome.findings.iter().filter_map(|own| own.counterexample.as_ref());
    if runs.any(|run| run.steps.last().is_some_and(|step| step.number > LONGEST_RUN)) {
        trial.obstacle = Some(TOO_LONG);
        return Vec::new();
    }
    let mut search = Search {
        trial,
        reader,
        samples: Vec::new(),
        original,
        found: Vec::new(),
        afterthoughts: AFTERTHOUGHTS,
    };
    search.learn(outcome);
    let mut failing = 0;
    for sample in drawn(&search.original, if search.trial.budget.is_glance { 1 } else { 3 }) {
        let played = sample.play(&search.original, reader.has_contract);
        failing += usize::from(played.badness > 0);
        if played.ending.is_some() && (played.badness == 0 || failing <= MOST_FAILING) {
            search.samples.push(sample);
        }
    }
    search.extend(&[], outcome);
    let mut found = search.found;
    let least = found.iter().map(Found::flaws).min();
    found.retain(|own| Some(own.flaws()) == least);
    found.sort_by_key(|own| (own.edits.len(), own.adds(), own.warnings));
    found.into_iter().map(|own| own.edits).collect()
}

struct Found {
    edits: Vec<Edit>,
    warnings: usize,
    /// Whether it newly changes an input, or a store of which the specification says nothing.
    is_loose: bool,
    /// How many steps no run reaches, as none did before.
    dead: usize,
}

impl Found {
    /// One that has more of these than another is not shown.
    fn flaws(&self) -> (bool, usize) {
        (self.is_loose, self.dead)
    }

    fn adds(&self) -> bool {
        self.edits.iter().any(Edit::adds)
    }
}

fn changed_inputs(net: &Net) -> OrderedSet<&str> {
    let inputs = net.process.variables.iter().filter(|own| own.role == Role::Input);
    let written = || net.transitions.rows().flat_map(|step| step.written());
    let changed = inputs.filter(|own| written().any(|var| *var == own.current));
    changed.map(|own| own.name.as_str()).collect()
}

/// Reads the activity as the command that judges it does.
#[derive(Clone, Copy)]
struct Reader<'a> {
    at: usize,
    process: Option<&'a Process>,
    has_contract: bool,
}

impl Reader<'_> {
    fn program<'c>(&self, context: Context<'c>) -> Option<Program<'c>> {
        understand(context, context.model.activities.get(self.at)?, self.process).ok()
    }

    fn net(&self, context: Context) -> Option<Net> {
        Some(Net::of(&self.program(context)?))
    }
}

/// The model with some edits made, as the start for more.
struct Base<'e> {
    edits: &'e [Edit],
    net: Net,
    /// For each sample that has been run on it.
    badness: Vec<usize>,
    /// The last judgement that is known of it, or of the model before its last edit.
    outcome: &'e Outcome,
    /// The candidates that mend a part.
    leads: Vec<(Vec<Edit>, Option<Outcome>)>,
}

struct Search<'s, 't, 'a> {
    trial: &'s mut Trial<'t, 'a>,
    reader: Reader<'a>,
    original: Net,
    samples: Vec<Sample>,
    found: Vec<Found>,
    afterthoughts: usize,
}

/// The nodes that all `failing` runs come to, and those that only some do. The first of each are the
/// `blamed` ones, then those that the fewest other runs pass, then the latest.
fn suspects(net: &Net, runs: &[Played], blamed: &OrderedSet<String>) -> [OrderedSet<String>; 2] {
    let mut counts: OrderedMap<&String, [usize; 2]> =
        net.elements.rows().map(|own| (&own.id, [0; 2])).collect();
    for run in runs {
        let ids = run.passed.iter().chain(&run.waiting).map(|&own| &net.elements[own].id);
        for id in ids.collect::<OrderedSet<_>>() {
            let [failing, passing] = counts.entry(id).or_default();
            *(if run.badness > 0 { failing } else { passing }) += 1;
        }
    }
    let first = runs.iter().filter(|run| run.badness > 0).take(1).flat_map(|run| &run.passed);
    let order: OrderedSet<&String> = first.map(|&own| &net.elements[own].id).collect();
    counts.sort_by_cached_key(|id, [failing, passing]| {
        (Reverse(*failing), !blamed.contains(*id), *passing, Reverse(order.get_index_of(id)))
    });
    let all = runs.iter().filter(|run| run.badness > 0).count();
    let those = |keeps: &dyn Fn(usize) -> bool| {
        counts
            .iter()
            .filter(|(_, [failing, _])| keeps(*failing))
            .map(|(id, _)| (*id).clone())
            .collect()
    };
    [those(&|failing| failing == all), those(&|failing| 0 < failing && failing < all)]
}

impl Search<'_, '_, '_> {
    fn learn(&mut self, outcome: &Outcome) {
        let runs = outcome.findings.iter().filter_map(|own| own.counterexample.as_ref());
        for sample in runs.take(4).map(Sample::from) {
            if !self.samples.contains(&sample) {
                self.samples.push(sample);
            }
        }
    }

    fn is_over(&self) -> bool {
        let budget = &self.trial.budget;
        budget.is_spent() || self.found.len() >= budget.wanted() || self.afterthoughts == 0
    }

    /// The net with `edits` made, unless they turn a formal text into prose.
    fn net(&mut self, edits: &[Edit]) -> Option<Net> {
        let (reader, budget) = (self.reader, &mut self.trial.budget);
        budget.reading = budget.reading.saturating_sub(20 + self.original.elements.len() / 4);
        let net = self.trial.revision.with(edits, |context| reader.net(context))?;
        let unread = |net: &Net| {
            let notes = &net.notes;
            [
                notes.unexplained.len(),
                notes.prose_conditions.len(),
                notes.skipped_prose,
                notes.words.len(),
            ]
        };
        unread(&net)
            .into_iter()
            .zip(unread(&self.original))
            .all(|(new, old)| new <= old)
            .then_some(net)
    }

    /// Looks for what `edits` still lack.
    fn extend(&mut self, edits: &[Edit], outcome: &Outcome) -> Option<()> {
        let (net, reader) = (self.net(edits)?, self.reader);
        let runs: Vec<Played> =
            self.samples.iter().map(|own| own.play(&net, reader.has_contract)).collect();
        let material = self.material(edits, &net, &runs, outcome)?;
        let [common, partial] = suspects(&net, &runs, &material.blamed);
        let badness = runs.iter().map(|run| run.badness).collect();
        let mut base = Base { edits, net, badness, outcome, leads: Vec::new() };
        let is_glance = self.trial.budget.is_glance;
        let mut first = if is_glance { Round::GLANCE.to_vec() } else { Round::SINGLE.to_vec() };
        // Where a decision has no way on, a guard is likelier to be wrong than a node's kind.
        first.swap(0, usize::from(!material.stuck.is_empty()));
        if is_glance {
            return self.rounds(&mut base, &material, &first, &common);
        }
        for rounds in [&first[..], &Round::DOUBLE] {
            self.rounds(&mut base, &material, rounds, &common);
            // Two edits that mend what is there may be better liked than one that adds to it.
            if self.found.iter().any(|own| !own.adds()) {
                return Some(());
            }
            self.afterthoughts = AFTERTHOUGHTS;
        }
        // An edit that only some failing runs pass can only be a lead, so the likely ones are followed first.
        for rounds in Round::PARTIAL {
            if self.found.is_empty() {
                self.rounds(&mut base, &material, rounds, &partial);
            }
            for (lead, judged) in self.best_leads(&mut base) {
                if self.found.is_empty() && !self.is_over() {
                    self.extend(&lead, judged.as_ref().unwrap_or(outcome));
                }
            }
        }
        Some(())
    }

    fn material(
        &mut self,
        edits: &[Edit],
        net: &Net,
        runs: &[Played],
        outcome: &Outcome,
    ) -> Option<Material> {
        let reader = self.reader;
        let (sites, activities) = self.trial.revision.with(edits, |context| {
            let program = reader.program(context)?;
            let activities =
                program.routines.rows().filter_map(|own| context.model.position(own.activity));
            Some((sites(context, &program), activities.collect()))
        })?;
        let failing: Vec<&Played> = runs.iter().filter(|run| run.badness > 0).collect();
        let is_stuck = |run: &&&Played| matches!(&run.ending, Some(Ending::Failed(own)) if own.code == Code::StuckDecision);
        let stuck = failing.iter().filter(is_stuck).flat_map(|run| &run.waiting);
        let errors = outcome.findings.iter().filter(|own| own.severity != Severity::Warning);
        let vocabulary = vocabulary(net, &failing);
        Some(Material {
            missing_actions: missing_actions(net, &failing, &vocabulary, &sites),
            stuck: stuck.map(|&own| net.elements[own].id.clone()).collect(),
            blamed: errors.filter_map(|own| own.nodes.first().cloned()).collect(),
            sites,
            vocabulary,
            activities,
        })
    }

    fn rounds(
        &mut self,
        base: &mut Base,
        material: &Material,
        rounds: &[Round],
        suspects: &OrderedSet<String>,
    ) -> Option<()> {
        for &round in rounds {
            let candidates = self
                .trial
                .revision
                .with(base.edits, |own| material.candidates(own.model, round, suspects));
            for more in candidates {
                if self.is_over() || !base.edits.is_empty() && !self.found.is_empty() {
                    return None;
                }
                let rivals = |edit: &Edit| {
                    self.found.iter().flat_map(|own| &own.edits).any(|own| own.rivals(edit))
                };
                let undoes = |edit: &Edit| {
                    matches!(edit, Edit::Kind(..)) && base.edits.iter().any(|own| own.rivals(edit))
                };
                if !more.iter().any(|edit| rivals(edit) || undoes(edit)) {
                    self.afterthoughts -= usize::from(!self.found.is_empty());
                    self.attempt(base, Edit::chained(base.edits, &more));
                }
            }
        }
        Some(())
    }

    /// How badly the samples go on `net`, unless that is no better than on `base`.
    fn badness(&self, base: &mut Base, net: &Net) -> Option<usize> {
        let play = |sample: &Sample, net| sample.play(net, self.reader.has_contract).badness;
        let new: Vec<usize> =
            self.samples.iter().skip(base.badness.len()).map(|own| play(own, &base.net)).collect();
        base.badness.extend(new);
        let pairs = || self.samples.iter().zip(base.badness.iter().copied());
        let (mut sum, mut improves) = (0, false);
        for (sample, old) in pairs().filter(|(_, old)| *old > 0) {
            let new = sample.play(net, self.reader.has_contract).badness;
            if new > old {
                return None;
            }
            (sum, improves) = (sum + new, improves || new < old);
        }
        // The newest counterexamples are the likeliest to fail again.
        let mut passing = pairs().rev().filter(|(_, old)| *old == 0);
        let is_harmless =
            |(own, _): (&Sample, _)| own.play(net, self.reader.has_contract).badness == 0;
        ((improves || sum == 0) && passing.all(is_harmless)).then_some(sum)
    }

    fn attempt(&mut self, base: &mut Base, edits: Vec<Edit>) -> Option<()> {
        let net = self.net(&edits)?;
        let badness = self.badness(base, &net)?;
        if edits.iter().any(Edit::adds) && overrules(&net) {
            return None;
        } else if badness > 0 {
            base.leads.push((edits, None));
            return None;
        }
        let dead =
            self.dead_steps(&net).filter(|&dead| dead == 0 || !self.trial.budget.is_glance)?;
        match self.trial.rule(&edits) {
            Ruling::Mended(outcome) => {
                let edits = self.pruned(edits);
                let writes = |own: &Outcome| {
                    own.findings.iter().filter(|it| it.code == Code::UnconstrainedWrite).count()
                };
                let is_loose = writes(&outcome) > writes(self.trial.outcome)
                    || !changed_inputs(&net).is_subset(&changed_inputs(&self.original));
                self.found.push(Found {
                    edits,
                    warnings: outcome.count(Severity::Warning),
                    is_loose,
                    dead,
                });
            }
            Ruling::Fails(outcome) => {
                self.learn(&outcome);
                let errors = |own: &Outcome| own.count(Severity::Error);
                if base.badness.iter().any(|own| *own > 0)
                    || (1..errors(base.outcome)).contains(&errors(&outcome))
                {
                    base.leads.push((edits, Some(outcome)));
                }
            }
            Ruling::Rejected => {}
        }
        Some(())
    }

    /// To how many steps of `net` no run is known, unless one of them is new or had a run before.
    fn dead_steps(&self, net: &Net) -> Option<usize> {
        let effort = self.trial.standard.effort();
        let lost = unreached(net, steps(net), &self.samples, effort);
        let count = lost.len();
        let were_dead = !lost.iter().any(|id| is_added(id))
            && unreached(&self.original, lost, &self.samples, effort).len() == count;
        were_dead.then_some(count)
    }

    /// `edits`, less those that a later one has made needless.
    fn pruned(&mut self, mut edits: Vec<Edit>) -> Vec<Edit> {
        for at in (0..edits.len().saturating_sub(1)).rev() {
            let mut fewer = edits.clone();
            fewer.remove(at);
            let passes = self.net(&fewer).is_some_and(|net| {
                self.samples.iter().all(|own| own.play(&net, self.reader.has_contract).badness == 0)
                    && self.dead_steps(&net).is_some()
            });
            if passes && matches!(self.trial.rule(&fewer), Ruling::Mended(_)) {
                edits = fewer;
            }
        }
        edits
    }

    /// The leads that leave the least to mend, by all the samples that are known by now.
    fn best_leads(&mut self, base: &mut Base) -> Vec<(Vec<Edit>, Option<Outcome>)> {
        let mut scored = Vec::new();
        for (edits, outcome) in std::mem::take(&mut base.leads) {
            let net =
                (edits.len() < MOST_EDITS && !self.is_over()).then(|| self.net(&edits)).flatten();
            let Some((badness, net)) = net.and_then(|net| Some((self.badness(base, &net)?, net)))
            else {
                continue;
            };
            let errors = outcome.as_ref().map_or(usize::MAX, |own| own.count(Severity::Error));
            scored.push((
                (badness, if badness == 0 { errors } else { 0 }, edits.len()),
                edits,
                outcome,
                net,
            ));
        }
        scored.sort_by_key(|(score, ..)| *score);
        let mut best: Vec<(Vec<Edit>, _)> = Vec::new();
        for (_, edits, outcome, net) in scored {
            let is_rival = |(own, _): &(Vec<Edit>, _)| {
                own.last().zip(edits.last()).is_some_and(|(a, b)| a.rivals(b))
            };
            let most = if base.edits.is_empty() { LEADS } else { 1 };
            if best.len() < most && !best.iter().any(is_rival) && self.dead_steps(&net).is_some() {
                best.push((edits, outcome));
            }
        }
        best
    }
}
