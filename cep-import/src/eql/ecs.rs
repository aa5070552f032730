//! What the Elastic Common Schema says of fields, as far as a rule cannot show it.

pub const TIME: &str = "@timestamp";
pub const CATEGORY: &str = "event.category";

/// Whether a number in the field is always whole.
pub fn is_integer(path: &str) -> bool {
    [".pid", ".ppid", ".port", ".args_count", ".exit_code", ".status_code", ".bytes", "file.size"]
        .iter()
        .any(|ending| path.ends_with(ending))
}

/// Whether the field as a rule has several values.
pub fn has_several_values(path: &str) -> bool {
    let is_of_process = |ending| path.starts_with("process.") && path.ends_with(ending);
    ["host.ip", "host.mac", "dns.resolved_ip", "user.roles"].contains(&path)
        || path.starts_with("related.")
        || is_of_process(".args")
        || is_of_process(".ancestry")
}
