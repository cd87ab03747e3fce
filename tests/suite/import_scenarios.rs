//! Enterprise Architect's structured scenarios, as a set of use cases.

use std::fmt::Write;

use pathproof::import::read_model;
use pathproof::model::use_case::{Point, PointId, UseCases};
use rusqlite::Connection;
use rusqlite::types::Value;

use crate::support::Folder;

pub const XMI1: &str = include_str!("../samples/use-cases-1.1.xml");
pub const XMI2: &str = include_str!("../samples/use-cases-2.1.xml");

/// Takes the annotations out of the sample.
const PROSE: &str = "UPDATE t_objectscenarios SET XMLContent = replace(XMLContent, '#(', '(');";

fn database(changes: &str) -> Connection {
    let database = Connection::open_in_memory().unwrap();
    database.execute_batch(include_str!("../samples/use-cases.sql")).unwrap();
    database.execute_batch(changes).unwrap();
    database
}

pub fn project(changes: &str) -> Vec<u8> {
    database(changes).serialize("main").unwrap().to_vec()
}

fn native() -> String {
    let (database, mut text) = (database(""), r#"<Package guid="{p}">"#.to_owned());
    for table in ["t_object", "t_connector", "t_objectscenarios", "t_objectproperties"] {
        let mut query = database.prepare(&format!("SELECT * FROM {table}")).unwrap();
        let names: Vec<_> = query.column_names().map(str::to_owned).collect();
        let mut rows = query.query([]).unwrap();
        write!(text, r#"<Table name="{table}">"#).unwrap();
        while let Some(row) = rows.next().unwrap() {
            text += "<Row>";
            for name in &names {
                let value = match row.get(name.as_str()).unwrap() {
                    Value::Integer(number) => number.to_string(),
                    Value::Text(own) => html_escape::encode_double_quoted_attribute(&own).into(),
                    _ => continue,
                };
                write!(text, r#"<Column name="{name}" value="{value}"/>"#).unwrap();
            }
            text += "</Row>";
        }
        text += "</Table>";
    }
    text + "</Package>"
}

fn read(bytes: &[u8]) -> UseCases {
    read_model("bikes.qea", bytes).unwrap().use_cases.unwrap()
}

fn changed(changes: &str) -> UseCases {
    let set = read(&project(changes));
    assert_eq!(set.errors, [], "{changes}");
    set
}

/// The change that puts `new` for `old` in the steps.
fn edit(old: &str, new: &str) -> String {
    assert!(include_str!("../samples/use-cases.sql").contains(old), "{old}");
    format!("UPDATE t_objectscenarios SET XMLContent = replace(XMLContent, '{old}', '{new}');")
}

fn scenario(owner: u32, name: &str, kind: &str, step: &str) -> String {
    let path = format!(r#"<path><step name="{step}"/></path>"#);
    let path = if step.is_empty() { "" } else { &path };
    format!(
        "INSERT INTO t_objectscenarios VALUES ({owner}, '{{{name}}}', '{name}', '{kind}', 5, NULL, '{path}');"
    )
}

fn connector(kind: &str, stereotype: &str, from: u32, to: u32) -> String {
    format!(
        "INSERT INTO t_connector VALUES (9, '{kind}', '{stereotype}', {from}, {to}, NULL, NULL);"
    )
}

/// The steps that may come first from `point`, under any reading.
fn first(set: &UseCases, point: PointId) -> Vec<&str> {
    let mut all = match &set.points[point] {
        Point::Step(step, _) => vec![set.steps[*step].id.as_str()],
        Point::Choice(ways) => ways.iter().flat_map(|way| first(set, way.to)).collect(),
        Point::End => vec!["end"],
        Point::Abort => vec!["abort"],
    };
    all.sort_unstable();
    all.dedup();
    all
}

fn after(set: &UseCases, id: &str) -> String {
    let next = set.points.rows().find_map(|point| match point {
        Point::Step(step, next) if set.steps[*step].id == id => Some(*next),
        _ => None,
    });
    first(set, next.unwrap()).join(", ")
}

fn outline(set: &UseCases) -> String {
    let mut text = String::new();
    for (id, case) in set.cases.iter() {
        let earlier: Vec<_> = case.preceding.iter().map(|&own| &set.cases[own].id).collect();
        let role = if case.is_primary { "primary" } else { "included" };
        writeln!(
            text,
            "{}: {role}, after {earlier:?} -> {}",
            case.id,
            first(set, case.entry).join(", ")
        )
        .unwrap();
        for step in set.steps.rows().filter(|step| step.case == id) {
            let called = step.include.map(|own| format!(" [{}]", set.cases[own].id));
            let (called, next) = (called.unwrap_or_default(), after(set, &step.id));
            writeln!(text, "  {} {}{called} -> {next}", step.id, step.text).unwrap();
        }
    }
    text
}

fn unread(set: &UseCases) -> String {
    let all = set
        .cases
        .rows()
        .flat_map(|case| case.unread.iter().map(|own| format!("{} {}", case.id, own.what)));
    all.collect::<Vec<_>>().join("\n")
}

fn primaries(changes: &str) -> Vec<String> {
    changed(changes)
        .cases
        .rows()
        .filter(|case| case.is_primary)
        .map(|case| case.id.clone())
        .collect()
}

#[test]
fn every_dialect_gives_the_same_set() {
    let expected = r#"UC1: primary, after [] -> UC1.1, UC1.1a1
  UC1.1 The rider shows a card. -> UC1.1a1, UC1.2
  UC1.2 The dock greets the rider. -> end
  UC1.1a1 The rider wipes & dries it. -> UC1.1, UC1.1a1
UC2: primary, after ["UC1"] -> UC2.1
  UC2.1 <include> Check credit [Check credit] -> UC2.2, UC2.2a1
  UC2.2 The dock frees a bike. -> UC2.2a1, UC2.3
  UC2.3 <extend> Print a receipt -> UC2.3a1, end
  UC2.2a1 The dock says so. -> UC2.2a2
  UC2.2a2 Weiter mit Schritt 3. -> UC2.3, end
  UC2.3a1 Print a receipt [Print a receipt] -> end
Check credit: included, after [] -> Check credit.1
  Check credit.1 The bank answers. -> end
Print a receipt: included, after [] -> Print a receipt.1
  Print a receipt.1 The dock prints. -> end
"#;
    let escaped = "UPDATE t_objectscenarios SET XMLContent = replace(replace(XMLContent, '&', '&amp;'), '<', '&lt;')";
    for bytes in [XMI1.into(), XMI2.into(), native().into(), project(""), project(escaped)] {
        let set = read(&bytes);
        assert_eq!(outline(&set), expected);
        assert_eq!((unread(&set).as_str(), set.ambiguities.len(), set.warnings.len()), ("", 3, 0));
    }
}

#[test]
fn a_step_of_an_export_has_its_own_line() {
    for text in [XMI1, XMI2] {
        let line = text.lines().position(|line| line.contains("Weiter")).unwrap() + 1;
        let set = read(text.as_bytes());
        assert_eq!(set.steps.rows().find(|step| step.id == "UC2.2a2").unwrap().line, Some(line));
    }
}

#[test]
fn a_branch_ends_unless_its_last_step_may_name_a_step() {
    for (text, next) in [
        ("Heat it to 35°C, as UC3 does in 1.5 s.", "end"),
        ("Scenár pokračuje v bode 1.)", "UC2.1, end"),
        ("返回步骤３", "UC2.3, end"),
        ("See step 3. #(goto:1)", "UC2.1"),
    ] {
        assert_eq!(after(&changed(&edit("Weiter mit Schritt 3.", text)), "UC2.2a2"), next);
    }
    assert_eq!(after(&changed(&edit(r#"join="{s-1}""#, r#"join="""#)), "UC1.1a1"), "UC1.2, end");
}

#[test]
fn branches_may_be_empty_nested_or_typed_as_basic_paths() {
    let nested = edit(
        r#"guid="{j-1}" level="1" trigger="0"/>"#,
        r#"guid="{j-1}"><extension level="1a" guid="{Retry}" join="{j-2}"/></step>"#,
    );
    for step in ["It tries again.", ""] {
        let set = changed(&(nested.clone() + &scenario(4, "Retry", "Basic Path", step)));
        assert_eq!((after(&set, "UC2.2a1a1").as_str(), unread(&set).as_str()), ("UC2.2a2", ""));
    }
    let set = changed(&scenario(2, "By phone", "Basic Path", "The rider calls."));
    assert_eq!(
        first(&set, set.cases.rows().next().unwrap().entry),
        ["UC1.1", "UC1.1a1", "UC1.p2.1"]
    );
}

#[test]
fn a_use_case_is_primary_unless_it_is_only_included() {
    assert_eq!(primaries("DELETE FROM t_objectproperties"), ["UC1", "UC2", "Print a receipt"]);
    assert_eq!(
        primaries("UPDATE t_object SET Note = '<b>Primary:</b> False' WHERE rowid = 2"),
        ["UC2"]
    );
    let unlinked = edit(r#" link="{credit}""#, "");
    assert_eq!(primaries(&unlinked), ["UC1", "UC2"]);
    let with = |text| unlinked.clone() + &edit("&lt;include&gt; Check credit", text);
    assert_eq!(primaries(&with("#(include:check credit)")), ["UC1", "UC2"]);
    assert_eq!(primaries(&with("The dock waits.")), ["UC1", "UC2", "Check credit"]);
}

#[test]
fn ids_are_unique_and_names_work_too() {
    let ids = |changes| changed(changes).cases.rows().map(|own| own.id.clone()).collect::<Vec<_>>();
    assert_eq!(
        ids(
            "UPDATE t_object SET Alias = 'UC1' WHERE rowid = 4; UPDATE t_object SET Name = 'Pay' WHERE rowid > 4"
        ),
        ["UC1 Sign in", "Take a bike", "Pay", "Pay (5)"]
    );
    for name in ["UC1", "UC1 Sign in"] {
        let set = changed(&edit("The dock says so.", &format!("#(include:{name})")));
        assert!(outline(&set).contains("UC2.2a1  [UC1]"), "{name}");
    }
}

#[test]
fn precedence_follows_the_arrow_or_the_notes() {
    let reversed =
        "UPDATE t_connector SET Direction = 'Destination -> Source' WHERE Stereotype = 'precedes'";
    assert!(outline(&changed(reversed)).starts_with(r#"UC1: primary, after ["UC2"]"#));
    let noted = "DELETE FROM t_connector WHERE Stereotype = 'precedes';
        UPDATE t_object SET Note = 'Preceding: UC1 (to be known)' WHERE rowid = 4";
    assert_eq!(outline(&changed(noted)), outline(&changed("")));
}

#[test]
fn what_has_no_meaning_is_unread_only_where_annotations_make_it_matter() {
    let outside = edit(r#"link="{credit}""#, r#"link="{elsewhere}""#);
    for (changes, what) in [
        (
            scenario(4, "Storm", "Exception", "All stops."),
            "UC2 has the scenario `Storm`, to which no step points",
        ),
        (edit(r#"join="End""#, r#"join="{gone}""#), "UC2 has the branch 2a, which joins no step"),
        (
            edit(r#"guid="{jam}""#, r#"guid="{gone}""#),
            "UC2 has the branch 2a, whose scenario is missing",
        ),
        (
            edit("Schritt 3.", "Schritt 1 oder 3."),
            "UC2 names several steps at the end of branch 2a",
        ),
        (outside, "UC2 links step 1 to a use case outside the file"),
        (
            connector("UseCase", "include", 5, 2),
            "Check credit has a connector `include` with `UC1 Sign in` that no step",
        ),
        (
            "UPDATE t_object SET Object_Type = 'Activity' WHERE rowid = 5;".to_owned(),
            "UC2 links step 1 to the behaviour `Check credit`",
        ),
        (connector("Dependency", "invokes", 5, 2), "Check credit has a connector `invokes`"),
        (connector("UseCase", "extend", 2, 5), "Check credit has a connector `extend`"),
        (
            connector("Generalization", "", 5, 2),
            "UC1 has a connector `Generalization` with `Check credit`",
        ),
        (connector("Dependency", "precedes", 77, 2), "UC1 comes after a use case outside the file"),
        (
            connector("UseCase", "include", 3, 4),
            "UC2 comes after `Be a member` (its steps are not given)",
        ),
        (
            edit("The dock prints.", "&lt;extend&gt; Take a bike"),
            "links step 1 to `Take a bike` in a cycle",
        ),
        (edit(r#"guid="{t-2}""#, r#"guid="{t-2}" repeat="2""#), "which has `repeat` set to `2`"),
    ] {
        let found = unread(&changed(&changes));
        assert!(found.contains(what), "{what}: {found}");
        assert_eq!(unread(&changed(&(changes + PROSE))), "", "{what}");
    }
    // Neither use case has an annotation, although others have.
    let apart =
        scenario(5, "Storm", "Exception", "All stops.") + &connector("UseCase", "include", 5, 6);
    let set = changed(&apart);
    assert_eq!((unread(&set).as_str(), set.warnings.len()), ("", 1));
}

#[test]
fn an_annotation_in_a_place_that_is_not_read_is_unread() {
    for changes in [
        "UPDATE t_object SET Note = '#use:x' WHERE rowid = 5",
        "UPDATE t_object SET Note = '#use:x' WHERE rowid = 3",
        "UPDATE t_object SET Name = 'Check #use:x' WHERE rowid = 5",
        "UPDATE t_objectscenarios SET Notes = '#use:x' WHERE rowid = 5",
        "UPDATE t_objectconstraint SET \"Constraint\" = '#use:x'",
        "UPDATE t_connector SET Notes = '#guard:x' WHERE rowid = 6",
        "INSERT INTO t_objectproperties VALUES (5, 'Tags', '#use:x')",
        "INSERT INTO t_objectscenarios VALUES (3, '{free}', 'Text', 'Basic Path', 0, '1. Pay #use:x', NULL)",
        "INSERT INTO t_object VALUES (7, '{note}', 'Note', NULL, NULL, '#use:x', NULL);
         INSERT INTO t_diagram VALUES (1, '{d}', 'Use Case'); INSERT INTO t_diagramobjects VALUES (1, 7), (1, 5)",
        &scenario(5, "Storm", "Exception", "#use:x"),
        &edit(r#"guid="{c-1}""#, r##"guid="{c-1}" result="#use:x""##),
    ] {
        assert_ne!(unread(&changed(&format!("{PROSE}{changes}"))), "", "{changes}");
        assert_eq!(unread(&changed(&format!("{PROSE}{}", changes.replace('#', "no. ")))), "");
    }
}

#[test]
fn a_mere_word_after_a_sign_is_prose_unless_a_step_has_an_annotation() {
    let noted = "UPDATE t_object SET Note = 'See #news' WHERE rowid = 5";
    assert_eq!(unread(&changed(&format!("{PROSE}{noted}"))), "");
    assert!(unread(&changed(noted)).starts_with("Check credit has `See #news` in its notes"));
}

#[test]
fn a_set_that_cannot_be_used_leaves_the_diagrams_usable() {
    let drawn = "INSERT INTO t_object VALUES (7, '{a}', 'Action', 'Ride', NULL, NULL, NULL), (8, '{b}', 'Action', 'Park', NULL, NULL, NULL);".to_owned()
        + &connector("ControlFlow", "", 7, 8);
    for (changes, message) in [
        (
            edit("</path>", "</pat>"),
            "in the scenario `Basic Path` of `UC1 Sign in`, the XML is damaged",
        ),
        (edit("<path>", r#"<!DOCTYPE p [<!ENTITY a "b">]><path>"#), "declares XML entities"),
        (edit("The bank answers.", "&lt;include&gt; Take a bike"), "includes itself"),
        (edit("The bank answers.", "#(abort)"), "`abort` stands in a main scenario"),
    ] {
        let model = read_model("file", &project(&(changes + &drawn))).unwrap();
        let errors = model.use_cases.unwrap().errors;
        assert!(errors[0].message.contains(message), "{errors:?}");
        assert_eq!(model.activities.len(), 1);
    }
}

#[test]
fn scenarios_of_other_elements_are_no_use_cases() {
    let bytes = project("UPDATE t_object SET Object_Type = 'Class'");
    assert!(read_model("file", &bytes).unwrap_err().message.contains("has no activity diagram"));
}

#[test]
fn a_verdict_holds_whether_a_branch_replaces_its_step_or_follows_it() {
    let check = |changes: &str| {
        let ran =
            Folder::new().write("bikes.qea", project(changes)).run("check bikes.qea --format json");
        (ran.exit, ran.json().to_string())
    };
    let (code, said) = check("");
    assert_eq!(code, 0, "{said}");
    assert_eq!(check(PROSE).0, 0);
    let (code, said) = check("DELETE FROM t_connector WHERE Stereotype = 'precedes'");
    assert!(code == 1 && said.contains("UC2.2"), "{said}");
    // The branch uses what its step creates.
    let open = edit("frees a bike.", "frees a bike. #(create:ride)")
        + &edit("says so.", "says so. #(use:ride)");
    let (code, said) = check(&open);
    assert!(code == 3 && said.contains("ambiguous-branch"), "{said}");
    for (word, expected) in [("extension", 0), ("variation", 1)] {
        let named =
            format!("UPDATE t_objectscenarios SET Scenario = 'Jam #{word}' WHERE rowid = 4");
        assert_eq!(check(&(open.clone() + &named)).0, expected, "{word}");
    }
    let (code, said) = check(&scenario(4, "Storm", "Exception", "#(use:bike)"));
    assert!(code == 3 && said.contains("to which no step points"), "{said}");
}

#[test]
fn the_notes_of_a_use_case_without_steps_pass_precedence_on() {
    let noted = "DELETE FROM t_connector WHERE Stereotype = 'precedes';
        INSERT INTO t_object (Object_ID, Object_Type, Name, ea_guid, Note)
            VALUES (77, 'UseCase', 'Wait', '{wait}', '- Preceding: UC1');
        UPDATE t_object SET Note = 'Preceding: Wait' WHERE rowid = 4";
    assert_eq!(outline(&changed(noted)), outline(&changed("")));
}

#[test]
fn a_preceding_line_that_is_not_understood_is_unread() {
    for (note, what) in [
        ("Preceding: UC1 and UC2", "UC2 comes after `UC1 and UC2`"),
        ("Preceeding: UC1", "UC2 has `Preceeding: UC1`, not `Preceding:`"),
        ("Preceding:\n- UC1", "UC2 has the list of `Preceding:` on another line"),
    ] {
        let said =
            unread(&changed(&format!("UPDATE t_object SET Note = '{note}' WHERE rowid = 4")));
        assert!(said.starts_with(what), "{said}");
    }
}

#[test]
fn what_is_unread_has_a_help_line() {
    let folder = Folder::new();
    folder.write("bikes.qea", project(&scenario(4, "Storm", "Exception", "All stops.")));
    let report = folder.run("check bikes.qea").out;
    assert!(report.contains("help      put annotations only in steps"), "{report}");
}
