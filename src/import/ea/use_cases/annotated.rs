//! What must be known of a text's annotations before the set is linked.

use crate::import::use_cases::annotations::{self, Annotated, Annotation, Marks};

fn read(text: &str) -> Annotated {
    if !text.contains('#') {
        return Annotated::default();
    }
    annotations::read(text, None, false, &mut Marks::default())
}

/// Whether it has an annotation that could bear on a verdict, or one that cannot be read. A mere
/// `#word` is one only `with_words`.
pub fn is_annotated(text: &str, with_words: bool) -> bool {
    let counts = |own: &Annotation| match own {
        Annotation::Tag(name, _) if matches!(name.as_str(), "variation" | "extension") => false,
        _ => own.is_formal() || with_words || text.contains("#("),
    };
    let Annotated { annotations, errors, .. } = read(text);
    !errors.is_empty() || annotations.iter().any(|(own, _)| counts(own))
}

pub fn has_goto(text: &str) -> bool {
    read(text).annotations.iter().any(|(own, _)| matches!(own, Annotation::Goto(_)))
}

pub fn includes(text: &str) -> Vec<String> {
    let included = |(own, _)| if let Annotation::Include(name) = own { Some(name) } else { None };
    read(text).annotations.into_iter().filter_map(included).collect()
}

pub fn prose(text: &str) -> String {
    if text.contains('#') { read(text).prose } else { text.to_owned() }
}
