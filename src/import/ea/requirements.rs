//! The tagged values and the connectors of requirements.

use super::Records;
use crate::base::Diagnostic;
use crate::import::xml::{self, Start, Walk};
use crate::model::Requirement;

impl Records {
    /// Reads the tagged values of an XMI file, if it has a requirement that they could belong to.
    pub(super) fn tag_requirements(&mut self, text: &str) -> Result<(), Diagnostic> {
        if self.requirements.is_empty() {
            return Ok(());
        }
        let is_record = |start: &Start| {
            matches!(start.name, "TaggedValue" | "tag") && start.mentions("modelElement")
        };
        xml::records(text, is_record, |tag, _| {
            let name = tag.plain("tag").or(tag.plain("name"));
            let owner = tag.plain("modelElement").unwrap_or_default();
            self.requirements.add_tagged(owner, [name, tag.plain("value"), tag.plain("notes")]);
        })
    }

    pub(super) fn take_requirements(&mut self) -> Vec<Requirement> {
        let mut all = std::mem::take(&mut self.requirements);
        let others = self.links.iter().filter(|link| link.kind != "NoteLink");
        for [a, b] in self.traces.iter().chain(others.map(|link| &link.ends)) {
            all.link([a, b]);
        }
        all.finish()
    }
}
