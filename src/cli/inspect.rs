//! `inspect` and `scenarios`, which show one file each.

use super::arguments::{Format, Inspect, Scenarios};
use super::files::Files;
use super::{Done, Errors, Exit};
use crate::commands::{list_scenarios, select_processes, subjects};
use crate::outcome::{Code, Finding, ScenarioListing, Severity};
use crate::program::understand;
use crate::report::{Inspected, Inspection, json, svg, text};
use crate::sofl::Unusable;

pub fn inspect(arguments: &Inspect, formats: &[Format], files: &mut Files) -> Result<Done, Errors> {
    let loaded = files.load(&arguments.diagram, arguments.spec.as_deref(), &arguments.reading)?;
    let context = loaded.context();
    let read = subjects(context, &loaded.selection)?.into_iter();
    let activities = read
        .map(|subject| {
            Inspected::of(
                subject.activity,
                understand(context, subject.activity, subject.process()),
            )
        })
        .collect();
    let inspection = Inspection { model: &loaded.model, activities };
    Ok(Done::rendered(formats, Exit::Success, |format| match format {
        Format::Json => json::inspection(&inspection),
        Format::Svg => {
            svg::document(inspection.activities.iter().map(|own| (own.activity, &[][..])))
        }
        _ => text::inspection(&inspection),
    }))
}

pub fn scenarios(
    arguments: &Scenarios,
    formats: &[Format],
    files: &mut Files,
) -> Result<Done, Errors> {
    let specification = files.specification(&arguments.spec)?;
    let (mut listings, mut errors) = (Vec::new(), Vec::new());
    for entry in select_processes(&specification, arguments.process.as_deref())? {
        match entry.with_postcondition() {
            Ok(process) => match list_scenarios(entry, process, arguments.effort) {
                Ok(listing) => listings.push(listing),
                Err(error) => errors.push(error),
            },
            Err(Unusable::Invalid(own)) => errors.extend(own.iter().cloned()),
            Err(Unusable::Unsupported(constructs)) => {
                let findings = constructs
                    .iter()
                    .map(|construct| Finding::from_diagnostic(Code::Unsupported, construct))
                    .collect();
                listings.push(ScenarioListing {
                    process: entry.name.clone(),
                    findings,
                    ..ScenarioListing::default()
                });
            }
        }
    }
    if listings.is_empty() {
        return Err(errors);
    }
    let exit = if !errors.is_empty() {
        Exit::Unusable
    } else if listings
        .iter()
        .flat_map(|listing| &listing.findings)
        .any(|finding| finding.severity == Severity::Unknown)
    {
        Exit::Undecided
    } else {
        Exit::Success
    };
    let done = Done::rendered(formats, exit, |format| {
        if format == Format::Json {
            json::scenarios(&listings, &errors)
        } else {
            text::scenarios(&listings)
        }
    });
    Ok(Done { errors, ..done })
}
