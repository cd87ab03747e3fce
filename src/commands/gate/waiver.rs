//! A finding that the team has decided to live with.

use super::identity::Key;
use super::names::Names;
use crate::base::Diagnostic;
use crate::base::text::folded;
use crate::outcome::{Code, Finding, Severity, Topic};

pub struct Waiver {
    pub code: Code,
    /// Its text or its id. Where a finding has no element, its diagram or its rule.
    pub element: String,
    pub reason: String,
    /// The model files that it is for; without any, all.
    pub model: Option<glob::Pattern>,
    pub diagram: Option<String>,
    /// Where it is written.
    pub place: Diagnostic,
}

impl Waiver {
    /// Whether it covers that `key` of `finding`, which is about the `subject` in the file `model`.
    pub fn covers(
        &self,
        (model, names): (&str, &Names),
        subject: Option<usize>,
        finding: &Finding,
        key: &Key,
    ) -> bool {
        let is_diagram = |words: &str| {
            [key.diagram, subject]
                .into_iter()
                .flatten()
                .any(|at| names.diagrams.is_called(at, words))
        };
        if self.code != finding.code
            || self.model.as_ref().is_some_and(|own| own.as_str() != model && !own.matches(model))
            || self.diagram.as_deref().is_some_and(|words| !is_diagram(words))
        {
            return false;
        }
        let is_element = |(diagram, at): (usize, usize)| {
            names.elements(diagram).is_some_and(|all| all.is_called(at, &self.element))
        };
        // The nodes of an error are those of one fault. Each node of a reason is a reason of its own.
        let is_one_fault = finding.severity != Severity::Unknown && finding.aspects.len() < 2;
        let nodes = finding.nodes.iter().filter(|_| is_one_fault || key.element.is_none());
        let is_rule = matches!(&finding.topic, Topic::Rule { formula, subject }
            if [formula, subject].iter().any(|own| folded(own) == folded(&self.element)));
        key.diagram.zip(key.element).is_some_and(is_element)
            || nodes.filter_map(|id| names.locate(id, subject)).any(is_element)
            || key.element.is_none() && is_diagram(&self.element)
            || finding.nodes.is_empty() && finding.message.contains(&format!("`{}`", self.element))
            || is_rule
    }

    pub fn unused(&self) -> Finding {
        let message =
            format!("the waiver of `{}` at `{}` matches nothing", self.code.name(), self.element);
        Finding::from_diagnostic(Code::UnusedWaiver, &Diagnostic { message, ..self.place.clone() })
            .help("delete it if the finding is mended; else give the element's text or id as `pathproof inspect` shows it")
    }
}
