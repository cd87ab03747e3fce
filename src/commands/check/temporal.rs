//! Each rule of each template, once for each subject that its tags are used with.

use super::examination::{Examination, Gap};
use crate::base::Table;
use crate::base::text::suggestion;
use crate::explore::{Explorer, Kripke, Refutation, Search, Space, Suspect, Symptom};
use crate::logic::{OrderedSet, Set};
use crate::outcome::{Assumed, Assumption, Code, Finding, Topic};
use crate::program::{Formula, Letter, Rule, Runs, Tag, Template};
use crate::system::{Element, Net, Role, TransitionId};

/// The letter of each step that is a position.
pub type Letters = Table<TransitionId, Option<Letter>>;

/// A template for one subject.
struct Instance<'a> {
    tags: Vec<Tag>,
    /// Actions are positions, and so are the other nodes that have one of the tags.
    letters: Letters,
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
            self.assume_fairness();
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
                let blamed = self.rule(explorer, &instance, rule, space);
                if explorer.is_thorough && !formula.has_quantifier() {
                    self.elsewhere(explorer, &instance, rule, space, blamed);
                }
            }
        }
    }

    pub fn assume_fairness(&mut self) {
        if self.assumptions.is_empty() {
            let text = "for the rules, a run that can leave a cycle does so at some time, and a signal from outside comes";
            self.assumptions.push(Assumption { about: Assumed::WayOut, text: text.to_owned() });
        }
    }

    /// A way through `space` that breaks `formula`. Without one, it notes what keeps that from being a proof of `title`.
    pub fn suspect(
        &mut self,
        letters: &Letters,
        formula: &Formula,
        title: &str,
        space: &Space,
    ) -> Option<Suspect> {
        let (kripke, open) =
            (Kripke::new(space, &|step| letters[step]), Gap::Data(title.to_owned()));
        let breach = format!("a breach of {}", title.trim_start_matches("the rule "));
        self.note(space, &breach);
        let refute_linear = || match space.has_probes {
            true => {
                kripke.refute_linear(&Formula::Next(Runs::This, formula.after_a_blank().into()))
            }
            false => kripke.refute_linear(formula),
        };
        let refutation = if formula.is_linear() {
            refute_linear()
        } else if !space.is_complete() {
            return None;
        } else if space.has_probes && space.is_exact {
            kripke.refute_branching(&formula.after_a_blank().at_blank_before())
        } else if !space.has_probes && (space.is_exact || formula.is_possibility()) {
            kripke.refute_branching(formula)
        } else {
            self.gaps.insert(open);
            return None;
        };
        match refutation {
            // With forgotten data, a cycle need not be real, and a real one may seem to have a way out.
            Refutation::Run(way, cycle) if space.is_exact || cycle.is_empty() => {
                return Some(Suspect { symptom: Symptom::Rule, way, cycle });
            }
            Refutation::Run(..) => self.gaps.extend([open]),
            Refutation::TooLarge => self.gaps.extend([Gap::Limit(breach)]),
            Refutation::None
                if space.is_exact || formula.is_linear() && formula.is_safety(true) => {}
            Refutation::None => {
                let holds_on_all =
                    formula.is_linear() || matches!(refute_linear(), Refutation::None);
                self.gaps.insert(if holds_on_all { Gap::Ending } else { open });
            }
        }
        None
    }

    /// Looks for runs that break `rule` and pass no step that is `blamed` already.
    fn elsewhere(
        &mut self,
        explorer: &mut Explorer,
        instance: &Instance,
        rule: &Rule,
        space: &Space,
        mut blamed: Option<TransitionId>,
    ) {
        let spare = instance.tags.len();
        let Some(mark) = Letter::checked_shl(1, spare as u32) else { return };
        let passes = Formula::True.until(Runs::This, Formula::Tag(spare));
        let rule = Rule { formula: passes.negated().implies(rule.formula.clone()), ..rule.clone() };
        let mut marked = Instance {
            tags: instance.tags.clone(),
            letters: instance.letters.clone(),
            ..*instance
        };
        while let Some(step) =
            blamed.filter(|&step| marked.letters[step].is_some_and(|own| own & mark == 0))
        {
            marked.letters[step] = marked.letters[step].map(|own| own | mark);
            blamed = self.rule(explorer, &marked, &rule, space);
        }
    }

    /// Gives the step to blame, if it is broken.
    fn rule(
        &mut self,
        explorer: &mut Explorer,
        instance: &Instance,
        rule: &Rule,
        space: &Space,
    ) -> Option<TransitionId> {
        let net = explorer.net;
        let subject = instance.tags.first().map(|tag| tag.subject.clone()).unwrap_or_default();
        let title = match subject.as_str() {
            "" => format!("the rule \"{}\"", rule.message),
            subject => format!("the rule \"{}\" for `{subject}`", rule.message),
        };
        let suspect = self.suspect(&instance.letters, &rule.formula, &title, space)?;
        let blamed = blamed(&suspect, &|step| instance.is_visible(step));
        self.confirm(explorer, &suspect, Gap::Data(title.clone()), |finding| {
            let message = format!("`{}` breaks {title}", net.name);
            let topic = Topic::Rule { formula: rule.text.clone(), subject };
            let mut finding = Finding { message, topic, ..finding }.detail("rule", &rule.text);
            if let Some(Element { id, line, description, .. }) =
                blamed.map(|step| net.element_of(step))
            {
                let cause =
                    format!("the last of its tags that this run passes is on {description}");
                finding = finding.at(id, *line).detail("cause", cause);
            }
            finding
                .breaking(&rule.label)
                .help("add the missing step on this branch, or move the tag")
        });
        blamed
    }
}

/// The last step of `suspect` that its rule can see.
pub fn blamed(
    suspect: &Suspect,
    is_visible: &dyn Fn(TransitionId) -> bool,
) -> Option<TransitionId> {
    let mut steps = suspect.way.iter().chain(&suspect.cycle).filter_map(|label| label.step());
    steps.rfind(|&step| is_visible(step))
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
