//! How much of an activity the runs of a search, or the traces of a log, have passed.

use crate::base::Table;
use crate::logic::OrderedMap;
use crate::outcome::Reach;
use crate::system::{Net, PlaceKind, Role, TransitionId};

/// The actions, those of callees too, and the flows of the activity that none of the steps that `happen` passes.
pub fn reach(net: &Net, happens: &Table<TransitionId, bool>) -> Reach {
    let mut all: [OrderedMap<&str, (String, bool)>; 2] = Default::default();
    let [actions, flows] = &mut all;
    for (id, step) in net.transitions.iter().filter(|(_, step)| step.role == Role::Action) {
        let element = &net.elements[step.element];
        actions.entry(&element.id).or_insert_with(|| (element.label.clone(), false)).1 |=
            happens[id];
    }
    for place in net.places.rows() {
        if let (PlaceKind::Flow(id, _), Some((_, from))) =
            (&place.kind, place.link.and_then(|link| net.skeleton.links[link].from))
        {
            let from = &net.elements[crate::base::Id::new(from.index())];
            flows.insert(
                id,
                (format!("{} > {}", from.label, net.elements[place.before].label), false),
            );
        }
    }
    for id in net.transitions.ids().filter(|&id| happens[id]).flat_map(|id| net.flows_of(id)) {
        flows.entry(id).and_modify(|(_, reached)| *reached = true);
    }
    Reach {
        totals: all.each_ref().map(OrderedMap::len),
        missed: all.map(|all| {
            all.into_iter()
                .filter(|(_, (_, reached))| !reached)
                .map(|(id, (name, _))| (id.to_owned(), name))
                .collect()
        }),
    }
}
