//! The page of `diff`: both versions side by side, with the changes marked and a run lit in each.

use askama::Template;

use super::figure::{Callees, Figure};
use super::{MOST_OPEN, pieces, sign};
use crate::outcome::{Both, Comparison, Difference, Kind, Likeness, Side};
use crate::report::svg::{self, Drawing};
use crate::report::{Review, Reviewed};

#[derive(Template)]
#[template(path = "comparison.html")]
struct Page<'a> {
    review: &'a Review<'a>,
    sections: Vec<Section<'a>>,
}

struct Section<'a> {
    comparison: &'a Comparison,
    file: &'a str,
    figures: Both<Option<Figure<'a>>>,
}

impl Section<'_> {
    fn numbers<'i>(&self, side: Side, ids: impl Iterator<Item = &'i String>) -> String {
        self.figures[side].as_ref().map(|figure| figure.lit(ids)).unwrap_or_default()
    }

    fn run(&self, side: Side, own: &Difference) -> String {
        let steps = own.run(side).into_iter().flat_map(|run| &run.steps);
        let order = own.finding.counterexample.iter().flat_map(|run| &run.order);
        self.numbers(
            side,
            steps.flat_map(|step| step.drawn.iter().chain([&step.node])).chain(order),
        )
    }

    fn changed(&self, side: Side) -> String {
        self.numbers(side, self.comparison.changes.iter().filter_map(|own| own.ids[side].as_ref()))
    }

    fn sides(&self) -> Vec<(Side, &Option<Figure<'_>>)> {
        Side::BOTH.into_iter().map(|side| (side, &self.figures[side])).collect()
    }
}

fn figure<'a>(part: &Reviewed<'a>, comparison: &Comparison, side: Side) -> Option<Figure<'a>> {
    let (model, id) = (part.models[side], comparison.ids[side].as_ref()?);
    match comparison.kind {
        Kind::Activity => {
            let activity = model.activities.iter().find(|own| own.id == *id)?;
            let runs = comparison.findings.iter().filter_map(|own| own.run(side));
            Some(Figure::of_activity(&Callees::of(model), activity, &[], runs))
        }
        Kind::Machines => {
            let machine = model.machines.iter().find(|own| own.id == *id)?;
            Some(Figure::new(vec![Drawing::of_machine(machine, 0)], 0))
        }
        Kind::UseCases => {
            let set = model.use_cases.as_ref()?;
            Some(Figure::new(vec![Drawing::of_set(set, &set.cases.ids().take(200).collect())?], 0))
        }
    }
}

pub fn review<'a>(review: &'a Review<'a>) -> String {
    let mut noted = review.noted();
    // Where only the layout moved, a few drawings show enough.
    let mut count = 0;
    noted.retain(|(_, own)| {
        count += 1;
        count <= MOST_OPEN || own.likeness != Likeness::Same || !own.changes.is_empty()
    });
    let section = |(part, comparison): (&'a Reviewed<'a>, &'a Comparison)| Section {
        comparison,
        file: part.file(),
        figures: Both::of(|side| figure(part, comparison, side)),
    };
    Page { review, sections: noted.into_iter().map(section).collect() }.render().unwrap_or_default()
}
