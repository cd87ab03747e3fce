//! A run in one line, for findings and for every report.

use super::Step;

/// The names along `steps`. Guards are shown at the `blamed` node, and where the decision's name
/// does not tell which way was taken.
pub fn stops(steps: &[Step], blamed: Option<&str>) -> Vec<String> {
    let mut stops: Vec<String> = Vec::new();
    let mut previous: Option<&Step> = None;
    for step in steps {
        let guard =
            step.branch.as_ref().map(|(_, text)| text.as_str()).filter(|text| !text.is_empty());
        let guard = guard.filter(|_| {
            step.unnamed || step.answers || blamed.is_none_or(|node| node == step.node)
        });
        // An action that also decides is two steps, and one stop.
        if step.branch.is_some()
            && previous.is_some_and(|last| last.node == step.node && last.branch.is_none())
        {
            stops.pop();
        }
        match guard {
            Some(text) if step.unnamed => stops.push(format!("[{text}]")),
            Some(_) => stops.push(step.describe()),
            None if step.unnamed && matches!(step.label.as_str(), "merge" | "decision") => {}
            None => stops.push(step.label.clone()),
        }
        previous = Some(step);
    }
    stops
}

/// `stops` with each stretch that comes three or more times in a row written once.
fn folded(mut stops: &[String]) -> Vec<String> {
    const LONGEST: usize = 40;
    let mut short = Vec::new();
    while let Some((first, rest)) = stops.split_first() {
        let repeated = (1..=LONGEST).find_map(|length| {
            let stretch = stops.get(..length)?;
            let times = stops.chunks(length).take_while(|next| *next == stretch).count();
            (times >= 3).then_some((stretch, times))
        });
        match repeated {
            Some((stretch, times)) => {
                short.push(format!("{times} times ({})", stretch.join(" > ")));
                stops = stops.split_at(times * stretch.len()).1;
            }
            None => {
                short.push(first.clone());
                stops = rest;
            }
        }
    }
    short
}

/// `steps` in one line of at most about `most` stops.
pub fn route(steps: &[Step], blamed: Option<&str>, most: usize) -> String {
    let total = steps.last().map_or(0, |step| step.number);
    let omission = || format!("... ({total} steps in all) ...");
    // A long run is kept without its middle, and no count may reach across that.
    let stretches = steps.chunk_by(|a, b| b.number <= a.number + 1);
    let mut stretches: Vec<_> = stretches.map(|own| folded(&stops(own, blamed))).collect();
    let length: usize = stretches.iter().map(Vec::len).sum();
    if length > most {
        let all = stretches.concat();
        stretches =
            vec![all.split_at(most / 2).0.to_vec(), all.split_at(length - most / 4).1.to_vec()];
    }
    stretches.join(&omission()).join(" > ")
}
