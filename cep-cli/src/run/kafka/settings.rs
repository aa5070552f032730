//! The settings of the Kafka clients. A message shows no value that could be a secret.

use std::fs;

use anyhow::{Context, Result, anyhow, bail, ensure};
use rdkafka::ClientConfig;
use rdkafka::error::KafkaError;

use crate::args::KafkaArgs;

/// The flags that stand for settings.
const FLAGS: [(&str, &str); 2] = [("bootstrap.servers", "--kafka"), ("group.id", "--group")];
const SECRETS: [&str; 6] = ["password", "secret", "key", "token", "jaas", "oauthbearer"];

/// Those that the consumer and the producer share.
pub fn config(args: &KafkaArgs, brokers: &str) -> Result<ClientConfig> {
    let mut config = ClientConfig::new();
    if let Some(path) = &args.kafka_config {
        let name = path.display();
        let text = fs::read_to_string(path).with_context(|| format!("cannot read {name}"))?;
        let lines = text.trim_start_matches('\u{FEFF}').lines().map(str::trim).zip(1..);
        for (line, number) in lines.filter(|(it, _)| !it.is_empty() && !it.starts_with(['#', '!']))
        {
            set(&mut config, line).with_context(|| format!("{name}:{number}"))?;
        }
    }
    for setting in &args.settings {
        set(&mut config, setting).context("--kafka-set")?;
    }
    // Files that are made for all of a cluster's clients have these.
    for ((name, flag), given) in FLAGS.into_iter().zip([Some(brokers), args.group.as_deref()]) {
        let is_same = config.get(name).is_none_or(|it| Some(it) == given);
        ensure!(is_same, "the setting `{name}` differs from {flag}; leave it out");
    }
    config.set("bootstrap.servers", brokers);
    Ok(config)
}

fn set(config: &mut ClientConfig, setting: &str) -> Result<()> {
    let is_name = |text: &str| {
        !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "._".contains(c))
    };
    let sides = setting.split_once('=').map(|(name, value)| (name.trim(), value.trim()));
    let Some((name, value)) = sides.filter(|(name, _)| is_name(name)) else {
        bail!("write a setting as NAME=VALUE");
    };
    match ClientConfig::new().set(name, value).create_native_config() {
        Ok(_) => drop(config.set(name, value)),
        Err(KafkaError::ClientConfig(_, why, ..)) => {
            return Err(anyhow!(refusal(name, value, why)));
        }
        Err(_) => bail!("`{name}` has a character that no setting can have"),
    }
    Ok(())
}

/// `why` is librdkafka's.
fn refusal(name: &str, value: &str, why: String) -> String {
    let is_secret = SECRETS.iter().any(|part| name.contains(part)) && !value.is_empty();
    if why.starts_with("No such configuration property") && !name.contains('.') {
        // It may be a line of a key that has been pasted in.
        "librdkafka has no setting of this name".to_owned()
    } else if why.contains("OpenSSL") && !cfg!(feature = "kafka-ssl") {
        format!("`{name}` needs TLS; install `cep` with `--features kafka-ssl`")
    } else if is_secret {
        why.replace(value, "…")
    } else {
        why
    }
}
