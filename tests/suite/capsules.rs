//! VFSM text and UML-RT files: as they are saved, with things that are not read, and damaged.

use pathproof::import::read_model;
use pathproof::program::machines::systems;
use pathproof::program::{Context, Glossary, Unguarded};

use crate::support::{Folder, capsules};

const VFSM: &str = "// A tür that locks itself.
VFSM TÜR {
    VIR: none || I_SHUT;
    S_OPEN #progress { NS: (I_SHUT | I_WIND) & !I_KEY > S_SHUT; }
    S_SHUT { E: O_LOCK; IA: I_KEY ? O_CLICK; }
    $name E_PUSH
    $inlist I_SHUT || I_WIND
    $name O_LOCK
    $evlist BOLT.E_LOCK
}
VFSM BOLT {
    S_FREE { NS: I_FREE > S_FREE; }
    $name E_LOCK
    $inlist I_LOCK
}
";

const CAPSULES: &str = "protocol Job: in ask(Integer size)
capsule Worker
port job: Job
port timer: Timing
var UMLRTTimerId id
var Integer sizes [2] = 0
op Integer half(Integer n) / return n / 2;
start -> Idle
Idle -> Idle on job.ask if return size > 0 ; / for ( int i = 0 ; i < 2 ; i ++ ) { switch ( i ) {
  case 0 : sizes [ i ] = half ( size ) ; break ; default : id = timer . informIn ( ( int ) 1.5 ) ; } }
capsule Top
port job: Job~
part worker: Worker
connect job worker.job
start -> Done / job.ask(4).send();

";

fn screen(model: &[u8]) -> String {
    let folder = Folder::new();
    folder.write("my model", model);
    folder.run("check 'my model'").screen()
}

/// The messages of all that keeps the file's systems from having a meaning.
fn refusals(text: &str) -> Vec<String> {
    let model = match read_model("model", text.as_bytes()) {
        Ok(model) => model,
        Err(error) => return vec![error.message],
    };
    let glossary = Glossary::default();
    let all = systems(Context::new(&model, &glossary, None, Unguarded::Unsettled), &[], None);
    let refused = all.unwrap().into_iter().filter_map(Result::err);
    let messages = refused.flat_map(|own| {
        let errors = own.errors.into_iter().map(|error| error.message);
        errors.chain(own.reasons.into_iter().map(|reason| reason.message))
    });
    messages.collect()
}

#[test]
fn vfsm_text_is_known_by_its_content_however_it_is_saved() {
    let clean = screen(VFSM.as_bytes());
    assert!(clean.contains("error[unexpected-signal]: `BOLT` gets `E_LOCK`"), "{clean}");
    let windows = format!("\u{FEFF}{}", VFSM.replace('\n', "\r\n"));
    let saved: [Vec<u8>; 4] = [
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.into(),
        VFSM.replace('\n', "\r").into(),
        VFSM.replace('Ü', "U\u{308}").replace("NS:", "ns :").replace("    ", "\t").into(),
    ];
    for bytes in saved {
        assert_eq!(screen(&bytes), clean);
    }
}

#[test]
fn vfsm_text_is_a_machine_that_can_be_drawn() {
    let model = read_model("model", VFSM.as_bytes()).unwrap();
    let door = &model.machines[0];
    let labels = door.transitions.rows().map(|own| {
        let [from, to] = [own.source, own.target].map(|end| &door.vertices[end].name);
        let [guard, effect] =
            [&own.guard, &own.effect].map(|text| text.as_ref().map_or("", |own| &own.text));
        format!("{}: {from} > {to} [{guard}] {effect}", own.line.unwrap())
    });
    let expected = [
        "4: S_OPEN > S_SHUT [(I_SHUT | I_WIND) & !I_KEY] ",
        "5: S_SHUT > S_SHUT [I_KEY] O_CLICK",
        "2:  > S_OPEN [] ",
    ];
    assert_eq!(labels.collect::<Vec<_>>(), expected);
}

#[test]
fn vfsm_text_that_is_cut_short_is_an_error_with_a_place_and_a_fix() {
    let first = VFSM.find("VFSM").unwrap() + 4;
    for end in (first..VFSM.trim_end().len()).filter(|&end| VFSM.is_char_boundary(end)) {
        let error = read_model("model", &VFSM.as_bytes()[..end]).unwrap_err();
        assert!(error.excerpt.is_some() && error.help.is_some(), "{error} at {end}");
    }
}

#[test]
fn what_is_not_read_of_a_capsule_refuses_its_system() {
    let clean = capsules::export(CAPSULES);
    assert_eq!(refusals(&clean), [""; 0]);
    let changes = [
        (r#"name="worker""#, r#"aggregation="shared""#, "is a plug-in part"),
        (r#"name="worker""#, r#"redefinedProperty="x""#, "`redefinedProperty`"),
        (r#"name="timer""#, r#"redefinedPort="x""#, "`redefinedPort`"),
        (r#"base_Element="Worker.job""#, r#"isNotification="true""#, "`isNotification`"),
        (r#"base_Element="Worker.job""#, r#"registration="application""#, "`registration`"),
        (r#"base_Element="Worker""#, r#"threads="2""#, "`threads`"),
        (r#"name="job worker.job""#, r#"contract="x""#, "`contract`"),
        (r#"name="ask""#, r#"raisedException="x""#, "`raisedException`"),
    ];
    for (place, added, expected) in changes {
        let found = refusals(&clean.replace(place, &format!("{place} {added}")));
        assert!(found.iter().any(|own| own.contains(expected)), "{added}: {found:?}");
    }
}

#[test]
fn damaged_code_that_names_a_timer_is_read_whole_or_refused() {
    let words: Vec<&str> = CAPSULES.split(' ').collect();
    let code = words.iter().position(|word| *word == "for").unwrap();
    for at in (code..words.len()).filter(|&at| ["(", ")", "{", "[", "]", ":"].contains(&words[at]))
    {
        let damaged = [&words[..at], &words[at + 1..]].concat().join(" ");
        assert_eq!(refusals(&capsules::export(&damaged)).len(), 1, "without word {at}");
    }
}

#[test]
fn code_that_would_never_be_read_to_its_end_is_refused() {
    let calls: String = (0..60)
        .map(|at| format!("op Integer f{at}() / while (f{0}()) {{ }} f{0}();\n", at + 1))
        .collect();
    let nested = format!("{}timer.informIn(1);", "if (true) ".repeat(6_000));
    for (members, code, expected) in [(&*calls, "f0();", "so much code"), ("", &*nested, "nested")]
    {
        let text = format!("capsule Top\nport timer: Timing\n{members}start -> Done / {code}");
        let found = refusals(&capsules::export(&text));
        assert!(found.iter().any(|own| own.contains(expected)), "{found:?}");
    }
}

#[test]
fn inspect_does_not_repeat_code_that_it_reads_as_written() {
    let out = Folder::new().write("d.uml", capsules::export(CAPSULES)).run("inspect d.uml").out;
    assert_eq!(out.matches("job.ask(4).send();").count(), 1, "{out}");
    assert!(out.contains("as written"), "{out}");
}
