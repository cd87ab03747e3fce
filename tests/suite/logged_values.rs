//! `trace` on logs with values: each format, and acceptance against the interpreter on all inputs.

use std::io::Write;

use pathproof::commands::{Selection, Tracing, trace};
use pathproof::exec::{Conditions, Machine, Script};
use pathproof::import::log::{self, Columns, Record};
use pathproof::logic::{State, Value};
use pathproof::system::{Role, TransitionId};
use proptest::prelude::*;
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::random_flows::Flows;
use crate::support::{Folder, Job, seeded};

#[test]
fn every_format_has_values() {
    let sketch = "start --> Take --> <> @d --[total > 1000]--> Approve --> Ship --> end\n<> @d --[else]--> Ship";
    let event = |name: &str, more: &str| {
        format!("<event><string key='concept:name' value='{name}'/>{more}</event>")
    };
    let xes = |of_trace: &str, of_event: &str| {
        format!(
            "<log><trace>{of_trace}{}{}</trace></log>",
            event("Take", of_event),
            event("Ship", "")
        )
    };
    let total = "<float key='total' value='N.0'/>";
    let json = |value: &str| {
        format!(
            "{{\"case\": 1, \"activity\": \"Take\", {value}}}\n{{\"case\": 1, \"activity\": \"Ship\"}}"
        )
    };
    let logs = [
        "case,activity,total\n1,Take,N\n1,Ship,".to_owned(),
        "case;activity;Total;time\n1;Ship;;2\n1;Take;N,00 €;1".to_owned(),
        "case,activity,(case) total\n1,Take,N\n1,Ship,N".to_owned(),
        "case,activity,lifecycle,total\n1,Take,start,\n1,Take,complete,N\n1,Ship,start,NULL"
            .to_owned(),
        xes(total, ""),
        xes("", total),
        json("\"total\": N"),
        json("\"order\": {\"sum\": \"N\"}"),
    ];
    let folder = Folder::with(sketch, "");
    folder.write("g.toml", "[columns]\n\"order.sum\" = \"total\"");
    for (log, (value, exit)) in logs.iter().flat_map(|log| [(log, ("5000", 1)), (log, ("1000", 0))])
    {
        let log = log.replace("NULL", "null").replace('N', value);
        let mut packed = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        packed.write_all(log.as_bytes()).unwrap();
        folder.write("log", &log).write("log.gz", packed.finish().unwrap());
        for file in ["log", "log.gz"] {
            let ran = folder.run(&format!("trace d.xml {file} --glossary g.toml"));
            assert_eq!(ran.exit, exit, "{log}\n{}", ran.screen());
        }
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_trace_fails_where_no_run_has_its_values(seed: u64, hide_unlogged: bool, complete: bool, columns in 1..4usize) {
        let actions = &["x := 0", "y := (x + 1) mod 3", "x := (x + y) mod 3", "y := 2 - y", "x := y"];
        let mut flows = Flows::new(seed, actions, &["", "x > 0", "x < y", "y = 1"], true, 2);
        let sketch = format!("{}\n", flows.sketch());
        let job = Job::new(&sketch, "process Main() ext wr x: nat0 wr y: nat0 pre x <= 2 and y <= 2 and x + y > 0 post true end_process");
        let net = job.understood().filter(|net| net.transitions.len() < 35);
        prop_assume!(net.is_some());
        let (net, random) = (net.unwrap(), &mut flows.random);
        let name = |step: TransitionId| (net.transitions[step].role == Role::Action).then(|| net.element_of(step).label.as_str());
        let values = |own: &Machine| [0, 1].map(|at| own.state[&net.process.variables[at].current].clone());
        let moves = |own: &Machine<'_>| -> Vec<(TransitionId, Machine)> {
            let open = net.offered(&own.marking).into_iter();
            let open = open.filter(|&step| pathproof::logic::Evaluator::new(&own.state).holds(&net.transitions[step].guard));
            open.map(|step| {
                let mut next = Machine::at(&net, own.marking.clone(), own.state.clone());
                next.fire(step, &mut Script::default()).unwrap();
                (step, next)
            }).collect()
        };
        let start = |n: i32| {
            let initial: State = net.process.initial().zip([n / 3, n % 3]).map(|((_, var), own)| (var.clone(), Value::int(own))).collect();
            Machine::new(&net, &initial)
        };

        // A real run, with some events and values left out, and a few values changed.
        let (mut events, mut machine) = (Vec::new(), start(random.random_range(1..9)));
        for _ in 0..25 {
            let Some((step, next)) = moves(&machine).choose(random).cloned() else { break };
            let mut logged = values(&next).map(Some);
            for (at, value) in logged.iter_mut().enumerate() {
                if columns >> at & 1 == 0 || random.random_bool(0.5) {
                    *value = None;
                } else if random.random_bool(0.15) {
                    *value = Some(Value::int(random.random_range(0..3)));
                }
            }
            events.extend(name(step).filter(|&own| !hide_unlogged || !own.starts_with("y := 2")).map(|own| (own, logged)));
            machine = next;
        }
        prop_assume!(!events.is_empty());

        let unseen = |step| name(step).is_none_or(|own| hide_unlogged && events.iter().all(|event| event.0 != own));
        let closure = |from: Vec<_>| {
            let (mut all, mut seen, mut pending) = (Vec::new(), std::collections::HashSet::new(), from);
            while let Some(own) = pending.pop().filter(|_| seen.len() < 300) {
                let own: Machine = own;
                if seen.insert((own.marking.clone(), values(&own))) {
                    pending.extend(moves(&own).into_iter().filter(|(step, _)| unseen(*step)).map(|(_, next)| next));
                    all.push(own);
                }
            }
            all
        };
        let (mut states, mut is_large) = (closure((1..9).map(start).collect()), false);
        let failed = events.iter().position(|(event, logged)| {
            is_large |= states.len() >= 300;
            let fits = |next: &Machine| logged.iter().zip(values(next)).all(|(own, real)| own.as_ref().is_none_or(|own| *own == real));
            let next = states.iter().flat_map(moves).filter(|(step, next)| name(*step) == Some(event) && fits(next));
            states = closure(next.map(|(_, next)| next).collect());
            states.is_empty()
        });
        prop_assume!(!is_large && states.len() < 300);
        let unfinished = complete && !states.iter().any(|own| net.has_ended(&own.marking));
        let expected = failed.or(unfinished.then_some(events.len())).map(|at| at + 1);

        let cell = |value: &Option<Value>| value.as_ref().map(Value::to_string).unwrap_or_default();
        let header = ["", "x,other", "other,y", "x,y"][columns];
        let csv = events.iter().fold(format!("case,activity,{header}\n"), |csv, (event, [x, y])| csv + &format!("1,{event},{},{}\n", cell(x), cell(y)));
        let mut read = |visit: &mut dyn FnMut(Record)| log::read("log", std::io::Cursor::new(&csv), &Columns::default(), visit);
        let tracing = Tracing { hide_unlogged, anywhere: false, complete, keeps_rows: true, is_file: true, conditions: Conditions { queue: 8, quiet: false } };
        let report = trace(job.context(), &Selection::default(), "log", &mut read, tracing).unwrap();
        prop_assert_eq!(report.results[0].traces.rows().next().unwrap().failed_at.map(|(at, _)| at), expected, "{}{}", sketch, csv);
    }
}
