//! SysML's requirements: classes with a stereotype, and the dependencies that lead to them.

use super::items::{Document, Item};
use crate::import::requirements::{Requirements, is_requirement};
use crate::model::Requirement;

/// Cameo writes SysML's properties with a capital.
fn property<'i>(item: &'i Item, name: &str) -> Option<&'i str> {
    item.properties().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value)
}

impl Document {
    pub(super) fn requirements(&self) -> Vec<Requirement> {
        let mut all = Requirements::default();
        for stereotype in self.items.rows().filter(|item| is_requirement(&item.tag)) {
            if let Some(element) = self.follow(stereotype, "base") {
                let [id, text] = ["id", "text"].map(|name| property(stereotype, name));
                all.add(&element.id, [id, element.get("name"), text]);
            }
        }
        let kinds = ["Abstraction", "Realization", "Dependency", "Usage"];
        for link in self.items.rows().filter(|item| kinds.contains(&&*item.kind)) {
            for client in link.ids("client") {
                link.ids("supplier").for_each(|supplier| all.link([client, supplier]));
            }
        }
        all.finish()
    }
}
