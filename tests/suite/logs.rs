//! `trace`: the formats of logs, and acceptance against a plain subset construction.

use pathproof::commands::{Selection, Tracing, trace};
use pathproof::import::log::Record;
use pathproof::system::{Role, TransitionId, lower};
use proptest::prelude::*;
use rand::RngExt;
use rand::seq::IndexedRandom;
use serde_json::json;

use crate::random_flows::{Flows, Interleavings};
use crate::support::{Folder, Job, seeded};

fn shop() -> Folder {
    Folder::with("start --> Order --> Pay, café --> Ship --> end", "")
}

/// Case 1 is a run, and case 2 fails at its second event.
#[test]
fn every_format_gives_the_same_traces() {
    let csv = "case,activity\n1,Order\n2,Order\n1,\"Pay, café\"\n2,Ship\n1,Ship\n";
    let event = |name: &str, stage: &str| {
        format!(
            "<event><string key='concept:name' value='{name}'/><string key='lifecycle:transition' value='{stage}'/></event>\n"
        )
    };
    let case = |id: &str, names: &[&str]| {
        format!(
            "<trace><string key='concept:name' value='{id}'/>\n{}</trace>",
            names
                .iter()
                .map(|name| event(name, "start") + &event(name, "COMPLETE"))
                .collect::<String>()
        )
    };
    let xes = |encoding: &str| {
        format!(
            "<?xml version='1.0' encoding='{encoding}'?><log><global scope='event'><string key='concept:name' value='x'/></global>{}{}</log>",
            case("1", &["Order", "Pay, café", "Ship"]),
            case("2", &["Order", "Ship"])
        )
    };
    let utf16 = |text: &str| {
        format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()
    };
    let lines = [(1, "Order"), (2, "Order"), (1, "Pay, café"), (2, "Ship")]
        .map(|(case, name)| format!("{}\n", json!({ "Case": case, "activity": name })));
    let logs: Vec<(Vec<u8>, &str, usize)> = vec![
        ("Order\nPay, café\nShip\n\nOrder\nShip".into(), "", 6),
        ("\u{FEFF}\r\n order \r\nPAY, CAFÉ\r\n\r\n\r\nOrder\r\nShip\r\n\r\n".into(), "", 7),
        ("Order\r\rOrder\rShip\r".into(), "", 4),
        (csv.into(), "", 5),
        (csv.replace('\n', "\r\n\r\n").into(), "", 9),
        (csv.replace('\n', "\r").into(), "", 5),
        (utf16("Activity\tCase ID\r\nOrder\t1\r\nOrder\t2\r\n\t\r\nShip\t2"), "", 5),
        (
            "sep=;\nWhen;Nr;What\n9:00;1;Order\n9:01;1;Pay, café\n9:02;2;Order\n9:03;2;Ship\n"
                .into(),
            "--case-column nr --activity-column what",
            6,
        ),
        (lines.concat().into(), "", 4),
        (xes("UTF-8").into(), "", 12),
        (utf16(&xes("UTF-16")), "", 12),
        (encoding_rs::WINDOWS_1252.encode(&xes("windows-1252")).0.into(), "", 12),
    ];
    let folder = shop();
    for (log, options, line) in logs {
        let traces = json!([
            { "id": "1", "accepted": true, "failed_at": null, "line": null, "expected": [] },
            { "id": "2", "accepted": false, "failed_at": 2, "line": line, "expected": ["Pay, café"] },
        ]);
        let ran =
            folder.write("log", &log).run(&format!("trace d.xml log {options} --format json"));
        assert_eq!(
            (ran.exit, &ran.json()["traces"]),
            (1, &traces),
            "{}{}",
            String::from_utf8_lossy(&log),
            ran.err
        );
    }
}

#[test]
fn a_log_that_cannot_be_read_is_an_error_with_its_place() {
    let folder = shop();
    for (name, log, says) in [
        ("log.txt", &b"\n\n"[..], "has no event"),
        ("log.txt", b"Order\nPay, caf\xE9", "log.txt:2"),
        ("log.gz", b"\x1f\x8b\x08\0", "is not text"),
        ("log.csv", b"id,step\n1,Order", "--case-column"),
        ("log.csv", b"case,activity\n", "has no event"),
        ("log.csv", b"case,activity\n1,Order\n,Ship", "log.csv:3"),
        ("log.csv", b"case,activity\n1,Pay, cafe", "more cells than the header"),
        ("log.jsonl", b"{\"case\": 1, \"activity\": \"Order\"}\n{\"case\": 1", "log.jsonl:2"),
        ("log.xes", b"<log><trace><event/></trace></log>", "has no `concept:name`"),
        ("log.xes", b"<log><trace>", "ends too early"),
    ] {
        let ran = folder.write(name, log).run(&format!("trace d.xml {name}"));
        assert!(ran.exit == 2 && ran.err.contains(says), "{says}: {}", ran.screen());
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_trace_fails_where_no_run_can_follow_it(seed: u64, hide_unlogged: bool, anywhere: bool, complete: bool) {
        let mut flows = Flows::new(seed, &["$", "$", "$", "Same", "x := 0", "x := 1", "send S", "accept S"], &["", "", "x > 0"], true, 2);
        let sketch = format!("{}\n", flows.sketch()).replacen("start -->", "start --> x := 0 @first -->", 1);
        let job = Job::new(&sketch, "");
        let net = lower(job.unspecified(), &job.model.activities[0], None);
        prop_assume!(net.is_understood() && net.transitions.len() < 35);
        let all = Interleavings::of(&net, 0, 3);
        prop_assume!(all.markings.iter().all(|marking| marking.counts().all(|(_, tokens)| tokens < 3)));
        let name = |step: TransitionId| (net.transitions[step].role == Role::Action).then(|| net.element_of(step).label.as_str());

        // A real run, with a few events left out or put in.
        let (names, mut log, mut state) = (net.transitions.ids().filter_map(name).collect::<Vec<_>>(), Vec::new(), 0);
        for _ in 0..30 {
            let Some(&(step, next)) = all.moves[state].choose(&mut flows.random) else { break };
            log.extend(name(step).filter(|_| flows.random.random_bool(0.85)));
            log.extend(names.choose(&mut flows.random).filter(|_| flows.random.random_bool(0.03)));
            state = next;
        }
        prop_assume!(!log.is_empty());

        let unseen = |step| name(step).is_none_or(|name| hide_unlogged && !log.contains(&name));
        let mut states = all.closure([0], &|step| anywhere || unseen(step));
        let failed = log.iter().position(|event| {
            let next: Vec<usize> = states.iter().flat_map(|&state| &all.moves[state]).filter(|(step, _)| name(*step) == Some(event)).map(|(_, next)| *next).collect();
            states = all.closure(next, &unseen);
            states.is_empty()
        });
        let unfinished = complete && !states.iter().any(|&state| net.has_ended(&all.markings[state]));
        let expected = failed.or(unfinished.then_some(log.len())).map(|at| at + 1);

        let mut read = |visit: &mut dyn FnMut(Record)| {
            log.iter().for_each(|name| visit(Record::Event { case: "1", name, line: 1 }));
            Ok(())
        };
        let report = trace(job.unspecified(), &Selection::default(), "log", &mut read, Tracing { hide_unlogged, anywhere, complete, keeps_rows: true }).unwrap();
        prop_assert_eq!(report.results[0].traces[0].failed_at.map(|(at, _)| at), expected, "{}{:?}", sketch, log);
    }
}
