//! Generated code needs no `unsafe`, no `std` and no allocator.

#![no_std]
#![forbid(unsafe_code, missing_docs)]

/// A sensor's report.
pub struct Report {
    /// The sensor's name.
    pub sensor: &'static str,
    /// What it measured, if it could.
    pub celsius: Option<i16>,
    /// Seconds since it started.
    pub uptime: u32,
    /// How long the measurement took.
    pub took: core::time::Duration,
}

fn is_indoor(sensor: &str) -> bool {
    sensor.starts_with("room")
}

cep_runtime::cep! {
    event Reading = Report { sensor: str, celsius: i16?, uptime: u32, took: duration }
    extern fn is_indoor(str) -> bool = is_indoor;

    pub pattern Warming on Reading {
        param step: u8 = 2;
        param ignored: str = "room 0";
        let now = celsius ?? -273;
        key sensor;
        time uptime in seconds;
        out_of_order 2s;
        within 1m;
        skip past_last;
        begin cold where now < 18 && is_indoor(sensor) && sensor != ignored;
        next rises{2,} consecutive greedy where now - (prev(celsius) ?? 0) >= step && took < 1s;
        emit Warmed { sensor, peak: max(rises.celsius), busy: sum(rises.took) };
    }

    enum Button { Up, Down }
    event Input { Press { button: Button, at: u64 }, Release { at: u64 } }

    pub pattern Held on Input {
        time at;
        begin press: Press where button in [Button::Up];
        not_followed_by release: Release within 500ms;
        emit { button };
    }
}

#[cfg(test)]
mod tests;
