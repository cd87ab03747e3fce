//! Which steps of the net the names in a log stand for.

use crate::base::Diagnostic;
use crate::base::text::{name_key, nearest};
use crate::logic::{Map, OrderedMap};
use crate::model::Activity;
use crate::program::{Context, Section, untagged};
use crate::system::{Net, Role, TransitionId};

#[derive(Default)]
pub struct Events {
    /// By its key, the name of each action and its steps. One that is left out of the comparison has none.
    pub actions: OrderedMap<String, (String, Vec<TransitionId>)>,
    /// How many of those are the actions' own names.
    pub own: usize,
    /// The names as they are written, to spare folding each event.
    written: Map<String, Option<usize>>,
}

impl Events {
    pub fn new(context: Context, activity: &Activity, net: &Net) -> Result<Self, Vec<Diagnostic>> {
        let mut actions: OrderedMap<String, (String, Vec<TransitionId>)> = OrderedMap::default();
        let steps = || {
            net.transitions
                .iter()
                .filter(|(_, step)| step.role == Role::Action)
                .map(|(id, step)| (id, &net.elements[step.element]))
        };
        let mut add = |key: &str, step, label: &str| {
            let (_, steps) = actions
                .entry(name_key(key))
                .or_insert_with(|| (untagged(label).trim().to_owned(), Vec::new()));
            steps.extend((steps.last() != Some(&step)).then_some(step));
            actions.len()
        };
        let own = steps()
            .filter(|(_, element)| !element.unnamed)
            .map(|(step, element)| add(&untagged(&element.label), step, &element.label))
            .max()
            .unwrap_or(0);
        for (step, element) in steps().filter(|(_, element)| !element.unnamed) {
            add(&element.label, step, &element.label);
            add(&element.id, step, &element.label);
        }
        let (mut mapped, mut errors) = (Vec::new(), Vec::new());
        for entry in context.glossary.all(activity, Section::Events) {
            let is_elsewhere = || {
                context
                    .model
                    .activities
                    .iter()
                    .flat_map(|a| a.graph.node_weights())
                    .any(|node| name_key(&untagged(&node.name)) == name_key(&entry.value))
            };
            match actions.get(&name_key(&entry.value)) {
                _ if name_key(&entry.value) == "skip" => {
                    mapped.push((name_key(&entry.key), Default::default()))
                }
                Some(action) => mapped.push((name_key(&entry.key), action.clone())),
                None if is_elsewhere() => {}
                None => {
                    let near =
                        nearest(&entry.value, actions.values().map(|(name, _)| name.as_str()))
                            .unwrap_or_default();
                    let error = Diagnostic {
                        message: format!("`{}` is no action of `{}`", entry.value, net.name),
                        ..entry.place.clone()
                    };
                    errors
                        .push(error.help(format!(
                            "the nearest is `{near}`; \"skip\" leaves an event out"
                        )));
                }
            }
        }
        // An action's own name may be mapped too, so those keep their place for the lists of what was possible.
        let names: Vec<_> = actions.values().take(own).cloned().collect();
        actions.extend(mapped);
        let listed = names.into_iter().enumerate().map(|(at, action)| (format!(" {at}"), action));
        if errors.is_empty() {
            Ok(Self { actions: listed.chain(actions).collect(), own, written: Map::default() })
        } else {
            Err(errors)
        }
    }

    pub fn number(&mut self, name: &str) -> Option<usize> {
        if let Some(&known) = self.written.get(name) {
            return known;
        }
        let number = self
            .actions
            .get_index_of(&name_key(name))
            .or_else(|| self.actions.get_index_of(&name_key(&untagged(name))));
        self.written.extend((self.written.len() < 10_000).then(|| (name.to_owned(), number)));
        number
    }

    pub fn steps(&self, number: usize) -> &[TransitionId] {
        self.actions.get_index(number).map_or(&[], |(_, (_, steps))| steps)
    }
}
