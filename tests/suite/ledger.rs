//! Nothing that a file says of an activity, a state machine or a use case is dropped in silence.

use pathproof::import::{read_model, why_cosmetic};
use pathproof::model::{Model, Unread};

use crate::support::Sketch;
use crate::{import_machines, import_scenarios};

pub const UML: &str = include_str!("../samples/everything.uml");
const XMI1: &str = include_str!("../samples/everything-1.1.xml");
pub const XMI2: &str = include_str!("../samples/everything-2.1.xml");
pub const SKETCH: &str = "start --> <> More? --[x > 0]--> y := 1 --> call Sub --> end\n\
    <> More? --[else]--> end\nactivity Sub\nstart --> y := 0 --> end";

pub fn read(text: &str) -> Model {
    read_model("file", text.as_bytes()).unwrap()
}

pub fn unread(model: &Model) -> Vec<&Unread> {
    let mut all = Vec::new();
    for activity in &model.activities {
        all.extend(&activity.unread);
        all.extend(activity.graph.node_weights().flat_map(|node| &node.unread));
        all.extend(activity.graph.edge_weights().flat_map(|flow| &flow.unread));
    }
    for machine in &model.machines {
        let triggers = machine.transitions.rows().flat_map(|transition| &transition.triggers);
        let attributes =
            triggers.flat_map(|trigger| &trigger.parameters).chain(&machine.attributes);
        all.extend(&machine.unread);
        all.extend(machine.vertices.rows().flat_map(|vertex| &vertex.unread));
        all.extend(machine.transitions.rows().flat_map(|transition| &transition.unread));
        all.extend(machine.texts().flat_map(|text| &text.unread));
        all.extend(attributes.flat_map(|attribute| &attribute.unread));
    }
    all.extend(model.use_cases.iter().flat_map(|set| set.cases.rows()).flat_map(|own| &own.unread));
    all
}

/// All of the model, or the error.
fn print(bytes: &[u8]) -> String {
    format!("{:?}", read_model("file", bytes))
}

/// Adds an attribute and a child to each element within those that `is_read`, and alters each of their
/// attributes and texts. Gives the changes that made no difference, and are not listed as cosmetic.
fn unnoticed(text: &str, is_read: impl Fn(roxmltree::Node) -> bool) -> Vec<String> {
    let (tree, before) = (roxmltree::Document::parse(text).unwrap(), print(text.as_bytes()));
    assert_eq!(unread(&read(text)), [] as [&Unread; 0]);
    let (mut unnoticed, mut tried) = (Vec::new(), 0);
    for node in
        tree.descendants().filter(|node| node.is_element() && node.ancestors().any(&is_read))
    {
        let (tag, range) = (node.tag_name().name(), node.range());
        // A tag or a column is known by the name that it states.
        let key = node.attribute("tag").or(node.attribute("name").filter(|_| tag == "Column"));
        let mut around = node.ancestors().take_while(|around| around.ancestors().any(&is_read));
        let is_cosmetic = |around: roxmltree::Node| {
            !is_read(around) && why_cosmetic(around.tag_name().name()).is_some()
        };
        if around.any(is_cosmetic) {
            continue;
        }
        let mut changes = Vec::new();
        for attribute in
            node.attributes().filter(|a| a.namespace().is_none() && a.name() != "xmi.id")
        {
            changes.push((
                key.unwrap_or(attribute.name()),
                attribute.range_value(),
                "x = 7".to_owned(),
            ));
        }
        if let Some(own) =
            node.first_child().filter(|own| own.is_text() && !own.text().unwrap().trim().is_empty())
        {
            changes.push((tag, own.range(), "x = 7".to_owned()));
        }
        let written = text[range.start + 1..].split([' ', '/', '>', '\n']).next().unwrap();
        let is_value = key.is_some()
            || node.attributes().any(|a| a.name() == "idref" || a.name() == "href")
                && !is_read(node);
        let is_text = node.attributes().len() == 0 && !node.children().any(|own| own.is_element());
        if !is_value && !is_text {
            let after_name = range.start + 1 + written.len();
            if !tag.contains('.') {
                changes.push(("novel", after_name..after_name, r#" novel="x = 7""#.to_owned()));
            }
            let child = if tag == "Row" {
                r#"<Column name="novel" value="7"/>"#
            } else {
                r#"<novel is="7"/>"#
            };
            changes.push(match text[range.clone()].strip_suffix("/>") {
                Some(_) => ("<novel>", range.end - 2..range.end, format!(">{child}</{written}>")),
                None => (
                    "<novel>",
                    range.end - written.len() - 3..range.end - written.len() - 3,
                    child.to_owned(),
                ),
            });
        }
        for (name, range, new) in changes {
            let mut changed = text.to_owned();
            changed.replace_range(range.clone(), &new);
            tried += 1;
            if why_cosmetic(name).is_none() && print(changed.as_bytes()) == before {
                unnoticed
                    .push(format!("{name} of {tag}, line {}", tree.text_pos_at(range.start).row));
            }
        }
    }
    assert!(tried > 80, "{tried}");
    unnoticed
}

#[test]
fn every_change_to_plain_uml_is_noticed() {
    let left = unnoticed(UML, |node| {
        node.tag_name().name() == "packagedElement" || node.has_attribute("base_Action")
    });
    assert_eq!(left, [""; 0]);
}

#[test]
fn every_change_to_an_xmi_2_export_is_noticed() {
    let is_read = |node: roxmltree::Node| {
        matches!(node.tag_name().name(), "packagedElement" | "connector")
            || node.tag_name().name() == "element" && !node.has_attribute("subject")
    };
    assert_eq!(unnoticed(XMI2, is_read), [""; 0]);
}

#[test]
fn every_change_to_an_xmi_1_export_is_noticed() {
    let is_read = |node: roxmltree::Node| {
        matches!(node.tag_name().name(), "ActionState" | "PseudoState" | "Transition")
    };
    assert_eq!(unnoticed(XMI1, is_read), [""; 0]);
}

#[test]
fn every_change_to_a_machine_in_plain_uml_is_noticed() {
    // Of a class only the attributes bear on its machine, and of an enumeration only the literals.
    let is_read = |node: roxmltree::Node| match node.tag_name().name() {
        "packagedElement" => !matches!(node.attribute("name"), Some("Lift" | "Direction")),
        name => matches!(name, "ownedAttribute" | "ownedOperation" | "ownedBehavior"),
    };
    assert_eq!(unnoticed(import_machines::UML, is_read), [""; 0]);
}

#[test]
fn every_change_to_a_machine_in_an_xmi_2_export_is_noticed() {
    let is_read = |node: roxmltree::Node| match node.tag_name().name() {
        "element" => {
            !node.has_attribute("subject")
                && !matches!(node.attribute("name"), Some("Fan" | "Speed"))
        }
        "attribute" => matches!(node.attribute("name"), Some("count" | "level")),
        name => matches!(name, "region" | "connector"),
    };
    assert_eq!(unnoticed(import_machines::XMI2, is_read), [""; 0]);
}

#[test]
fn every_change_to_a_machine_in_an_xmi_1_export_is_noticed() {
    let is_read = |node: roxmltree::Node| match node.tag_name().name() {
        "Class" => matches!(node.attribute("name"), Some("Press" | "Late")),
        "Attribute" => matches!(node.attribute("name"), Some("count" | "level")),
        name => matches!(name, "SimpleState" | "PseudoState" | "Transition"),
    };
    assert_eq!(unnoticed(import_machines::XMI1, is_read), [""; 0]);
}

#[test]
fn every_change_to_a_machine_in_a_project_is_noticed() {
    let before = print(&import_machines::project(""));
    let more = [
        ("t_attribute", "Name Type Derived IsCollection LowerBound UpperBound Novel"),
        ("t_operation", "Name Type Behaviour Code Throws Novel"),
    ];
    for (table, columns) in COLUMNS.into_iter().chain(more) {
        // A state, a transition with a whole label, an attribute of the owner, and an entry behaviour.
        let row = if table == "t_object" { 4 } else { 2 };
        for column in columns.split_whitespace().filter(|column| why_cosmetic(column).is_none()) {
            let head = format!("CREATE TABLE {table} (");
            let declared = include_str!("../samples/machines.sql")
                .lines()
                .find(|line| line.starts_with(&head));
            let is_there = declared.unwrap().split([' ', '(', ')', ',']).any(|own| own == column);
            let added = if is_there {
                String::new()
            } else {
                format!("ALTER TABLE {table} ADD COLUMN {column};")
            };
            let changes = format!("{added} UPDATE {table} SET {column} = '77' WHERE rowid = {row}");
            // A state's subtype only says whether it has a diagram.
            assert!(
                print(&import_machines::project(&changes)) != before || column == "NType",
                "{table}.{column}"
            );
        }
    }
}

#[test]
fn every_change_to_a_scenario_is_noticed() {
    for text in [import_scenarios::XMI1, import_scenarios::XMI2] {
        let mut left = unnoticed(text, |node| node.tag_name().name() == "EAScenario");
        // Elsewhere these names have a meaning. Here they say who acts, name a step that no
        // branch joins, and repeat a branch's position.
        let idle = ["trigger of step", "guid of step", "level of extension"];
        left.retain(|change| !idle.iter().any(|own| change.starts_with(own)));
        assert_eq!(left, [""; 0]);
    }
    let before = print(&import_scenarios::project(""));
    for column in ["Object_ID", "ea_guid", "Scenario", "XMLContent", "Novel"] {
        let changes = format!(
            "ALTER TABLE t_objectscenarios ADD COLUMN Novel;
             UPDATE t_objectscenarios SET {column} = '77' WHERE rowid = 2"
        );
        assert_ne!(print(&import_scenarios::project(&changes)), before, "{column}");
    }
}

/// A real project's columns that a sketch leaves out, and one that no version has.
const COLUMNS: [(&str, &str); 2] = [
    (
        "t_object",
        "Name Note NType Object_Type Classifier PDATA1 Alias Author PDATA2 PDATA3 PDATA4 PDATA5 Concurrency \
         Cardinality RunState Classifier_guid StateFlags ActionFlags EventFlags Backcolor Novel",
    ),
    (
        "t_connector",
        "Name Connector_Type Start_Object_ID End_Object_ID PDATA2 Direction Notes SubType SourceCard DestCard \
         SourceRole DestRole SourceConstraint DestConstraint PDATA1 PDATA3 PDATA4 PDATA5 IsSignal DispatchAction Novel",
    ),
];

#[test]
fn every_change_to_a_row_is_noticed_in_a_project_and_in_native_xml() {
    let sketch = Sketch::parse(SKETCH);
    let (project, native) = (print(&sketch.qea()), sketch.native());
    for (table, columns) in COLUMNS {
        for column in columns.split_whitespace().filter(|column| why_cosmetic(column).is_none()) {
            // The first element is the activity, and these are its nodes. Only a start has a subtype that matters.
            for row in 2..=5 {
                let mut database = sketch.database();
                database.execute(&format!("ALTER TABLE {table} ADD COLUMN {column}"), []).ok();
                database
                    .execute(&format!("UPDATE {table} SET {column} = '77' WHERE rowid = {row}"), [])
                    .unwrap();
                let is_looks = column == "NType" && row > 2;
                let changed = print(&database.serialize("main").unwrap());
                assert!(changed != project || is_looks, "{table}.{column} in row {row}");
            }
            let rows = native.find(&format!("<Table name=\"{table}\"")).unwrap();
            let second =
                rows + native[rows..].match_indices("<Row>").nth(1).unwrap().0 + "<Row>".len();
            let mut changed = native.clone();
            changed.insert_str(second, &format!("<Column name=\"{column}\" value=\"77\"/>"));
            assert_ne!(print(changed.as_bytes()), print(native.as_bytes()), "{table}.{column}");
        }
    }
}
