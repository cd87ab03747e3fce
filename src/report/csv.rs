//! Test cases for a spreadsheet or a test harness.

use crate::base::text::joined;
use crate::logic::{OrderedSet, Value};
use crate::outcome::{Kind, PathListing, TestCase, Values, stops};

/// A spreadsheet runs a cell that starts like a formula; an apostrophe makes it text.
fn text(cell: &str) -> String {
    let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
        || cell.starts_with(['\t', '\r']);
    format!("{}{cell}", if is_formula { "'" } else { "" })
}

fn value(value: Option<&Value>) -> String {
    match value {
        Some(Value::Number(_)) | None => value.map(Value::to_string).unwrap_or_default(),
        Some(other) => text(&other.to_string()),
    }
}

/// One row for each case, and one column for each input and each result that some case fixes.
pub fn tests(listings: &[PathListing]) -> String {
    if listings.iter().any(|listing| listing.kind == Kind::Machines) {
        return sequences(listings);
    }
    let cases =
        || listings.iter().flat_map(|listing| &listing.tests).filter_map(|test| test.case.as_ref());
    let names = |of: fn(&TestCase) -> &Values| {
        cases()
            .flat_map(|case| &of(case).0)
            .map(|(name, _)| name.as_str())
            .collect::<OrderedSet<_>>()
    };
    let (inputs, results) = (names(|case| &case.inputs), names(|case| &case.expected.values));
    let mut header = ["activity", "case", "path", "scenarios"].map(str::to_owned).to_vec();
    header.extend(
        inputs
            .iter()
            .map(|name| format!("in:{name}"))
            .chain(results.iter().map(|name| format!("out:{name}"))),
    );
    header.extend(
        ["condition", "reads", "choices", "steps", "covers", "fault", "coverage"]
            .map(str::to_owned),
    );
    let mut rows = vec![header];
    for listing in listings {
        for (at, (test, case)) in
            listing.tests.iter().filter_map(|test| Some((test, test.case.as_ref()?))).enumerate()
        {
            let mut row = vec![
                text(&listing.activity.1),
                format!("T{}", at + 1),
                test.path.clone().unwrap_or_default(),
                case.scenarios.join(" "),
            ];
            row.extend(
                inputs
                    .iter()
                    .map(|name| value(case.inputs.get(name)))
                    .chain(results.iter().map(|name| value(case.expected.values.get(name)))),
            );
            let rest = [
                case.expected.condition.clone().unwrap_or_default(),
                joined(&case.witness.inputs, "; "),
                joined(&case.witness.choices, " "),
                stops(&test.steps, None).join(" > "),
                test.covers.join("; "),
            ];
            row.extend(
                rest.iter()
                    .chain([&case.fault.clone().unwrap_or_default(), &listing.coverage.to_string()])
                    .map(|cell| text(cell)),
            );
            rows.push(row);
        }
    }
    written(&rows)
}

/// One row for each step of each sequence, and one for each transition that none covers.
fn sequences(listings: &[PathListing]) -> String {
    let header = [
        "system", "case", "step", "machine", "cause", "event", "states", "sends", "values", "note",
    ];
    let mut rows = vec![header.map(str::to_owned).to_vec()];
    for listing in listings {
        let mut add = |cells: [&str; 9]| {
            rows.push([&*listing.activity.1].into_iter().chain(cells).map(text).collect())
        };
        for (at, test) in listing.tests.iter().enumerate() {
            let Some(case) = &test.case else { continue };
            let id = format!("T{}", at + 1);
            if !case.inputs.is_empty() {
                add([&id, "0", "", "given", "", "", "", &case.inputs.to_string(), ""]);
            }
            for step in &test.steps {
                let Some(turn) = &step.turn else { continue };
                let fault = case.fault.as_deref().filter(|_| step.number == test.steps.len());
                add([
                    &id,
                    &step.number.to_string(),
                    step.lane.as_deref().unwrap_or_default(),
                    turn.cause.name(),
                    &turn.event,
                    &turn.states.join(", "),
                    &turn.sent_in_words(),
                    &step.changes.to_string(),
                    fault.unwrap_or_default(),
                ]);
            }
        }
        for (_, name, why) in &listing.coverage.missed {
            add(["", "", "", "", "", "", "", "", &format!("not covered: {name}: {why}")]);
        }
    }
    written(&rows)
}

fn written(rows: &[Vec<String>]) -> String {
    // Quoting every text keeps a `;` in it whole where a spreadsheet splits at those.
    let mut writer =
        csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(Vec::new());
    let written = rows
        .iter()
        .try_for_each(|row| writer.write_record(row))
        .ok()
        .and_then(|()| writer.into_inner().ok());
    String::from_utf8_lossy(&written.unwrap_or_default()).into_owned()
}
