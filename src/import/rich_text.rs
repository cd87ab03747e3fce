//! The HTML-like markup that tools keep in notes.

/// Rich text without its markup.
pub fn plain_text(rich: &str) -> String {
    const MARKUP: [&str; 18] = [
        "b", "i", "u", "a", "p", "font", "span", "sup", "sub", "ul", "ol", "li", "div", "html",
        "head", "body", "strong", "em",
    ];

    // Only a tag that is also closed is markup: `<b>` alone is an enumeration value.
    let used: Vec<_> = MARKUP
        .iter()
        .filter(|tag| rich.contains('<') && rich.contains(&format!("</{tag}>")))
        .collect();
    let mut pieces = rich.split('<');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let tag = piece
            .split_once('>')
            .map(|(tag, rest)| (tag.trim_matches('/').split(' ').next(), rest));
        match tag {
            Some((Some("br"), rest)) => plain.extend(["\n", rest]),
            Some((Some(name), rest)) if used.contains(&&name) => {
                plain.extend([if matches!(name, "p" | "li" | "div") { "\n" } else { "" }, rest]);
            }
            _ => plain.extend(["<", piece]),
        }
    }
    html_escape::decode_html_entities(&plain).into_owned()
}
