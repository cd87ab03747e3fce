//! `trace`: the formats of logs, and acceptance against a plain subset construction.

use pathproof::commands::{Selection, Tracing, trace};
use pathproof::import::log::{self, Columns, Record};
use pathproof::system::{Role, TransitionId};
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
        ("case, \"activity\"\n1, \"Order\"\n\"2\", Order\n 2 , \"Ship\" ".into(), "", 4),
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
        (format!("\u{FEFF}[\r\n{}]\r\n", lines.join(",")).into(), "", 5),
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
        ("log.gz", b"\x1f\x8b\x08\0", "packed file is damaged"),
        ("log.zip", b"PK\x03\x04\0\0", "is not text"),
        ("log.csv", b"id,step\n1,Order", "--case-column"),
        ("log.csv", b"case,activity\n", "has no event"),
        ("log.csv", b"case,activity\n1,Order\n,Ship", "log.csv:3"),
        ("log.csv", b"case,activity\n1,Pay, cafe", "more cells than the header"),
        ("log.jsonl", b"{\"case\": 1, \"activity\": \"Order\"}\n{\"case\": 1", "log.jsonl:2"),
        ("log.xes", b"<log><trace><event/></trace></log>", "has no `concept:name`"),
        ("log.json", b"[{\"case\": 1, \"activity\": \"Order\"},\n7]", "log.json:2"),
        ("log.json", b"[{\"case\": 1, \"activity\": \"Order\"}", "no JSON array"),
        ("log.json", b"[{\"case\": 1, \"activity\": \"Order\"}][]", "no JSON array"),
        ("log.json", b"[]", "has no event"),
        ("log.xes", b"<log><trace>", "ends too early"),
        ("log.txt", b"\n<!DOCTYPE html>\n<html lang=en><body>Sign in", "is a web page"),
        ("log.xes", b"404: Not Found", "is no XES log"),
        ("log.csv", b"case,activity,note\n1,Order,\"5 inch\n1,Ship,\n", "never closed"),
        ("log.csv", b"case,activity,note\n1, \"Pay, cafe\"", "space before its quote"),
        ("log.csv", b"case,activity,time\n1,Order,03/04/2025 09:00", "--time-format"),
        (
            "log.csv",
            b"case,activity,time\n1,Order,2025-03-04 09:00Z\n1,Ship,2025-03-04 10:00",
            "time zone",
        ),
        ("log.csv", b"case,activity,time\n1,Order,23:59\n1,Ship,00:01", "the next day"),
        ("log.csv", b"case,activity,time\n1,Order,2\n1,Pay,\n1,Ship,1", "log.csv:3"),
        ("log.csv", b"case,activity,due\n1,Order,2025-03-05\n1,Ship,2025-03-04", "by `due`"),
        ("log.csv", b"case,activity,lifecycle\n1,Order,On hold", "--lifecycle-column none"),
        (
            "log.csv",
            b"case,activity,lifecycle\n1,Ship,schedule",
            "every event of the log is left out",
        ),
        ("log.xes", b"<log><trace/></log>", "has no event"),
        ("log.xes", b"<log><classifier keys='a'/><classifier keys='b'/><trace/></log>", "`a`, `b`"),
    ] {
        let ran = folder.write(name, log).run(&format!("trace d.xml {name}"));
        assert!(ran.exit == 2 && ran.err.contains(says), "{says}: {}", ran.screen());
    }
}

/// The events that a log comes to, each as its case and its name.
fn events_of(log: &str, columns: &Columns) -> String {
    let mut events = Vec::new();
    let read = log::read("log", std::io::Cursor::new(log), columns, &mut |record| match record {
        Record::Event { case, name, .. } => events.push(format!("{case}{name}")),
        Record::Restart => events.clear(),
        _ => {}
    });
    read.unwrap();
    events.sort_by_key(|event| event.chars().next());
    events.join(" ")
}

/// Rows of a case, a name, a stage and a time, as CSV, JSON Lines and XES.
fn in_each_format(rows: &str) -> [String; 3] {
    let rows: Vec<Vec<&str>> =
        rows.split_whitespace().map(|row| row.split(',').collect()).collect();
    let keys = ["case", "concept:name", "lifecycle:transition", "time:timestamp"];
    let filled = |row: &[&str]| -> Vec<(String, String)> {
        let cells = keys.iter().zip(row).filter(|(_, cell)| !cell.is_empty());
        cells.map(|(key, cell)| ((*key).to_owned(), (*cell).to_owned())).collect()
    };
    let (mut csv, mut lines) = (keys.join(","), String::new());
    let mut traces = std::collections::BTreeMap::<&str, String>::new();
    for row in &rows {
        csv += &format!("\n{}", row.join(","));
        lines += &format!("{}\n", filled(row).into_iter().collect::<serde_json::Value>());
        let tags = filled(row).into_iter().map(|(k, v)| format!("<string key='{k}' value='{v}'/>"));
        *traces.entry(row[0]).or_default() +=
            &format!("<event>{}</event>", tags.collect::<String>());
    }
    let traces: String = traces.values().map(|events| format!("<trace>{events}</trace>")).collect();
    [csv, lines, format!("<log>{traces}</log>")]
}

#[test]
fn events_go_by_their_times_and_a_step_happens_once() {
    for (rows, expected) in [
        ("1,A,,9 2,B,,5 1,B,,10 2,A,,4.5", "1A 1B 2A 2B"),
        ("1,C,,2 1,B,,1 1,A,,1 1,D,,2", "1B 1A 1C 1D"),
        ("1,B,,2025-03-04T09:30:00Z 1,A,,2025-03-04T10:00:00+01:00", "1A 1B"),
        ("1,A,,1 1,B,, 1,C,,2", "1A 1B 1C"),
        ("1,A,start 2,A,start 1,B,start 1,B,complete 1,A,complete", "1B 1A 2A"),
        ("1,B,start 1,A,START 1,C", "1B 1A 1C"),
        ("1,A,start 1,B,complete 1,A,start 1,A,complete", "1A 1B 1A"),
        ("1,A,start 1,A,start 1,A,complete 1,A,complete 1,A,complete", "1A 1A 1A"),
        ("1,A,schedule 1,A,start 1,A,suspend 1,A,resume 1,A,complete 1,B,withdraw", "1A"),
        ("1,B,complete,4 1,B,start,3 1,A,complete,2 1,A,start,1", "1A 1B"),
    ] {
        for log in in_each_format(rows) {
            assert_eq!(events_of(&log, &Columns::default()), expected, "{log}");
        }
    }
}

#[test]
fn the_columns_for_times_and_stages_can_be_chosen() {
    let some = |text: &str| Some(text.to_owned());
    let log = "case,activity,lifecycle,at\n1,B,Open,01/02/2025\n1,A,Done,02/01/2025";
    let columns = Columns { lifecycle: some("none"), time: some("at"), ..Columns::default() };
    let with = |format| events_of(log, &Columns { time_format: some(format), ..columns.clone() });
    assert_eq!([with("%d/%m/%Y"), with("%m/%d/%Y")], ["1A 1B", "1B 1A"]);
    assert_eq!(events_of(log, &Columns { time: some("none"), ..columns }), "1B 1A");
    let apart = "Case ID;Activity;Date;Time\n1;B;5.3.2025;8:00\n1;A;4.3.2025;9:00";
    assert_eq!(events_of(apart, &Columns::default()), "1A 1B");
}

#[test]
fn a_step_that_is_given_up_does_not_happen() {
    for (stage, expected) in
        [("ate_abort", "1B"), ("pi_abort", "1B"), ("withdraw", "1B"), ("suspend", "1A 1B")]
    {
        let log =
            format!("case,activity,lifecycle\n1,A,start\n1,A,{stage}\n1,B,start\n1,B,complete");
        assert_eq!(events_of(&log, &Columns::default()), expected, "{stage}");
    }
    let again = "case,activity,lifecycle\n1,A,start\n1,B,ate_abort\n1,A,ate_abort\n1,B,\n1,A,start";
    assert_eq!(events_of(again, &Columns::default()), "1B 1A");
}

#[test]
fn a_numbering_that_contradicts_the_file_is_an_error() {
    let text = "case,activity,seq\n1,Ship,2\n1,Order,1";
    let read = log::read("log.csv", std::io::Cursor::new(text), &Columns::default(), &mut |_| {});
    assert!(read.unwrap_err().message.contains("by `seq`"));
    let by_number = Columns { time: Some("seq".to_owned()), ..Columns::default() };
    assert_eq!(events_of(text, &by_number), "1Order 1Ship");
}

#[test]
fn a_classifier_says_which_key_names_the_step() {
    let event =
        "<event><string key='concept:name' value='e1'/><string key='Task' value='A'/></event>";
    for (classifiers, expected) in [
        ("<classifier name='Who' keys='org:resource'/><classifier name='What' keys='Task'/>", "1A"),
        ("<classifier name='Activity' keys='Task lifecycle:transition'/>", "1A"),
        (
            "<classifier name='Task' keys='Task'/><classifier name='Name' keys='concept:name'/>",
            "1e1",
        ),
    ] {
        let log = format!("<log>{classifiers}<trace>{event}</trace></log>");
        assert_eq!(events_of(&log, &Columns::default()), expected);
    }
}

#[test]
fn events_that_are_left_out_are_reported_and_prove_nothing() {
    let folder = shop();
    folder.write("g.toml", "[events]\nping = \"skip\"");
    let run = |log: &str, more: &str| {
        folder.write("log", log).run(&format!("trace d.xml log --glossary g.toml {more}"))
    };
    for more in ["", "--hide-unlogged --complete"] {
        let ran = run("ping\nping", more);
        assert!(ran.exit == 2 && ran.err.contains("every event"), "{}", ran.screen());
    }
    let ran = run("case,activity,lifecycle\n1,ping,\n1,Order,assign\n1,Order,start", "");
    assert_eq!(ran.exit, 0);
    assert!(ran.out.contains("1 event that the glossary skips"), "{}", ran.out);
    assert!(ran.out.contains("1 event at the stage `assign`"), "{}", ran.out);
}

#[test]
fn a_log_out_of_order_is_judged_only_as_sorted() {
    let log = "case,activity,time\n1,Ship,3\n2,Order,1\n1,\"Pay, café\",2\n1,Order,1";
    let ran = shop().write("log", log).run("trace d.xml log");
    assert!(ran.exit == 0 && ran.out.contains("2 of 2 traces"), "{}", ran.screen());
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_trace_fails_where_no_run_can_follow_it(seed: u64, hide_unlogged: bool, anywhere: bool, complete: bool) {
        let mut flows = Flows::new(seed, &["$", "$", "$", "Same", "x := 0", "x := 1", "send S", "accept S"], &["", "", "x > 0"], true, 2);
        let sketch = format!("{}\n", flows.sketch()).replacen("start -->", "start --> x := 0 @first -->", 1);
        let job = Job::new(&sketch, "");
        let net = job.unspecified_net();
        prop_assume!(net.is_some());
        let net = net.unwrap();
        prop_assume!(net.transitions.len() < 35);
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
            log.iter().for_each(|name| visit(Record::Event { case: "1", name, line: 1, cells: &[] }));
            Ok(())
        };
        let report = trace(job.unspecified(), &Selection::default(), "log", &mut read, Tracing { hide_unlogged, anywhere, complete, keeps_rows: true, is_file: true, conditions: pathproof::exec::Conditions { queue: 8, quiet: false } }).unwrap();
        prop_assert_eq!(report.results[0].traces.rows().next().unwrap().failed_at.map(|(at, _)| at), expected, "{}{:?}", sketch, log);
    }
}
