//! What is said of a written rule, whatever it is about.

use crate::outcome::{Code, Evidence, Finding, Outcome, Severity, Topic, Verdict};
use crate::program::{Template, WrittenRule};

/// What is known of a rule, or of the rule that its goal or its trigger is never reached.
pub enum Answer {
    Holds,
    Broken(Vec<Finding>),
    /// With the reasons.
    Open(Vec<Finding>),
}

/// What the written rules add to a result.
#[derive(Default)]
pub struct Rulings {
    pub findings: Vec<Finding>,
    pub evidence: Vec<Evidence>,
}

fn topic(rule: &WrittenRule) -> Topic {
    Topic::Rule { formula: rule.text.clone(), subject: rule.label.clone().unwrap_or_default() }
}

/// `finding` as one about `rule`. Without an element, it stands where the rule does.
pub fn about(rule: &WrittenRule, mut finding: Finding) -> Finding {
    if finding.nodes.is_empty() {
        (finding.file, finding.line) = (Some(rule.file.clone()), Some(rule.line));
    }
    Finding { topic: topic(rule), ..finding }.breaking(&rule.label)
}

/// That `subject`, which is in backticks, breaks `rule`.
pub fn breaks(subject: &str, rule: &WrittenRule, finding: Finding) -> Finding {
    let message = format!("{subject} breaks {}", rule.title());
    let mut finding = Finding { code: Code::Temporal, message, ..finding };
    finding.details.retain(|(label, _)| *label != "rule");
    if rule.message.is_some() {
        finding.details.insert(0, ("rule", rule.text.clone()));
    }
    about(rule, finding)
}

/// The answer to `possible`, from that to the rule that its goal is `never` reached.
pub fn possible(subject: &str, rule: &WrittenRule, never: Answer) -> Answer {
    match never {
        Answer::Holds => {
            let finding = Finding::new(Code::Temporal, "").detail("cause", "no run comes to that");
            Answer::Broken(vec![breaks(
                subject,
                rule,
                finding.help("check the guards on the way there"),
            )])
        }
        Answer::Broken(_) => Answer::Holds,
        Answer::Open(mut reasons) => {
            for reason in reasons.iter_mut().filter(|own| own.message.contains(" breaks ")) {
                reason.message = reason.message.replacen(" breaks ", " meets ", 1);
                reason.details.retain(|(label, _)| *label != "cause");
            }
            Answer::Open(reasons)
        }
    }
}

pub fn vacuous(rule: &WrittenRule) -> Finding {
    let trigger = rule.trigger.as_ref().map_or("", |(_, text)| text);
    let message = format!("{} holds only because no run comes to `{trigger}`", rule.title());
    about(rule, Finding::new(Code::VacuousRule, message))
        .help("check the guards on the way there, or remove the rule")
}

pub fn evidence(
    rule: &WrittenRule,
    verdict: Option<Verdict>,
    is_vacuous: bool,
) -> Option<Evidence> {
    Some(Evidence {
        requirement: rule.label.clone()?,
        text: rule.message.clone().unwrap_or_else(|| rule.text.clone()),
        what: format!("the rule `{}`", rule.text),
        verdict,
        is_vacuous,
    })
}

/// The evidence of a rule about something that has no meaning here.
pub fn undecided(rule: &WrittenRule) -> Option<Evidence> {
    evidence(rule, Some(Verdict::Unknown), false)
}

impl Rulings {
    /// `never_triggered` is asked of a rule that has a trigger and is not broken. If so, the rule holds.
    pub fn add(
        &mut self,
        rule: &WrittenRule,
        answer: Answer,
        never_triggered: impl FnOnce() -> bool,
    ) {
        let may_be_vacuous = rule.trigger.is_some() && !matches!(answer, Answer::Broken(_));
        let is_vacuous = may_be_vacuous && never_triggered();
        let holds = is_vacuous || matches!(answer, Answer::Holds);
        let verdict = if holds { Verdict::Proved } else { Verdict::Unknown };
        self.evidence.extend(evidence(rule, Some(verdict), is_vacuous));
        match answer {
            _ if is_vacuous => self.findings.push(vacuous(rule)),
            Answer::Holds => {}
            Answer::Broken(errors) => self.findings.extend(errors),
            Answer::Open(reasons) => {
                let title = rule.title();
                let plain = reasons
                    .is_empty()
                    .then(|| Finding::new(Code::Undecided, format!("{title} is not decided")));
                for reason in reasons.into_iter().chain(plain) {
                    // Prose, for one, is a reason of the whole diagram.
                    let is_own = reason.message.contains(title.trim_start_matches("the rule "));
                    let reason =
                        if is_own { about(rule, reason) } else { reason.breaking(&rule.label) };
                    self.findings.push(Finding { severity: Severity::Unknown, ..reason });
                }
            }
        }
    }

    /// Adds them to `outcome`, whose verdict they can only lower.
    pub fn apply(self, outcome: &mut Outcome, file: &str) {
        let verdicts = self.findings.iter().map(|finding| match finding.severity {
            Severity::Error => Verdict::Violated,
            Severity::Unknown => Verdict::Unknown,
            Severity::Warning => Verdict::Proved,
        });
        let verdict = Verdict::overall(verdicts.chain([outcome.verdict]));
        if verdict != outcome.verdict {
            (outcome.verdict, outcome.grounds) = (verdict, String::new());
        }
        for finding in self.findings {
            let is_same =
                |own: &&mut Finding| own.message == finding.message && own.is_same_as(&finding);
            let known = outcome
                .findings
                .iter_mut()
                .filter(|own| own.severity == Severity::Unknown)
                .find(is_same);
            match known {
                Some(known) => *known = known.clone().breaking(&finding.requirements),
                None => outcome.findings.push(finding),
            }
        }
        outcome.evidence.extend(self.evidence);
        outcome.arrange_findings(file);
    }
}

/// The evidence of the labelled rules of `templates`, which apply if one of their tags `is_used`.
pub fn of_templates(
    templates: &[Template],
    is_used: &dyn Fn(&str) -> bool,
    verdict: Verdict,
) -> Vec<Evidence> {
    let mut all = Vec::new();
    for template in templates {
        for rule in template.rules.iter() {
            let Some(requirement) = rule.label.clone() else { continue };
            let mut tags = template.tags.iter().enumerate();
            let applies = tags.any(|(at, tag)| rule.formula.tags() >> at & 1 == 1 && is_used(tag));
            all.push(Evidence {
                requirement,
                text: rule.message.clone(),
                what: format!("the rule `{}`", rule.text),
                verdict: applies.then_some(verdict.of_part()),
                is_vacuous: false,
            });
        }
    }
    all
}
