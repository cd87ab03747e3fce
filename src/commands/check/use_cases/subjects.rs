//! The tags of a set: each template, once for each subject that its tags are used with.

use super::placed;
use crate::base::Diagnostic;
use crate::base::text::{distance, quoted, suggestion};
use crate::explore::use_cases::Letters;
use crate::logic::{OrderedMap, Set};
use crate::model::use_case::{Step, UseCases};
use crate::outcome::{Code, Finding};
use crate::program::{Rule, Tag, Template, WrittenRule};

pub struct Subject<'a> {
    pub name: &'a str,
    pub letters: Letters,
    pub rules: &'a [Rule],
    /// Set if its steps are those that this rule names, and have no tags.
    pub written: Option<&'a WrittenRule>,
}

pub fn subjects<'a>(set: &'a UseCases, templates: &'a [Template]) -> Vec<Subject<'a>> {
    let mut all = Vec::new();
    for template in templates {
        let mut own = OrderedMap::<&str, Letters>::default();
        for (id, step) in set.steps.iter() {
            for (name, subject) in &step.tags {
                if let Some(bit) = template.tags.iter().position(|tag| tag == name) {
                    *own.entry(subject).or_default().entry(id).or_default() |= 1 << bit;
                }
            }
        }
        let rules = &template.rules;
        all.extend(own.into_iter().map(|(name, letters)| Subject {
            name,
            letters,
            rules,
            written: None,
        }));
    }
    all
}

/// Warns of each tag for which nothing is checked. One that is a slip for another is an error.
pub fn unknown_tags(
    set: &UseCases,
    templates: &[Template],
) -> Result<Vec<Finding>, Vec<Diagnostic>> {
    let known = || templates.iter().flat_map(|template| &template.tags).map(String::as_str);
    let (mut warnings, mut errors) = (Vec::new(), Vec::new());
    let mut seen: Set<&str> = known().collect();
    for step in set.steps.rows() {
        for (name, subject) in step.tags.iter().filter(|(name, _)| seen.insert(name)) {
            let tag = Tag { name: name.clone(), subject: subject.clone() };
            let message = format!("no rule knows the tag `{tag}` of step `{}`", step.id);
            let near = suggestion(name, known());
            let help = near.map_or("give rules for it with `--rules`".to_owned(), |near| {
                format!("did you mean `#{near}`? If not, give rules for it with `--rules`")
            });
            if near.is_some_and(|near| distance(name, near) == 1) {
                let error = Diagnostic::new(message).in_file(&set.cases[step.case].file);
                errors.push(error.on_line(step.line).help(help));
            } else {
                let warning = Finding::new(Code::UnknownTag, message).help(help);
                warnings.push(placed(warning, set, step.case, &step.id, step.line));
            }
        }
    }
    if errors.is_empty() { Ok(warnings) } else { Err(errors) }
}

/// Warns of the user's rules that check nothing: no step has a tag of their group, or one is misspelt.
pub fn unused_groups(set: &UseCases, templates: &[Template]) -> Vec<Finding> {
    let used: Set<&String> = set.steps.rows().flat_map(|own| &own.tags).map(|own| &own.0).collect();
    let warning = |own: &Template| {
        let (present, absent): (Vec<_>, Vec<_>) =
            own.tags.iter().partition(|tag| used.contains(tag));
        if present.is_empty() {
            let message = format!(
                "the rules for {} check nothing, since no step has such a tag",
                quoted(absent)
            );
            let help = "put their tags on steps, or spell them as the steps do";
            return Some(Finding::new(Code::UnknownTag, message).help(help));
        }
        let (tag, near) = absent.iter().find_map(|tag| {
            Some((tag, present.iter().find(|near| near.len() > 3 && distance(tag, near) == 1)?))
        })?;
        let message = format!("a rule speaks of the tag `{tag}`, which no step has");
        Some(Finding::new(Code::UnknownTag, message).help(format!("did you mean `{near}`?")))
    };
    let given = templates.iter().filter(|own| !own.is_built_in && !own.rules.is_empty());
    given.filter_map(warning).collect()
}

/// Warns of each step whose prose has what looks like an annotation, such as `goto:2` or `[use: card]`.
pub fn tags_in_prose(set: &UseCases, templates: &[Template]) -> Vec<Finding> {
    let tags = templates.iter().flat_map(|own| &own.tags).map(String::as_str);
    let known: Set<&str> = tags.chain(["include", "goto", "mark", "unmark", "guard"]).collect();
    let warning = |step: &Step| {
        let name = step.text.match_indices(':').find_map(|(at, _)| {
            let (before, after) = (step.text.get(..at)?, step.text.get(at + 1..)?);
            let name = before.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next()?;
            let lead = before.strip_suffix(name)?;
            let is_meant = match after.starts_with(|c: char| c.is_alphanumeric() || c == '!') {
                // The reader of the text has told of `(use:card)`.
                true => !lead.ends_with('('),
                false => lead.trim_end().ends_with(['#', '(', '[']),
            };
            (is_meant && known.contains(name)).then_some(name)
        })?;
        let message = format!("`{name}:` in step `{}` is only prose", step.id);
        let help = format!("write `#({name}:...)` if it is an annotation, or reword the step");
        let finding = Finding::new(Code::SuspiciousText, message).help(help);
        Some(placed(finding, set, step.case, &step.id, step.line))
    };
    set.steps.rows().filter_map(warning).collect()
}
