//! The attributes of classes and signals, the parameters of operations, and enumerations.

use super::account::Reader;
use super::items::Item;
use crate::import::ledger::cited;
use crate::import::present;
use crate::import::remarks::{Remarks, Subject};
use crate::logic::Set;
use crate::model::Unread;
use crate::model::machine::{Attribute, Enumeration};

impl<'a> Reader<'a> {
    /// Those of `owners` and of all that they inherit from, less their ports. A name hides the same
    /// name further on.
    pub fn attributes(&self, owners: &[&'a Item], remarks: &mut Remarks) -> Vec<Attribute> {
        let mut pending: Vec<&Item> = owners.iter().rev().copied().collect();
        let (mut attributes, mut seen, mut names) = (Vec::new(), Set::default(), Set::default());
        while let Some(owner) = pending.pop() {
            if !seen.insert(&owner.id) {
                continue;
            }
            let own =
                self.document.children(owner, "ownedAttribute").filter(|own| &*own.kind != "Port");
            let own: Vec<_> =
                own.filter(|own| !own.name().is_empty() && !names.contains(own.name())).collect();
            names.extend(own.iter().map(|own| own.name()));
            attributes.extend(own.into_iter().map(|own| self.attribute(own)));
            for id in
                self.document.children(owner, "generalization").flat_map(|own| own.ids("general"))
            {
                match self.document.item(id) {
                    Some(general) => pending.push(general),
                    None => remarks.unread.push(Unread::data(format!(
                        "inherits attributes from {}, which is not in the file",
                        cited(id)
                    ))),
                }
            }
        }
        attributes
    }

    pub fn attribute(&self, item: &'a Item) -> Attribute {
        let mut account = self.open(item, "attribute");
        let name = account.take("name").unwrap_or_default().to_owned();
        account.ledger.take_all(|name, _| matches!(name, "direction" | "kind"));
        let ty = account.take("type");
        let declared = ty.and_then(|id| self.document.item(id));
        // A library's type is known only by the end of its address.
        let ty = declared.map(Item::name).or_else(|| ty?.rsplit(['#', '.', ':']).next());
        let default = self.value(&mut account, "defaultValue").text;
        let default = default
            .or_else(|| present(account.take("default").or_else(|| account.take("defaultValue"))));
        // That it may have no value is how every variable starts.
        let bounds = self.take_multiplicity(&mut account);
        if !matches!(bounds.as_str(), "1..1" | "0..1") {
            account.remarks.multiplicity(&bounds);
        }
        Attribute {
            name,
            ty: present(ty),
            literals: declared.map(|ty| self.literals(ty)).unwrap_or_default(),
            default,
            unread: self.finish(account, Subject::Other).unread,
            line: Some(item.line),
        }
    }

    fn literals(&self, ty: &Item) -> Vec<String> {
        let literals = self.document.children(ty, "ownedLiteral");
        literals.filter_map(|literal| present(literal.get("name"))).collect()
    }

    pub fn enumerations(&self) -> Vec<Enumeration> {
        let items = self.document.items.rows().filter(|item| &*item.kind == "Enumeration");
        items
            .map(|item| Enumeration { name: item.name().to_owned(), literals: self.literals(item) })
            .collect()
    }
}
