//! Time: windows as users type them, and local days and weeks. A timestamp is milliseconds since 1970.

use anyhow::{Result, anyhow, ensure};
use chrono::{
    DateTime, Datelike, Days, Months, NaiveDate, NaiveDateTime, SecondsFormat, TimeDelta, TimeZone, Utc, Weekday,
};
use chrono_tz::Tz;

use crate::phrase;

pub type Timestamp = i64;

pub const DAY: i64 = 86_400_000;

/// A stretch of time that includes `since` and stops just before `until`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Window {
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
}

impl Window {
    pub fn contains(self, time: Timestamp) -> bool {
        self.since.is_none_or(|since| since <= time) && self.until.is_none_or(|until| time < until)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Calendar {
    pub zone: Tz,
    pub now: Timestamp,
}

pub fn now() -> Timestamp {
    Utc::now().timestamp_millis()
}

/// The end of 2199. A later time comes from a broken clock, and date arithmetic on it can overflow.
pub const LATEST: Timestamp = 7_258_118_399_999;

/// RFC 3339, also with an offset that has no colon.
pub fn parse_time(text: &str) -> Option<Timestamp> {
    let time = DateTime::parse_from_rfc3339(text).or_else(|_| text.parse()).ok()?;
    Some(time.timestamp_millis()).filter(|time| time.abs() <= LATEST)
}

pub fn of_system_time(time: std::time::SystemTime) -> Timestamp {
    time.duration_since(std::time::UNIX_EPOCH).map_or(0, |elapsed| elapsed.as_millis() as Timestamp)
}

/// Kept within the years that four digits can write.
fn utc(time: Timestamp) -> DateTime<Utc> {
    DateTime::from_timestamp_millis(time.clamp(-8 * LATEST, 34 * LATEST)).unwrap_or_default()
}

pub fn rfc3339(time: Timestamp) -> String {
    utc(time).to_rfc3339_opts(SecondsFormat::Millis, true)
}

pub fn week_name(day: NaiveDate) -> String {
    format!("{}-W{:02}", day.iso_week().year(), day.iso_week().week())
}

pub fn monday_of(day: NaiveDate) -> NaiveDate {
    day - Days::new(day.weekday().num_days_from_monday().into())
}

/// The Monday of a week written as `2026-W52`.
pub fn parse_week(text: &str) -> Option<NaiveDate> {
    let (year, week) = text.split_once("-W").or_else(|| text.split_once("-w")).filter(|(year, _)| year.len() == 4)?;
    NaiveDate::from_isoywd_opt(year.parse().ok()?, week.parse().ok()?, Weekday::Mon)
}

impl Calendar {
    pub fn new(zone: Option<&str>, now: Timestamp) -> Result<Self> {
        let named = |name: &str| chrono_tz::TZ_VARIANTS.into_iter().find(|zone| zone.name().eq_ignore_ascii_case(name));
        let zone = match zone {
            Some(name) => named(name).ok_or_else(|| {
                let near = phrase::suggestion(name, chrono_tz::TZ_VARIANTS.iter().map(|zone| zone.name()));
                anyhow!("unknown time zone `{name}`.{near} Give an IANA name, such as Europe/Paris or UTC")
            })?,
            None => (std::env::var("TZ").ok().and_then(|name| named(name.trim_start_matches(':'))))
                .or_else(|| named(&iana_time_zone::get_timezone().ok()?))
                .unwrap_or(Tz::UTC),
        };
        Ok(Self { zone, now })
    }

    pub fn day(&self, time: Timestamp) -> NaiveDate {
        utc(time).with_timezone(&self.zone).date_naive()
    }

    pub fn minute(&self, time: Timestamp) -> String {
        utc(time).with_timezone(&self.zone).format("%Y-%m-%d %H:%M").to_string()
    }

    pub fn start_of(&self, day: NaiveDate) -> Timestamp {
        self.local(day.into())
    }

    /// A clock change can skip a local time, even midnight; the next one that exists stands in.
    fn local(&self, time: NaiveDateTime) -> Timestamp {
        let existing =
            (0..=48).find_map(|step| self.zone.from_local_datetime(&(time + TimeDelta::minutes(30 * step))).earliest());
        existing.map_or(time.and_utc().timestamp_millis(), |time| time.timestamp_millis())
    }

    pub fn window(&self, since: Option<&str>, until: Option<&str>) -> Result<Window> {
        let window = Window {
            since: since.map(|text| self.stretch(text)).transpose()?.map(|(start, _)| start),
            until: until.map(|text| self.stretch(text)).transpose()?.map(|(_, end)| end),
        };
        if let (Some(start), Some(end)) = (window.since, window.until) {
            ensure!(start < end, "--since {} is after --until {}; swap them", since.unwrap_or(""), until.unwrap_or(""));
        }
        Ok(window)
    }

    /// The start and end of the day, week or time that `text` names.
    pub fn stretch(&self, text: &str) -> Result<(Timestamp, Timestamp)> {
        let text = text.trim();
        let days = |first: NaiveDate, count| (self.start_of(first), self.start_of(first + Days::new(count)));
        let today = self.day(self.now);
        let has_full_year = text.split('-').next().is_some_and(|year| year.len() == 4);
        let local_time = || {
            let mut formats = ["%Y-%m-%dT%H:%M:%S%.f", "%Y-%m-%dT%H:%M"].into_iter().filter(|_| has_full_year);
            formats.find_map(|format| NaiveDateTime::parse_from_str(&text.replace(' ', "T"), format).ok())
        };
        let stretch = match text.to_ascii_lowercase().as_str() {
            "today" => Some(days(today, 1)),
            "yesterday" => Some(days(today - Days::new(1), 1)),
            lower => (text.parse().ok().filter(|_| has_full_year).map(|day| days(day, 1)))
                .or_else(|| parse_week(text).map(|monday| days(monday, 7)))
                .or_else(|| {
                    let first: NaiveDate = format!("{text}-01").parse().ok().filter(|_| has_full_year)?;
                    Some(days(first, first.num_days_in_month().into()))
                })
                .or_else(|| {
                    let time = parse_time(text).or_else(|| local_time().map(|time| self.local(time)));
                    time.or_else(|| self.ago(lower)).map(|time| (time, time + 1))
                }),
        };
        stretch.ok_or_else(|| {
            anyhow!("`{text}` is not a time that exists. Write it like 3w, 10d, 36h, 2mo, yesterday, 2026-12-01, 2026-W52 or 2026-12-01T09:00:00Z")
        })
    }

    fn ago(&self, text: &str) -> Option<Timestamp> {
        let (count, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
        let count: u16 = count.parse().ok()?;
        let months = |months: u32| Some(utc(self.now).checked_sub_months(Months::new(months))?.timestamp_millis());
        let before = |length: i64| Some(self.now - i64::from(count) * length);
        match unit.trim().trim_end_matches(" ago") {
            "h" | "hour" | "hours" => before(DAY / 24),
            "d" | "day" | "days" => before(DAY),
            "w" | "week" | "weeks" => before(7 * DAY),
            "mo" | "month" | "months" => months(count.into()),
            "y" | "year" | "years" => months(u32::from(count) * 12),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stretch(zone: &str, text: &str) -> Result<(String, String)> {
        let calendar = Calendar::new(Some(zone), parse_time("2026-12-31T12:00:00Z").unwrap())?;
        calendar.stretch(text).map(|(start, end)| (rfc3339(start)[..16].into(), rfc3339(end)[..16].into()))
    }

    #[test]
    fn days_and_weeks_include_all_of_themselves() {
        assert_eq!(stretch("UTC", "2026-W53").unwrap(), ("2026-12-28T00:00".into(), "2027-01-04T00:00".into()));
        assert_eq!(stretch("Asia/Tokyo", "yesterday").unwrap(), ("2026-12-29T15:00".into(), "2026-12-30T15:00".into()));
        assert_eq!(stretch("UTC", "3w").unwrap().0, "2026-12-10T12:00");
        assert_eq!(stretch("UTC", "1mo").unwrap().0, "2026-11-30T12:00");
    }

    #[test]
    fn a_day_whose_midnight_was_skipped_still_starts() {
        assert_eq!(stretch("America/Santiago", "2026-09-06").unwrap().0, "2026-09-06T04:00");
    }

    #[test]
    fn impossible_and_ambiguous_times_are_refused() {
        for text in ["2026-02-30", "2025-W53", "3m", "01/02/2026", "1-2-3", "", "-3d", "99999999999d"] {
            assert!(stretch("UTC", text).is_err(), "{text}");
        }
    }
}
