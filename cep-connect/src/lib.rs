//! Runs patterns on async streams, timely dataflow and Kafka.
