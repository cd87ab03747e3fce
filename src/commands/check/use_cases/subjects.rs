//! The tags of a set: each template, once for each subject that its tags are used with.

use super::placed;
use crate::base::Diagnostic;
use crate::base::text::{distance, suggestion};
use crate::explore::use_cases::Letters;
use crate::logic::{OrderedMap, Set};
use crate::model::use_case::UseCases;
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
