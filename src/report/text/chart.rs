//! A message sequence chart in letters.

use textwrap::core::display_width;

use super::page::{Page, WIDTH, harmless};
use crate::base::text::{counted, quoted, shortened};
use crate::report::chart::{Chart, Mark};

/// What a field leaves of a line.
const ROOM: usize = WIDTH - 12;
const WIDEST_LANE: usize = 26;

/// One line, with a cell for each column. The second column of a wide letter is empty.
struct Line(Vec<String>);

impl Line {
    fn with_lifelines(columns: impl IntoIterator<Item = usize>) -> Self {
        let mut line = Self(vec![" ".to_owned(); ROOM]);
        columns.into_iter().for_each(|column| line.put(column, "|"));
        line
    }

    fn put(&mut self, column: usize, text: &str) {
        let end = column + display_width(text);
        let mut text = text.to_owned();
        for cell in self.0.iter_mut().take(end).skip(column) {
            *cell = std::mem::take(&mut text);
        }
    }

    fn text(&self) -> String {
        self.0.concat().trim_end().to_owned()
    }
}

impl Page {
    /// Of a long run, only the `first` and the `last` steps are shown.
    pub(super) fn chart(&mut self, chart: &Chart, [first, last]: [usize; 2]) {
        let pitch = (ROOM / chart.lanes.len().max(1)).min(WIDEST_LANE);
        for (at, line) in heads(&chart.lanes, pitch).iter().enumerate() {
            self.field(if at == 0 { "chart" } else { "" }, &line.text());
        }
        for (at, row) in chart.rows.iter().enumerate() {
            if at >= first && at + last < chart.rows.len() {
                if at == first {
                    let left_out = counted(chart.rows.len() - first - last, "step");
                    self.field("", &format!("... {left_out} ..."));
                }
                continue;
            }
            let mut number = format!("{:>8}.", row.step.number);
            for line in row.marks.iter().flat_map(|mark| drawn(mark, chart.lanes.len(), pitch)) {
                self.field(&std::mem::take(&mut number), &line.text());
            }
        }
        if !chart.idle.is_empty() {
            self.field("not shown", &format!("the start of {}", quoted(&chart.idle)));
        }
    }
}

/// The lanes' names. One that is wider than its lane pushes the next onto a further line.
fn heads(lanes: &[String], pitch: usize) -> Vec<Line> {
    let mut lines: Vec<(Line, usize)> = Vec::new();
    for (lane, name) in lanes.iter().enumerate() {
        let name = harmless(&shortened(name, 36));
        let column = (lane * pitch).min(ROOM.saturating_sub(display_width(&name)));
        if lines.iter().all(|(_, free)| *free > column) {
            lines.push((Line::with_lifelines((0..lane).map(|lane| lane * pitch)), 0));
        }
        let mut is_named = false;
        for (line, free) in lines.iter_mut().filter(|(_, free)| *free <= column) {
            if is_named {
                line.put(lane * pitch, "|");
            } else {
                line.put(column, &name);
                (*free, is_named) = (column + display_width(&name) + 2, true);
            }
        }
    }
    lines.into_iter().map(|(line, _)| line).collect()
}

fn drawn(mark: &Mark, lanes: usize, pitch: usize) -> Vec<Line> {
    let empty = || Line::with_lifelines((0..lanes).map(|lane| lane * pitch));
    let (left, right) = (mark.from.min(mark.to) * pitch, mark.from.max(mark.to) * pitch);
    let (text, mut first) = (harmless(&shortened(&mark.text, 200)), empty());
    if left == right {
        first.put(left, "*");
    } else {
        let (length, points_right) = (right - left - 1, mark.from < mark.to);
        let fits = display_width(&text) + 5 <= length;
        let label = if fits { format!(" {text} ") } else { String::new() };
        let rest = "-".repeat(length.saturating_sub(display_width(&label) + 2));
        match points_right {
            true => first.put(left + 1, &format!("-{label}{rest}>")),
            false => first.put(left + 1, &format!("<{rest}{label}-")),
        }
        if fits {
            return vec![first];
        }
        // Where neither side of an arrow has room, its text goes above it.
        if left.max(ROOM - right) < display_width(&text) + 2 {
            let above = textwrap::wrap(&text, ROOM - left - 2).into_iter().map(|part| {
                let mut line = empty();
                line.put(left + 2, &format!("{part} "));
                line
            });
            return above.chain([first]).collect();
        }
    }
    let (before, after) = (left.saturating_sub(1), ROOM - right - 2);
    let goes_after = display_width(&text) <= after || after >= before;
    let (mut lines, mut first) = (Vec::new(), Some(first));
    for part in textwrap::wrap(&text, if goes_after { after } else { before }) {
        let mut line = first.take().unwrap_or_else(empty);
        match before.checked_sub(display_width(&part) + 1) {
            _ if goes_after => line.put(right + 2, &format!("{part} ")),
            Some(column) => line.put(column, &format!(" {part}")),
            None => line.put(0, &part),
        }
        lines.push(line);
    }
    lines
}
