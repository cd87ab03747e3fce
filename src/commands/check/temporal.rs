//! Each rule of each template, once for each subject that its tags are used with.

use super::examination::{Examination, Gap};
use crate::base::Table;
use crate::base::text::suggestion;
use crate::explore::{Explorer, Kripke, Refutation, Search, Space, Suspect, Symptom};
use crate::logic::{OrderedSet, Set};
use crate::outcome::{Assumed, Assumption, Code, Finding, Topic};
use crate::program::{Letter, Rule, Tag, Template};
use crate::system::{Net, Role, TransitionId};

/// A template for one subject.
struct Instance<'a> {
    tags: Vec<Tag>,
    /// Actions are positions, and so are the other nodes that have one of the tags.
    letters: Table<TransitionId, Option<Letter>>,
    rules: &'a [Rule],
}

impl Instance<'_> {
    fn is_visible(&self, step: TransitionId) -> bool {
        self.letters[step].is_some_and(|letter| letter != 0)
    }
}

fn instances<'a>(net: &'a Net, template: &'a Template) -> impl Iterator<Item = Instance<'a>> {
    let used = net
        .transitions
        .rows()
        .flat_map(|step| &step.tags)
        .filter(|tag| template.tags.contains(&tag.name));
    used.map(|tag| &tag.subject).collect::<OrderedSet<_>>().into_iter().map(|subject| {
        let tags: Vec<Tag> = template
            .tags
            .iter()
            .map(|name| Tag { name: name.clone(), subject: subject.clone() })
            .collect();
        let letter = |step: &crate::system::Transition| {
            let letter = tags
                .iter()
                .enumerate()
                .filter(|(_, tag)| step.tags.contains(tag))
                .fold(0, |letter, (at, _)| letter | 1 << at);
            (letter != 0 || step.role == Role::Action).then_some(letter)
        };
        Instance {
            letters: net.transitions.rows().map(letter).collect(),
            tags,
            rules: &template.rules,
        }
    })
}

impl Examination {
    pub fn rules(&mut self, explorer: &mut Explorer, templates: &[Template]) {
        let (net, mut full) = (explorer.net, None::<Space>);
        for instance in templates.iter().flat_map(|template| instances(net, template)) {
            if self.assumptions.is_empty() {
                let text = "for the rules, a run that can leave a cycle does so at some time, and a signal from outside comes";
                self.assumptions.push(Assumption { about: Assumed::WayOut, text: text.to_owned() });
            }
            let reduced = explorer.search(Search::Orders(&|step| instance.is_visible(step)));
            // Which endless runs are fair depends on every interleaving.
            let is_finite = !reduced.endless_steps().any(|step| instance.is_visible(step));
            for rule in instance.rules {
                let formula = &rule.formula;
                let suffices = formula.is_possibility()
                    || is_finite && formula.is_linear() && formula.ignores_blanks();
                let space = if suffices {
                    &reduced
                } else {
                    full.get_or_insert_with(|| explorer.search(Search::Full))
                };
                self.rule(explorer, &instance, rule, space);
            }
        }
    }

    fn rule(&mut self, explorer: &mut Explorer, instance: &Instance, rule: &Rule, space: &Space) {
        let (net, formula) = (explorer.net, &rule.formula);
        let subject =
            instance.tags.first().map(|tag| &tag.subject).filter(|subject| !subject.is_empty());
        let about = format!(
            "\"{}\"{}",
            rule.message,
            subject.map(|subject| format!(" for `{subject}`")).unwrap_or_default()
        );
        let (kripke, open) = (
            Kripke::new(space, &|step| instance.letters[step]),
            Gap::Data(format!("the rule {about}")),
        );
        self.note(space, &format!("a breach of {about}"));
        let refutation = if formula.is_linear() {
            kripke.refute_linear(formula)
        } else if space.is_complete() && (space.is_exact || formula.is_possibility()) {
            kripke.refute_branching(formula)
        } else {
            self.gaps.extend(space.is_complete().then_some(open));
            return;
        };
        match refutation {
            // With forgotten data, a cycle need not be real, and a real one may seem to have a way out.
            Refutation::Run(way, cycle) if space.is_exact || cycle.is_empty() => {
                let suspect = Suspect { symptom: Symptom::Rule, way, cycle };
                let blamed = suspect
                    .way
                    .iter()
                    .chain(&suspect.cycle)
                    .filter_map(|label| label.step())
                    .rfind(|&step| instance.is_visible(step));
                self.confirm(explorer, &suspect, open, |finding| {
                    let finding = Finding {
                        message: format!("`{}` breaks the rule {about}", net.name),
                        topic: Topic::Rule {
                            formula: rule.text.clone(),
                            subject: subject.cloned().unwrap_or_default(),
                        },
                        ..finding
                    }
                    .detail("rule", &rule.text);
                    blamed
                        .map(|step| net.element_of(step))
                        .into_iter()
                        .fold(finding, |finding, element| {
                            finding.at(&element.id, element.line).detail(
                                "cause",
                                format!(
                                    "the last of its tags that this run passes is on {}",
                                    element.description
                                ),
                            )
                        })
                        .help("add the missing step on this branch, or move the tag")
                });
            }
            Refutation::Run(..) => self.gaps.extend([open]),
            Refutation::TooLarge => self.gaps.extend([Gap::Limit(format!("a breach of {about}"))]),
            Refutation::None if space.is_exact => {}
            Refutation::None => {
                let holds_on_all = formula.is_linear()
                    || matches!(kripke.refute_linear(formula), Refutation::None);
                self.gaps.insert(if holds_on_all { Gap::Ending } else { open });
            }
        }
    }
}

/// Warns of each tag for which nothing is checked.
pub fn unknown_tags(net: &Net, templates: &[Template]) -> Vec<Finding> {
    let known: Vec<&str> = templates
        .iter()
        .flat_map(|template| &template.tags)
        .map(String::as_str)
        .chain([Tag::PROGRESS, Tag::MARK, Tag::UNMARK, Tag::GUARD])
        .collect();
    let (mut findings, mut seen) = (Vec::new(), Set::default());
    for step in net.transitions.rows() {
        let element = &net.elements[step.element];
        for tag in
            step.tags.iter().filter(|&tag| !known.contains(&tag.name.as_str()) && seen.insert(tag))
        {
            // C's `#include` is no slip for `#exclude`.
            let near =
                suggestion(&tag.name, known.iter().copied()).filter(|_| tag.name != "include");
            // A bare `#word` that is like no tag is only a word.
            if near.is_some() || !tag.subject.is_empty() {
                let help = near
                    .map_or("give a template for it with `--rules`".to_owned(), |near| {
                        format!("did you mean `#{near}`?")
                    });
                findings.push(
                    element
                        .finding(
                            Code::UnknownTag,
                            format!("no rule knows the tag `{tag}` of {}", element.description),
                        )
                        .help(help),
                );
            }
        }
    }
    findings
}
