//! All that a model file says, read or not, so that two files can be told to say the same.

use std::hash::{BuildHasher, RandomState};

use super::xml::{self, Node};
use crate::base::deep;
use crate::logic::Set;

/// What saving a file changes, or moving a shape.
const LAYOUT: [&str; 9] = [
    "geometry",
    "seqno",
    "timestamp",
    "created",
    "modified",
    "date_created",
    "date_modified",
    "created_date",
    "modified_date",
];

struct Digest<'a> {
    hasher: RandomState,
    apart: &'a Set<&'a str>,
    behaviours: &'a Set<&'a str>,
}

/// Whether two model files say the same, but for their layout and the elements with the ids `apart`,
/// and nothing else in them refers to one of the `behaviours`. In doubt, they do not.
pub fn say_the_same(files: [&[u8]; 2], apart: &Set<&str>, behaviours: &Set<&str>) -> bool {
    let digest = Digest { hasher: RandomState::new(), apart, behaviours };
    let of = |bytes| {
        let text = xml::decode(bytes).ok()?;
        let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
        digest.of(roxmltree::Document::parse_with_options(&text, options).ok()?.root_element())
    };
    let [old, new] = files;
    old == new || of(old).is_some_and(|own| Some(own) == of(new))
}

impl Digest<'_> {
    fn is_apart(&self, node: Node) -> bool {
        let is_id = |name| ["id", "idref", "xmi.id", "xmi.idref", "subject"].contains(&name);
        node.attribute("tag").is_some_and(|tag| LAYOUT.contains(&tag))
            || node.attributes().any(|own| is_id(own.name()) && self.apart.contains(own.value()))
    }

    fn of(&self, node: Node) -> Option<u64> {
        let is_shape = node.has_attribute("geometry");
        let is_layout = |name| LAYOUT.contains(&name) || is_shape && name == "style";
        let said = node.attributes().filter(|own| !is_layout(own.name()));
        let mut said: Vec<_> = said.map(|own| (own.name(), own.value())).collect();
        said.sort_unstable();
        let is_home = |name| ["owner", "parent", "namespace"].contains(&name);
        let mut words =
            said.iter().filter(|(name, _)| !is_home(*name)).flat_map(|(_, value)| value.split(' '));
        if !node.attribute("tag").is_some_and(is_home)
            && words.any(|word| self.behaviours.contains(word))
        {
            return None;
        }
        let texts = node.children().filter(Node::is_text).filter_map(|own| own.text());
        let texts: Vec<&str> = texts.map(str::trim).filter(|text| !text.is_empty()).collect();
        let children = node.children().filter(|own| own.is_element() && !self.is_apart(*own));
        let children: Vec<u64> = deep(|| children.map(|own| self.of(own)).collect::<Option<_>>())?;
        Some(self.hasher.hash_one((node.tag_name().name(), said, texts, children)))
    }
}
