//! The store in a folder.

use std::{fs, thread};

use cep_connect::kafka::{Folder, Partition, Store};

use crate::cluster::Scratch;

fn partition() -> Partition {
    Partition::new("shop", "orders", 0)
}

#[test]
fn the_greatest_offset_counts_and_of_equal_ones_the_latest() {
    let scratch = Scratch::new();
    let mut store = scratch.store();
    assert_eq!(store.load(&partition()).unwrap(), None);
    for (offset, saved, loaded) in
        [(9, "a", "a"), (10, "b", "b"), (10, "c", "c"), (9, "stale", "c"), (2, "stale", "c")]
    {
        store.save(&partition(), offset, saved.as_bytes()).unwrap();
        assert_eq!(store.load(&partition()).unwrap().unwrap(), loaded.as_bytes());
    }
}

#[test]
fn the_layout_is_fixed_and_drafts_are_ignored_and_tidied() {
    let scratch = Scratch::new();
    let (mut store, folder) = (scratch.store(), scratch.0.join("orders-3b9e9700133db6ba-0"));
    assert_eq!(store.path_of(&partition()), folder);
    store.save(&partition(), 1, b"whole").unwrap();
    fs::write(folder.join("00000000000000000002.abc.tmp"), "ha").unwrap();
    fs::write(folder.join("1.notes"), "someone else's").unwrap();
    assert_eq!(store.load(&partition()).unwrap().unwrap(), b"whole");

    (3..6).for_each(|offset| store.save(&partition(), offset, b"later").unwrap());
    let mut names = Vec::from_iter(fs::read_dir(folder).unwrap().map(|it| it.unwrap().file_name()));
    names.sort();
    assert_eq!(
        names,
        ["00000000000000000004.checkpoint", "00000000000000000005.checkpoint", "1.notes"]
    );
}

#[test]
fn any_names_stay_apart_and_inside_the_folder() {
    let scratch = Scratch::new();
    let (mut store, long) = (scratch.store(), "x".repeat(249));
    let names = ["a.b", "a_b", "A_B", "..", "../up", "", "é/\0", &long, &long[1..]];
    let partitions = Vec::from_iter(
        names.iter().flat_map(|it| [Partition::new(it, "t", 0), Partition::new("g", it, 0)]),
    );
    for partition in &partitions {
        store.save(partition, 0, partition.to_string().as_bytes()).unwrap();
    }
    for partition in &partitions {
        assert_eq!(store.load(partition).unwrap().unwrap(), partition.to_string().as_bytes());
    }
    assert_eq!(fs::read_dir(&scratch.0).unwrap().count(), partitions.len());
}

#[test]
fn a_reader_among_racing_owners_never_goes_back() {
    let scratch = Scratch::new();
    let save =
        |offset: u8| scratch.store().save(&partition(), offset.into(), &[offset; 500]).unwrap();
    save(0);
    thread::scope(|scope| {
        let owners = [1, 3].map(|step| scope.spawn(move || (0..=60).step_by(step).for_each(save)));
        let mut reached = 0;
        while !owners.iter().all(|owner| owner.is_finished()) {
            let bytes = scratch.store().load(&partition()).unwrap().unwrap();
            assert!(bytes[0] >= reached && bytes == [bytes[0]; 500]);
            reached = bytes[0];
        }
    });
    assert_eq!(scratch.store().load(&partition()).unwrap().unwrap(), [60; 500]);
}

#[test]
fn a_missing_folder_is_not_taken_for_a_first_start() {
    let scratch = Scratch::new();
    let mut store = scratch.store();
    fs::remove_dir(&scratch.0).unwrap();
    let path = scratch.0.display().to_string();
    assert!(Folder::open(&scratch.0).unwrap_err().to_string().contains(&path));
    assert!(store.load(&partition()).unwrap_err().to_string().contains(&path));
    assert!(store.save(&partition(), 0, b"").unwrap_err().to_string().contains(&path));
}
