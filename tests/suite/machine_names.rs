//! What the names in a machine's texts stand for, where that depends on the rest of the file or on other files.

use crate::import_machines::project;
use crate::support::{Folder, Ran};

/// Checks the sample project, after `changes`, against one rule.
fn checked(changes: &str, rule: &str) -> Ran {
    let folder = Folder::new();
    folder.write("fan.qea", project(changes)).write("rules.tadl", rule);
    folder.run("check fan.qea --rules rules.tadl --prose skip")
}

#[test]
fn enumerators_are_numbers_where_no_attribute_has_their_type() {
    let changes = "UPDATE t_attribute SET Type = 'int' WHERE Name = 'level';
        UPDATE t_operation SET Name = 'level = FAST + SLOW;' WHERE OperationID = 2;";
    assert_eq!(checked(changes, "always {level = 3}").exit, 0);
    assert_eq!(checked(changes, "always {level = 2}").exit, 1);
}

#[test]
fn and_values_of_their_own_where_one_has() {
    assert_eq!(checked("", "always {level = SLOW}").exit, 0);
    assert_eq!(checked("", "possible {level = FAST}").exit, 1);
}

#[test]
fn a_class_has_the_attributes_of_its_interfaces() {
    let interface =
        "INSERT INTO t_object VALUES (12, '{i}', 'Interface', 0, 'Status', 0, NULL, NULL, NULL);
        INSERT INTO t_attribute VALUES (12, 'code', 'int', '7', '1');
        UPDATE t_operation SET Name = 'count = 0; code = code * 1;' WHERE OperationID = 1;";
    let unrelated = checked(interface, "always {code = 7}");
    assert!(unrelated.out.contains("error[unassigned]"), "{}", unrelated.out);
    for link in [
        "INSERT INTO t_connector VALUES (6, '{r}', 'Realisation', 1, 12, NULL, NULL, NULL, NULL);",
        "INSERT INTO t_object VALUES (13, '{p}', 'ProvidedInterface', 0, 'Status', 1, NULL, 12, NULL);",
    ] {
        let ran = checked(&format!("{interface}{link}"), "always {code = 7}");
        assert_eq!(ran.exit, 0, "{}{}", ran.out, ran.err);
    }
}

#[test]
fn a_rule_goes_to_the_file_that_it_is_about() {
    let folder = Folder::with("start --> a := 1 --> end", "");
    folder.write("fan.qea", project(""));
    let check = |rule: &str| {
        folder.write("rules.tadl", rule).run("check d.xml fan.qea --rules rules.tadl --prose skip")
    };
    assert_eq!(check("possible in(Fan.On)").exit, 0);
    assert_eq!(check("never in(Fan.On)").exit, 1);
    let stray = check("never in(Fan.Onn)");
    assert_eq!(stray.exit, 2);
    assert!(stray.err.contains("did you mean `On`?"), "{}", stray.err);
}

#[test]
fn one_glossary_serves_the_activities_and_the_machines_of_a_file() {
    let activity = "INSERT INTO t_object VALUES
          (20, '{a0}', 'StateNode', 100, NULL, 0, NULL, NULL, NULL),
          (21, '{a1}', 'Action', 0, 'Dust it', 0, NULL, NULL, NULL);
        INSERT INTO t_connector VALUES (9, '{f}', 'ControlFlow', 20, 21, NULL, NULL, NULL, NULL);";
    let folder = Folder::new();
    folder.write("fan.qea", project(activity));
    folder.write("words.toml", "[actions]\n\"Dust it\" = \"skip\"\nblow = \"assert count > 1\"");
    let ran = folder.run("check fan.qea --glossary words.toml");
    assert!(ran.out.contains("error[assertion]"), "{}{}", ran.out, ran.err);
}

#[test]
fn a_very_long_call_beside_a_statement_is_read() {
    let code = format!("count = 0; show(\"{}\");", "x".repeat(70_000));
    let changes = format!("UPDATE t_operation SET Name = '{code}' WHERE OperationID = 1;");
    assert_eq!(checked(&changes, "never in(Fan.Off) and {count <> 0}").exit, 0);
}
