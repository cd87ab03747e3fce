//! The tool's database tables, which `.qea` files and Native XML both hold.

use std::rc::Rc;

use super::features::{AttributeFields, StateOperation};
use super::fields::{Constraint, Fields, is_state};
use super::packed::{self, Xref, xmi_id};
use super::use_cases::{Scenario, Stored};
use super::{Diagram, Placement, Records, cosmetic};
use crate::import::ledger::Ledger;
use crate::import::requirements::is_requirement;
use crate::logic::{Map, OrderedMap, Set};
use crate::model::machine::Attribute;
use crate::model::{Bounds, Point};

/// The tables that are read, each with its columns. Where none is named, all go into a ledger. The
/// other tables hold documents and the project's settings.
pub const TABLES: [(&str, &[&str]); 16] = [
    ("t_object", &[]),
    ("t_connector", &[]),
    ("t_diagram", &["Diagram_ID", "ea_guid", "Diagram_Type", "Name", "ParentID"]),
    (
        "t_diagramobjects",
        &["Diagram_ID", "Object_ID", "RectLeft", "RectTop", "RectRight", "RectBottom"],
    ),
    ("t_diagramlinks", &["DiagramID", "ConnectorID", "Path", "Hidden"]),
    ("t_xref", &["Client", "Name", "Behavior", "Description", "Supplier"]),
    ("t_objectconstraint", &["Object_ID", "Constraint", "ConstraintType", "Notes"]),
    ("t_connectorconstraint", &["ConnectorID", "Constraint", "ConstraintType", "Notes"]),
    ("t_roleconstraint", &["ConnectorID", "Constraint", "ConstraintType", "Notes"]),
    ("t_attribute", &[]),
    ("t_operation", &[]),
    ("t_operationparams", &["OperationID", "Default"]),
    ("t_operationpres", &["OperationID", "PreCondition"]),
    ("t_operationposts", &["OperationID", "PostCondition"]),
    (SCENARIOS, &[]),
    (TAGGED_VALUES, &["Object_ID", "Property", "Value", "Notes"]),
];

pub const SCENARIOS: &str = "t_objectscenarios";
/// It is read only where there is a scenario or a requirement.
pub const TAGGED_VALUES: &str = "t_objectproperties";

/// All that is read of attributes where there is no transition.
pub const INITIAL_VALUES: &[&str] = &["Object_ID", "Default"];

/// Whether a column is read, given the columns that are `named` for its table.
pub fn is_wanted(table: &str, named: &[&str], column: &str) -> bool {
    if named.is_empty() {
        !cosmetic::TABLES.is_cosmetic(table, &column.to_ascii_lowercase())
    } else {
        named.iter().any(|name| name.eq_ignore_ascii_case(column))
    }
}

#[derive(Default)]
pub struct Row {
    /// Those that are not empty.
    pub columns: Vec<(Rc<str>, String)>,
    pub line: Option<usize>,
}

impl Row {
    fn get(&self, column: &str) -> Option<&str> {
        self.columns
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(column))
            .map(|(_, value)| value.as_str())
    }

    fn text(&self, column: &str) -> &str {
        self.get(column).unwrap_or_default()
    }

    fn ledger(&self, table: &'static str) -> Ledger<'_> {
        let mut ledger = Ledger::new(&cosmetic::TABLES);
        self.columns.iter().for_each(|(name, value)| ledger.enter(table, name, value));
        ledger
    }

    fn xref(&self) -> Xref<'_> {
        let [name, role, description, supplier] =
            ["Name", "Behavior", "Description", "Supplier"].map(|column| self.text(column));
        Xref { name, role, description, supplier }
    }

    fn constraint(&self) -> Constraint<'_> {
        Constraint {
            kind: self.get("ConstraintType"),
            name: self.get("Constraint"),
            notes: self.get("Notes"),
        }
    }

    fn attribute(&self) -> Attribute {
        let mut ledger = self.ledger("t_attribute");
        let [_, _, name, ty, default, lower, upper] =
            ["Object_ID", "Pos", "Name", "Type", "Default", "LowerBound", "UpperBound"]
                .map(|column| ledger.take(column));
        AttributeFields { name, ty, default, bounds: [lower, upper], line: self.line }.close(ledger)
    }

    fn point(&self, x: &str, y: &str) -> Option<Point> {
        let number = |column| self.get(column).map_or(Some(0), |text| text.parse::<i32>().ok());
        Some(Point { x: number(x)?, y: number(y)?.checked_neg()? })
    }
}

/// The ids of one table's rows, by the numbers with which other tables refer to them.
struct Ids<'a>(&'static str, Map<&'a str, String>);

impl Ids<'_> {
    fn of(&self, row: &Row, column: &str) -> Option<String> {
        self.numbered(row.get(column))
    }

    fn numbered(&self, number: Option<&str>) -> Option<String> {
        let number = number.filter(|number| *number != "0")?;
        Some(self.1.get(number).cloned().unwrap_or_else(|| format!("{}_{number}", self.0)))
    }
}

/// One table's rows, by what they belong to.
struct Grouped<'a>(Map<&'a str, Vec<&'a Row>>);

impl<'a> Grouped<'a> {
    fn of(&self, key: Option<&str>) -> impl Iterator<Item = &'a Row> + use<'a, '_> {
        key.and_then(|key| self.0.get(key)).into_iter().flatten().copied()
    }
}

/// The parameters, preconditions and postconditions of the operations.
struct Operations<'a>([Grouped<'a>; 3]);

impl<'a> Operations<'a> {
    fn open(&self, row: &'a Row) -> (Fields<'a>, Ledger<'a>) {
        let [parameters, pre, post] = &self.0;
        let mut ledger = row.ledger("t_operation");
        let [number, _] = ["OperationID", "ea_guid"].map(|column| ledger.take(column));
        let conditions = [(pre, "PreCondition"), (post, "PostCondition")].into_iter().flat_map(
            |(table, kind)| {
                table.of(number).map(move |row| Constraint {
                    kind: Some(kind),
                    name: row.get(kind),
                    notes: None,
                })
            },
        );
        let fields = Fields {
            name: ledger.take("Name"),
            notes: ledger.take("Notes"),
            constraints: conditions.collect(),
            has_initial_value: parameters.of(number).any(|row| row.get("Default").is_some()),
            line: row.line,
            ..Fields::operation(ledger.take("Behaviour"), ledger.take("Code"))
        };
        ledger.take_all(|name, _| {
            ["Object_ID", "Type", "Pos"].iter().any(|own| own.eq_ignore_ascii_case(name))
        });
        (fields, ledger)
    }

    fn of_state(&self, row: &'a Row) -> StateOperation {
        let (fields, ledger) = self.open(row);
        StateOperation::new(
            xmi_id(row.text("ea_guid")),
            row.get("Type"),
            row.get("Pos"),
            fields,
            ledger,
        )
    }
}

#[derive(Default)]
pub struct Tables(pub Map<&'static str, Vec<Row>>);

impl Tables {
    fn rows(&self, table: &str) -> impl Iterator<Item = &Row> {
        self.0.get(table).into_iter().flatten()
    }

    fn ids(&self, table: &'static str, key: &str) -> Ids<'_> {
        Ids(
            table,
            self.rows(table)
                .filter_map(|row| Some((row.get(key)?, xmi_id(row.get("ea_guid")?))))
                .collect(),
        )
    }

    pub fn has_transitions(&self) -> bool {
        self.rows("t_connector").any(|row| row.get("Connector_Type") == Some("StateFlow"))
    }

    pub fn has_scenarios(&self) -> bool {
        self.rows(SCENARIOS).next().is_some()
    }

    pub fn has_requirements(&self) -> bool {
        let kinds = |row| ["Object_Type", "Stereotype"].map(|column| Row::text(row, column));
        self.rows("t_object").flat_map(kinds).any(is_requirement)
    }

    fn stored(&self, objects: &Ids) -> Stored {
        let mut stored = Stored::default();
        for row in self.rows(SCENARIOS) {
            let mut ledger = row.ledger(SCENARIOS);
            let [owner, id, content] =
                ["Object_ID", "ea_guid", "XMLContent"].map(|column| ledger.take(column));
            let owner = objects.numbered(owner).unwrap_or_default();
            let columns = ["Scenario", "ScenarioType", "EValue", "Notes"];
            let mut scenario = Scenario::new(id.unwrap_or_default(), owner, columns, &mut ledger);
            scenario.line = row.line;
            scenario.add_content(content.unwrap_or_default());
            ledger.close(&mut scenario.unread);
            stored.scenarios.push(scenario);
        }
        for row in self.rows(TAGGED_VALUES) {
            let owner = objects.of(row, "Object_ID").unwrap_or_default();
            stored.add_tagged(&owner, ["Property", "Value", "Notes"].map(|column| row.get(column)));
        }
        stored
    }

    pub fn records(&self) -> Records {
        let (objects, connectors, diagrams) = (
            self.ids("t_object", "Object_ID"),
            self.ids("t_connector", "Connector_ID"),
            self.ids("t_diagram", "Diagram_ID"),
        );
        let mut records = Records {
            diagrams: self.diagrams(&objects, &connectors, &diagrams),
            has_transitions: self.has_transitions(),
            stored: self.has_scenarios().then(|| self.stored(&objects)),
            ..Records::default()
        };
        let xrefs = self.grouped("t_xref", "Client");
        let operations = Operations(
            ["t_operationparams", "t_operationpres", "t_operationposts"]
                .map(|table| self.grouped(table, "OperationID")),
        );
        self.add_elements(&mut records, [&objects, &connectors, &diagrams], &xrefs, &operations);
        self.add_operations(&mut records, &operations);
        for row in self.rows(TAGGED_VALUES) {
            let owner = objects.of(row, "Object_ID").unwrap_or_default();
            let tag = ["Property", "Value", "Notes"].map(|column| row.get(column));
            records.requirements.add_tagged(&owner, tag);
        }
        let constraints = ["t_connectorconstraint", "t_roleconstraint"]
            .map(|table| self.grouped(table, "ConnectorID"));
        for (at, row) in self.rows("t_connector").enumerate() {
            let mut ledger = row.ledger("t_connector");
            let (number, guid) = (ledger.take("Connector_ID"), ledger.take("ea_guid"));
            let kind = ledger.take("Connector_Type").unwrap_or("connector");
            let fields = Fields {
                kind,
                trigger: if kind == "StateFlow" { ledger.take("PDATA1") } else { None },
                name: ledger.take("Name"),
                notes: ledger.take("Notes"),
                stereotype: ledger.take("Stereotype"),
                xrefs: xrefs.of(guid).map(Row::xref).collect(),
                constraints: constraints
                    .iter()
                    .flat_map(|table| table.of(number))
                    .map(Row::constraint)
                    .collect(),
                ends: ["Start_Object_ID", "End_Object_ID"]
                    .map(|end| objects.numbered(ledger.take(end)).unwrap_or_default()),
                guard: ledger.take("PDATA2"),
                weight: ledger.take("PDATA3"),
                line: row.line,
                ..Fields::default()
            };
            let id = connectors.numbered(number).unwrap_or_else(|| format!("t_connector_row_{at}"));
            records.add_connector(id, fields, ledger);
        }
        records
    }

    fn grouped(&self, table: &str, key: &str) -> Grouped<'_> {
        let mut groups: Map<&str, Vec<&Row>> = Map::default();
        self.rows(table).for_each(|row| groups.entry(row.text(key)).or_default().push(row));
        Grouped(groups)
    }

    fn add_elements(
        &self,
        records: &mut Records,
        [objects, connectors, diagrams]: [&Ids; 3],
        xrefs: &Grouped,
        operations: &Operations,
    ) {
        let [constraints, attributes, owned] = ["t_objectconstraint", "t_attribute", "t_operation"]
            .map(|table| self.grouped(table, "Object_ID"));
        for row in self.rows("t_object") {
            let mut ledger = row.ledger("t_object");
            let (number, guid) = (ledger.take("Object_ID"), ledger.take("ea_guid"));
            let (Some(id), Some(kind)) = (objects.numbered(number), ledger.take("Object_Type"))
            else {
                continue;
            };
            let (subtype, classifier) =
                (ledger.take("NType"), objects.numbered(ledger.take("Classifier")));
            let is_composite = matches!(subtype, Some("8" | "16"));
            let is_note = matches!(kind, "Note" | "Text" | "Constraint");
            let attached_to = packed::related(if is_note { ledger.take("PDATA4") } else { None });
            let mut kept: Vec<&Row> =
                attributes.of(number).filter(|_| records.has_transitions).collect();
            kept.sort_by_key(|row| row.text("Pos").parse().unwrap_or(0));
            let fields = Fields {
                kind,
                subtype,
                attributes: kept.into_iter().map(Row::attribute).collect(),
                operations: owned
                    .of(number)
                    .filter(|_| is_state(kind))
                    .map(|row| operations.of_state(row))
                    .collect(),
                name: ledger.take("Name"),
                notes: ledger.take("Note"),
                alias: ledger.take("Alias"),
                stereotype: ledger.take("Stereotype"),
                xrefs: xrefs.of(guid).map(Row::xref).collect(),
                constraints: constraints.of(number).map(Row::constraint).collect(),
                owner: objects.numbered(ledger.take("ParentID")),
                classifier: ledger.take("Classifier_guid").map(xmi_id).or(classifier),
                child_diagram: diagrams.numbered(if is_composite {
                    ledger.take("PDATA1")
                } else {
                    None
                }),
                styles: [ledger.take("Style"), ledger.take("StyleEx")],
                multiplicity: ledger.take("Multiplicity"),
                has_initial_value: attributes.of(number).any(|row| row.get("Default").is_some()),
                attached_to: attached_to
                    .filter_map(|number| connectors.numbered(Some(number)))
                    .collect(),
                line: row.line,
                ..Fields::default()
            };
            records.add_element(id, fields, ledger);
        }
    }

    /// Those that an element or a transition refers to.
    fn add_operations(&self, records: &mut Records, operations: &Operations) {
        let mut called: Set<&str> =
            self.rows("t_object").filter_map(|row| row.get("Classifier_guid")).collect();
        if records.has_transitions {
            let referred = self.rows("t_xref").map(|row| row.text("Description"));
            called.extend(referred.map(|text| packed::field(text, "RefGUID").unwrap_or(text)));
            called.extend(self.rows("t_operation").filter_map(|row| row.get("Behaviour")));
        }
        for row in self.rows("t_operation") {
            if let Some(guid) = row.get("ea_guid").filter(|guid| called.contains(guid)) {
                let (fields, ledger) = operations.open(row);
                records.add_element(xmi_id(guid), fields, ledger);
            }
        }
    }

    fn diagrams(&self, objects: &Ids, connectors: &Ids, ids: &Ids) -> Vec<Diagram> {
        let diagram = |row: &Row| {
            let diagram = Diagram {
                id: ids.of(row, "Diagram_ID")?,
                name: packed::text(row.get("Name")).unwrap_or_default(),
                kind: row.text("Diagram_Type").to_owned(),
                parent: objects.of(row, "ParentID"),
                line: row.line,
                ..Diagram::default()
            };
            Some((diagram.id.clone(), diagram))
        };
        let mut diagrams: OrderedMap<String, Diagram> =
            self.rows("t_diagram").filter_map(diagram).collect();
        let boxes = self.rows("t_diagramobjects").map(|row| {
            let corners =
                row.point("RectLeft", "RectTop").zip(row.point("RectRight", "RectBottom"));
            let bounds = corners.map(|(top_left, bottom_right)| Bounds { top_left, bottom_right });
            (
                ids.of(row, "Diagram_ID"),
                objects.of(row, "Object_ID"),
                Placement { bounds, ..Placement::default() },
            )
        });
        let lines = self.rows("t_diagramlinks").map(|row| {
            let hidden = matches!(row.text("Hidden"), "1" | "-1" | "true" | "True");
            (
                ids.of(row, "DiagramID"),
                connectors.of(row, "ConnectorID"),
                Placement { bounds: None, bends: packed::bends(row.text("Path")), hidden },
            )
        });
        for (diagram, member, placement) in boxes.chain(lines) {
            if let Some((diagram, member)) =
                diagram.and_then(|id| diagrams.get_mut(&id)).zip(member)
            {
                diagram.members.insert(member, placement);
            }
        }
        diagrams.into_values().collect()
    }
}
