//! What a search has seen becomes an error only if the interpreter, on all the data, sees it too.

use super::attempt::Attempt;
use super::examination::{Examination, Question, Subject, watch};
use super::findings;
use crate::exec::{Conditions, LONG, Mishap, REPEATS, Script, Simulation, Taken};
use crate::explore::machines::{Others, Space, Suspect, Symptom, Trail};
use crate::logic::{Map, Set, State, Var};
use crate::outcome::{Code, Finding};
use crate::program::machines::InstanceId;
use crate::system::machines::{Halt, Stimulus};
use crate::witness::shrink::smallest;

/// The standstills that thorough work replays. Beyond those, the question stays open.
const MOST_TRIED: usize = 2_000;

pub struct Replayed<'s> {
    pub system: Simulation<'s, 's>,
    /// What became of the last step.
    pub last: Taken,
}

/// The run along `trail`, if there are values for it, and it does not stop before its last step.
pub fn replay<'s>(subject: &'s Subject, space: &mut Space, trail: Trail) -> Option<Replayed<'s>> {
    let symbols: Vec<Var> =
        trail.legs.iter().flat_map(|leg| &leg.reads).chain(&trail.shared).cloned().collect();
    let mut values = State::default();
    if !trail.condition.is(true) {
        let (prover, asked) = (space.prover(), trail.condition.vars());
        let model = prover.find(&trail.condition).example()?;
        values = smallest(prover, &trail.condition, &asked, model).state(&asked)?;
    }
    values.extend(
        symbols
            .iter()
            .filter(|var| !values.contains_key(*var))
            .map(|var| (var.clone(), var.ty().simplest()))
            .collect::<Vec<_>>(),
    );
    let value = |symbol: &Var| values.get(symbol).cloned();
    let shared = subject.ensemble.shared.iter().zip(&trail.shared);
    let shared =
        shared.filter_map(|((var, _), symbol)| Some((var.clone(), value(symbol)?))).collect();
    let conditions = Conditions { queue: subject.checks.queue, quiet: subject.checks.quiet };
    let (mut system, mut last) =
        (Simulation::new(&subject.plans, conditions, &shared), Taken::Done);
    for leg in &trail.legs {
        if !matches!(last, Taken::Done | Taken::Unexpected) {
            return None;
        }
        let inputs = leg.reads.iter().filter_map(value).collect();
        let script =
            &mut Script { choices: leg.choices.clone().into(), inputs, ..Script::default() };
        last = match leg.offer.stimulus {
            Stimulus::Audit => {
                system.run.witness.inputs.extend(script.inputs.iter().cloned());
                Taken::Stopped(system.audit_with(Some(leg.offer.instance), script)?)
            }
            _ => system.take_offer(leg.offer, script),
        };
    }
    system.run.repeats_from = trail.cycle.map(|leg| leg + 1);
    (!matches!(last, Taken::Declined)).then_some(Replayed { system, last })
}

/// What has become of the suspects of one search.
pub struct Judge<'s> {
    subject: &'s Subject<'s>,
    attempt: &'s Attempt,
    /// The question of each watch.
    watched: Vec<Question>,
    pub is_whole: bool,
    /// How many runs to each have been tried; all, once one was real.
    tried: Map<Symptom, usize>,
    tried_nodes: Set<u32>,
    /// The symptoms that may be unreal, by the questions that they keep open.
    doubts: Map<Symptom, Question>,
    /// Whether some runs are missing for another reason than a fault or a full queue.
    pub is_blocked: bool,
    pub is_cut: bool,
    /// Why a question stays open. Without one, why all do.
    pub gaps: Vec<(Option<Question>, Finding)>,
    still: Set<InstanceId>,
}

impl<'s> Judge<'s> {
    pub fn new(subject: &'s Subject<'s>, attempt: &'s Attempt, watched: Vec<Question>) -> Self {
        let view = &attempt.view;
        let is_whole = view.others == Others::Frozen && view.members.len() == subject.plans.len();
        let (tried, tried_nodes, doubts, is_blocked, is_cut, gaps, still) = Default::default();
        Self {
            subject,
            attempt,
            watched,
            is_whole,
            tried,
            tried_nodes,
            doubts,
            is_blocked,
            is_cut,
            gaps,
            still,
        }
    }

    pub fn add_gap(&mut self, question: Option<Question>, gap: Finding) {
        self.gaps.push((question, gap));
    }

    pub fn doubts(&self, question: Question) -> bool {
        self.doubts.values().any(|own| *own == question)
            || matches!(question, Question::Faults(id) if self.still.contains(&id))
    }

    /// Whether to go on could no longer give what it was begun for.
    pub fn is_hopeless(&self) -> bool {
        self.is_blocked || self.attempt.questions.iter().any(|own| self.doubts(*own))
    }

    /// Adds an error, unless its run passes text that was not understood, and that may well avert it.
    fn report(
        &mut self,
        found: &mut Examination,
        space: &Space,
        finding: Finding,
        system: &Simulation,
    ) {
        let matters = |(_, changes): &&(String, Vec<Var>)| {
            !findings::is_about_control(&finding)
                || space.tracked().any(|var| changes.contains(var))
        };
        let (all, finding) = match system.unread.iter().find(matters) {
            None => (&mut found.errors, finding),
            Some((text, _)) => (&mut found.doubted, findings::depending_on(text, finding)),
        };
        if !all.iter().any(|known| known.is_same_as(&finding)) {
            all.push(finding);
        }
    }

    pub fn suspects(&mut self, found: &mut Examination, space: &mut Space) {
        for (symptom, suspects) in space.suspects().clone() {
            let question = match symptom {
                Symptom::Seen(at) => self.watched.get(at).copied().unwrap_or(Question::Overflow),
                Symptom::Full(_) if self.attempt.questions == [Question::Overflow] => {
                    Question::Overflow
                }
                Symptom::Fails(id, ..)
                | Symptom::Unexpected(id, ..)
                | Symptom::Full(id)
                | Symptom::Beyond(id, ..) => Question::Faults(id),
            };
            let tried = self.tried.insert(symptom, usize::MAX).unwrap_or(0);
            if tried == usize::MAX {
                continue;
            }
            let is_real = self.attempt.view.others == Others::Frozen
                && suspects
                    .iter()
                    .skip(tried)
                    .any(|&own| self.confirm(found, space, symptom, question, own));
            self.is_blocked |= matches!(symptom, Symptom::Beyond(..)) && !is_real;
            if is_real {
                self.doubts.remove(&symptom);
            } else {
                self.tried.insert(symptom, suspects.len());
                self.doubts.insert(symptom, question);
                let about = Some(question).filter(|_| !matches!(symptom, Symptom::Beyond(..)));
                self.add_gap(about, findings::unconfirmed(self.subject, symptom, question));
            }
        }
    }

    fn confirm(
        &mut self,
        found: &mut Examination,
        space: &mut Space,
        symptom: Symptom,
        question: Question,
        suspect: Suspect,
    ) -> bool {
        let subject = self.subject;
        let Some(Replayed { system, last }) =
            space.trail_to(suspect).and_then(|trail| replay(subject, space, trail))
        else {
            return false;
        };
        let finding = match (symptom, last) {
            (Symptom::Seen(_), Taken::Done | Taken::Unexpected) => {
                let Some((rule, own)) =
                    subject.rule(question).and_then(|rule| Some((rule, watch(&rule.formula)?)))
                else {
                    return false;
                };
                if own.formula.holds(&mut |at| Some(system.holds(rule.atoms.get(at)?)))
                    != Some(true)
                {
                    return false;
                }
                // That something is possible must not rest on what was not understood.
                let is_guessed = !system.unread.is_empty()
                    || space.tracked().any(|var| system.doubted.contains(var));
                if !own.is_fault && is_guessed {
                    found.has_prose = true;
                    return false;
                }
                found.close(question);
                if !own.is_fault {
                    return true;
                }
                findings::broken_rule(subject, rule, Some(&system))
            }
            (Symptom::Unexpected(..), Taken::Unexpected) => {
                let aspects =
                    if found.thorough { findings::surprises(&system) } else { Vec::new() };
                Finding { aspects, ..findings::unexpected(&system) }
            }
            (Symptom::Fails(_, Code::Livelock, _), Taken::Stopped(mishap))
                if matches!(mishap.halt, Halt::Beyond(REPEATS | LONG)) =>
            {
                findings::finding_of(
                    &system,
                    &Mishap { halt: Halt::Fault(Code::Livelock, String::new()), ..mishap },
                )
            }
            (
                _,
                Taken::Stopped(mishap @ Mishap { halt: Halt::Fault(Code::QueueOverflow, _), .. }),
            ) if !self.attempt.view.quiet => {
                self.is_cut = true;
                if found.cut.is_none() {
                    found.cut = Some(findings::cut(&system, &mishap));
                    found.open.insert(Question::Overflow, Vec::new());
                }
                return matches!(symptom, Symptom::Full(_));
            }
            (_, Taken::Stopped(mishap @ Mishap { halt: Halt::Fault(..), .. })) => {
                findings::finding_of(&system, &mishap)
            }
            _ => return false,
        };
        if finding.code == Code::QueueOverflow {
            self.is_cut = true;
            found.close(Question::Overflow);
        }
        self.report(found, space, finding, &system);
        true
    }

    pub fn standstills(&mut self, found: &mut Examination, space: &mut Space) {
        if !self.attempt.questions.iter().any(|own| matches!(own, Question::Faults(_))) {
            if space.may_ignore() {
                space.standstills();
            }
            return;
        }
        let mut reported = Set::default();
        for mut standstill in space.standstills() {
            // More would only be the same story with other names.
            let deadlocks = found.errors.iter().filter(|own| own.code == Code::Deadlock).count();
            if if found.thorough { self.tried_nodes.len() >= MOST_TRIED } else { deadlocks >= 3 } {
                self.still.extend(standstill.stuck.iter().chain(&standstill.restless));
                continue;
            }
            let is_new = |own: &InstanceId| found.thorough || !reported.contains(own);
            if !standstill.stuck.iter().chain(&standstill.restless).any(is_new)
                || !self.tried_nodes.insert(standstill.node)
            {
                continue;
            }
            let mut is_certain = true;
            if self.attempt.view.quiet && !standstill.stuck.is_empty() {
                let stuck =
                    space.stuck_whatever_comes(&standstill, found.allowance(self.subject) / 8);
                is_certain = stuck.is_some();
                standstill.stuck = stuck.unwrap_or(standstill.stuck);
            }
            let all: Vec<InstanceId> =
                standstill.stuck.iter().chain(&standstill.restless).copied().collect();
            let trail = space
                .trail_to(Suspect { node: standstill.node, last: None })
                .filter(|_| is_certain && !all.is_empty());
            match trail.and_then(|trail| replay(self.subject, space, trail)) {
                Some(Replayed { system, last: Taken::Done | Taken::Unexpected }) => {
                    for finding in findings::standstill(self.subject, &system, &standstill) {
                        let has = |id| {
                            found
                                .errors
                                .iter()
                                .any(|own| own.code == finding.code && own.nodes.contains(id))
                        };
                        if !found.thorough
                            || finding.nodes.is_empty()
                            || !finding.nodes.iter().all(has)
                        {
                            self.report(found, space, finding, &system);
                        }
                    }
                    reported.extend(all);
                }
                _ => {
                    for id in all {
                        self.still.insert(id);
                        self.add_gap(
                            Some(Question::Faults(id)),
                            findings::may_stand_still(self.subject, id),
                        );
                    }
                }
            }
        }
    }

    fn along(
        &self,
        space: &mut Space,
        [way, cycle]: &[Vec<(u32, usize)>; 2],
    ) -> Option<Simulation<'s, 's>> {
        let trail = space.trail(way, cycle, None).filter(|_| self.is_whole)?;
        let Replayed { system, last } = replay(self.subject, space, trail)?;
        matches!(last, Taken::Done | Taken::Unexpected).then_some(system)
    }

    /// Gives whether the cycle is real.
    pub fn idle_cycle(
        &mut self,
        found: &mut Examination,
        space: &mut Space,
        id: InstanceId,
        lasso: &[Vec<(u32, usize)>; 2],
    ) -> bool {
        let Some(system) = self.along(space, lasso) else {
            self.add_gap(Some(Question::Progress(id)), findings::may_idle(self.subject, id));
            return false;
        };
        self.report(found, space, findings::idle_cycle(&system, id), &system);
        true
    }

    /// Gives whether one of the runs that break the rule is real.
    pub fn rule(
        &mut self,
        found: &mut Examination,
        space: &mut Space,
        question: Question,
        runs: impl IntoIterator<Item = [Vec<(u32, usize)>; 2]>,
    ) -> bool {
        let Some(rule) = self.subject.rule(question) else { return false };
        let Some(system) = runs.into_iter().find_map(|run| self.along(space, &run)) else {
            let why =
                "it depends on values that were not followed exactly, or on runs that are cut";
            self.add_gap(Some(question), findings::open_rule(rule, why));
            return false;
        };
        self.report(
            found,
            space,
            findings::broken_rule(self.subject, rule, Some(&system)),
            &system,
        );
        true
    }
}
