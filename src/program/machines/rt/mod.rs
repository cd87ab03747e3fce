//! UML-RT: the instances within a top capsule, with their C++ understood.
//!
//! `wiring` finds the instances and where each port leads. A capsule's `layout` is its chart with
//! its triggers. For each instance, a `lowering` turns the code into actions: it knows that
//! instance's peers, so a send names its receiver.

#![expect(clippy::result_large_err, reason = "a system is as large as its refusal")]

mod behaviours;
mod calls;
mod conversions;
mod data;
mod expressions;
mod layout;
mod lowering;
mod operators;
mod pruning;
mod relevance;
mod services;
mod statements;
mod triggers;
mod verbatim;
mod wiring;

use behaviours::Filler;
use data::Types;
use layout::Layout;
use lowering::{Gathered, Lowering};
use verbatim::Verbatim;
use wiring::{Obstacle, Wiring};

use super::atoms::Lookup;
use super::outline::Machines;
use super::script::Demand;
use super::systems::{Found, Refused};
use super::{Atom, Ensemble, Instance, Invariant};
use crate::base::Table;
use crate::base::text::{name_key, quoted};
use crate::logic::{Map, Set};
use crate::model::Model;
use crate::model::capsule::{ClassIndex, Classes};
use crate::outcome::{Assumed, Assumption, Code, Finding};
use crate::program::Context;
use crate::sofl::Declarations;

const SAY_IT: &str = "say in the glossary, in plain C++, what the whole text does";

/// That of the capsule `chosen`, or else of the top capsule, or else of each capsule that is no part.
pub fn systems(
    context: Context,
    chosen: Option<&str>,
    has_rules: bool,
) -> Vec<Result<Ensemble, Refused>> {
    let verbatim = Verbatim::of(&context.model.classes);
    let tops = tops(&context.model.classes, chosen).into_iter();
    let systems = tops.map(|top| system(context, &verbatim, top, has_rules));
    systems.filter(|own| !own.as_ref().is_ok_and(|own| own.instances.is_empty())).collect()
}

fn tops(classes: &Classes, chosen: Option<&str>) -> Vec<ClassIndex> {
    let capsules = || classes.classes.iter().filter(|(_, class)| class.is_capsule);
    let named = |name: &str| {
        capsules().find(|(_, own)| own.id == name || name_key(&own.name) == name_key(name))
    };
    if let Some((top, _)) =
        [chosen, classes.top.as_deref(), Some("Top")].into_iter().flatten().find_map(named)
    {
        return vec![top];
    }
    let used =
        capsules().flat_map(|(_, own)| own.parts.iter().map(|part| part.class).chain(own.general));
    let used: Set<ClassIndex> = used.collect();
    let outermost: Vec<_> = capsules().map(|(at, _)| at).filter(|at| !used.contains(at)).collect();
    if outermost.is_empty() { capsules().map(|(at, _)| at).collect() } else { outermost }
}

fn system(
    context: Context,
    verbatim: &Verbatim,
    top: ClassIndex,
    has_rules: bool,
) -> Result<Ensemble, Refused> {
    let (model, mut found) = (context.model, Found::default());
    let class = &model.classes.classes[top];
    let mut ensemble =
        Ensemble { id: class.id.clone(), name: class.name.clone(), ..Ensemble::default() };
    // Before its instances are known, any machine of the file may be one.
    let refused = |found: Found, ensemble| {
        let instances =
            model.machines.iter().map(|own| (own.name.clone(), own.id.clone())).collect();
        found.verdict_on(ensemble).map_err(|own| Refused { instances, ..own })
    };
    let wiring = match Wiring::new(model, verbatim, top) {
        Ok(wiring) => wiring,
        Err(obstacle) => {
            match obstacle {
                Obstacle::Error(error) => found.errors.push(error.in_file(&model.file)),
                Obstacle::Reason(reason) => found.reasons.push(*reason),
            }
            return refused(found, ensemble);
        }
    };
    let mut layouts = Map::default();
    for capsule in wiring.nodes.rows().map(|node| &node.capsule) {
        if let Some(machine) = capsule.machine {
            layouts
                .entry(capsule.class)
                .or_insert_with(|| Layout::new(context, capsule, machine, &mut found));
        }
    }
    if !found.errors.is_empty() {
        return refused(found, ensemble);
    }
    // Which strings there are, and who asks for a sender's index, shows only when the code is read.
    let mut gathered = Gathered::default();
    let mut read = loop {
        let (mut read, known) = (Found::default(), (gathered.texts.len(), gathered.indexed.len()));
        ensemble.instances = instances(context, &wiring, &layouts, &mut gathered, &mut read);
        if known == (gathered.texts.len(), gathered.indexed.len()) {
            break read;
        }
        gathered =
            Gathered { texts: gathered.texts, indexed: gathered.indexed, ..Gathered::default() };
    };
    read.add(found);
    for (&at, _) in gathered.priorities.iter().filter(|(_, priorities)| priorities.len() > 1) {
        let instance = &ensemble.instances[at];
        let message = format!("`{}` is sent messages of different priorities", instance.name);
        let finding = Finding::new(Code::Unsupported, message).at(&instance.machine, None);
        read.reasons
            .push(finding.help("send them all with one priority; queues here keep their order"));
    }
    ensemble.notes = std::mem::take(&mut read.notes);
    relevance::settle(&mut ensemble, &gathered, has_rules);
    read.notes = std::mem::take(&mut ensemble.notes);
    read.notes.assumptions.extend(assumptions(model, &ensemble, &gathered));
    read.verdict_on(ensemble)
}

fn instances(
    context: Context,
    wiring: &Wiring,
    layouts: &Map<ClassIndex, Layout>,
    gathered: &mut Gathered,
    found: &mut Found,
) -> Table<super::InstanceId, Instance> {
    let mut instances = Table::default();
    for (at, node) in wiring.nodes.iter() {
        let (Some(id), Some(layout)) = (node.instance, layouts.get(&node.capsule.class)) else {
            continue;
        };
        let types = Types { wiring, enumerations: &context.model.enumerations };
        let mut lowering = Lowering::new(types, at, id, gathered);
        let chart = Filler { lowering: &mut lowering, layout, prose: context.prose, found }.chart();
        let events = lowering.events(&layout.triggers);
        let mut instance = Instance {
            name: node.name.clone(),
            machine: layout.place.id.clone(),
            is_optional: node.is_optional,
            variables: lowering.variables.into_values().collect(),
            events,
            chart,
        };
        add_invariants(&mut instance, layout, found);
        instances.push(instance);
    }
    instances
}

/// They are read as a rule's formulas are, over the instance's own attributes.
fn add_invariants(instance: &mut Instance, layout: &Layout, found: &mut Found) {
    if layout.invariants.is_empty() {
        return;
    }
    let alone = Ensemble { instances: Table::filled(1, instance.clone()), ..Ensemble::default() };
    let (machines, declarations) = (Machines::default(), Declarations::default());
    let lookup = Lookup { ensemble: &alone, machines: &machines, declarations: &declarations };
    for (state, Demand { test, .. }) in &layout.invariants {
        let text = &test.text;
        let atom = (test.expr.clone()).and_then(|expr| {
            lookup.holds(&text.text, &text.language, &expr).map_err(|(_, own)| own)
        });
        match atom {
            Ok(Atom::Holds(condition)) => {
                let invariant =
                    Invariant { code: Code::StateInvariant, condition, text: text.text.clone() };
                instance.chart.vertices[*state].invariants.push(invariant);
            }
            Ok(_) => {}
            Err(problem) => {
                let reason =
                    Finding::from_diagnostic(Code::Unsupported, &text.diagnostic(&problem));
                found.reasons.push(reason.at(&text.id, text.line));
            }
        }
    }
}

fn assumptions(model: &Model, ensemble: &Ensemble, gathered: &Gathered) -> Vec<Assumption> {
    let mut all = Vec::new();
    if ensemble.instances.len() > 1 {
        let text =
            "each capsule has a queue of its own, as if it had a thread of its own".to_owned();
        all.push(Assumption { about: Assumed::Queues, text });
    }
    let running: Set<&str> = ensemble.instances.rows().map(|own| own.machine.as_str()).collect();
    let idle = model.machines.iter().filter(|own| !running.contains(own.id.as_str()));
    let idle = quoted(idle.map(|own| own.owner.as_ref().map_or(&own.name, |owner| &owner.name)));
    if !idle.is_empty() {
        let text = format!("these are no part of `{}`, and are not checked: {idle}", ensemble.name);
        all.push(Assumption { about: Assumed::LeftOut, text });
    }
    if !gathered.foreign.is_empty() {
        let text = format!(
            "code that the file lacks returns, uses no port, and changes only what it is given: {}",
            quoted(&gathered.foreign)
        );
        all.push(Assumption { about: Assumed::Contract, text });
    }
    all
}
