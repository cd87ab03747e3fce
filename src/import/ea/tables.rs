//! The tool's database tables, which `.qea` files and Native XML both hold.

use super::packed::{self, Properties};
use super::{Connector, Diagram, Element, Placement, Records, flow_kind};
use crate::import::present;
use crate::logic::{Map, OrderedMap};
use crate::model::{Bounds, Flow, Point};

/// The tables that are read, each with its columns.
pub const TABLES: [(&str, &[&str]); 7] = [
    (
        "t_object",
        &[
            "Object_ID",
            "ea_guid",
            "Object_Type",
            "NType",
            "Name",
            "Note",
            "ParentID",
            "Classifier",
            "Classifier_guid",
            "PDATA1",
        ],
    ),
    (
        "t_connector",
        &[
            "Connector_ID",
            "ea_guid",
            "Connector_Type",
            "Start_Object_ID",
            "End_Object_ID",
            "Name",
            "PDATA2",
            "PDATA3",
        ],
    ),
    ("t_diagram", &["Diagram_ID", "ea_guid", "Diagram_Type", "Name", "ParentID"]),
    (
        "t_diagramobjects",
        &["Diagram_ID", "Object_ID", "RectLeft", "RectTop", "RectRight", "RectBottom"],
    ),
    ("t_diagramlinks", &["DiagramID", "ConnectorID", "Path", "Hidden"]),
    ("t_xref", &["Client", "Name", "Description", "Supplier"]),
    ("t_objectconstraint", &["Object_ID", "Constraint", "ConstraintType"]),
];

#[derive(Default)]
pub struct Row {
    /// Those that are not empty.
    pub columns: Vec<(&'static str, String)>,
    pub line: Option<usize>,
}

impl Row {
    fn get(&self, column: &str) -> Option<&str> {
        self.columns.iter().find(|(name, _)| *name == column).map(|(_, value)| value.as_str())
    }

    fn text(&self, column: &str) -> &str {
        self.get(column).unwrap_or_default()
    }

    fn point(&self, x: &str, y: &str) -> Option<Point> {
        let number = |column| self.get(column).map_or(Some(0), |text| text.parse::<i32>().ok());
        Some(Point { x: number(x)?, y: number(y)?.checked_neg()? })
    }
}

/// The id that an XMI export gives a GUID, so that a glossary works with both.
fn xmi_id(guid: &str) -> String {
    format!("EAID_{}", guid.trim_matches(['{', '}']).replace('-', "_"))
}

/// The ids of one table's rows, by the numbers with which other tables refer to them.
struct Ids<'a>(&'static str, Map<&'a str, String>);

impl Ids<'_> {
    fn of(&self, row: &Row, column: &str) -> Option<String> {
        let number = row.get(column).filter(|number| *number != "0")?;
        Some(self.1.get(number).cloned().unwrap_or_else(|| format!("{}_{number}", self.0)))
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

    pub fn records(&self) -> Records {
        let (objects, connectors, diagrams) = (
            self.ids("t_object", "Object_ID"),
            self.ids("t_connector", "Connector_ID"),
            self.ids("t_diagram", "Diagram_ID"),
        );
        let connector = |row: &Row| {
            let flow = Flow {
                id: connectors.of(row, "Connector_ID")?,
                kind: flow_kind(row.get("Connector_Type")?)?,
                name: packed::text(row.get("Name")),
                guard: packed::text(row.get("PDATA2")),
                line: row.line,
                ..Flow::default()
            };
            let [source, target] = ["Start_Object_ID", "End_Object_ID"]
                .map(|end| objects.of(row, end).unwrap_or_default());
            Some((
                flow.id.clone(),
                Connector { flow, source, target, weight: present(row.get("PDATA3")) },
            ))
        };
        Records {
            elements: self.elements(&objects, &diagrams),
            connectors: self.rows("t_connector").filter_map(connector).collect(),
            diagrams: self.diagrams(&objects, &connectors, &diagrams),
            ..Records::default()
        }
    }

    fn elements(&self, objects: &Ids, diagrams: &Ids) -> OrderedMap<String, Element> {
        let (mut properties, mut constraints): (Map<&str, String>, Map<&str, Vec<_>>) =
            Default::default();
        for row in self.rows("t_xref").filter(|row| row.text("Name") == "CustomProperties") {
            properties.entry(row.text("Client")).or_default().push_str(row.text("Description"));
        }
        for row in self.rows("t_objectconstraint") {
            constraints
                .entry(row.text("Object_ID"))
                .or_default()
                .push((row.text("ConstraintType"), row.text("Constraint")));
        }
        let links = self.rows("t_xref").filter(|row| row.text("Name") == "DefaultDiagram");
        let links: Map<&str, &str> =
            links.map(|row| (row.text("Client"), row.text("Supplier"))).collect();
        let element = |row: &Row| {
            let subtype = row.text("NType").parse().unwrap_or(0);
            let constraints = constraints.get(row.text("Object_ID")).into_iter().flatten().copied();
            let element = Element {
                name: packed::text(row.get("Name")).unwrap_or_default(),
                kind: row.get("Object_Type")?.to_owned(),
                subtype,
                owner: objects.of(row, "ParentID"),
                classifier: row
                    .get("Classifier_guid")
                    .map(xmi_id)
                    .or_else(|| objects.of(row, "Classifier")),
                child_diagram: links
                    .get(row.text("ea_guid"))
                    .map(|guid| xmi_id(guid))
                    .or_else(|| diagrams.of(row, "PDATA1"))
                    .filter(|_| matches!(subtype, 8 | 16)),
                notes: packed::notes(row.get("Note"), constraints),
                properties: Properties::unpack(
                    properties.get(row.text("ea_guid")).map_or("", String::as_str),
                ),
                line: row.line,
            };
            Some((objects.of(row, "Object_ID")?, element))
        };
        self.rows("t_object").filter_map(element).collect()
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
