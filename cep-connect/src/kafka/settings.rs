//! What the runner asks of the client's settings.

use rdkafka::ClientConfig;

use super::Error;

/// Only checkpoints say where to read, and an offset that is gone must not be passed over.
const FIXED: [(&str, &str); 3] = [
    ("enable.auto.commit", "false"),
    ("enable.partition.eof", "false"),
    ("auto.offset.reset", "error"),
];

pub(super) fn group_id(config: &ClientConfig) -> Result<&str, Error> {
    let id = config.get("group.id").filter(|id| !id.is_empty());
    id.ok_or_else(|| Error::Config("the setting `group.id` is missing".into()))
}

pub(super) fn fix(config: &mut ClientConfig) -> Result<(), Error> {
    for (name, value) in FIXED {
        if let Some(other) = config.get(name).filter(|&given| given != value) {
            return Err(Error::Config(format!(
                "the runner needs `{name}` to be `{value}`, not `{other}`; leave it out"
            )));
        }
        config.set(name, value);
    }
    Ok(())
}

/// Refuses settings under which the client would wait for ever for a token from the program.
pub(super) fn check_needs_no_token(config: &ClientConfig) -> Result<(), Error> {
    let is = |name, value: &str| config.get(name).is_some_and(|it| it.eq_ignore_ascii_case(value));
    let uses_sasl =
        is("security.protocol", "sasl_ssl") || is("security.protocol", "sasl_plaintext");
    let uses_tokens = is("sasl.mechanism", "OAUTHBEARER") || is("sasl.mechanisms", "OAUTHBEARER");
    let makes_its_own = is("sasl.oauthbearer.method", "oidc")
        || config.get("enable.sasl.oauthbearer.unsecure.jwt").is_some();
    if uses_sasl && uses_tokens && !makes_its_own {
        return Err(Error::Config(
            "OAUTHBEARER needs tokens: give `Runner::oauth_tokens`, \
             or set `sasl.oauthbearer.method` to `oidc`"
                .into(),
        ));
    }
    Ok(())
}

/// Kafka's own rule. It also keeps out a regular expression, which would mix topics.
pub(super) fn check_topic(topic: &str) -> Result<(), Error> {
    let is_allowed = |it: char| it.is_ascii_alphanumeric() || "._-".contains(it);
    if topic.len() > 249 || matches!(topic, "" | "." | "..") || !topic.chars().all(is_allowed) {
        return Err(Error::Config(format!(
            "{topic:?} is not the name of a topic: that is up to 249 letters, digits, `.`, `_` and `-`"
        )));
    }
    Ok(())
}
