//! Numbers, as programs and spreadsheets write them.

use num_bigint::BigInt;
use num_traits::Zero;

use crate::logic::{Number, number};

#[derive(Debug, PartialEq, Eq)]
pub enum Unread {
    NoNumber,
    /// Its point or comma may mark decimals or thousands.
    Ambiguous,
}

const MOST_DIGITS: usize = 1_000;
const CURRENCIES: [char; 6] = ['$', '€', '£', '¥', '₹', '￥'];

/// The exact value of `text`. Its `decimal_mark` counts only where the text leaves that open.
pub fn read_number(text: &str, decimal_mark: Option<char>) -> Result<Number, Unread> {
    if let Ok(whole) = text.parse::<i64>() {
        return Ok(number(whole));
    } else if text.len() > MOST_DIGITS {
        return Err(Unread::NoNumber);
    }
    let bare = |c: char| c.is_whitespace() || CURRENCIES.contains(&c);
    let text = text.trim_matches(bare);
    // Accountants put a negative amount in brackets.
    let bracketed = text.strip_prefix('(').and_then(|inside| inside.strip_suffix(')'));
    let negative = bracketed.or_else(|| text.strip_prefix(['-', '−']));
    let digits = negative.or_else(|| text.strip_prefix('+')).unwrap_or(text).trim_matches(bare);
    let size = match (with_mark(digits, '.'), with_mark(digits, ',')) {
        (Some(point), Some(comma)) if point != comma => match decimal_mark {
            Some('.') => point,
            Some(_) => comma,
            None => return Err(Unread::Ambiguous),
        },
        (point, comma) => point.or(comma).or_else(|| fraction(digits)).ok_or(Unread::NoNumber)?,
    };
    Ok(if negative.is_some() { -size } else { size })
}

fn whole(digits: &str) -> Option<BigInt> {
    digits.bytes().all(|digit| digit.is_ascii_digit()).then(|| digits.parse().ok())?
}

fn fraction(text: &str) -> Option<Number> {
    let (above, below) = text.split_once('/')?;
    Some(Number::new(whole(above)?, whole(below).filter(|own| !own.is_zero())?))
}

fn with_mark(text: &str, mark: char) -> Option<Number> {
    let (text, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let exponent = exponent.parse::<i16>().ok().filter(|own| own.unsigned_abs() <= 400)?;
    let (before, after) = text.split_once(mark).unwrap_or((text, ""));
    let digits = whole(&(ungrouped(before)? + after))?;
    let shift = i32::from(exponent) - after.len() as i32;
    let scale = BigInt::from(10).pow(shift.unsigned_abs());
    Some(if shift < 0 { Number::new(digits, scale) } else { number(digits * scale) })
}

/// `text` without the marks between its thousands, if they stand where they should.
fn ungrouped(text: &str) -> Option<String> {
    let is_mark = |c: &char| ".,'’".contains(*c) || c.is_whitespace();
    let Some(mark) = text.chars().find(is_mark) else { return Some(text.to_owned()) };
    let groups: Vec<&str> = text.split(mark).collect();
    let [first, middle @ .., last] = groups.as_slice() else { return None };
    // In India the higher groups have two digits.
    let all_have = |length: usize| middle.iter().all(|group| group.len() == length);
    let is_regular = (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && last.len() == 3
        && (all_have(3) || mark == ',' && all_have(2));
    is_regular.then(|| groups.concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings() {
        let read = |text, mark| read_number(text, mark).map(|own| own.to_string());
        for text in [
            "5000",
            "+5000",
            "5000.00",
            "5000,0",
            "5E+03",
            "5,0e3",
            "5,000.00",
            "5.000,00",
            "5 000",
            "5\u{202f}000,00 €",
            "5'000",
            "$5,000.0",
            "10000/2",
        ] {
            assert_eq!(read(text, None), Ok("5000".to_owned()), "{text}");
        }
        for text in ["-0.125", "−0,125", "(.125)", "-$0.125", "$-0.125", "-1.25e-1"] {
            assert_eq!(read(text, None), Ok("-1/8".to_owned()), "{text}");
        }
        for text in ["5,000", "5.000"] {
            assert_eq!(read(text, None), Err(Unread::Ambiguous));
        }
        assert_eq!(read("5,000", Some('.')), Ok("5000".to_owned()));
        assert_eq!(read("5,000", Some(',')), Ok("5".to_owned()));
        for text in ["", ".", "15%", "1,23,4", "4.3.2025", "1/0", "1e999", "--5", "5_0", "#DIV/0!"]
        {
            assert_eq!(read(text, None), Err(Unread::NoNumber), "{text}");
        }
    }
}
