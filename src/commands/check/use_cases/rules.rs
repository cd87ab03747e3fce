//! The written rules about the steps of a set.

use super::examination::Examination;
use super::subjects::Subject;
use crate::commands::check::written::{self, Answer, Rulings};
use crate::explore::use_cases::Letters;
use crate::outcome::Finding;
use crate::program::{Formula, Rule, WrittenRule};

impl Examination<'_> {
    fn answer(&mut self, rule: &WrittenRule, formula: Formula, letters: &Letters) -> Answer {
        let message = rule.message.clone().unwrap_or_else(|| rule.text.clone());
        let rules = &[Rule { formula, text: rule.text.clone(), message, label: None }];
        let known = [self.errors.len(), self.reasons.len(), self.checked];
        self.rules(&Subject { name: "", letters: letters.clone(), rules, written: Some(rule) });
        self.checked = known[2];
        let broken = |own: Finding| written::breaks("a run", rule, own);
        let errors: Vec<Finding> = self.errors.drain(known[0]..).map(broken).collect();
        match self.reasons.split_off(known[1]) {
            _ if !errors.is_empty() => Answer::Broken(errors),
            reasons if reasons.is_empty() => Answer::Holds,
            reasons => Answer::Open(reasons),
        }
    }

    pub fn written_rule(&mut self, rule: &WrittenRule, letters: &Letters, rulings: &mut Rulings) {
        self.checked += 1;
        let answer = match rule.goal() {
            Some(goal) => {
                let never = self.answer(rule, goal.clone().never(), letters);
                written::possible("the set", rule, never)
            }
            None if rule.is_always => {
                self.answer(rule, rule.formula.clone().negated().never(), letters)
            }
            None => self.answer(rule, rule.formula.clone(), letters),
        };
        rulings.add(rule, answer, || {
            rule.trigger.as_ref().is_some_and(|(trigger, _)| {
                matches!(self.answer(rule, trigger.clone().never(), letters), Answer::Holds)
            })
        });
    }
}
