//! The ways of writing a time that are known without a format, and the check of a format.

use std::sync::LazyLock;

use cep_dsl::internal::{Diagnostic, Program};
use jiff::civil::date;
use jiff::fmt::strtime::{self, BrokenDownTime};
use jiff::tz::TimeZone;

/// Dates whose order is plain. A weekday may stand before each.
const PLAIN_DATES: [&str; 13] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d %b %Y",
    "%d %B %Y",
    "%d-%b-%Y",
    "%d/%b/%Y",
    "%Y-%b-%d",
    "%b %d, %Y",
    "%B %d, %Y",
    "%b %d %Y",
    "%B %d %Y",
    "%Y%m%d",
];
/// Each could be taken for another.
const OTHER_DATES: [&str; 19] = [
    "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%m.%d.%Y", "%d-%m-%Y", "%m-%d-%Y", "%d/%m/%y", "%m/%d/%y",
    "%y/%m/%d", "%d.%m.%y", "%y.%m.%d", "%d-%m-%y", "%m-%d-%y", "%y-%m-%d", "%d-%b-%y", "%d %b %y",
    "%y%m%d", "%m-%d", "%m.%d",
];
const TIMES: [&str; 6] =
    ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S%.f %p", "%I:%M %p", "%H:%M:%S,%f", "%H%M%S"];
const JOINTS: [&str; 5] = [" ", "T", ", ", ":", "-"];
const OFFSETS: [&str; 3] = ["", " %z", " %:z"];
/// As syslog and `date` write.
const WHOLE: [&str; 4] = [
    "%b %e %H:%M:%S%.f",
    "%a %b %e %H:%M:%S%.f %Y",
    "%a %b %e %H:%M:%S %z %Y",
    "%a %b %e %H:%M:%S %Y %z",
];

fn formats(dates: &[&str]) -> Vec<String> {
    let mut all = Vec::new();
    for date in dates {
        all.push((*date).to_owned());
        for (joint, time) in JOINTS.iter().flat_map(|joint| TIMES.map(|time| (joint, time))) {
            all.extend(OFFSETS.map(|offset| format!("{date}{joint}{time}{offset}")));
        }
    }
    all
}

static PLAIN: LazyLock<Vec<String>> = LazyLock::new(|| {
    let named = PLAIN_DATES.iter().filter(|date| date.contains(['b', 'B']));
    let with_weekdays = Vec::from_iter(
        named.flat_map(|date| ["%a, ", "%a ", "%A, "].map(|day| format!("{day}{date}"))),
    );
    let with_weekdays = formats(&Vec::from_iter(with_weekdays.iter().map(String::as_str)));
    [WHOLE.map(str::to_owned).to_vec(), formats(&PLAIN_DATES), with_weekdays].concat()
});
static OTHER: LazyLock<Vec<String>> = LazyLock::new(|| formats(&OTHER_DATES));

/// `%Y` reads any number, so a short year has to be refused here.
pub fn parse(format: &str, text: &str) -> Option<BrokenDownTime> {
    let parts = BrokenDownTime::parse(format, text).ok()?;
    // Without separators, each part has to have its full width.
    let has_widths = !["%m%d", "%H%M"].iter().any(|it| format.contains(it))
        || parts
            .to_string(format.replace(" %z", "").replace(" %:z", "").replace(' ', ""))
            .is_ok_and(|it| text.replace(' ', "").starts_with(&it));
    (parts.year().is_none_or(|year| year >= 1000) && has_widths).then_some(parts)
}

/// The format of a time whose order is plain.
pub fn plain(text: &str) -> Option<&'static str> {
    PLAIN.iter().map(String::as_str).find(|format| parse(format, text).is_some())
}

/// The formats that a person has to choose from, at most one for each order of the date.
pub fn possible(text: &str) -> Vec<&'static str> {
    let for_each_date = OTHER.chunks(OTHER.len() / OTHER_DATES.len());
    let fits = |format: &&String| {
        parse(format, text).is_some_and(|it| it.year().is_none() || it.to_date().is_ok())
    };
    for_each_date.filter_map(|formats| formats.iter().find(fits)).map(String::as_str).collect()
}

/// The formats of a program's fields that could not read a time rightly.
pub fn audit(program: &Program) -> Vec<Diagnostic> {
    let fields = program.schema.events.values().iter().flat_map(|event| event.fields.values());
    let formats =
        fields.flat_map(|field| &field.sources).filter_map(|source| source.format.as_ref());
    let flawed = formats.filter_map(|format| Some((format.span, check(&format.value).err()?)));
    flawed
        .map(|(span, (why, help))| Diagnostic::error(span, format!("this format {why}"), help))
        .collect()
}

/// The last character of each `%` code.
fn codes(format: &str) -> Vec<char> {
    let (mut rest, mut codes) = (format.chars(), Vec::new());
    while rest.any(|c| c == '%') {
        codes.extend(rest.find(|c| c.is_alphabetic() || *c == '%'));
    }
    codes
}

/// A format has to read back what it writes.
fn check(format: &str) -> Result<(), (String, &'static str)> {
    const CODES: &str = "write it with strptime's codes, as in \"%Y-%m-%d %H:%M:%S\"";
    let codes = codes(format);
    let count = |letters: &str| codes.iter().filter(|&&code| letters.contains(code)).count();
    if count("s") > 0 && count("YyCmbBhdejHkIlMSFTDR") > 0 {
        return Err((
            "has `%s`, which is Unix seconds, beside other parts of a time".to_owned(),
            "write `%S` for the seconds of a minute",
        ));
    } else if ["mbBh", "M", "de", "HkIl", "S", "Yy"].iter().any(|letters| count(letters) > 1) {
        return Err((
            "has one part of the time twice".to_owned(),
            "`%m` is the month, and `%M` the minute",
        ));
    } else if count("Z") > 0 {
        let help = "write the abbreviation as it is, as in \"%F %T CET\", and give --timezone; `%z` reads an offset";
        return Err(("has `%Z`, but the abbreviation of a zone is not unique".to_owned(), help));
    } else if count("Il") > 0 && count("pP") == 0 {
        return Err((
            "has an hour up to 12, but no AM or PM".to_owned(),
            "write `%H` for the hour, or add `%p`",
        ));
    }
    let read_back = || {
        let sample =
            date(2021, 11, 23).at(17, 48, 39, 123_456_789).to_zoned_datetime(TimeZone::UTC)?;
        let mut parts = BrokenDownTime::parse(format, strtime::format(format, &sample)?)?;
        if parts.year().is_none() && parts.iso_week_year().is_none() {
            parts.set_year(Some(sample.year()))?;
        }
        if parts.timestamp().is_some() { Ok(()) } else { parts.to_datetime().map(drop) }
    };
    read_back().map_err(|error: jiff::Error| (format!("can never be read: {error}"), CODES))
}
