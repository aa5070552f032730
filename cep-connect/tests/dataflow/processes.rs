//! Two processes on loopback. The test starts its own program twice, to be each of them.

use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{self, Child, Command};
use std::time::Duration;
use std::{env, fs, thread};

use timely::worker::Worker;

use super::{assert_shares_make_one_matcher, match_share};

const INDEX: &str = "CEP_TEST_PROCESS";
const FOLDER: &str = "CEP_TEST_FOLDER";

/// If one process fails, the other would wait for it for ever.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// Gives the lines of one worker's outputs.
type Work = fn(&mut Worker) -> Vec<String>;

fn be_process(index: &str, folder: &Path, work: Work) {
    let hosts = folder.join("hosts");
    let arguments = ["-n", "2", "-p", index, "-h", hosts.to_str().unwrap()].map(String::from);
    let guards = timely::execute_from_args(arguments.into_iter(), work).unwrap();
    fs::write(folder.join(index), guards.join().remove(0).unwrap().join("\n")).unwrap();
}

#[test]
fn two_give_the_outputs_of_one_matcher() {
    on_two_processes(
        "processes::two_give_the_outputs_of_one_matcher",
        match_share,
        assert_shares_make_one_matcher,
    );
}

/// `test` is the full name of the calling test.
pub fn on_two_processes(test: &str, work: Work, check: fn(Vec<Vec<String>>)) {
    if let (Ok(index), Some(folder)) = (env::var(INDEX), env::var_os(FOLDER)) {
        return be_process(&index, &PathBuf::from(folder), work);
    }
    let name = format!("timely-{}-{}", process::id(), test.replace("::", "-"));
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::create_dir_all(&folder).unwrap();
    let free = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let hosts = free.map(|listener| listener.local_addr().unwrap().to_string());
    fs::write(folder.join("hosts"), hosts.join("\n")).unwrap();

    let start = |index| {
        let mut command = Command::new(env::current_exe().unwrap());
        command.args(["--exact", test, "--quiet"]);
        Process(command.env(INDEX, index).env(FOLDER, &folder).spawn().unwrap())
    };
    let mut running = Vec::from(["0", "1"].map(start));
    while !running.is_empty() {
        thread::sleep(Duration::from_millis(20));
        running.retain_mut(|Process(child)| {
            let status = child.try_wait().unwrap();
            assert!(status.is_none_or(|status| status.success()), "a process failed");
            status.is_none()
        });
    }

    let read = |index| fs::read_to_string(folder.join(index)).unwrap();
    let shares = ["0", "1"].map(|index| read(index).lines().map(String::from).collect());
    fs::remove_dir_all(&folder).unwrap();
    check(shares.into());
}
