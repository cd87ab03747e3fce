//! Bytes to a [`Model`]. The format comes from the content, never from the file's name.

mod ea;
mod xml;

use crate::base::Diagnostic;
use crate::model::Model;

const EXPORT_HELP: &str = "in Enterprise Architect, select the package and export it as XMI 2.1 \
                           or XMI 1.1, with its diagrams";

/// Reads the model file `file`, whose content is `bytes`.
pub fn read_model(file: &str, bytes: &[u8]) -> Result<Model, Diagnostic> {
    let model = read_xml(bytes).map_err(|error| error.in_file(file))?;
    if model.activities.is_empty() {
        let error = Diagnostic::new(format!("this {} file has no activity diagram", model.format));
        return Err(error.in_file(file).help("export the package that holds the activity"));
    }
    Ok(Model { file: file.to_owned(), ..model })
}

fn read_xml(bytes: &[u8]) -> Result<Model, Diagnostic> {
    let text = xml::decode(bytes)?;
    let root = xml::root(&text)?;
    let unknown =
        || Diagnostic::new("this is not an XMI export of Enterprise Architect").help(EXPORT_HELP);
    let (format, records) = match (root.name.as_str(), root.attribute("xmi.version")) {
        ("XMI", Some(version)) => (format!("XMI {version}"), ea::xmi1::read(&text)?),
        ("XMI", None) => ("XMI 2".to_owned(), ea::xmi2::read(&text)?),
        _ => return Err(unknown()),
    };
    if records.is_empty() {
        return Err(unknown());
    }
    Ok(Model { format: format!("Enterprise Architect {format}"), ..records.into_model() })
}

/// `text`, unless it is blank.
fn present(text: Option<&str>) -> Option<String> {
    text.filter(|text| !text.trim().is_empty()).map(str::to_owned)
}
