//! What a complete search says of a rule.

use super::examination::{Examination, Question, Subject, watch};
use super::findings;
use super::replay::Judge;
use crate::explore::Refutation;
use crate::explore::machines::{Certainty, Space, View};
use crate::program::machines::Rule;
use crate::program::{Formula, Runs};

/// The positions of the rule's atoms among the view's.
fn positions(rule: &Rule, view: &View) -> Vec<usize> {
    rule.atoms.iter().filter_map(|atom| view.atoms.iter().position(|own| own == atom)).collect()
}

pub fn in_view(formula: &Formula, rule: &Rule, view: &View) -> Formula {
    let positions = positions(rule, view);
    formula.renumbered(&|at| positions.get(at).copied().unwrap_or_default())
}

fn linear_refutation(
    space: &mut Space,
    rule: &Rule,
    doubts_moves: bool,
) -> Refutation<(u32, usize)> {
    let kripke = space.kripke(&positions(rule, space.view()), doubts_moves);
    kripke.refute_linear(&Formula::Next(Runs::This, rule.formula.after_a_blank().into()))
}

impl Examination {
    /// Whether a complete search, none of whose suspects is about the rule, answers it.
    pub fn answers_rule(
        &mut self,
        subject: &Subject,
        judge: &mut Judge,
        space: &mut Space,
        (question, rule): (Question, &Rule),
        certainty: &mut Option<Certainty>,
    ) -> bool {
        let is_part = !judge.is_whole;
        match watch(&rule.formula) {
            Some(own) if own.is_fault => true,
            // What no run of a part shows might yet be shown after a fault in the rest.
            Some(_)
                if space.has_stops()
                    || is_part && (self.has_open_faults() || self.cut.is_some()) =>
            {
                let why = "the runs that were followed do not show it, and others are cut";
                judge.add_gap(Some(question), findings::open_rule(rule, why));
                false
            }
            Some(_) => {
                self.errors.push(findings::broken_rule(subject, rule, None));
                true
            }
            None if space.is_exact()
                && (rule.formula.is_linear() || !space.has_stops() && !space.has_splits()) =>
            {
                self.by_labelling(judge, space, question, rule)
            }
            None => {
                // A part cannot tell whether the rest is ever quiet.
                let counts_on_outside = !(is_part && subject.checks.quiet);
                let certainty = certainty.get_or_insert_with(|| space.certainty(counts_on_outside));
                let formula = in_view(&rule.formula, rule, space.view());
                if space.surely_holds(certainty, &formula) {
                    return true;
                }
                if is_part {
                    return false;
                }
                // Which cycles are real and fair is not known, but a breach that needs none is on the graph.
                if rule.formula.is_linear() {
                    if rule.formula.is_safety(true)
                        && matches!(linear_refutation(space, rule, true), Refutation::None)
                    {
                        return true;
                    } else if let Refutation::Run(way, cycle) =
                        linear_refutation(space, rule, false)
                        && cycle.is_empty()
                        && judge.rule(self, space, question, [[way, cycle]])
                    {
                        return true;
                    }
                }
                let nodes =
                    space.sure_breaches(certainty, &formula.as_branching().unwrap_or(formula));
                let runs: Vec<_> = nodes
                    .into_iter()
                    .filter_map(|node| Some([space.way_to(node)?, Vec::new()]))
                    .collect();
                judge.rule(self, space, question, runs)
            }
        }
    }

    /// Checks a rule on a graph that has exactly the system's runs. Gives whether that answers it.
    fn by_labelling(
        &mut self,
        judge: &mut Judge,
        space: &mut Space,
        question: Question,
        rule: &Rule,
    ) -> bool {
        let refutation = match rule.formula.is_linear() {
            true => linear_refutation(space, rule, false),
            false => space
                .kripke(&positions(rule, space.view()), false)
                .refute_branching(&rule.formula.after_a_blank().at_blank_before()),
        };
        match refutation {
            Refutation::None => true,
            Refutation::Run(way, cycle) => judge.rule(self, space, question, [[way, cycle]]),
            Refutation::TooLarge => {
                judge.add_gap(
                    Some(question),
                    findings::open_rule(rule, "its search reached the limit"),
                );
                false
            }
        }
    }
}
