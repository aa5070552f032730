//! The flags for Kafka. They are known without the feature too, to say how to get it.

use std::path::PathBuf;

use clap::{Args, ValueHint};

#[derive(Args)]
#[command(next_help_heading = "Kafka (needs the cargo feature `kafka`)")]
pub struct KafkaArgs {
    /// Read JSON from Kafka, in place of files. These are the first brokers, as in a:9092,b:9092
    #[arg(long = "kafka", id = "kafka", value_name = "BROKERS")]
    #[arg(requires_all = ["topic", "group", "checkpoints"])]
    #[arg(conflicts_with_all = ["events", "state", "follow", "finish", "sort", "as_stream"])]
    #[arg(conflicts_with_all = ["input_format", "no_header", "delimiter"])]
    pub brokers: Option<String>,

    /// The topic to read. EVENT=TOPIC says which event it holds
    #[arg(long, value_name = "TOPIC", requires = "kafka")]
    pub topic: Option<String>,

    /// The consumer group, whose members share the partitions
    #[arg(long, value_name = "NAME", requires = "kafka")]
    pub group: Option<String>,

    /// Keeps the state of each partition. All members of the group have to see the same folder
    #[arg(long, value_name = "FOLDER", requires = "kafka", value_hint = ValueHint::DirPath)]
    pub checkpoints: Option<PathBuf>,

    /// Write the results to this topic, and not to standard output
    #[arg(long, value_name = "TOPIC", requires = "kafka", conflicts_with = "format")]
    pub output_topic: Option<String>,

    /// Settings of librdkafka, one NAME=VALUE on each line. Passwords belong here
    #[arg(long, value_name = "FILE", requires = "kafka", value_hint = ValueHint::FilePath)]
    pub kafka_config: Option<PathBuf>,

    /// A setting of librdkafka, which wins over the file (repeatable)
    // It is split later, since clap would show a value that it refuses.
    #[arg(long = "kafka-set", value_name = "NAME=VALUE", requires = "kafka")]
    pub settings: Vec<String>,

    /// Run patterns that share no part of their keys, though each sees one partition at a time
    #[arg(long, requires = "kafka")]
    pub per_partition: bool,

    /// Go on after partitions were added, though open runs then miss their keys' events
    #[arg(long, requires = "kafka")]
    pub accept_added_partitions: bool,
}
