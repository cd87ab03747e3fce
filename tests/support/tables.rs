//! Sketches as Enterprise Architect's tables: a `.qea` project, or Native XML.

use super::export::attributes;
use super::sketch::Sketch;

type Row = (&'static str, Vec<String>);

const COLUMNS: [(&str, &str); 6] = [
    ("t_object", "Object_ID ea_guid Object_Type NType Name Note ParentID Classifier PDATA1"),
    (
        "t_connector",
        "Connector_ID ea_guid Connector_Type Start_Object_ID End_Object_ID Name PDATA2",
    ),
    ("t_diagram", "Diagram_ID ea_guid Diagram_Type Name ParentID"),
    ("t_diagramobjects", "Diagram_ID Object_ID RectLeft RectTop RectRight RectBottom"),
    ("t_diagramlinks", "DiagramID ConnectorID"),
    ("t_xref", "Client Name Description"),
];

impl Sketch {
    fn rows(&self) -> Vec<Row> {
        let mut known = indexmap::IndexSet::new();
        let mut number = |id: &str| {
            if id.is_empty() {
                "0".to_owned()
            } else {
                (known.insert_full(id.to_owned()).0 + 1).to_string()
            }
        };
        let guid = |id: &str| format!("{{{}}}", id["EAID_".len()..].replace('_', "-"));
        let mut rows = Vec::new();
        let mut add = |table, cells: &[&str]| {
            rows.push((table, cells.iter().map(|cell| cell.to_string()).collect()))
        };
        for activity in &self.activities {
            let (own, diagram) = (number(&activity.id), format!("{}_D", activity.id));
            add(
                "t_object",
                &[&own, &guid(&activity.id), "Activity", "0", &activity.name, "", "0", "0", ""],
            );
            if !activity.nodes.is_empty() {
                add(
                    "t_diagram",
                    &[&number(&diagram), &guid(&diagram), "Activity", &activity.name, &own],
                );
            }
            for (node, [left, top, right, bottom]) in activity.nodes.iter().zip(activity.layout()) {
                let record = self.record(activity, node);
                let subtype = if record.diagram.is_some() { 8 } else { record.subtype }.to_string();
                let [id, owner, classifier, child] = [
                    record.id,
                    record.owner,
                    record.classifier.unwrap_or_default(),
                    record.diagram.unwrap_or_default(),
                ]
                .map(|id| number(&id));
                add(
                    "t_object",
                    &[
                        &id,
                        &guid(&node.id),
                        record.kind,
                        &subtype,
                        &node.name,
                        &record.notes,
                        &owner,
                        &classifier,
                        &child,
                    ],
                );
                add("t_xref", &[&guid(&node.id), "CustomProperties", &record.properties]);
                let [left, top, right, bottom] =
                    [left, -top, right, -bottom].map(|side| side.to_string());
                add("t_diagramobjects", &[&number(&diagram), &id, &left, &top, &right, &bottom]);
            }
            for flow in &activity.flows {
                let [id, source, target] =
                    [&flow.id, &activity.nodes[flow.source].id, &activity.nodes[flow.target].id]
                        .map(|id| number(id));
                let [name, guard] =
                    [&flow.name, &flow.guard].map(|text| text.as_deref().unwrap_or_default());
                add(
                    "t_connector",
                    &[&id, &guid(&flow.id), flow.connector_type(), &source, &target, name, guard],
                );
                add("t_diagramlinks", &[&number(&diagram), &id]);
            }
        }
        rows
    }

    pub fn database(&self) -> rusqlite::Connection {
        let database = rusqlite::Connection::open_in_memory().unwrap();
        for (table, columns) in COLUMNS {
            database
                .execute(&format!("CREATE TABLE {table} ({})", columns.replace(' ', ", ")), [])
                .unwrap();
        }
        for (table, cells) in self.rows() {
            let insert =
                format!("INSERT INTO {table} VALUES ({})", vec!["?"; cells.len()].join(", "));
            database.execute(&insert, rusqlite::params_from_iter(cells)).unwrap();
        }
        database
    }

    pub fn qea(&self) -> Vec<u8> {
        self.database().serialize("main").unwrap().to_vec()
    }

    pub fn native(&self) -> String {
        let rows = self.rows();
        let table = |(table, columns): (&str, &str)| {
            let column = |(name, value): (&str, &String)| {
                format!("<Column{}/>", attributes(&[("name", Some(name)), ("value", Some(value))]))
            };
            let row = |(_, cells): &Row| {
                format!(
                    "<Row>{}<Extension/></Row>\n",
                    columns.split(' ').zip(cells).map(column).collect::<String>()
                )
            };
            format!(
                "<Table name=\"{table}\">\n{}</Table>\n",
                rows.iter().filter(|(own, _)| *own == table).map(row).collect::<String>()
            )
        };
        format!(
            "<Package name=\"Model\" guid=\"{{P}}\">\n{}</Package>\n",
            COLUMNS.map(table).concat()
        )
    }
}
