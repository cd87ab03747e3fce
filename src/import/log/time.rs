//! Timestamps. Only spellings with one meaning are read without a format.

use chrono::format::{Item, Parsed, StrftimeItems};
use chrono::{DateTime, Datelike, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, Timelike};

use crate::base::Diagnostic;

/// Times can be compared only if they are of one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time {
    pub kind: Kind,
    pub seconds: i64,
    nanoseconds: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Zoned,
    Local,
    Day,
    OfDay,
    Number,
}

impl Kind {
    pub fn described(self) -> &'static str {
        match self {
            Self::Zoned => "a time with a time zone",
            Self::Local => "a time without a time zone",
            Self::Day => "a date without a time",
            Self::OfDay => "a time without a date",
            Self::Number => "a plain number",
        }
    }
}

const DATES: [&str; 7] =
    ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y", "%Y%m%d"];
const TIMES: [&str; 5] = ["%I:%M:%S%.f %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M", "%H%M%S%.f"];

impl Time {
    fn at(kind: Kind, moment: NaiveDateTime) -> Self {
        Self { kind, seconds: moment.and_utc().timestamp(), nanoseconds: moment.nanosecond() }
    }

    fn zoned(moment: DateTime<FixedOffset>) -> Self {
        Self::at(Kind::Zoned, moment.naive_utc())
    }

    fn of_parts(date: Option<NaiveDate>, time: Option<NaiveTime>) -> Option<Self> {
        let kind = match (date, time) {
            (Some(_), Some(_)) => Kind::Local,
            (Some(_), None) => Kind::Day,
            (None, Some(_)) => Kind::OfDay,
            (None, None) => return None,
        };
        Some(Self::at(kind, date.unwrap_or_default().and_time(time.unwrap_or_default())))
    }
}

#[derive(Default)]
pub struct Clock {
    format: Option<Vec<Item<'static>>>,
    scratch: String,
}

impl Clock {
    /// `format` is in the notation of `strftime`.
    pub fn new(format: Option<&str>) -> Result<Self, Diagnostic> {
        let items = |format| {
            StrftimeItems::new(format).parse_to_owned().map_err(|_| {
                Diagnostic::new(format!("`{format}` is no format for times"))
                    .help("write one such as `%d/%m/%Y %H:%M:%S`")
            })
        };
        Ok(Self { format: format.map(items).transpose()?, scratch: String::new() })
    }

    pub fn read(&mut self, text: &str) -> Option<Time> {
        if let Some(format) = &self.format {
            return formatted(text, format);
        }
        if let Ok(moment) = DateTime::parse_from_rfc3339(text) {
            return Some(Time::zoned(moment));
        }
        // That parser is many times as fast as any format, but needs a zone.
        self.scratch.clear();
        self.scratch.extend([text, "Z"]);
        if let Ok(moment) = DateTime::parse_from_rfc3339(&self.scratch) {
            return Some(Time::at(Kind::Local, moment.naive_utc()));
        }
        number(text)
            .or_else(|| in_parts(text))
            .or_else(|| DateTime::parse_from_rfc2822(text).ok().map(Time::zoned))
    }
}

fn formatted(text: &str, format: &[Item]) -> Option<Time> {
    let mut parsed = Parsed::new();
    chrono::format::parse(&mut parsed, text, format.iter()).ok()?;
    if parsed.offset().is_some() || parsed.timestamp().is_some() {
        let moment = parsed.to_datetime().or_else(|_| {
            parsed.to_datetime_with_timezone(&chrono::Utc).map(|moment| moment.fixed_offset())
        });
        return moment.ok().map(Time::zoned);
    }
    // A part that was written, but is incomplete or impossible, must not be passed over.
    let date = parsed.day().or(parsed.ordinal()).map(|_| parsed.to_naive_date());
    let time = parsed.hour_mod_12().or(parsed.minute()).map(|_| parsed.to_naive_time());
    Time::of_parts(date.transpose().ok()?, time.transpose().ok()?)
}

/// Seconds, ticks or a running number: only the order matters.
fn number(text: &str) -> Option<Time> {
    let (whole, part) = text.split_once('.').unwrap_or((text, "0"));
    if part.len() > 9 || !whole.bytes().chain(part.bytes()).all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let nanoseconds = part.parse::<u32>().ok()? * 10u32.pow(9 - part.len() as u32);
    Some(Time { kind: Kind::Number, seconds: whole.parse().ok()?, nanoseconds })
}

/// A date, a time of day and a zone, of which some may be missing.
fn in_parts(text: &str) -> Option<Time> {
    // A year of two digits could as well be a day.
    let dated = DATES.iter().find_map(|format| {
        NaiveDate::parse_and_remainder(text, format).ok().filter(|(date, _)| date.year() >= 1000)
    });
    let date = dated.map(|(date, _)| date);
    let rest = dated.map_or(text, |(_, rest)| rest.trim_start_matches(['T', ' ', ',']));
    if rest.is_empty() {
        return Time::of_parts(date, None);
    }
    let rest = rest.replace(',', ".");
    let (time, zone) =
        TIMES.iter().find_map(|format| NaiveTime::parse_and_remainder(&rest, format).ok())?;
    let offset = match zone.trim() {
        "" => return Time::of_parts(date, Some(time)),
        "Z" | "UTC" | "GMT" => FixedOffset::east_opt(0)?,
        hours if hours.len() == 3 => format!("{hours}00").parse().ok()?,
        zone if zone.replace(':', "").len() == 5 => zone.parse().ok()?,
        _ => return None,
    };
    date?.and_time(time).and_local_timezone(offset).single().map(Time::zoned)
}

/// Whether `text` is a date or a time of day, even one such as `03/04/2025` that needs a format.
pub fn looks_like_time(text: &str) -> bool {
    let date = text.split(' ').next().unwrap_or_default();
    let is_short_number = |part: &str| part.len() <= 4 && part.parse::<u16>().is_ok();
    let is_date = ['/', '-']
        .into_iter()
        .any(|mark| date.matches(mark).count() == 2 && date.split(mark).all(is_short_number));
    is_date || Clock::default().read(text).is_some_and(|time| time.kind != Kind::Number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_moment_in_many_spellings() {
        let read = |text| Clock::default().read(text).map(|time| (time.kind, time.seconds));
        for text in [
            "2025-03-04T09:00:00Z",
            "2025-03-04 10:00:00.000+01:00",
            "2025-03-04 10:00:00 +0100",
            "2025-03-04 04:00-05",
            "2025/03/04 09:00:00 UTC",
            "20250304T090000Z",
            "Tue, 4 Mar 2025 09:00:00 GMT",
        ] {
            assert_eq!(read(text), Some((Kind::Zoned, 1_741_078_800)), "{text}");
        }
        for text in [
            "2025-03-04 09:00:00",
            "4.3.2025 9:00",
            "2025-03-04 09:00:00,000",
            "04-Mar-2025 9:00 AM",
        ] {
            assert_eq!(read(text), Some((Kind::Local, 1_741_078_800)), "{text}");
        }
        for text in ["03/04/2025 09:00", "03-04-25", "2025-02-30", "2025-03-04 09:00 EST", "soon"] {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
