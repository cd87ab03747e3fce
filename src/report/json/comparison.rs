//! The JSON of `diff`.

use serde_json::{Value as Json, json};

use super::{document, each, finding, joined, kind, run};
use crate::outcome::{Change, Comparison, Difference};
use crate::report::{Review, Reviewed};

fn change(change: &Change) -> Json {
    let (part, texts) = change.part.clone().unzip();
    let (from, to) = texts.map(|texts| (texts.old, texts.new)).unzip();
    json!({
        "change": change.edit.name(), "element": change.element,
        "old_id": change.ids.old, "new_id": change.ids.new, "part": part, "from": from, "to": to,
    })
}

fn difference(own: &Difference) -> Json {
    let more = json!({ "version": own.side.name(), "other_run": own.other.as_ref().map(run) });
    joined(finding(&own.finding, None), more)
}

fn comparison((part, own): (&Reviewed, &Comparison)) -> Json {
    json!({
        "model": part.file(),
        "old_model": Some(&part.models.old.file).filter(|file| !file.is_empty()),
        "kind": kind(own.kind),
        "activity": own.name,
        "process": own.process,
        "verdict": own.likeness.name(),
        "grounds": own.grounds,
        "assumptions": each(&own.assumptions, |own| own.text.as_str().into()),
        "changes": each(&own.changes, change),
        "moved": own.has_moved,
        "findings": each(&own.findings, difference),
    })
}

pub fn review(review: &Review) -> String {
    document(json!({
        "verdict": review.likeness().name(),
        "summary": review.claim(),
        "solver": crate::solver::version(),
        "results": each(review.all(), comparison),
    }))
}
