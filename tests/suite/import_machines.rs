//! State machines as the tools write them.

use pathproof::import::{add_layout, read_model};
use pathproof::model::machine::{Machine, Place, Text, Trigger, TriggerKind, VertexIndex};
use pathproof::model::{Bounds, Model, Point};

use crate::ledger::{read, unread};
use crate::support::Folder;

pub const UML: &str = include_str!("../samples/machines.uml");
pub const XMI1: &str = include_str!("../samples/machines-1.1.xml");
pub const XMI2: &str = include_str!("../samples/machines-2.1.xml");

/// The sample project, after `changes`.
pub fn project(changes: &str) -> Vec<u8> {
    let mut database = rusqlite::Connection::open_in_memory().unwrap();
    database.execute_batch(include_str!("../samples/machines.sql")).unwrap();
    database.execute_batch(changes).unwrap();
    database.serialize("main").unwrap().to_vec()
}

fn changed(changes: &str) -> Model {
    read_model("file", &project(changes)).unwrap()
}

fn trigger(trigger: &Trigger) -> String {
    let signal = trigger.signal.as_ref().map(|signal| signal.name.as_str());
    let parameters: String =
        trigger.parameters.iter().map(|own| format!(" +{}", own.name)).collect();
    match &trigger.kind {
        TriggerKind::Message => format!("{}{parameters}", signal.unwrap_or(&trigger.text)),
        TriggerKind::Time(time) => format!("after {time}"),
        TriggerKind::Change(condition) => format!("when {condition}"),
        TriggerKind::Any => "any".to_owned(),
    }
}

/// A line for the machine, and for each attribute, vertex and transition.
fn lines(machine: &Machine) -> Vec<String> {
    let name = |vertex: VertexIndex| match &machine.vertices[vertex] {
        vertex if vertex.name.is_empty() => format!("{:?}", vertex.kind),
        vertex => vertex.name.clone(),
    };
    let texts = |role: &str, texts: &[Text]| -> String {
        texts.iter().map(|own| format!(" {role} {}", own.text)).collect()
    };
    let mut lines = vec![format!("machine {}", machine.name)];
    for own in &machine.attributes {
        let [ty, default] = [&own.ty, &own.default].map(|text| text.as_deref().unwrap_or("?"));
        lines.push(format!("{}: {ty}{:?} = {default}", own.name, own.literals).replace("[]", ""));
    }
    for (at, vertex) in machine.vertices.iter() {
        let place = match vertex.place {
            Place::In(region) => machine.regions[region]
                .owner
                .map(|state| format!(" in {}/{}", name(state), machine.regions[region].name)),
            Place::On(state) => Some(format!(" on {}", state.map_or("it".to_owned(), name))),
        };
        let mut line = name(at) + &place.unwrap_or_default();
        line.extend(vertex.reference.iter().map(|own| format!(" is {}", own.name)));
        line.extend([
            texts("entry", &vertex.entry),
            texts("exit", &vertex.exit),
            texts("do", &vertex.during),
            texts("holds", &vertex.invariants),
        ]);
        line.extend(vertex.defers.iter().map(|own| format!(" defers {}", trigger(own))));
        lines.push(format!("{line} {}", vertex.notes).trim_end().to_owned());
    }
    for own in machine.transitions.rows() {
        let mut line = format!("{} -> {} {:?}", name(own.source), name(own.target), own.kind)
            .replace(" External", "");
        line.extend(own.name.iter().map(|name| format!(" named {name}")));
        line.extend(own.triggers.iter().map(|own| format!(" on {}", trigger(own))));
        lines.push(line + &texts("if", own.guard.as_slice()) + &texts("/", own.effect.as_slice()));
    }
    lines
}

#[track_caller]
fn assert_has(model: &Model, expected: &[&str]) {
    let all: Vec<String> = model.machines.iter().flat_map(lines).collect();
    for line in expected {
        assert!(all.iter().any(|own| own == line), "no `{line}` in {all:#?}");
    }
    assert!(unread(model).is_empty(), "{:?}", unread(model));
}

#[track_caller]
fn assert_unread(model: &Model, words: &str) {
    assert!(
        unread(model).iter().any(|own| own.what.contains(words)),
        "no `{words}` in {:?}",
        unread(model)
    );
}

/// The UML sample with `content` at the comment `place`.
fn with(place: &str, content: &str) -> String {
    UML.replace(&format!("<!--{place}-->"), content)
}

#[test]
fn plain_uml_is_read_whole() {
    let model = read(UML);
    let expected = [
        "machine Lift",
        "floor: Integer = 0",
        r#"way: Direction["UP", "DOWN"] = ?"#,
        "Initial",
        "Idle entry ring the bell exit way = UP; holds floor >= 0 #end",
        "Moving is Drive defers Call +to",
        "ExitPoint on Moving is Stopped",
        "Far?",
        "Final",
        "Initial -> Idle",
        "Idle -> Far? named go on Call +to if to != floor / floor := to",
        "Far? -> Moving",
        "ExitPoint -> Idle",
        "Idle -> Idle Internal on reset +hard",
        "Idle -> Final on after 8h on when floor > 9",
    ];
    assert_eq!(lines(&model.machines[0]), expected);
    assert_has(&model, &["machine Drive", "Stopped on it", "Running -> Stopped"]);
    assert_eq!(model.machines[0].notes, "One cabin");
    assert_eq!(model.enumerations[0].values, [None, Some("4".to_owned())]);
    let idle = model.machines[0].vertices.rows().nth(1).unwrap();
    assert_eq!((idle.entry[0].is_name, idle.exit[0].is_name), (true, false));
    assert_eq!(idle.exit[0].language.as_deref(), Some("C"));
}

#[test]
fn what_uml_says_beyond_that_is_unread() {
    let special = r#"<packagedElement xmi:type="uml:Signal" xmi:id="s"><generalization xmi:id="g" general="signal"/></packagedElement>"#;
    let method =
        r#"<packagedElement xmi:type="uml:OpaqueBehavior" xmi:id="m" specification="reset"/>"#;
    for (text, words) in [
        (with("model", special), "has special kinds"),
        (with("model", method), "has a method"),
        (with("machine", r#"<extendedStateMachine xmi:idref="drive"/>"#), "redefines"),
        (with("state", r#"<redefinedState xmi:idref="running"/>"#), "redefines"),
        (
            with("state", r#"<doActivity xmi:type="uml:Interaction" xmi:id="i"/>"#),
            "of the kind `Interaction`",
        ),
        (
            with("attribute", r#"<upperValue xmi:type="uml:LiteralUnlimitedNatural" value="*"/>"#),
            "multiplicity `1..*`",
        ),
        (
            with("effect", r#"<ownedParameter xmi:id="p" name="floor"/>"#),
            "has parameters of its own",
        ),
        (with("transition", r#"<trigger xmi:id="empty"/>"#), "names no event"),
        (
            with(
                "transition",
                r#"<trigger xmi:id="far" name="Go"><event href="other.uml#go"/></trigger>"#,
            ),
            "not in the file",
        ),
        (with("region", r#"<ownedRule xmi:id="r" name="a = b"/>"#), "has the constraint `a = b`"),
        (
            UML.replace("uml:StateMachine", "uml:ProtocolStateMachine"),
            "is a protocol state machine",
        ),
        (UML.replace(r#"target="idle" kind"#, r#"target="end" kind"#), "is internal, but"),
        (UML.replace(r#"submachine="drive""#, r#"submachine="lift""#), "has no states"),
        (
            UML.replace("to != floor", "true")
                .replace(r#"id="other""#, r#"id="other" name="shut""#),
            "only in its name",
        ),
    ] {
        assert_unread(&read(&text), words);
    }
}

#[test]
fn an_effect_may_name_its_trigger_s_parameters() {
    assert_has(
        &read(&with("effect", r#"<ownedParameter xmi:id="p" name="to"/>"#)),
        &["machine Lift"],
    );
}

#[test]
fn a_rule_that_is_not_set_as_the_guard_is_kept_apart() {
    let model = read(&UML.replace(r#" guard="other""#, ""));
    let transition = model.machines[0].transitions.rows().nth(1).unwrap();
    assert!(transition.guard.is_none());
    assert_eq!(transition.loose_rules, ["to != floor"]);
}

#[test]
fn a_postcondition_is_unread_and_no_forgotten_guard() {
    let model = read(&UML.replace(r#" guard="other""#, r#" postCondition="other""#));
    let transition = model.machines[0].transitions.rows().nth(1).unwrap();
    assert_eq!((transition.loose_rules.len(), transition.unread.len()), (0, 1));
}

#[test]
fn attributes_are_inherited_and_hidden() {
    let general = r#"<packagedElement xmi:type="uml:Class" xmi:id="base"><generalization xmi:id="back" general="lift"/>
        <ownedAttribute xmi:id="a" name="floor" default="7"/><ownedAttribute xmi:id="b" name="load" default="2"/></packagedElement>"#;
    let text = with("model", general)
        .replace(r#"name="Lift">"#, r#"name="Lift"><generalization xmi:id="g" general="base"/>"#);
    assert_eq!(
        lines(&read(&text).machines[0])[1..4],
        ["floor: Integer = 0", r#"way: Direction["UP", "DOWN"] = ?"#, "load: ? = 2"]
    );
}

#[test]
fn a_class_has_the_attributes_of_the_interfaces_that_it_realises() {
    let interface = r#"<packagedElement xmi:type="uml:Interface" xmi:id="i"><ownedAttribute xmi:id="a" name="load" default="2"/></packagedElement>"#;
    let realised = r#"name="Lift"><interfaceRealization xmi:id="r" contract="i"/>"#;
    assert_has(
        &read(&with("model", interface).replace(r#"name="Lift">"#, realised)),
        &["load: ? = 2"],
    );
    let changes = element(20, "Interface", 0, "Status", 0)
        + &connector("Realisation", 1, 20)
        + "INSERT INTO t_attribute VALUES (20, 'load', 'int', '2', '1')";
    assert_has(&changed(&changes), &["load: int = 2"]);
    let provided = changes
        + "; DELETE FROM t_connector WHERE End_Object_ID = 20;"
        + &element(21, "ProvidedInterface", 0, "", 1)
        + "UPDATE t_object SET Classifier = 20 WHERE Object_ID = 21";
    assert_has(&changed(&provided), &["load: int = 2"]);
}

#[test]
fn a_transition_between_two_machines_misses_an_end_in_each() {
    let model = read(
        &UML.replace(r#"source="which" target="moving""#, r#"source="which" target="running""#),
    );
    assert_has(&model, &["Far? -> Missing", "Missing -> Running"]);
}

#[test]
fn repeated_ids_and_decomposed_letters_are_noticed() {
    let model = read(&with(
        "region",
        r#"<subvertex xmi:type="uml:State" xmi:id="end" name="Cafe&#x301;"/>"#,
    ));
    assert_eq!(model.machines[0].duplicate_ids, ["end"]);
    assert_has(&model, &["Caf\u{e9}"]);
}

const ACTIVITY: &str = r#"<doActivity xmi:type="uml:Activity" xmi:id="wait" name="Wait">
    <node xmi:type="uml:InitialNode" xmi:id="n1"/><node xmi:type="uml:ActivityFinalNode" xmi:id="n2"/>
    <edge xmi:type="uml:ControlFlow" xmi:id="e" source="n1" target="n2"/></doActivity>"#;

#[test]
fn an_activity_of_a_state_is_judged_alone_only_when_asked_for() {
    let text = with("state", ACTIVITY);
    let model = read(&text);
    let during = &model.machines[0].vertices.rows().nth(1).unwrap().during[0];
    assert_eq!(during.activity.as_ref().unwrap().id, model.activities[0].id);
    let folder = Folder::new();
    folder.write("d.uml", text);
    let judged = |arguments: &str| {
        let ran = folder.run(&format!("check d.uml --format json{arguments}"));
        ran.out.contains(r#""kind": "activity""#)
    };
    assert_eq!((judged(""), judged(" --activity Wait")), (false, true));
}

#[test]
fn states_without_transitions_are_left_out_beside_activities() {
    let list = r#"<packagedElement xmi:type="uml:StateMachine" xmi:id="m" name="Status"><region xmi:id="r">
        <subvertex xmi:type="uml:State" xmi:id="paid" name="Paid"/></region></packagedElement>"#;
    assert_eq!(read(&with("model", list)).machines.len(), 3);
    let model = read(&with("model", list).replace("<!--state-->", ACTIVITY));
    assert_eq!(model.left_out, ["the machine `Status`, which has no transition"]);
}

#[test]
fn commands_that_need_an_activity_say_that_there_is_none() {
    let folder = Folder::new();
    folder.write("d.uml", UML).write("s.sofl", "process p(x: int) y: int\npost y = x\nend_process");
    for (command, words) in [
        ("verify d.uml s.sofl", "only state machines"),
        ("paths d.uml", "only state machines"),
        ("mutate d.uml s.sofl", "only state machines"),
        ("check d.uml --activity Lift", "the file has none"),
    ] {
        let ran = folder.run(command);
        assert_eq!(ran.exit, 2, "{command}");
        assert!(ran.err.contains(words), "{command}: {}", ran.err);
    }
}

#[test]
fn scxml_is_refused_by_name() {
    let error = read_model(
        "file",
        br#"<scxml xmlns="http://www.w3.org/2005/07/scxml"><state id="a"/></scxml>"#,
    )
    .unwrap_err();
    assert!(error.message.contains("SCXML"), "{error:?}");
}

#[test]
fn papyrus_places_a_state_within_its_region() {
    let notation = r#"<Diagram><children><element href="m.uml#top"/><layoutConstraint x="10" y="20" width="500" height="300"/>
        <children><element href="m.uml#idle"/><layoutConstraint x="5" y="6" width="70" height="30"/></children></children></Diagram>"#;
    let mut model = read(UML);
    add_layout(&mut model, notation.as_bytes()).unwrap();
    let machine = &model.machines[0];
    assert_eq!(
        machine.regions.rows().next().unwrap().bounds,
        Some(Bounds::sized(10, 20, 500, 300))
    );
    assert_eq!(machine.vertices.rows().nth(1).unwrap().bounds, Some(Bounds::sized(15, 26, 70, 30)));
}

#[test]
fn visual_paradigm_s_loose_states_belong_to_their_diagram() {
    let model = read(
        r#"<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:uml="http://schema.omg.org/spec/UML/2.1"><uml:Model>
        <ownedMember xmi:type="uml:Pseudostate" xmi:id="i" kind="initial"/>
        <ownedMember xmi:type="uml:State" xmi:id="a" name="A"><entry xmi:type="uml:Activity" xmi:id="e" name="Count" body="n := 1"/>
          <region><subvertex xmi:type="uml:Pseudostate" xmi:id="p" kind="exitPoint"/></region></ownedMember>
        <ownedMember xmi:type="uml:Pseudostate" xmi:id="k" kind="final"><xmi:Extension><terminate/></xmi:Extension></ownedMember>
        <ownedMember xmi:type="uml:StateMachine" xmi:id="m"><region xmi:id="r">
          <transition xmi:id="t" kind="External" source="i" target="a" guard="g"><guard xmi:id="g"><specification xmi:type="uml:OpaqueExpression" body=""/></guard></transition>
          <transition xmi:id="u" source="a" target="k"/></region></ownedMember></uml:Model>
        <uml:Diagram xmi:id="d" name="Door" diagramType="StateDiagram"><uml:DiagramElement subject="a" geometry="1,2,30,40"/></uml:Diagram></xmi:XMI>"#,
    );
    assert_eq!(model.machines.len(), 1);
    assert_has(
        &model,
        &["machine Door", "A entry n := 1", "ExitPoint on A", "Initial -> A", "A -> Terminate"],
    );
}

#[test]
fn every_dialect_of_enterprise_architect_gives_the_same_machine() {
    let expected = [
        "machine Fan",
        "count: int = 0",
        r#"level: Speed["SLOW", "FAST"] = ?"#,
        "Initial",
        "Off entry count = 0; entry level = SLOW;",
        "On holds count < 9",
        "Initial in On/Lamp",
        "Lit in On/Lamp",
        "Initial in On/Motor",
        "Turning in On/Motor exit count++; do blow",
        "Initial -> Off",
        "Off -> On on Press if count < 3 / count++;",
        "On -> Off on after 5 s",
        "Initial -> Lit",
        "Initial -> Turning",
    ];
    for model in [read(XMI1), read(XMI2), changed("")] {
        let [machine] = &model.machines[..] else { panic!("{model:?}") };
        assert_eq!(lines(machine), expected, "{}", model.format);
        assert!(unread(&model).is_empty() && model.left_out.is_empty(), "{model:?}");
        assert_eq!(
            machine.regions.rows().nth(2).unwrap().bounds,
            Some(Bounds::sized(200, 130, 400, 100))
        );
        assert_eq!(machine.transitions.rows().nth(1).unwrap().bends, [Point { x: 150, y: 50 }]);
        assert_eq!(model.enumerations[0].values, [Some("1".to_owned()), None]);
    }
}

#[test]
fn a_project_s_line_ends_are_those_of_its_exports() {
    let model =
        changed("UPDATE t_connector SET PDATA3 = 'a();' || char(13, 10) || 'b();' WHERE rowid = 1");
    assert_has(&model, &["Initial -> Off / a();\nb();"]);
}

/// SQL that adds an element.
fn element(number: u32, kind: &str, subtype: u32, name: &str, owner: u32) -> String {
    format!(
        "INSERT INTO t_object VALUES ({number}, '{{e{number}}}', '{kind}', {subtype}, '{name}', {owner}, NULL, NULL, NULL);"
    )
}

fn connector(kind: &str, source: u32, target: u32) -> String {
    format!(
        "INSERT INTO t_connector VALUES ({source}0{target}, '{{c{source}_{target}}}', '{kind}', {source}, {target}, NULL, NULL, NULL, NULL);"
    )
}

fn shown(diagram: u32, element: u32) -> String {
    format!(
        "INSERT INTO t_diagramobjects VALUES ({diagram}, {element}, {element}00, -900, {element}50, -950);"
    )
}

#[test]
fn triggers_are_read_as_people_write_them() {
    let label = |text: &str| format!("UPDATE t_connector SET PDATA1 = '{text}' WHERE rowid = 2;");
    let effect = "if count < 3 / count++;";
    let typed = label("Press(a, b), Pull") + "DELETE FROM t_xref WHERE Client = '{t2}'";
    assert_has(&changed(&typed), &[&format!("Off -> On on Press(a, b) on Pull {effect}")]);
    let blank = label(" ") + "UPDATE t_object SET Name = ' ' WHERE Name = 'Press'";
    assert_has(&changed(&blank), &[&format!("Off -> On {effect}")]);
    let copied = "UPDATE t_connector SET Name = 'Press [count < 2]' WHERE rowid = 2";
    assert_has(&changed(copied), &[&format!("Off -> On on Press {effect}")]);
    assert_unread(&changed(&label("Pull")), "shows the trigger `Pull`");
}

#[test]
fn a_trigger_s_signal_is_its_event_only_if_something_sends_it() {
    let signal = element(20, "Signal", 0, "Button", 0)
        + "INSERT INTO t_attribute VALUES (20, 'force', 'int', NULL, '1');
           INSERT INTO t_xref VALUES ('{press}', 'MOFProps', 'event', 'RefGUID={e20};');";
    assert_has(&changed(&signal), &["Off -> On on Press +force if count < 3 / count++;"]);
    let sent = signal + "UPDATE t_connector SET PDATA3 = 'send Button(1)' WHERE rowid = 3";
    assert_has(&changed(&sent), &["Off -> On on Button +force if count < 3 / count++;"]);
}

#[test]
fn a_state_lies_where_it_is_drawn_unless_the_file_says_otherwise() {
    assert_has(
        &changed("UPDATE t_object SET ParentID = 1 WHERE Name = 'Lit'"),
        &["Lit in On/Lamp"],
    );
    for (changes, words) in [
        ("UPDATE t_object SET ParentID = 5 WHERE Name = 'Off'", "is drawn outside it"),
        (
            "UPDATE t_xref SET Description = replace(Description, 'VALU={motor}', 'VALU={lamp}')",
            "belongs to another",
        ),
        ("DELETE FROM t_diagramobjects", "does not say in which"),
        (
            "DELETE FROM t_diagramobjects; UPDATE t_object SET ParentID = 7 WHERE Name = 'On'",
            "lies within itself",
        ),
    ] {
        assert_unread(&changed(changes), words);
    }
    // Without its diagram, an XMI 2 export still has the regions in its view.
    assert_has(
        &read(&XMI2.replace("subject=", "former=")),
        &["Lit in On/Lamp", "Initial in On/Motor"],
    );
}

#[test]
fn a_state_that_was_deleted_from_its_diagram_is_left_out_unless_it_may_matter() {
    let gone = element(20, "State", 0, "Old", 1) + &connector("StateFlow", 4, 20);
    let model = changed(&gone);
    assert_eq!(lines(&model.machines[0]), lines(&changed("").machines[0]));
    assert_eq!(model.left_out, ["1 element of the machine `Fan` that no diagram shows"]);
    let guarded = gone + "UPDATE t_connector SET PDATA2 = 'count > 1' WHERE End_Object_ID = 20";
    assert_unread(&changed(&guarded), "to `Old`, which no diagram shows");
}

#[test]
fn a_state_stands_for_its_classifier_and_a_drawn_machine_for_itself() {
    let inner = [
        element(20, "StateMachine", 0, "Cool", 1),
        element(21, "StateNode", 3, "", 20),
        element(22, "State", 0, "Warm", 20),
        element(23, "ExitPoint", 0, "Cold", 20),
        connector("StateFlow", 21, 22),
        connector("StateFlow", 22, 23),
    ]
    .concat();
    let classified = inner.clone()
        + "UPDATE t_object SET Classifier = 20 WHERE Name = 'Lit';"
        + &element(24, "ExitPoint", 0, "Cold", 7);
    assert_has(
        &changed(&classified),
        &["machine Cool", "Lit in On/Lamp is Cool", "Cold on Lit is Cold", "Cold on it"],
    );
    let drawn = inner
        + &shown(1, 20)
        + &shown(1, 23)
        + &connector("StateFlow", 4, 20)
        + &connector("StateFlow", 23, 4);
    let model = changed(&drawn);
    assert_has(
        &model,
        &["Cool is Cool", "Off -> Cool", "Cold on Cool is Cold", "Cold -> Off", "Warm -> Cold"],
    );
    assert_eq!(model.machines.len(), 2);
}

#[test]
fn each_diagram_of_loose_states_is_a_machine() {
    let second = "INSERT INTO t_diagram VALUES (2, '{second}', 'Statechart', 'Timer', 1);"
        .to_owned()
        + &[
            element(20, "StateNode", 3, "", 1),
            element(21, "State", 0, "Set", 1),
            shown(2, 20),
            shown(2, 21),
            connector("StateFlow", 20, 21),
        ]
        .concat();
    assert_has(&changed(&second), &["machine Fan", "machine Timer", "Initial -> Set"]);
    // The same diagram, opened by a state, is that state's inside.
    let opened = second + "UPDATE t_object SET NType = 8, PDATA1 = 2 WHERE Name = 'Off'";
    assert_has(&changed(&opened), &["Set in Off/"]);
}

#[test]
fn notes_and_constraint_boxes_reach_their_states() {
    let boxed = |kind: &str, subject: u32| {
        element(20, kind, 0, "count > 0", 0) + &shown(1, 20) + &connector("NoteLink", 20, subject)
    };
    assert_has(&changed(&boxed("Constraint", 7)), &["Lit in On/Lamp holds count > 0"]);
    let on_transition = |text: &str| {
        element(20, "Constraint", 0, text, 0)
            + "UPDATE t_object SET PDATA4 = 'idref1=2;' WHERE Object_ID = 20"
    };
    let with_column = |text| {
        changed(&format!(
            "ALTER TABLE t_object ADD COLUMN PDATA4; {}",
            on_transition(text).replace("NULL);", "NULL, NULL);")
        ))
    };
    assert_has(&with_column("[true] "), &["machine Fan"]);
    assert_unread(&with_column("count > 0"), "has the constraint `count > 0`");
    assert_has(&changed(&boxed("Note", 7)), &["Lit in On/Lamp count > 0"]);
    assert_eq!(
        changed(&(element(20, "Note", 0, "Quiet", 0) + &shown(1, 20))).machines[0].notes,
        "Quiet"
    );
}

#[test]
fn what_enterprise_architect_says_beyond_that_is_unread() {
    for (changes, words) in [
        (connector("Dependency", 4, 7), "connector of the kind `Dependency`"),
        (connector("ObjectFlow", 4, 7), "which is no transition"),
        ("UPDATE t_operation SET Type = 'void'".to_owned(), "which is no `entry`, `exit` or `do`"),
        ("UPDATE t_operation SET Code = 'count = 5;'".to_owned(), "has the name `count = 0;`"),
        ("UPDATE t_attribute SET UpperBound = '*'".to_owned(), "multiplicity `1..*`"),
        (
            "UPDATE t_objectconstraint SET ConstraintType = 'Pre-condition'".to_owned(),
            "has the precondition",
        ),
        (
            "UPDATE t_object SET Classifier = 2 WHERE Name = 'Lit'".to_owned(),
            "no machine with states",
        ),
        (
            "UPDATE t_object SET NType = 8, PDATA1 = 9 WHERE Name = 'Lit'".to_owned(),
            "diagram that is not in the file",
        ),
    ] {
        assert_unread(&changed(&changes), words);
    }
    let viewed = XMI2.replace(
        "<!--view-->",
        r#"<exit xmi:type="uml:OpaqueBehavior" xmi:id="EAID_x" name="count = 1;"/>"#,
    );
    assert_unread(&read(&viewed), "only in the UML view");
}
